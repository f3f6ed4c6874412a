#include "importer/containers/extract.h"

#include <endian.h>
#include <fcntl.h>
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/stream.h"
#include "importer/containers/libarchive.h"

static bool is_zip(const uint8_t *bytes, size_t size)
{
    return size >= 4 && (memcmp(bytes, "PK\3\4", 4) == 0 || memcmp(bytes, "PK\5\6", 4) == 0);
}

/* The oldest tar files have no magic word. Every header has the sum of its bytes, in octal, for
 * which the sum's own field counts as spaces. */
static bool is_tar(const uint8_t *bytes, size_t size)
{
    enum { HEADER_SIZE = 512, SUM_AT = 148, SUM_END = 156 };
    if (size < HEADER_SIZE)
        return false;
    unsigned sum = 0;
    unsigned stated = 0;
    for (size_t i = 0; i < HEADER_SIZE; i++) {
        bool is_in_field = i >= SUM_AT && i < SUM_END;
        sum += is_in_field ? ' ' : bytes[i];
        if (is_in_field && bytes[i] >= '0' && bytes[i] <= '7')
            stated = stated * 8 + (bytes[i] - '0');
        else if (is_in_field && bytes[i] != ' ' && bytes[i] != '\0')
            return false;
    }
    return sum == stated && memchr(bytes, '\0', HEADER_SIZE);
}

bool container_sniff(const uint8_t *bytes, size_t size)
{
    return is_zip(bytes, size) || is_tar(bytes, size);
}

#ifdef HAVE_LIBARCHIVE

typedef struct {
    const libarchive *library;
    struct archive *archive;
    unpacking *job;
    const char *folder;
    cl_stream stream;
    bool is_zip;
    int64_t counted;     /* bytes of a zip that the progress has been told of */
    int64_t kept;        /* files with any content */
    cl_file_path latest; /* the last of those */
    cl_error damage;     /* the first; its message is empty if there is none */
    cl_file_path harmed; /* the first file whose own data failed; empty if none did */
    int64_t harmed_count;
    bool is_only_cut; /* so what was read can be trusted */
    bool stopped;     /* libarchive can go no further */
} extraction;

/* A tar file comes through base/stream.h, so that it is unpacked as fast as a log is, and under the
 * same limit. */
static la_ssize_t give_bytes(struct archive *archive, void *context, const void **bytes)
{
    (void)archive;
    cl_stream *stream = context;
    cl_stream_need(stream, 1);
    size_t size = cl_stream_left(stream);
    *bytes = stream->at;
    stream->at = stream->end;
    return (la_ssize_t)size;
}

/* Only the directory at a zip's end says for sure what it holds, so libarchive must be able to
 * seek. If the end is missing, it reads the members in order. */
static int open_archive(extraction *from, const char *path)
{
    enum { BLOCK_SIZE = 256 << 10 };
    const libarchive *library = from->library;
    if (from->is_zip) {
        library->read_support_format_zip(from->archive);
    } else {
        library->read_support_format_tar(from->archive);
        library->read_set_options(from->archive, "read_concatenated_archives");
    }
    if (from->is_zip && !cl_stream_is_packed(&from->stream))
        return library->read_open_filename(from->archive, path, BLOCK_SIZE);
    return library->read_open(from->archive, &from->stream, NULL, give_bytes, NULL);
}

/* libarchive tells a cut from other damage only by its words. zlib's -5 means that input ran out.
 */
static bool means_cut(const char *cause)
{
    return strcasestr(cause, "truncated") || strstr(cause, "cut off") || strstr(cause, "(-5)");
}

static void note_damage(extraction *from, const char *cause)
{
    if (from->damage.message[0])
        return;
    const char *underlying = cl_stream_problem(&from->stream);
    if (underlying && cl_stream_is_packed(&from->stream))
        cause = underlying;
    const char *sort = from->is_zip ? "zip" : "tar";
    from->is_only_cut = !cause || means_cut(cause);
    if (from->is_only_cut)
        cl_error_set(&from->damage, "the %s file is cut off", sort);
    else
        cl_error_set(&from->damage, "the %s file is damaged (%.*s)", sort,
                     (int)strcspn(cause, "\n"), cause);
    from->damage.code = CL_DAMAGED;
}

