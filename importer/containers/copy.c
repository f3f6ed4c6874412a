#include "importer/containers/copy.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/stream.h"

enum { PIPE_BLOCK_SIZE = 64 << 10, CANCEL_CHECK_MS = 50 };

bool is_standard_input(const char *path)
{
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0;
}

/* Returns how many bytes came, 0 at the end, or -1. */
static ssize_t await_bytes(int fd, uint8_t *bytes, const cl_progress *progress, cl_error *error)
{
    struct pollfd watched = {.fd = fd, .events = POLLIN};
    while (!cl_progress_check(progress, error)) {
        if (poll(&watched, 1, CANCEL_CHECK_MS) <= 0)
            continue;
        ssize_t got = read(fd, bytes, PIPE_BLOCK_SIZE);
        if (got >= 0)
            return got;
        if (errno != EINTR && errno != EAGAIN)
            return cl_fail_errno(error, "cannot read");
    }
    return -1;
}

static int drain(unpacking *job, int fd, tree_file *file, XXH3_state_t *hasher, cl_error *error)
{
    uint8_t bytes[PIPE_BLOCK_SIZE];
    ssize_t got;
    while ((got = await_bytes(fd, bytes, job->progress, error)) > 0) {
        job->size.packed += got;
        XXH3_64bits_update(hasher, bytes, (size_t)got);
        if (tree_write(job, file, bytes, (size_t)got, file->size, error))
            return -1;
    }
    if (got == 0 && !file->size)
        return cl_fail_as(error, CL_BAD_PARAMETER, "nothing came through the pipe");
    return got ? -1 : 0;
}

/* A terminal would wait for typing, and a device may never end. If the standard input was closed,
 * its number may by now be that of one of the program's own descriptors. */
static bool has_piped_input(void)
{
    struct stat input;
    return fstat(STDIN_FILENO, &input) == 0 && !(fcntl(STDIN_FILENO, F_GETFD) & FD_CLOEXEC) &&
           (S_ISFIFO(input.st_mode) || S_ISSOCK(input.st_mode) || S_ISREG(input.st_mode));
}

int copy_pipe(unpacking *job, const char *path, tree_file *file, uint64_t *hash, cl_error *error)
{
    if (is_standard_input(path) && !has_piped_input())
        return cl_fail_as(error, CL_BAD_PARAMETER,
                          "nothing is piped into critline; give it a log that way, or name a file");

    /* Without O_NONBLOCK, no signal could end the wait for a FIFO's writer. */
    int fd = is_standard_input(path) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return cl_fail_errno(error, "cannot read");
    XXH3_state_t *hasher = XXH3_createState();
    int status = hasher && XXH3_64bits_reset(hasher) == XXH_OK ? drain(job, fd, file, hasher, error)
                                                               : cl_fail_memory(error);
    if (!status)
        *hash = XXH3_64bits_digest(hasher);
    XXH3_freeState(hasher);
    close(fd);

    /* The copy is the input, so the limits apply only to what is unpacked from it. */
    job->size.unpacked = 0;
    return status;
}

int copy_unpacked(unpacking *job, const char *path, tree_file *file, cl_error *error)
{
    cl_stream stream;
    int status = cl_stream_open(&stream, path, cl_shared_workers(), job->progress, error);
    if (!status)
        job->size.most_ratio = CL_MAX(job->size.most_ratio, cl_stream_most_ratio(&stream));
    while (!status && cl_stream_need(&stream, 1)) {
        status = tree_write(job, file, stream.at, cl_stream_left(&stream), file->size, error);
        stream.at = stream.end;
    }
    status = status ? status : cl_progress_check(job->progress, error);
    if (!status && cl_stream_problem(&stream))
        status = cl_fail_as(error, cl_stream_is_bomb(&stream) ? CL_TOO_LARGE : CL_DAMAGED, "%s",
                            cl_stream_problem(&stream));
    cl_stream_close(&stream);
    return status;
}
