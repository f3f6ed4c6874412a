#include "importer/containers/containers.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "base/file.h"
#include "base/intern.h"
#include "base/map.h"
#include "base/stand_in.h"
#include "base/stream.h"
#include "importer/containers/copy.h"
#include "importer/containers/extract.h"
#include "schema/sqlite_header.h"

enum { MOST_NESTING = 3 };

/* A pipe or an outermost container. */
typedef struct cl_opened_container {
    char *path;            /* as it was asked for */
    cl_stand_in *stand_in; /* NULL after a failure */
    cl_error failure;
    unpacking job;
    cl_warnings warnings;
    uint64_t stamp;
    cl_intern unpacked; /* the folders that containers became, nested ones included */
} opened_container;

struct cl_containers {
    atomic_int holders;
    CL_VEC(opened_container *) opened;
    cl_map by_path;     /* this and the next give places in `opened`, plus 1 */
    cl_map by_stand_in; /* by its number */
    unpacking_totals totals;
};

typedef enum { CONTENT_OTHER, CONTENT_MEMBERS, CONTENT_PACKED_PROFILE } content_sort;

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* A profile is read by seeking, so unlike a log it cannot stay packed. */
static content_sort sort_stream(cl_stream *stream)
{
    static const char database_magic[] = "SQLite format 3";
    cl_stream_need(stream, CONTAINER_SNIFF_SIZE);
    size_t size = cl_stream_left(stream);
    if (container_sniff(stream->at, size))
        return CONTENT_MEMBERS;
    bool is_profile = size >= CL_SQLITE_HEADER_SIZE &&
                      memcmp(stream->at, database_magic, sizeof database_magic) == 0 &&
                      !cl_sqlite_is_foreign(stream->at, size);
    return is_profile && cl_stream_is_packed(stream) ? CONTENT_PACKED_PROFILE : CONTENT_OTHER;
}

static content_sort sort_content(const char *path)
{
    if (!is_file(path))
        return CONTENT_OTHER;
    cl_stream stream;
    cl_error ignored;
    bool is_open = cl_stream_open(&stream, path, NULL, NULL, &ignored) == 0;
    content_sort sort = is_open ? sort_stream(&stream) : CONTENT_OTHER;
    cl_stream_close(&stream);
    return sort;
}

bool cl_stream_is_container(cl_stream *at_start)
{
    return sort_stream(at_start) != CONTENT_OTHER;
}

bool cl_is_pipe(const char *path)
{
    struct stat status;
    return is_standard_input(path) || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode));
}

bool cl_is_container(const char *path)
{
    return sort_content(path) != CONTENT_OTHER;
}

bool cl_is_named_like_a_container(const char *path)
{
    static const char *const endings[] = {
        ".zip",  ".tar",     ".tar.gz", ".tgz",   ".tar.xz", ".txz",    ".tar.bz2", ".tbz",
        ".tbz2", ".tar.zst", ".tzst",   ".db.gz", ".db.xz",  ".db.bz2", ".db.zst",
    };
    size_t length = strlen(path);
    for (size_t i = 0; i < CL_COUNT(endings); i++) {
        size_t ending = strlen(endings[i]);
        if (length >= ending && strcasecmp(path + length - ending, endings[i]) == 0)
            return true;
    }
    return false;
}

size_t cl_container_prefix(const char *path)
{
    struct stat status;
    cl_file_path start;
    if (stat(path, &status) == 0 || errno != ENOTDIR || strlen(path) >= sizeof start.text)
        return 0;
    memcpy(start.text, path, strlen(path) + 1);
    for (char *slash; (slash = strrchr(start.text, '/'));) {
        *slash = '\0';
        if (is_file(start.text))
            return cl_is_container(start.text) ? strlen(start.text) : 0;
    }
    return 0;
}

static opened_container *owner_of(const cl_containers *set, const char *file)
{
    uint32_t place = set ? cl_map_get(&set->by_stand_in, cl_stand_in_number(file)) : 0;
    return place ? set->opened.items[place - 1] : NULL;
}

/* How many containers lie around a file of an outermost one. */
static int depth_of(const opened_container *outer, const char *file)
{
    int depth = 0;
    for (const char *slash = file; (slash = strchr(slash + 1, '/'));)
        depth += cl_intern_find(&outer->unpacked, file, (size_t)(slash - file)) != 0;
    return depth;
}