static void note_failure(extraction *from, int status)
{
    note_damage(from, from->library->error_string(from->archive));
    from->stopped |= status == ARCHIVE_FATAL;
}

static void count_progress(extraction *from)
{
    if (!from->is_zip || cl_stream_is_packed(&from->stream))
        return;
    int64_t position = from->library->filter_bytes(from->archive, -1);
    cl_progress_add(from->job->progress, position - from->counted);
    from->counted = position;
}

static int copy_data(extraction *from, tree_file *file, cl_error *error)
{
    for (;;) {
        const void *bytes = NULL;
        size_t size = 0;
        la_int64_t offset = 0;
        int status = from->library->read_data_block(from->archive, &bytes, &size, &offset);
        count_progress(from);

        /* A wrong checksum is a warning that comes with the last block. At the end, `offset` is the
         * file's size, which matters if it ends in a hole. */
        if (status >= ARCHIVE_WARN && tree_write(from->job, file, bytes, size, offset, error))
            return -1;
        if (status < ARCHIVE_OK) {
            note_failure(from, status);
            if (file->fd >= 0 && !from->harmed_count++)
                from->harmed = file->path;
        }
        if (status != ARCHIVE_OK)
            return 0;
    }
}

static int extract_member(extraction *from, struct archive_entry *entry, cl_error *error)
{
    const libarchive *library = from->library;
    const char *name = library->entry_pathname(entry);
    const char *earlier = library->entry_hardlink(entry);
    name = name ? name : "";
    if (library->entry_is_encrypted(entry))
        return cl_fail_as(error, CL_BAD_PARAMETER,
                          "the zip file is encrypted; unpack it with `unzip` or `7z x`, which ask "
                          "for the password, and give the folder");
    tree_file file = {.fd = -1};
    int status = 0;
    if (earlier || library->entry_filetype(entry) == AE_IFREG)
        status = tree_create(from->job, from->folder, name, &file, error);
    else if (library->entry_filetype(entry) == AE_IFLNK)
        tree_leave_out(from->job, from->folder, name, "it is a symbolic link");
    else if (library->entry_filetype(entry) != AE_IFDIR)
        tree_leave_out(from->job, from->folder, name, "it is a device or a pipe");
    if (!status && earlier)
        status = tree_copy(from->job, from->folder, earlier, &file, error);
    if (!status)
        status = copy_data(from, &file, error);
    if (file.fd >= 0 && file.size) {
        from->kept++;
        from->latest = file.path;
    }
    tree_close(&file);
    return status;
}

/* libarchive takes a tar file that is cut between two members for whole, though its end mark is
 * missing. And the checksum of a packed one comes only after that mark. */
static void check_end(extraction *from)
{
    const libarchive *library = from->library;
    if (!from->is_zip &&
        library->filter_bytes(from->archive, -1) == library->read_header_position(from->archive))
        note_damage(from, NULL);
    if (!cl_stream_is_packed(&from->stream))
        return;
    while (cl_stream_need(&from->stream, 1))
        from->stream.at = from->stream.end;
    if (cl_stream_problem(&from->stream))
        note_damage(from, NULL);
}

static int extract_members(extraction *from, cl_error *error)
{
    while (!from->stopped) {
        struct archive_entry *entry;
        int status = from->library->read_next_header(from->archive, &entry);
        if (status == ARCHIVE_EOF) {
            check_end(from);
            return 0;
        }
        /* After a bad header, libarchive looks for the next good one, block by block. */
        bool has_header = status == ARCHIVE_OK || status == ARCHIVE_WARN;
        if (!has_header)
            note_failure(from, status);
        if (status != ARCHIVE_RETRY && unpacking_count_name(from->job, error))
            return -1;
        if (has_header && extract_member(from, entry, error))
            return -1;
    }
    return 0;
}

