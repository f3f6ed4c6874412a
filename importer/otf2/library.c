/* The library wants an anchor called NAME.otf2 beside NAME.def and NAME/, and past the end of a cut
 * file it reads whatever its buffer held. So for another name, or a cut file, it is shown a private
 * folder of links, with a copy of each cut file that goes on with zeros. */
#include "importer/otf2/archive.h"

#ifdef HAVE_OTF2
#include <endian.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/folders.h"
#include "importer/otf2/library.h"

enum { PATH_ROOM = PATH_MAX + 64 };

static _Thread_local jmp_buf *escape;

/* On some kinds of damage the library ends the process once this returns, so it jumps out instead.
 */
static OTF2_ErrorCode on_error(void *context, const char *file, uint64_t line, const char *function,
                               OTF2_ErrorCode code, const char *format, va_list arguments)
{
    (void)context, (void)file, (void)line, (void)function, (void)format, (void)arguments;
    if (code == OTF2_ABORT && escape)
        longjmp(*escape, 1);
    return code;
}

static void silence(void)
{
    OTF2_Error_RegisterCallback(on_error, NULL);
}

bool otf2_is_cut(const char *path)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return false;
    struct stat file;
    uint8_t end[3] = {0};
    bool was_read = !fstat(fd, &file) && file.st_size >= (off_t)sizeof end &&
                    !cl_read_at(fd, end, sizeof end, file.st_size - (off_t)sizeof end);
    close(fd);
    /* Files that have been through a repository may have gained a line end. */
    return !was_read || (memcmp(end + 1, "\2\1", 2) && memcmp(end, "\2\1\n", 3));
}

static int copy_with_zeros(const char *from, const char *to)
{
    int in = open(from, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    int out = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    int64_t size = in < 0 || out < 0 ? -1 : cl_file_copy(in, out);
    int status = size < 0 || ftruncate(out, size + (off_t)OTF2_CHUNK_SIZE_MAX) ? -1 : 0;
    if (in >= 0)
        close(in);
    if (out >= 0)
        close(out);
    return status;
}

static int stage_file(const char *stem, const char *folder, const char *ending)
{
    char from[PATH_ROOM];
    char to[PATH_ROOM];
    (void)snprintf(from, sizeof from, "%s%s", stem, ending);
    (void)snprintf(to, sizeof to, "%s/a%s", folder, ending);
    return otf2_is_cut(from) ? copy_with_zeros(from, to) : symlink(from, to);
}

/* What follows the stem in the names of the files that a reader will open. */
typedef struct {
    char items[2][32];
    size_t count;
} endings;

static endings endings_of(const otf2_location *location)
{
    endings list = {{".def"}, 1};
    if (location) {
        (void)snprintf(list.items[0], sizeof list.items[0], "/%" PRIu64 ".def", location->id);
        (void)snprintf(list.items[1], sizeof list.items[1], "/%" PRIu64 ".evt", location->id);
        list.count = 2;
    }
    return list;
}

static int stage(const otf2_archive *archive, const endings *files, const char *folder)
{
    char anchor[PATH_MAX];
    char path[PATH_ROOM];
    (void)snprintf(path, sizeof path, "%s/a.otf2", folder);
    if (!realpath(archive->anchor, anchor) || symlink(anchor, path))
        return -1;
    (void)snprintf(path, sizeof path, "%s/a", folder);
    int status = mkdir(path, 0700);
    for (size_t i = 0; i < files->count && !status; i++)
        status = stage_file(archive->stem, folder, files->items[i]);
    return status;
}

/* The library doubles an anchor's count of properties in 32 bits, and trusts the result when it
 * makes room for them. The count follows the fixed fields and three texts. */
static bool overstates_properties(const char *anchor)
{
    enum { ORDER_AT = 1, LITTLE = 0x42, VERSION_AT = 7, TEXTS_AT = 46, TEXTS = 3 };
    FILE *file = fopen(anchor, "re");
    if (!file)
        return false;
    uint8_t fixed[TEXTS_AT];
    bool has_count = fread(fixed, sizeof fixed, 1, file) == 1 && fixed[VERSION_AT] >= 2;
    for (int ended = 0, byte; has_count && ended < TEXTS && (byte = getc(file)) != EOF;)
        ended += byte == 0;
    uint32_t count = 0;
    struct stat status;
    bool is_whole =
        has_count && fread(&count, sizeof count, 1, file) == 1 && fstat(fileno(file), &status) == 0;
    (void)fclose(file);
    if (!is_whole)
        return has_count;
    count = fixed[ORDER_AT] == LITTLE ? le32toh(count) : be32toh(count);
    return count > CL_MIN(status.st_size, INT32_MAX);
}

static OTF2_ErrorCode run_job(const char *anchor, otf2_job *job, void *context)
{
    OTF2_Reader *reader = overstates_properties(anchor) ? NULL : OTF2_Reader_Open(anchor);
    if (!reader)
        return OTF2_ERROR_INTEGRITY_FAULT;
    OTF2_ErrorCode code = OTF2_Reader_SetSerialCollectiveCallbacks(reader);
    if (code == OTF2_SUCCESS)
        code = job(reader, context);
    OTF2_Reader_Close(reader);
    return code;
}

/* After a jump out of the library the reader cannot be closed safely, so its memory is lost. */
static int run_guarded(const char *anchor, otf2_job *job, void *context, cl_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, silence);
    jmp_buf back;
    if (setjmp(back)) {
        escape = NULL;
        return cl_fail_as(error, CL_DAMAGED, "it is damaged");
    }
    escape = &back;
    OTF2_ErrorCode code = run_job(anchor, job, context);
    escape = NULL;
    if (code == OTF2_ERROR_ENOENT)
        return cl_fail_as(error, CL_NOT_FOUND, "it is missing");
    if (code == OTF2_ERROR_EACCES)
        return cl_fail(error, "it may not be read");
    return code == OTF2_SUCCESS ? 0 : cl_fail_as(error, CL_DAMAGED, "it is damaged or cut short");
}

int otf2_with_reader(const otf2_archive *archive, const otf2_location *location, otf2_job *job,
                     void *context, cl_error *error)
{
    endings files = endings_of(location);
    char path[PATH_ROOM];
    bool any_cut = false;
    for (size_t i = 0; i < files.count; i++) {
        struct stat file;
        (void)snprintf(path, sizeof path, "%s%s", archive->stem, files.items[i]);
        if (!stat(path, &file) && !S_ISREG(file.st_mode))
            return cl_fail_as(error, CL_DAMAGED, "it is not a regular file");
        any_cut |= otf2_is_cut(path);
    }
    char anchor[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s.otf2", archive->stem);
    if (!any_cut && realpath(archive->anchor, anchor) && !strcmp(anchor, path))
        return run_guarded(path, job, context, error);

    cl_file_path folder;
    if (cl_folder_make_temporary(&folder, error))
        return -1;
    (void)snprintf(path, sizeof path, "%s/a.otf2", folder.text);
    int status = stage(archive, &files, folder.text) ? cl_fail_errno(error, "%s", folder.text)
                                                     : run_guarded(path, job, context, error);
    cl_error ignored;
    cl_folder_remove(folder.text, &ignored);
    return status;
}
#endif