/* Makes `target` from the container at `source`: a folder, or the file of a profile. */
static int unpack(opened_container *outer, const char *source, const char *target, cl_error *error)
{
    struct stat status;
    cl_progress_stage(outer->job.progress, "Unpacking");
    cl_progress_begin(outer->job.progress, stat(source, &status) == 0 ? status.st_size : 0);
    if (sort_content(source) == CONTENT_PACKED_PROFILE) {
        tree_file file;
        int result = tree_create_at(target, &file, error) ||
                     copy_unpacked(&outer->job, source, &file, error);
        tree_close(&file);
        return result ? -1 : 0;
    }
    if (depth_of(outer, target) >= MOST_NESTING)
        return cl_fail_as(error, CL_TOO_LARGE, "containers are opened only %d deep", MOST_NESTING);
    if (!cl_intern_add_text(&outer->unpacked, target))
        return cl_fail_memory(error);
    if (mkdir(target, 0700))
        return cl_stand_in_fail_to_write(error);
    return container_extract(&outer->job, source, target, error);
}

/* The content takes the container's name, so that its files' paths read as they should. */
static int unpack_in_place(opened_container *outer, const char *path, cl_error *error)
{
    const char *own_name = strrchr(outer->stand_in->path.text, '/') + 1;
    const char *free_name = strcmp(own_name, "packed") ? "packed" : "packed too";
    cl_file_path aside = cl_file_path_join(outer->stand_in->root.text, free_name);
    if (rename(path, aside.text))
        return cl_stand_in_fail_to_write(error);
    int status = unpack(outer, aside.text, path, error);
    cl_error ignored;
    if (status && !cl_folder_remove(path, &ignored))
        (void)rename(aside.text, path);
    cl_folder_remove(aside.text, &ignored);
    return status;
}

static int fill_from_pipe(opened_container *outer, cl_error *error)
{
    const char *copy = outer->stand_in->path.text;
    cl_progress_stage(outer->job.progress, "Reading the pipe");
    tree_file file;
    int status = tree_create_at(copy, &file, error) ||
                 copy_pipe(&outer->job, outer->path, &file, &outer->stamp, error);
    tree_close(&file);
    if (status)
        return -1;
    return cl_is_container(copy) ? unpack_in_place(outer, copy, error) : 0;
}

/* A shell calls the pipe of <(...) something like /dev/fd/63, which would make a poor title. */
static int make_stand_in(opened_container *outer, cl_error *error)
{
    const char *shown = is_standard_input(outer->path) ? "stdin" : outer->path;
    const char *slash = strrchr(shown, '/');
    const char *last = slash ? slash + 1 : shown;
    bool is_number = !last[strspn(last, "0123456789")] && cl_is_pipe(outer->path);
    char name[NAME_MAX + 1];
    (void)snprintf(name, sizeof name, "%s%s", is_number ? "pipe-" : "", last);
    return cl_stand_in_make(shown, name, &outer->stand_in, error);
}

/* How a path was asked for. */
typedef struct {
    cl_progress *progress;
    bool was_found; /* in a folder, and so nobody said that it holds logs */
} request;

static int fill(opened_container *outer, request asked, cl_error *error)
{
    const char *content = outer->stand_in->path.text;
    if (cl_is_pipe(outer->path))
        return fill_from_pipe(outer, error);
    struct stat status;
    outer->job.size.packed = stat(outer->path, &status) == 0 ? status.st_size : 0;
    outer->stamp = cl_file_stamp(outer->path);
    outer->job.trial_folder = asked.was_found ? content : NULL;
    int result = unpack(outer, outer->path, content, error);
    outer->job.trial_folder = NULL;
    return result;
}

static uint64_t hash_path(const char *path)
{
    return XXH3_64bits(path, strlen(path));
}

/* A container that cannot be opened is kept too, with its failure. NULL if there is no memory. */
static opened_container *add_outermost(cl_containers *set, const char *path, request asked)
{
    opened_container *outer = calloc(1, sizeof *outer);
    char *kept = strdup(path);
    if (!outer || !kept || cl_vec_push(&set->opened, outer)) {
        free(outer);
        free(kept);
        return NULL;
    }
    outer->path = kept;
    uint32_t place = (uint32_t)set->opened.count;
    if (cl_map_put(&set->by_path, hash_path(path), place))
        return NULL;
    if (make_stand_in(outer, &outer->failure))
        return outer;
    outer->job =
        unpacking_begin(outer->stand_in->root.text, &set->totals, asked.progress, &outer->warnings);
    if (!fill(outer, asked, &outer->failure))
        return cl_map_put(&set->by_stand_in, outer->stand_in->number, place) ? NULL : outer;
    cl_stand_in_free(outer->stand_in);
    outer->stand_in = NULL;
    unpacking_give_back(&outer->job);
    return outer;
}

