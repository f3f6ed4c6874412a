#include "server/library/shelf.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "schema/sql.h"
#include "server/library/preview.h"

enum { SECOND_MS = 1000, MILLISECOND_NS = 1000 * 1000, SETTLING_POLLS = 2 };

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * SECOND_MS + now.tv_nsec / MILLISECOND_NS;
}

static int compare_with_id(const void *id, const void *item)
{
    return strcmp(id, ((const cl_shelf_item *)item)->source.id.text);
}

static cl_shelf_item *find_any(const cl_shelf_items *items, const char *id)
{
    return items->count
               ? bsearch(id, items->items, items->count, sizeof *items->items, compare_with_id)
               : NULL;
}

cl_shelf_item *cl_shelf_find(const cl_library *library, const char *id)
{
    cl_shelf_item *item = find_any(&library->items, id);
    return item && item->entry ? item : NULL;
}

cl_file_path cl_shelf_imported(const cl_library *library, const cl_source *run)
{
    char name[96];
    (void)snprintf(name, sizeof name, CL_LIBRARY_IMPORTED "/%s-%016" PRIx64 ".db", run->id.text,
                   (uint64_t)run->version);
    return cl_file_path_join(library->root, name);
}

int cl_shelf_offer(const cl_library *library, cl_shelf_item *item, const char *path,
                   cl_error *error)
{
    cl_clock clock = library->options.clock;
    if (cl_preview_read(path, clock, &item->entry->preview, error) ||
        cl_entry_set_file(item->entry, path, clock, error))
        return -1;
    item->phase = CL_ITEM_DONE;
    return 0;
}

static void drop_folder(char *message, const char *folder)
{
    size_t length = strlen(folder);
    if (strncmp(message, folder, length) == 0 && message[length] == '/')
        memmove(message, message + length + 1, strlen(message + length));
}

void cl_shelf_give_up(const cl_library *library, cl_shelf_item *item, cl_error *failure)
{
    drop_folder(failure->message, library->root);
    if (item->source.is_upload)
        drop_folder(failure->message, item->source.path);
    cl_entry_set_failed(item->entry, failure);
    item->phase = CL_ITEM_DONE;
}

void cl_shelf_withdraw(cl_library *library, cl_shelf_item *item)
{
    if (item->entry) {
        item->entry->progress.cancelled = true;
        cl_catalog_remove(library->catalog, item->entry);
    }
    item->entry = NULL;
    item->phase = CL_ITEM_DONE;
}

void cl_shelf_sweep(const cl_library *library)
{
    cl_file_path folder = cl_file_path_join(library->root, CL_LIBRARY_IMPORTED);
    DIR *listing = opendir(folder.text);
    if (!listing)
        return;
    for (struct dirent *file = readdir(listing); file; file = readdir(listing)) {
        if (*file->d_name == '.')
            continue;
        cl_library_id id;
        (void)snprintf(id.text, sizeof id.text, "%.16s", file->d_name);
        const cl_shelf_item *item = cl_shelf_find(library, id.text);
        cl_file_path path = cl_file_path_join(folder.text, file->d_name);
        cl_file_path kept = item ? cl_shelf_imported(library, &item->source) : path;
        if (!item || strncmp(path.text, kept.text, strlen(kept.text)) != 0)
            cl_library_discard(path.text);
    }
    closedir(listing);
}

/* Gives a new item its entry, under the name that it was given, unless it was deleted. */
static int enter(cl_library *library, cl_shelf_item *item, cl_error *error)
{
    const cl_source *source = &item->source;
    cl_store *store = library->options.store;
    if (!cl_store_begin(store, false, error))
        return -1;
    sqlite3_stmt *row =
        cl_store_query(store, error, "SELECT name, deleted_version IS ? FROM library WHERE id = ?",
                       "it", source->version, source->id.text);
    int found = cl_store_step(store, row, error);
    if (found < 0 || (found && sqlite3_column_int(row, 1))) {
        item->phase = CL_ITEM_DONE;
        return cl_store_end(store, found < 0 ? -1 : 0, error);
    }
    const char *name = found ? cl_sql_text(row, 0) : "";
    if (!*name)
        name = strcmp(source->path, ".") == 0 ? strrchr(library->root, '/') + 1 : source->path;
    cl_entry_source origin = {source->is_upload ? NULL : source->path, source->size,
                              source->modified};
    item->entry = cl_catalog_add(library->catalog, source->id.text, name, &origin);
    if (item->entry)
        cl_progress_stage(&item->entry->progress, "waiting for its files to settle");
    return cl_store_end(store, item->entry ? 0 : cl_fail_memory(error), error);
}

/* Only at the start is a file's own date believed: a copy in progress may carry an old one, and a
 * file server's clock may be off. */
static bool has_settled(const cl_library *library, const cl_shelf_item *item)
{
    int64_t seconds = (int64_t)library->options.poll_seconds * SETTLING_POLLS;
    return item->source.is_upload || now_ms() - item->seen_at >= seconds * SECOND_MS ||
           (!library->has_looked && time(NULL) - item->source.modified >= seconds);
}

/* Moves an item on to its next phase. A profile that opens is complete, so it need not settle; an
 * earlier import that does not open is made again. */
static void advance(cl_library *library, cl_shelf_item *item)
{
    const cl_source *source = &item->source;
    cl_file_path path = source->is_profile
                            ? cl_file_path_join(library->root, source->files.items[0])
                            : cl_shelf_imported(library, source);
    cl_error failure;
    if (cl_shelf_offer(library, item, path.text, &failure) == 0 || !has_settled(library, item))
        return;
    if (source->is_profile) {
        cl_shelf_give_up(library, item, &failure);
        return;
    }
    item->phase = CL_ITEM_QUEUED;
    cl_progress_stage(&item->entry->progress, "waiting");
    pthread_cond_broadcast(&library->changed);
}

/* Moves a source into `next`, or else the item that already stands for it. */
static int carry_over(cl_library *library, cl_source *source, cl_shelf_items *next, cl_error *error)
{
    cl_shelf_item *known = find_any(&library->items, source->id.text);
    cl_shelf_item *item = &next->items[next->count];
    if (known && known->source.path && known->source.version == source->version) {
        *item = *known;
        *known = (cl_shelf_item){.source.id = source->id};
    } else {
        *item = (cl_shelf_item){.source = *source, .seen_at = now_ms()};
        if (enter(library, item, error)) {
            cl_shelf_withdraw(library, item);
            return -1;
        }
        *source = (cl_source){0};
    }
    next->count++;
    if (item->phase == CL_ITEM_SETTLING)
        advance(library, item);
    return 0;
}

int cl_shelf_refresh(cl_library *library, cl_error *error)
{
    cl_sources sources = {0};
    cl_shelf_items next = {0};
    int result = cl_sources_find(library->root, &sources, error);
    if (result == 0 && cl_vec_reserve(&next, sources.count))
        result = cl_fail_memory(error);
    if (result) {
        cl_sources_free(&sources);
        return -1;
    }
    for (size_t i = 0; i < sources.count; i++)
        result |= carry_over(library, &sources.items[i], &next, error);
    cl_sources_free(&sources);

    bool needs_sweep = !library->has_looked;
    for (size_t i = 0; i < library->items.count; i++) {
        cl_shelf_item *gone = &library->items.items[i];
        needs_sweep |= gone->entry != NULL;
        cl_shelf_withdraw(library, gone);
        cl_source_free(&gone->source);
    }
    cl_vec_free(&library->items);
    library->items = next;
    library->has_looked = true;
    if (needs_sweep && result == 0)
        cl_shelf_sweep(library);
    return result;
}
