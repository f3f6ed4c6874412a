/* A site's folder as one zip file, for a download. Packs are deflated already, so entries are
 * stored. It is written here because libarchive is optional, and this needs little of the format.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "export/site/make.h"

enum {
    LOCAL_HEADER = 0x04034b50,
    CENTRAL_HEADER = 0x02014b50,
    END = 0x06054b50,
    END_64 = 0x06064b50,
    END_64_LOCATOR = 0x07064b50,

    ZIP_VERSION = 20,
    ZIP_VERSION_64 = 45,
    MADE_ON_UNIX = 3 << 8,
    NAMES_ARE_UTF8 = 1 << 11,
    EXTRA_64 = 1,
    EXTRA_64_SIZE = 12,
    END_64_REST = 44,
    MOST_NAME = 255,
};

/* The file ends with a comment, by which it is known as ours. A tool that adds a user's file keeps
 * the comment, so that gives the size of all before it. */
#define COMMENT_FORMAT "A site of critline. Unpack it on a static web host. [%016" PRIx64 "]"
enum { COMMENT_SIZE = 70 };

typedef struct {
    char text[COMMENT_SIZE + 1];
} comment;

static comment comment_at(uint64_t offset)
{
    comment made;
    (void)snprintf(made.text, sizeof made.text, COMMENT_FORMAT, offset);
    return made;
}

typedef struct {
    cl_draft draft;
    char folder[MOST_NAME + 1]; /* which all entries are in */
    uint32_t date;              /* of every entry */
    uint64_t size;
    uint64_t entry_count;
    cl_buffer directory;
} archive;

static void add_number(cl_buffer *out, uint64_t value, int bytes)
{
    for (int i = 0; i < bytes; i++)
        cl_buffer_add(out, &(uint8_t){(uint8_t)(value >> 8 * i)}, 1);
}

static int append(archive *zip, const cl_buffer *bytes, cl_error *error)
{
    if (bytes->failed)
        return cl_fail_memory(error);
    if (cl_write_at(zip->draft.fd, bytes->bytes, bytes->size, (int64_t)zip->size))
        return cl_fail_errno(error, "%s: cannot write", zip->draft.path);
    zip->size += bytes->size;
    return 0;
}

/* Hosts, browsers and rsync take a file of the same date and size for the same file. */
static uint32_t date_of_now(void)
{
    enum { FIRST_YEAR = 80 };
    struct tm now = {.tm_mday = 1};
    (void)localtime_r(&(time_t){time(NULL)}, &now);
    uint32_t years = (uint32_t)CL_MAX(now.tm_year - FIRST_YEAR, 0);
    return years << 25 | (uint32_t)((now.tm_mon + 1) << 21 | now.tm_mday << 16 | now.tm_hour << 11 |
                                    now.tm_min << 5 | now.tm_sec / 2);
}

/* What an entry's two headers share. */
static void add_description(cl_buffer *out, const archive *zip, uint32_t crc, size_t size,
                            size_t name_size)
{
    add_number(out, zip->size >= UINT32_MAX ? ZIP_VERSION_64 : ZIP_VERSION, 2);
    add_number(out, NAMES_ARE_UTF8, 2);
    add_number(out, 0, 2); /* stored */
    add_number(out, zip->date, 4);
    add_number(out, crc, 4);
    add_number(out, size, 4);
    add_number(out, size, 4);
    add_number(out, name_size, 2);
}

static void add_to_directory(archive *zip, const cl_buffer *name, uint32_t crc, size_t size)
{
    cl_buffer *out = &zip->directory;
    bool is_far = zip->size >= UINT32_MAX;
    add_number(out, CENTRAL_HEADER, 4);
    add_number(out, MADE_ON_UNIX | ZIP_VERSION_64, 2);
    add_description(out, zip, crc, size, name->size);
    add_number(out, is_far ? EXTRA_64_SIZE : 0, 2);
    add_number(out, 0, 6); /* no comment, the first disk, and binary */
    add_number(out, (uint64_t)(S_IFREG | 0644) << 16, 4);
    add_number(out, CL_MIN(zip->size, UINT32_MAX), 4);
    cl_buffer_add(out, name->bytes, name->size);
    if (is_far) {
        add_number(out, EXTRA_64, 2);
        add_number(out, sizeof zip->size, 2);
        add_number(out, zip->size, 8);
    }
    zip->entry_count++;
}

