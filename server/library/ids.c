/* An id follows from the path of a run's first log, with one exception. A run that release 0.1
 * would have seen has its folder's id. Only one can, so the database remembers which. */
#include "server/library/ids.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/intern.h"
#include "importer/runs/file_names.h"
#include "schema/sql.h"
#include "server/library/earlier.h"

typedef struct {
    cl_store *store;
    cl_intern known_keys; /* the database's rows */
    CL_VEC(cl_library_id) known_ids;
    cl_intern once_given; /* their ids again, as a set */
    cl_intern taken;      /* the ids of the sources that are there now */
    CL_VEC(const cl_source *) newcomers;
} register_of_ids;

static bool has(const cl_intern *set, const char *text)
{
    return cl_intern_find(set, text, strlen(text)) != 0;
}

static bool is_of_logs(const cl_source *source)
{
    return source->kind == CL_SOURCE_RUN || source->kind == CL_SOURCE_UNREADABLE;
}

bool cl_source_may_have_folder_id(const cl_source *source)
{
    return is_of_logs(source) && !source->package && source->grouping == CL_LIBRARY_AUTO &&
           cl_earlier_was_log(source->key);
}

static int find_the_lone(cl_sources *sources)
{
    cl_intern seen = {0};
    cl_intern shared = {0};
    int status = 0;
    for (size_t i = 0; i < sources->count && !status; i++) {
        const cl_source *source = &sources->items[i];
        cl_intern *set = has(&seen, source->folder) ? &shared : &seen;
        if (is_of_logs(source) && !cl_intern_add_text(set, source->folder))
            status = -1;
    }
    for (size_t i = 0; i < sources->count; i++) {
        cl_source *source = &sources->items[i];
        source->is_alone = is_of_logs(source) && !has(&shared, source->folder);
    }
    cl_intern_free(&seen);
    cl_intern_free(&shared);
    return status;
}

/* The library's, a container's and an upload's own folders say nothing about a run in them. */
static bool has_telling_folder(const cl_source *source)
{
    if (source->is_upload)
        return cl_path_below(source->folder,
                             cl_file_path_join(source->package, CL_UPLOADED_FILES).text);
    if (source->package)
        return cl_path_below(source->folder, source->package);
    return strcmp(source->folder, ".") != 0 || cl_earlier_was_log(source->key);
}

static const char *path_of(const cl_source *source)
{
    if (source->is_whole_package && !source->is_upload)
        return source->package;
    return source->is_alone && has_telling_folder(source) ? source->folder : source->key;
}

/* Other logs make other intervals, so a run that a choice has made never gets another's notes. */
static cl_library_id own_id(const cl_source *source)
{
    if (source->grouping != CL_LIBRARY_AUTO) {
        char text[2 * PATH_MAX + 16];
        (void)snprintf(text, sizeof text, "%s\n%s\n%d", source->key, source->scope,
                       source->grouping);
        return cl_source_id(text);
    }
    bool stands_for_package = source->is_upload ? source->is_first : source->is_whole_package;
    return cl_source_id(source->package && stands_for_package ? source->package : source->key);
}

static int read_known(register_of_ids *ids, cl_error *error)
{
    if (!cl_store_begin(ids->store, false, error))
        return -1;
    sqlite3_stmt *row = cl_store_query(ids->store, error, "SELECT first_log, id FROM run_ids", "");
    int found;
    while ((found = cl_store_step(ids->store, row, error)) > 0) {
        cl_library_id id;
        (void)snprintf(id.text, sizeof id.text, "%.16s", cl_sql_text(row, 1));
        uint32_t number = cl_intern_add_text(&ids->known_keys, cl_sql_text(row, 0));
        if (!number || cl_vec_resize(&ids->known_ids, cl_intern_count(&ids->known_keys)) ||
            !cl_intern_add_text(&ids->once_given, id.text))
            return cl_store_end(ids->store, cl_fail_memory(error), error);
        ids->known_ids.items[number - 1] = id;
    }
    return cl_store_end(ids->store, found, error);
}

static int give_settled_id(register_of_ids *ids, cl_source *source)
{
    uint32_t number = cl_intern_find(&ids->known_keys, source->key, strlen(source->key));
    assert(number <= ids->known_ids.count);
    if (!cl_source_may_have_folder_id(source))
        source->id = own_id(source);
    else if (number)
        source->id = ids->known_ids.items[number - 1];
    else
        return 0;
    return cl_intern_add_text(&ids->taken, source->id.text) ? 0 : -1;
}