static void warn_of_damage(extraction *from)
{
    const cl_file_path *file = from->harmed_count ? &from->harmed : &from->latest;
    char others[48] = "";
    if (from->harmed_count > 1)
        (void)snprintf(others, sizeof others, " and %" PRId64 " more", from->harmed_count - 1);
    cl_warn(from->job->warnings, "damaged_container", 1, "%s: %s%s %s%s; %s", from->folder,
            from->damage.message, from->harmed_count ? " in" : ", and the last file read is",
            file->text + strlen(from->folder) + 1, others,
            from->is_only_cut
                ? "whatever came after the cut is missing"
                : "what could be unpacked is used, so values may be wrong or missing");
}

static int report_damage(extraction *from, cl_error *error)
{
    if (cl_progress_check(from->job->progress, error))
        return -1;
    if (cl_stream_is_bomb(&from->stream))
        return cl_fail_as(error, CL_TOO_LARGE, CL_BOMB_MESSAGE);
    if (!from->damage.message[0])
        return 0;
    if (!from->kept) {
        *error = from->damage;
        return -1;
    }
    warn_of_damage(from);
    return 0;
}

/* Of zip files that were joined with `cat`, libarchive finds only the last. Its end record then
 * gives too small an offset for its directory. */
static void check_for_joined_zips(extraction *from, const char *path)
{
    enum { END_SIZE = 22, DIRECTORY_SIZE_AT = 12, ZIP64_RECORDS_SIZE = 76 };
    uint8_t end[END_SIZE];
    struct stat file;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    bool has_end = fstat(fd, &file) == 0 && file.st_size < UINT32_MAX &&
                   cl_read_at(fd, end, END_SIZE, file.st_size - END_SIZE) == 0 &&
                   memcmp(end, "PK\5\6", 4) == 0;
    close(fd);
    if (!has_end)
        return;
    uint32_t size_and_offset[2];
    memcpy(size_and_offset, end + DIRECTORY_SIZE_AT, sizeof size_and_offset);
    int64_t directory_end = (int64_t)le32toh(size_and_offset[0]) + le32toh(size_and_offset[1]);
    if (directory_end + ZIP64_RECORDS_SIZE + END_SIZE < file.st_size)
        cl_warn(from->job->warnings, "damaged_container", 1,
                "%s: zip files seem to be joined end to end here, and only one of them is read; "
                "give each as a file of its own",
                from->folder);
}

static int read_archive(extraction *from, const char *path, cl_error *error)
{
    cl_stream_need(&from->stream, CONTAINER_SNIFF_SIZE);
    from->is_zip = is_zip(from->stream.at, cl_stream_left(&from->stream));
    int ratio = from->is_zip ? CL_DEFLATE_RATIO : cl_stream_most_ratio(&from->stream);
    from->job->size.most_ratio = CL_MAX(from->job->size.most_ratio, ratio);
    if (from->is_zip)
        check_for_joined_zips(from, path);
    from->archive = from->library->read_new();
    if (!from->archive)
        return cl_fail_memory(error);
    if (open_archive(from, path) != ARCHIVE_OK)
        note_failure(from, ARCHIVE_FATAL);
    int status = extract_members(from, error);
    from->library->read_free(from->archive);
    return status ? -1 : report_damage(from, error);
}

/* libarchive gives names in the thread's encoding, and in plain C's it drops all but ASCII ones. */
static int read_with_utf8_names(extraction *from, const char *path, cl_error *error)
{
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t before = uselocale(utf8);
    int status = read_archive(from, path, error);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    return status;
}

int container_extract(unpacking *job, const char *path, const char *folder, cl_error *error)
{
    extraction from = {.library = libarchive_load(), .job = job, .folder = folder};
    if (!from.library)
        return cl_fail(error, "zip and tar files need libarchive, which is not installed; install "
                              "it, or unpack the file and give the folder");
    int status = cl_stream_open(&from.stream, path, cl_shared_workers(), job->progress, error) ||
                 read_with_utf8_names(&from, path, error);
    cl_stream_close(&from.stream);
    return status ? -1 : 0;
}

#else

int container_extract(unpacking *job, const char *path, const char *folder, cl_error *error)
{
    (void)job;
    (void)path;
    (void)folder;
    return cl_fail(error, "this critline was built without libarchive, which reads zip and tar "
                          "files; unpack the file and give the folder");
}

#endif
