/* What users do to a library: they upload, rename, regroup and delete. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/library/choices.h"
#include "server/library/ids.h"
#include "server/library/packages.h"
#include "server/library/shelf.h"
#include "server/library/versions.h"

/* A NULL name marks this version of the source as deleted. */
static int remember(cl_library *library, const char *id, const char *name, int64_t version,
                    cl_error *error)
{
    cl_store *store = library->options.store;
    if (!cl_store_begin(store, true, error))
        return -1;
    sqlite3_stmt *change = cl_store_query(
        store, error, "REPLACE INTO library VALUES (?1, ?2, iif(?2 ISNULL, ?3, NULL))", "tti", id,
        name, version);
    return cl_store_end(store, cl_store_step(store, change, error), error);
}

static bool is_of_package(const cl_shelf_item *item, const char *package)
{
    return item->entry && item->source.package && strcmp(item->source.package, package) == 0;
}

/* Runs come first, so that a script that takes the first id gets one that it can use. */
static int compare_for_answer(const void *left, const void *right)
{
    const cl_source *a = &(*(cl_shelf_item *const *)left)->source;
    const cl_source *b = &(*(cl_shelf_item *const *)right)->source;
    int by_use = (a->kind == CL_SOURCE_UNREADABLE) - (b->kind == CL_SOURCE_UNREADABLE);
    return by_use ? by_use : strverscmp(a->key, b->key);
}

/* Each of several runs has its own name after that of the upload. */
static int name_uploaded(cl_library *library, cl_shelf_item *item, const char *name,
                         cl_error *error)
{
    cl_buffer full = {0};
    cl_buffer_add_text(&full, name);
    if (!item->source.is_whole_package)
        cl_buffer_printf(&full, ": %s", cl_source_name(&item->source, library->root).text);
    const char *text = cl_buffer_text(&full);
    int status = text ? 0 : cl_fail_memory(error);
    if (text && strcmp(text, item->entry->name) != 0)
        status = remember(library, item->source.id.text, text, 0, error) ||
                 cl_entry_rename(item->entry, text, error);
    cl_buffer_free(&full);
    return status ? -1 : 0;
}

static int list_uploaded(cl_library *library, const char *package, const char *name,
                         cl_library_ids *ids, cl_error *error)
{
    CL_VEC(cl_shelf_item *) items = {0};
    int status = 0;
    for (size_t i = 0; i < library->items.count && !status; i++) {
        cl_shelf_item *item = &library->items.items[i];
        if (is_of_package(item, package) && cl_vec_push(&items, item))
            status = cl_fail_memory(error);
    }
    if (items.count)
        qsort(items.items, items.count, sizeof(cl_shelf_item *), compare_for_answer);
    else if (status == 0)
        status = cl_fail_as(error, CL_NOT_FOUND, "the upload was deleted at once");
    for (size_t i = 0; i < items.count && !status; i++) {
        if (cl_vec_push(ids, items.items[i]->source.id))
            status = cl_fail_memory(error);
        else if (name)
            status = name_uploaded(library, items.items[i], name, error);
    }
    cl_vec_free(&items);
    return status;
}

/* What was asked for is written down first, so that it holds even if the daemon dies now. */
static int move_in(cl_library *library, const cl_upload *upload, const char *within,
                   cl_error *error)
{
    cl_file_path path = cl_file_path_join(library->root, within);
    cl_library_sync_folder(upload->draft.text);
    if (upload->name && remember(library, cl_source_id(within).text, upload->name, 0, error))
        return -1;
    if (upload->grouping != CL_LIBRARY_AUTO &&
        cl_choice_keep(library->options.store, within, upload->grouping, error))
        return -1;
    if (rename(upload->draft.text, path.text))
        return cl_fail_errno(error, "%s: cannot write", path.text);
    cl_library_sync_folder(cl_file_path_join(library->root, CL_LIBRARY_UPLOADS).text);
    return 0;
}

/* The sender is told that the upload failed, so it must not be listed later. */
static void move_out(cl_library *library, const cl_upload *upload, const char *within)
{
    if (rename(cl_file_path_join(library->root, within).text, upload->draft.text))
        return;
    cl_library_sync_folder(cl_file_path_join(library->root, CL_LIBRARY_UPLOADS).text);
    cl_library_discard(upload->draft.text);
    cl_error ignored;
    (void)cl_shelf_refresh(library, &ignored);
}

int cl_library_adopt(cl_library *library, const cl_upload *upload, cl_library_ids *ids,
                     cl_error *error)
{
    cl_package package = {
        .path = cl_file_path_join(CL_LIBRARY_UPLOADS, strrchr(upload->draft.text, '/') + 1)};
    pthread_mutex_lock(&library->adopting);
    int status = move_in(library, upload, package.path.text, error);
    pthread_mutex_lock(&library->lock);
    if (status == 0 && (cl_package_survey(library, &package, &library->stop, error) ||
                        list_uploaded(library, package.path.text, upload->name, ids, error))) {
        move_out(library, upload, package.path.text);
        status = -1;
    }
    pthread_mutex_unlock(&library->lock);
    pthread_mutex_unlock(&library->adopting);
    return status ? -1 : 0;
}

