#include "server/library/sources.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "analysis/passes/sidecar.h"
#include "base/lasting_id.h"
#include "importer/import.h"

typedef struct {
    const char *root;
    bool in_uploads;
    cl_sources *sources;
    CL_VEC(char *) folders; /* still to be read */
} search;

static uint64_t lasting_id_of(const char *text)
{
    return cl_lasting_id_add(CL_LASTING_ID_START, text, strlen(text));
}

cl_library_id cl_source_id(const char *path)
{
    cl_library_id id;
    (void)snprintf(id.text, sizeof id.text, "%016" PRIx64, lasting_id_of(path));
    return id;
}

static bool ends_with(const char *text, const char *end)
{
    size_t length = strlen(text);
    return length >= strlen(end) && strcmp(text + length - strlen(end), end) == 0;
}

static bool is_named_like_a_log(const char *name)
{
    static const char usual[] = "prof_";
    if (ends_with(name, ".gz"))
        return !ends_with(name, ".tar.gz");
    return ends_with(name, ".prof") || (strncmp(name, usual, strlen(usual)) == 0 &&
                                        (!strchr(name, '.') || ends_with(name, ".log")));
}

static int add_file(cl_source *source, const char *path, const struct stat *file)
{
    char *copy = strdup(path);
    if (!copy || cl_vec_push(&source->files, copy)) {
        free(copy);
        return -1;
    }
    char facts[PATH_MAX + 64];
    (void)snprintf(facts, sizeof facts, "%lld %lld.%ld %s", (long long)file->st_size,
                   (long long)file->st_mtim.tv_sec, file->st_mtim.tv_nsec, path);
    source->version ^= (int64_t)(lasting_id_of(facts) >> 1);
    source->size += file->st_size;
    source->modified = CL_MAX(source->modified, file->st_mtim.tv_sec);
    return 0;
}

/* Takes the source. */
static int add_source(search *looking, cl_source *source, const char *path)
{
    source->id = cl_source_id(path);
    source->path = strdup(path);
    source->is_upload = looking->in_uploads;
    if (source->path && cl_vec_push(looking->sources, *source) == 0)
        return 0;
    cl_source_free(source);
    return -1;
}

static int add_folder(search *looking, const char *path)
{
    char *copy = strdup(path);
    if (copy && cl_vec_push(&looking->folders, copy) == 0)
        return 0;
    free(copy);
    return -1;
}

static int examine(search *looking, const char *path, const char *name, const struct stat *file,
                   cl_source *run)
{
    if (S_ISDIR(file->st_mode))
        return ends_with(name, CL_SIDECAR_SUFFIX) ? 0 : add_folder(looking, path);
    if (!S_ISREG(file->st_mode))
        return 0;
    if (looking->in_uploads || is_named_like_a_log(name))
        return add_file(run, path, file);
    bool is_database = ends_with(name, ".db") || ends_with(name, ".sqlite");
    if (is_database && cl_is_log_database(cl_file_path_join(looking->root, path).text))
        return add_file(run, path, file);
    if (!ends_with(name, ".db"))
        return 0;
    cl_source profile = {.is_profile = true};
    return add_file(&profile, path, file) ? -1 : add_source(looking, &profile, path);
}

/* A folder that cannot be read counts as empty: it may be a colleague's. */
static int read_folder(search *looking, const char *folder)
{
    DIR *listing = opendir(cl_file_path_join(looking->root, folder).text);
    if (!listing)
        return 0;
    cl_source run = {0};
    int result = 0;
    for (struct dirent *item = readdir(listing); item && !result; item = readdir(listing)) {
        const char *name = item->d_name;
        struct stat file;
        if (*name == '.' || fstatat(dirfd(listing), name, &file, AT_SYMLINK_NOFOLLOW))
            continue;
        cl_file_path path = cl_file_path_join(folder, name);
        if (*path.text)
            result =
                examine(looking, strcmp(folder, ".") == 0 ? name : path.text, name, &file, &run);
    }
    closedir(listing);
    if (result || !run.files.count) {
        cl_source_free(&run);
        return result;
    }
    run.is_profile = looking->in_uploads && run.files.count == 1 &&
                     cl_profile_sniff(cl_file_path_join(looking->root, run.files.items[0]).text);
    return add_source(looking, &run, folder);
}

static int read_tree(search looking, const char *top)
{
    int result = add_folder(&looking, top);
    while (looking.folders.count) {
        char *folder = looking.folders.items[--looking.folders.count];
        result = result ? result : read_folder(&looking, folder);
        free(folder);
    }
    cl_vec_free(&looking.folders);
    return result;
}

static int compare_ids(const void *left, const void *right)
{
    return strcmp(((const cl_source *)left)->id.text, ((const cl_source *)right)->id.text);
}

int cl_sources_find(const char *root, cl_sources *sources, cl_error *error)
{
    /* A file system that is away for a moment must not look like an empty library. */
    DIR *home = opendir(cl_file_path_join(root, CL_LIBRARY_UPLOADS).text);
    if (!home)
        return cl_fail_errno(error, "%s: cannot read the library", root);
    closedir(home);
    if (read_tree((search){.root = root, .sources = sources}, ".") ||
        read_tree((search){.root = root, .sources = sources, .in_uploads = true},
                  CL_LIBRARY_UPLOADS))
        return cl_fail_memory(error);
    if (sources->count)
        qsort(sources->items, sources->count, sizeof *sources->items, compare_ids);
    return 0;
}

void cl_source_free(cl_source *source)
{
    for (size_t i = 0; i < source->files.count; i++)
        free(source->files.items[i]);
    cl_vec_free(&source->files);
    free(source->path);
    source->path = NULL;
}

void cl_sources_free(cl_sources *sources)
{
    for (size_t i = 0; i < sources->count; i++)
        cl_source_free(&sources->items[i]);
    cl_vec_free(sources);
}