/* A run that has its folder to itself takes over from the one before. Among several, the first gets
 * the folder's id only if no run has had it. */
static int give_new_id(register_of_ids *ids, cl_source *source)
{
    cl_library_id of_folder = cl_source_id(cl_folder_above(source->key).text);
    bool is_free = !has(&ids->taken, of_folder.text) &&
                   (source->is_alone || !has(&ids->once_given, of_folder.text));
    source->id = is_free ? of_folder : own_id(source);
    if (!cl_intern_add_text(&ids->taken, source->id.text))
        return -1;
    return source->kind == CL_SOURCE_RUN ? cl_vec_push(&ids->newcomers, source) : 0;
}

static int write_newcomers(const register_of_ids *ids, cl_error *error)
{
    if (!cl_store_begin(ids->store, true, error))
        return -1;
    int status = 0;
    for (size_t i = 0; i < ids->newcomers.count && !status; i++) {
        const cl_source *source = ids->newcomers.items[i];
        sqlite3_stmt *change =
            cl_store_query(ids->store, error, "REPLACE INTO run_ids VALUES (?, ?)", "tt",
                           source->key, source->id.text);
        status = cl_store_step(ids->store, change, error);
    }
    return cl_store_end(ids->store, status, error);
}

static int give_ids(register_of_ids *ids, cl_sources *sources)
{
    for (size_t i = 0; i < sources->count; i++) {
        sources->items[i].path = path_of(&sources->items[i]);
        if (give_settled_id(ids, &sources->items[i]))
            return -1;
    }
    /* A listing has its runs before its unreadable files, so runs choose first. */
    for (size_t i = 0; i < sources->count; i++) {
        if (!*sources->items[i].id.text && give_new_id(ids, &sources->items[i]))
            return -1;
    }
    return 0;
}

static int compare_ids(const void *left, const void *right)
{
    return strcmp(((const cl_source *)left)->id.text, ((const cl_source *)right)->id.text);
}

int cl_sources_identify(const cl_library_options *options, cl_sources *sources, cl_error *error)
{
    register_of_ids ids = {.store = options->store};
    int status = read_known(&ids, error);
    if (status == 0 && (find_the_lone(sources) || give_ids(&ids, sources)))
        status = cl_fail_memory(error);
    /* A full disk must not empty the list. The ids are written down at the next change. */
    cl_error unwritten;
    if (status == 0 && ids.newcomers.count && write_newcomers(&ids, &unwritten))
        options->on_error(&unwritten);
    if (sources->count)
        qsort(sources->items, sources->count, sizeof *sources->items, compare_ids);
    cl_intern_free(&ids.known_keys);
    cl_vec_free(&ids.known_ids);
    cl_intern_free(&ids.once_given);
    cl_intern_free(&ids.taken);
    cl_vec_free(&ids.newcomers);
    return status;
}

static void cut_folder(char *text, const char *folder)
{
    size_t length = strlen(folder);
    for (char *at = text; (at = strstr(at, folder));) {
        if (at[length] == '/' && (at == text || at[-1] == ' '))
            memmove(at, at + length + 1, strlen(at + length));
        else
            at++;
    }
}

void cl_source_shorten_paths(const cl_source *source, const char *root, char *text)
{
    cut_folder(text, root);
    cut_folder(text, ".");
    if (source->is_upload) {
        cut_folder(text, cl_file_path_join(source->package, CL_UPLOADED_FILES).text);
        cut_folder(text, source->package);
    }
}

static bool has_telling_name(const cl_source *source)
{
    return source->log_count == 1 && !cl_earlier_has_usual_name(source->key);
}

cl_file_path cl_source_name(const cl_source *source, const char *root)
{
    const char *title = source->path;
    if (source->is_upload && strcmp(title, source->package) == 0)
        title = "upload";
    else if (strcmp(title, ".") == 0)
        title = has_telling_name(source) ? source->key : strrchr(root, '/') + 1;
    cl_file_path name;
    bool is_one_of_several = title == source->key && source->log_count > 1;
    if (is_one_of_several && source->title_length)
        (void)snprintf(name.text, sizeof name.text, "%.*s",
                       (int)(cl_file_name(title) - title + source->title_length), title);
    else if (is_one_of_several)
        (void)snprintf(name.text, sizeof name.text, "%s and %" PRId64 " more", title,
                       source->log_count - 1);
    else
        (void)snprintf(name.text, sizeof name.text, "%s", title);
    if (source->is_upload)
        cl_source_shorten_paths(source, root, name.text);
    return name;
}