/* Lets go of the lock meanwhile. */
static void await_poll(cl_library *library)
{
    uint64_t wanted = library->polls_begun + 1;
    library->wants_poll = true;
    pthread_cond_broadcast(&library->changed);
    while (!library->stopping && library->polls_ended < wanted)
        pthread_cond_wait(&library->changed, &library->lock);
}

static int regroup_item(cl_library *library, const cl_source *source, cl_library_grouping grouping,
                        cl_error *error)
{
    if (grouping == source->grouping)
        return 1;
    if (source->other == source->grouping)
        return cl_fail_as(error, CL_BAD_PARAMETER, "its files can be grouped in no other way");
    if (cl_choice_keep(library->options.store, source->scope, grouping, error))
        return -1;
    if (source->package)
        return cl_shelf_refresh(library, error) ? -1 : 1;
    (void)snprintf(library->regrouped.text, sizeof library->regrouped.text, "%s", source->scope);
    await_poll(library);
    *library->regrouped.text = '\0';
    return 1;
}

int cl_library_regroup(cl_library *library, const char *id, cl_library_grouping grouping,
                       cl_error *error)
{
    pthread_mutex_lock(&library->lock);
    cl_shelf_item *item = cl_shelf_find(library, id);
    int result = item ? regroup_item(library, &item->source, grouping, error) : 0;
    pthread_mutex_unlock(&library->lock);
    return result;
}

int cl_library_rename(cl_library *library, const char *id, const char *name, cl_error *error)
{
    pthread_mutex_lock(&library->lock);
    cl_shelf_item *item = cl_shelf_find(library, id);
    int result = item != NULL;
    if (item &&
        (remember(library, id, name, 0, error) || cl_entry_rename(item->entry, name, error)))
        result = -1;
    pthread_mutex_unlock(&library->lock);
    return result;
}

/* A run that comes back must not be open to the old guests. Links that were made on a copy of it
 * elsewhere, or on an earlier run in its place, go on. An entry that is not ready may be the last
 * run that was there, only touched. */
static int revoke_links(const cl_library *library, const char *id, const cl_run_id *run,
                        cl_error *error)
{
    cl_store *store = library->options.store;
    if (!cl_store_begin(store, true, error))
        return -1;
    sqlite3_stmt *change = cl_store_query(
        store, error,
        "DELETE FROM shares WHERE profile = ?1 OR (place = ?1 AND profile = iif(?2 != '', ?2,"
        " (SELECT content FROM versions WHERE library = ?3 AND place = ?1"
        "  ORDER BY modified DESC, id DESC)))",
        "ttt", id, run->content.text, library->root);
    return cl_store_end(store, cl_store_step(store, change, error), error);
}

static bool is_last_of_upload(const cl_library *library, const cl_shelf_item *item)
{
    size_t count = 0;
    for (size_t i = 0; i < library->items.count && item->source.is_upload; i++)
        count += is_of_package(&library->items.items[i], item->source.package);
    return count == 1;
}

/* An upload goes by way of the drafts, so that a crash cannot leave half of it. */
static int delete_item(cl_library *library, cl_shelf_item *item, cl_error *error)
{
    const cl_source *source = &item->source;
    cl_file_path bin;
    cl_run_id run = item->entry->run;
    if (revoke_links(library, source->id.text, &run, error))
        return -1;
    bool erases = is_last_of_upload(library, item);
    if (erases) {
        if (cl_library_draft(library, &bin, error))
            return -1;
        if (rename(cl_file_path_join(library->root, source->package).text, bin.text))
            return cl_fail_errno(error, "cannot delete the upload");
        cl_library_sync_folder(cl_file_path_join(library->root, CL_LIBRARY_UPLOADS).text);
        cl_library_discard(bin.text);
    } else if (remember(library, source->id.text, NULL, source->stamp.version, error)) {
        return -1;
    }
    cl_shelf_withdraw(library, item);
    cl_shelf_sweep(library);
    if (*run.content.text && cl_versions_forget(library, &run, error))
        return -1;
    return erases && cl_shelf_refresh(library, error) ? -1 : 1;
}

int cl_library_delete(cl_library *library, const char *id, cl_error *error)
{
    pthread_mutex_lock(&library->lock);
    cl_shelf_item *item = cl_shelf_find(library, id);
    int result = item ? delete_item(library, item, error) : 0;
    pthread_mutex_unlock(&library->lock);
    return result;
}