/* One that was given up when it was found is tried again if it is named. */
static opened_container *find_outermost(const cl_containers *set, const char *path, request asked)
{
    uint32_t place = cl_map_get(&set->by_path, hash_path(path));
    opened_container *outer = place ? set->opened.items[place - 1] : NULL;
    if (!outer || strcmp(outer->path, path) != 0)
        return NULL;
    return outer->job.was_given_up && !asked.was_found ? NULL : outer;
}

/* As cl_containers_open, for a path that does not lead through a container. */
static int open_whole(cl_containers *set, const char *path, request asked, cl_file_path *content,
                      cl_error *error)
{
    opened_container *outer = find_outermost(set, path, asked);
    if (!outer && !cl_is_pipe(path) && !cl_is_container(path))
        return 0;
    opened_container *owner = owner_of(set, path);
    if (owner) {
        owner->job.progress = asked.progress;
        (void)snprintf(content->text, sizeof content->text, "%s", path);
        return unpack_in_place(owner, path, error) ? -1 : 1;
    }
    if (!outer && !(outer = add_outermost(set, path, asked)))
        return cl_fail_memory(error);
    if (!outer->stand_in) {
        *error = outer->failure;
        return -1;
    }
    *content = outer->stand_in->path;
    return 1;
}

static bool climbs(const char *path)
{
    for (const char *at = path; (at = strstr(at, "/..")); at++) {
        if (at[3] == '/' || !at[3])
            return true;
    }
    return false;
}

int cl_containers_open(cl_containers *set, const char *path, cl_progress *progress,
                       cl_file_path *content, cl_error *error)
{
    const request asked = {progress, .was_found = false};
    cl_file_path current;
    if (snprintf(current.text, sizeof current.text, "%s", path) >= (int)sizeof current.text)
        return 0;
    bool is_inside = false;
    for (size_t length; (length = cl_container_prefix(current.text)); is_inside = true) {
        if (climbs(current.text + length))
            return cl_fail_as(error, CL_BAD_PARAMETER, "a path in a container cannot have '..'");
        current.text[length] = '\0';
        int found = open_whole(set, current.text, asked, content, error);
        if (found <= 0)
            return found;
        const char *rest = current.text + length + 1;
        current = *rest ? cl_file_path_join(content->text, rest) : *content;
    }
    struct stat status;
    if (is_inside && stat(current.text, &status))
        return cl_fail_as(error, CL_NOT_FOUND, "the container has no such file or folder");
    *content = current;
    int found = open_whole(set, current.text, asked, content, error);
    return found ? found : is_inside;
}

int cl_containers_open_found(cl_containers *set, const char *path, cl_progress *progress,
                             cl_file_path *content, cl_error *error)
{
    return open_whole(set, path, (request){progress, .was_found = true}, content, error);
}

const cl_warnings *cl_containers_warnings(const cl_containers *set, const char *file)
{
    const opened_container *owner = owner_of(set, file);
    return owner ? &owner->warnings : NULL;
}

uint64_t cl_containers_stamp(const cl_containers *set, const char *file)
{
    const opened_container *owner = owner_of(set, file);
    if (!owner)
        return 0;
    const char *inside = file + strlen(owner->stand_in->root.text);
    return XXH3_64bits_withSeed(inside, strlen(inside), owner->stamp) | 1;
}

cl_containers *cl_containers_new(void)
{
    return cl_containers_hold(calloc(1, sizeof(cl_containers)));
}

cl_containers *cl_containers_hold(cl_containers *set)
{
    if (set)
        set->holders++;
    return set;
}

void cl_containers_release(cl_containers *set)
{
    if (!set || --set->holders)
        return;
    for (size_t i = 0; i < set->opened.count; i++) {
        opened_container *each = set->opened.items[i];
        cl_stand_in_free(each->stand_in);
        cl_warnings_free(&each->warnings);
        cl_intern_free(&each->unpacked);
        free(each->path);
        free(each);
    }
    cl_vec_free(&set->opened);
    cl_map_free(&set->by_path);
    cl_map_free(&set->by_stand_in);
    free(set);
}
