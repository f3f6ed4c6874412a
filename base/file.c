#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

int cl_read_at(int fd, void *bytes, size_t size, int64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(fd, (char *)bytes + done, size - done, offset + (int64_t)done);
        if (got == 0)
            errno = ENODATA;
        if (got > 0)
            done += (size_t)got;
        else if (errno != EINTR)
            return -1;
    }
    return 0;
}

int cl_write_at(int fd, const void *bytes, size_t size, int64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t put = pwrite(fd, (const char *)bytes + done, size - done, offset + (int64_t)done);
        if (put >= 0)
            done += (size_t)put;
        else if (errno != EINTR)
            return -1;
    }
    return 0;
}

int64_t cl_file_copy(int from, int to)
{
    enum { STEP = 1 << 30 };
    for (int64_t size = 0;;) {
        ssize_t moved = sendfile(to, from, NULL, STEP);
        if (moved == 0)
            return size;
        if (moved > 0)
            size += moved;
        else if (errno != EINTR)
            return -1;
    }
}

/* The ctime is included because, unlike the mtime, no program can set it back. */
uint64_t cl_file_state_stamp(const struct stat *file, uint64_t seed)
{
    int64_t state[] = {file->st_size,         (int64_t)file->st_ino, file->st_mtim.tv_sec,
                       file->st_mtim.tv_nsec, file->st_ctim.tv_sec,  file->st_ctim.tv_nsec};
    return XXH3_64bits_withSeed(state, sizeof state, seed);
}

uint64_t cl_file_stamp(const char *path)
{
    char resolved[PATH_MAX];
    const char *full = realpath(path, resolved) ? resolved : path;
    uint64_t stamp = XXH3_64bits(full, strlen(full));
    struct stat file;
    return stat(path, &file) ? stamp : cl_file_state_stamp(&file, stamp);
}

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

static int open_folder_of(const char *path, int flags)
{
    char *folder = NULL;
    if (asprintf(&folder, "%.*s.", folder_length(path), path) < 0)
        return -1;
    int fd = open(folder, flags | O_CLOEXEC, 0666);
    free(folder);
    return fd;
}

int cl_draft_open(cl_draft *draft, const char *path, cl_error *error)
{
    *draft = (cl_draft){.fd = -1, .path = strdup(path)};
    uint64_t unique;
    if (getrandom(&unique, sizeof unique, 0) != sizeof unique)
        return cl_fail_errno(error, "%s: cannot choose a temporary name", path);

    /* The leading "./" keeps a library from taking the name for a URI. */
    char *temporary = NULL;
    if (!draft->path || asprintf(&temporary, "%s%.*s.critline-%016" PRIx64 ".tmp",
                                 path[0] == '/' ? "" : "./", folder_length(path), path, unique) < 0)
        return cl_fail_memory(error);
    draft->temporary = temporary;

    if (access("/proc/self/fd", X_OK) == 0)
        draft->fd = open_folder_of(path, O_TMPFILE | O_RDWR);
    if (draft->fd < 0) {
        draft->fd = open(temporary, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
        draft->named = draft->fd >= 0;
    }
    return draft->fd < 0 ? cl_fail_errno(error, "%s: cannot write", path) : 0;
}

int cl_draft_name(cl_draft *draft, cl_error *error)
{
    char handle[64];
    if (draft->named)
        return 0;
    (void)snprintf(handle, sizeof handle, "/proc/self/fd/%d", draft->fd);
    if (linkat(AT_FDCWD, handle, AT_FDCWD, draft->temporary, AT_SYMLINK_FOLLOW))
        return cl_fail_errno(error, "%s: cannot write", draft->path);
    draft->named = true;
    return 0;
}

int cl_draft_rename(cl_draft *draft, cl_error *error)
{
    if (cl_draft_name(draft, error))
        return -1;
    if (rename(draft->temporary, draft->path))
        return cl_fail_errno(error, "%s: cannot write", draft->path);
    draft->named = false;
    return 0;
}

int cl_draft_publish(cl_draft *draft, cl_error *error)
{
    if (fsync(draft->fd))
        return cl_fail_errno(error, "%s: cannot write", draft->path);
    if (cl_draft_rename(draft, error))
        return -1;

    /* Not every file system can sync a folder, and the file is in place either way. */
    int folder = open_folder_of(draft->path, O_RDONLY | O_DIRECTORY);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    return 0;
}

void cl_draft_close(cl_draft *draft)
{
    if (draft->named)
        unlink(draft->temporary);
    if (draft->fd >= 0)
        close(draft->fd);
    free(draft->path);
    free(draft->temporary);
    *draft = (cl_draft){.fd = -1};
}

int cl_file_write(const char *path, const cl_buffer *content, cl_error *error)
{
    if (content->failed)
        return cl_fail_memory(error);
    cl_draft draft;
    int status = cl_draft_open(&draft, path, error);
    if (!status && cl_write_at(draft.fd, content->bytes, content->size, 0))
        status = cl_fail_errno(error, "%s: cannot write", path);
    if (!status)
        status = cl_draft_publish(&draft, error);
    cl_draft_close(&draft);
    return status;
}