static int add_entry(archive *zip, const char *under, const char *file, const cl_buffer *content,
                     cl_error *error)
{
    cl_buffer name = {0};
    cl_buffer header = {0};
    cl_buffer_printf(&name, "%s/%s%s", zip->folder, under, file);
    if (name.failed)
        return cl_fail_memory(error);
    uint32_t crc = (uint32_t)crc32_z(0, content->bytes, content->size);
    add_number(&header, LOCAL_HEADER, 4);
    add_description(&header, zip, crc, content->size, name.size);
    add_number(&header, 0, 2);
    cl_buffer_add(&header, name.bytes, name.size);
    add_to_directory(zip, &name, crc, content->size);
    bool failed = append(zip, &header, error) || append(zip, content, error);
    cl_buffer_free(&name);
    cl_buffer_free(&header);
    return failed ? -1 : 0;
}

static int put_pack(void *context, const char *name, const cl_buffer *pack, cl_error *error)
{
    return add_entry(context, CL_SITE_PACKS "/", name, pack, error);
}

static int add_directory(archive *zip, cl_error *error)
{
    cl_buffer *out = &zip->directory;
    uint64_t size = out->size;
    if (zip->size >= UINT32_MAX || zip->entry_count >= UINT16_MAX) {
        add_number(out, END_64, 4);
        add_number(out, END_64_REST, 8);
        add_number(out, MADE_ON_UNIX | ZIP_VERSION_64, 2);
        add_number(out, ZIP_VERSION_64, 2);
        add_number(out, 0, 8); /* both on the first disk */
        add_number(out, zip->entry_count, 8);
        add_number(out, zip->entry_count, 8);
        add_number(out, size, 8);
        add_number(out, zip->size, 8);
        add_number(out, END_64_LOCATOR, 4);
        add_number(out, 0, 4);
        add_number(out, zip->size + size, 8);
        add_number(out, 1, 4); /* disks in all */
    }
    add_number(out, END, 4);
    add_number(out, 0, 4);
    add_number(out, CL_MIN(zip->entry_count, UINT16_MAX), 2);
    add_number(out, CL_MIN(zip->entry_count, UINT16_MAX), 2);
    add_number(out, size, 4);
    add_number(out, CL_MIN(zip->size, UINT32_MAX), 4);
    add_number(out, COMMENT_SIZE, 2);
    cl_buffer_add(out, comment_at(zip->size + out->size).text, COMMENT_SIZE);
    return append(zip, out, error);
}

static bool ends_with_comment(const char *path)
{
    struct stat status;
    char end[COMMENT_SIZE];
    bool is_file = !stat(path, &status) && S_ISREG(status.st_mode);
    int fd = is_file ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return false;
    int64_t offset = status.st_size - COMMENT_SIZE;
    bool matches = cl_read_at(fd, end, sizeof end, offset) == 0 &&
                   memcmp(end, comment_at((uint64_t)offset).text, sizeof end) == 0;
    close(fd);
    return matches;
}

static int check_replaceable(const char *path, cl_error *error)
{
    return cl_export_check_replaceable(path, ends_with_comment(path), "a site that critline wrote",
                                       error);
}

/* The file's name without its suffix. Leading dots would hide the folder, or leave it. */
static void name_folder(archive *zip, const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    name += strspn(name, ".");
    const char *dot = strrchr(name, '.');
    size_t size = CL_MIN(dot ? (size_t)(dot - name) : strlen(name), (size_t)MOST_NAME);
    memcpy(zip->folder, size ? name : "site", size ? size : strlen("site"));
}

int cl_export_zip(cl_reader *source, const cl_export_options *options, const char *path,
                  cl_progress *progress, cl_error *error)
{
    if (check_replaceable(path, error))
        return -1;
    archive zip = {.date = date_of_now()};
    name_folder(&zip, path);
    cl_buffer page = {0};
    cl_buffer_add_text(&page, CL_SITE_OPENING);
    bool failed =
        cl_draft_open(&zip.draft, path, error) ||
        cl_site_make(source, options, (cl_pack_sink){put_pack, &zip}, &page, progress, error) ||
        add_entry(&zip, "", CL_SITE_INDEX, &page, error) || add_directory(&zip, error) ||
        check_replaceable(path, error) || cl_draft_publish(&zip.draft, error);
    cl_draft_close(&zip.draft);
    cl_buffer_free(&zip.directory);
    cl_buffer_free(&page);
    return failed ? -1 : 0;
}
