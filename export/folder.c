/* A site as a folder. Packs are named by their content, so the new ones can stand beside those of
 * an earlier site until index.html is replaced, in one step. Then the old ones go. Nothing else in
 * the folder is touched, so it keeps its permissions and a user's .htaccess or .git. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/folders.h"
#include "base/intern.h"
#include "export/site/make.h"

typedef struct {
    const char *path;
    cl_file_path index;
    cl_file_path packs;
    int fd;            /* of the folder, which it locks */
    size_t first_made; /* the length of the first start of `path` that had to be made, or 0 */
    cl_intern names;   /* of this site's packs */
    cl_intern created; /* those that were not there before */
} folder;

static bool is_pack_name(const char *name)
{
    return strspn(name, "0123456789abcdef") == CL_PACK_HASH_DIGITS &&
           strcmp(name + CL_PACK_HASH_DIGITS, CL_PACK_SUFFIX) == 0;
}

static bool is_packs_folder(const char *name)
{
    return strcmp(name, CL_SITE_PACKS) == 0;
}

/* Whether all the visible names in a folder fit, or -1. */
static int holds_only(const char *path, bool (*fits)(const char *name), cl_error *error)
{
    DIR *listing = opendir(path);
    if (!listing)
        return errno == ENOENT ? 1 : cl_fail_errno(error, "%s: cannot read", path);
    bool all_fit = true;
    for (const struct dirent *entry; all_fit && (entry = readdir(listing));)
        all_fit = !cl_is_visible(entry) || fits(entry->d_name);
    closedir(listing);
    return all_fit;
}

/* Packs without an index are what an export leaves if it is killed. */
static int check_replaceable(const folder *site, cl_error *error)
{
    struct stat packs;
    int is_ours = lstat(site->packs.text, &packs) || S_ISDIR(packs.st_mode);
    if (is_ours && !cl_export_starts_with(site->index.text, CL_SITE_MARK)) {
        is_ours = holds_only(site->path, is_packs_folder, error);
        if (is_ours > 0)
            is_ours = holds_only(site->packs.text, is_pack_name, error);
    }
    if (is_ours)
        return CL_MIN(is_ours, 0);
    return cl_fail(error,
                   "%s: holds files and is not a site that critline wrote, so it is left alone; "
                   "name a new folder",
                   site->path);
}

/* Unlike cl_folder_make, it leaves them open for a web server to read. */
static int make_folders(folder *site, cl_error *error)
{
    cl_file_path partial = cl_file_path_join(site->path, "");
    for (char *end = partial.text; *end && (end = strchr(end + 1, '/')); *end = '/') {
        *end = '\0';
        if (!access(partial.text, F_OK))
            continue;
        if (mkdir(partial.text, 0777) && errno != EEXIST)
            return cl_fail_errno(error, "%s: cannot create", partial.text);
        if (!site->first_made)
            site->first_made = (size_t)(end - partial.text);
    }
    return 0;
}

static void remove_made_folders(const folder *site)
{
    cl_file_path partial = cl_file_path_join(site->path, "");
    for (char *end; site->first_made && (end = strrchr(partial.text + site->first_made, '/'));) {
        *end = '\0';
        rmdir(partial.text);
    }
}

static int open_folder(folder *site, cl_error *error)
{
    if (make_folders(site, error))
        return -1;
    site->fd = open(site->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (site->fd < 0 && errno == ENOTDIR)
        return cl_fail(error, "%s: exists and is not a folder, so it is left alone", site->path);
    if (site->fd < 0)
        return cl_fail_errno(error, "%s: cannot read", site->path);

    /* Each of two exports would delete the other's packs. Some file systems have no locks. */
    if (flock(site->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
        return cl_fail(error, "%s: another export is writing there", site->path);
    return check_replaceable(site, error);
}

static int put_pack(void *context, const char *name, const cl_buffer *pack, cl_error *error)
{
    folder *site = context;
    if (!cl_intern_count(&site->names) && mkdir(site->packs.text, 0777) && errno != EEXIST)
        return cl_fail_errno(error, "%s: cannot create", site->packs.text);
    cl_file_path path = cl_file_path_join(site->packs.text, name);
    bool is_new = access(path.text, F_OK) != 0;
    if (!cl_intern_add_text(&site->names, name) ||
        (is_new && !cl_intern_add_text(&site->created, name)))
        return cl_fail_memory(error);
    if (!is_new)
        return cl_file_write(path.text, pack, error);

    /* No index names it yet, so it can wait for sync_packs. */
    cl_draft draft;
    int status = cl_draft_open(&draft, path.text, error);
    if (!status && cl_write_at(draft.fd, pack->bytes, pack->size, 0))
        status = cl_fail_errno(error, "%s: cannot write", path.text);
    if (!status) {
        (void)sync_file_range(draft.fd, 0, 0, SYNC_FILE_RANGE_WRITE);
        status = cl_draft_rename(&draft, error);
    }
    cl_draft_close(&draft);
    return status;
}

static int sync_path(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -1;
    int status = fsync(fd);
    close(fd);
    return status;
}

/* The disk has been writing them while the others were made. */
static int sync_packs(const folder *site, cl_error *error)
{
    for (uint32_t i = 1; i <= cl_intern_count(&site->created); i++) {
        cl_file_path path = cl_file_path_join(site->packs.text, cl_intern_get(&site->created, i));
        if (sync_path(path.text))
            return cl_fail_errno(error, "%s: cannot write", path.text);
    }
    (void)sync_path(site->packs.text); /* not every file system can sync a folder */
    return 0;
}

/* A pack that cannot be deleted only takes room. */
static void remove_packs(const folder *site, bool is_published)
{
    DIR *listing = opendir(site->packs.text);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        size_t size = strlen(entry->d_name);
        bool goes = is_published ? !cl_intern_find(&site->names, entry->d_name, size)
                                 : cl_intern_find(&site->created, entry->d_name, size) != 0;
        if (goes && is_pack_name(entry->d_name))
            unlinkat(dirfd(listing), entry->d_name, 0);
    }
    closedir(listing);
}

int cl_export_site(cl_reader *source, const cl_export_options *options, const char *path,
                   cl_progress *progress, cl_error *error)
{
    folder site = {
        .path = path,
        .index = cl_file_path_join(path, CL_SITE_INDEX),
        .packs = cl_file_path_join(path, CL_SITE_PACKS),
        .fd = -1,
    };
    cl_buffer page = {0};
    cl_buffer_add_text(&page, CL_SITE_OPENING);
    bool failed =
        open_folder(&site, error) ||
        cl_site_make(source, options, (cl_pack_sink){put_pack, &site}, &page, progress, error) ||
        sync_packs(&site, error) || check_replaceable(&site, error) ||
        cl_file_write(site.index.text, &page, error);
    if (cl_intern_count(&site.names)) {
        remove_packs(&site, !failed);
        rmdir(site.packs.text); /* only if that left it empty, and likewise below */
    }
    if (failed)
        remove_made_folders(&site);
    if (site.fd >= 0)
        close(site.fd);
    cl_intern_free(&site.names);
    cl_intern_free(&site.created);
    cl_buffer_free(&page);
    return failed ? -1 : 0;
}

int64_t cl_export_site_size(const char *path)
{
    return cl_folder_size(cl_file_path_join(path, CL_SITE_INDEX).text) +
           cl_folder_size(cl_file_path_join(path, CL_SITE_PACKS).text);
}
