#include "server/library/shelf.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "schema/sql.h"
#include "server/library/choices.h"
#include "server/library/earlier.h"
#include "server/library/ids.h"
#include "server/library/packages.h"
#include "server/library/preview.h"
#include "server/library/versions.h"

enum { SECOND_MS = 1000, MILLISECOND_NS = 1000 * 1000, SETTLING_POLLS = 2 };
enum { LONGEST_PAUSE_MS = 10 * 60 * SECOND_MS };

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
                   (uint64_t)run->stamp.version);
    return cl_file_path_join(library->root, name);
}

int cl_shelf_offer(const cl_library *library, cl_shelf_item *item, const char *path,
                   cl_error *error)
{
    cl_clock clock = library->options.clock;
    cl_entry *entry = item->entry;
    cl_profile *profile = NULL;
    cl_content_id content;
    bool failed = cl_open_vetted(&entry->vetting, path, clock, &profile, error) ||
                  cl_preview_read(profile, &entry->preview, error) ||
                  cl_versions_identify(library, entry->id, entry->name, profile, &content, error);
    if (!failed)
        cl_entry_identify(entry, profile, content);
    cl_profile_close(profile);
    if (failed || cl_entry_set_file(entry, path, clock, error))
        return -1;
    item->phase = CL_ITEM_DONE;
    return 0;
}

void cl_shelf_give_up(const cl_library *library, cl_shelf_item *item, cl_error *failure)
{
    if (failure->code == CL_BUSY) {
        if (!item->pause_ms)
            library->options.on_error(failure);
        item->pause_ms = CL_MIN(CL_MAX(2 * item->pause_ms, SECOND_MS), LONGEST_PAUSE_MS);
        item->retry_at = now_ms() + item->pause_ms;
        item->phase = CL_ITEM_SETTLING;
        cl_progress_stage(&item->entry->progress, "waiting to be tried again");
        return;
    }
    cl_source_shorten_paths(&item->source, library->root, failure->message);
    cl_entry_set_failed(item->entry, failure);
    item->phase = CL_ITEM_DONE;
}

void cl_shelf_withdraw(cl_library *library, cl_shelf_item *item)
{
    if (item->entry) {
        item->entry->progress.cancelled = true;
        if (!item->entry->awaits_copy || cl_vec_push(&library->lingering, item->entry))
            cl_catalog_remove(library->catalog, item->entry);
    }
    item->entry = NULL;
    item->phase = CL_ITEM_DONE;
}

void cl_shelf_finish_copies(cl_library *library)
{
    cl_entries lingering = library->lingering;
    library->lingering = (cl_entries){0};
    pthread_mutex_unlock(&library->lock);
    cl_versions_settle(library, false);
    for (size_t i = 0; i < lingering.count; i++)
        cl_catalog_remove(library->catalog, lingering.items[i]);
    cl_vec_free(&lingering);
    pthread_mutex_lock(&library->lock);
}

static void discard_import(cl_library *library, const char *id, const char *path)
{
    const cl_shelf_item *item = cl_shelf_find(library, id);
    const char *name = item ? item->entry->name : "a run that was moved or removed";
    cl_error error;
    if (cl_ends_with(path, ".db") && cl_versions_salvage(library, id, name, path, &error))
        library->options.on_error(&error);
    else
        cl_library_discard(path);
}

void cl_shelf_sweep(cl_library *library)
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
            discard_import(library, id.text, path.text);
    }
    closedir(listing);
}

/* Inside a transaction: returns 1 if the source was deleted as it now is, 0 or -1. Release 0.1
 * deleted all of a folder's logs as one run, by a version of its own. */
static int is_deleted(const cl_library *library, const cl_source *source, cl_error *error)
{
    static const char sql[] = "SELECT deleted_version FROM library WHERE id = ? AND name ISNULL";
    cl_store *store = library->options.store;
    if (source->kind == CL_SOURCE_PACKAGE && source->is_upload)
        return 0; /* its id is that of its first run, and the others may be wanted still */
    sqlite3_stmt *row = cl_store_query(store, error, sql, "t", source->id.text);
    int found = cl_store_step(store, row, error);
    if (found < 0 || (found && sqlite3_column_int64(row, 0) == source->stamp.version))
        return found;
    if (!cl_source_may_have_folder_id(source))
        return 0;
    cl_file_path folder = cl_folder_above(source->key);
    row = cl_store_query(store, error, sql, "t", cl_source_id(folder.text).text);
    found = cl_store_step(store, row, error);
    if (found <= 0)
        return found;
    return sqlite3_column_int64(row, 0) == cl_earlier_stamp(library->root, folder.text).version;
}

static int add_entry(cl_library *library, cl_shelf_item *item, const char *name, cl_error *error)
{
    const cl_source *source = &item->source;
    cl_error why;
    cl_error_set(&why, "%s", source->kind == CL_SOURCE_RUN ? source->why : "");
    cl_source_shorten_paths(source, library->root, why.message);
    cl_entry_source origin = {
        .path = source->is_upload ? NULL : source->path,
        .size = source->stamp.size,
        .modified = source->stamp.modified,
        .why = *why.message ? why.message : NULL,
        .grouping = cl_library_grouping_name(source->grouping),
        .other_grouping =
            source->other == source->grouping ? NULL : cl_library_grouping_name(source->other),
    };
    item->entry = cl_catalog_add(library->catalog, source->id.text, name, &origin);
    if (!item->entry)
        return cl_fail_memory(error);
    cl_progress_stage(&item->entry->progress, "waiting for its files to settle");
    return 0;
}

/* Gives a new item its entry, under the name that it was given, unless it was deleted. */
static int enter(cl_library *library, cl_shelf_item *item, cl_error *error)
{
    cl_store *store = library->options.store;
    if (!cl_store_begin(store, false, error))
        return -1;
    int deleted = is_deleted(library, &item->source, error);
    if (deleted) {
        item->phase = CL_ITEM_DONE;
        return cl_store_end(store, deleted < 0 ? -1 : 0, error);
    }
    sqlite3_stmt *row =
        cl_store_query(store, error, "SELECT name FROM library WHERE id = ? AND name != ''", "t",
                       item->source.id.text);
    int found = cl_store_step(store, row, error);
    cl_file_path usual = cl_source_name(&item->source, library->root);
    int status =
        found < 0 ? -1 : add_entry(library, item, found ? cl_sql_text(row, 0) : usual.text, error);
    return cl_store_end(store, status, error);
}

/* A file's own date is believed only at the start and after a regrouping: a copy in progress may
 * carry an old one, and a file server's clock may be off. A package has settled before it is looked
 * into. */
static bool has_settled(const cl_library *library, const cl_shelf_item *item)
{
    const cl_source *source = &item->source;
    int64_t seconds = (int64_t)library->options.poll_seconds * SETTLING_POLLS;
    if (source->is_upload || (source->package && source->kind != CL_SOURCE_PACKAGE))
        return true;
    bool is_regrouped = *source->scope && strcmp(source->scope, library->regrouped.text) == 0;
    bool believes_date = !library->has_looked || is_regrouped;
    return item->has_settled || now_ms() - item->seen_at >= seconds * SECOND_MS ||
           (believes_date && time(NULL) - source->stamp.modified >= seconds);
}

cl_file_path cl_shelf_profile_of(const cl_library *library, const cl_source *source)
{
    if (source->kind != CL_SOURCE_PROFILE)
        return cl_shelf_imported(library, source);
    const char *copy = source->files.size ? (const char *)source->files.bytes : NULL;
    return cl_file_path_join(library->root, copy ? copy : source->key);
}

static void enqueue(cl_library *library, cl_shelf_item *item)
{
    item->phase = CL_ITEM_QUEUED;
    cl_progress_stage(&item->entry->progress, "waiting");
    pthread_cond_broadcast(&library->changed);
}

/* Moves an item on to its next phase. A profile that is sound is complete, so it need not settle;
 * an earlier import that does not open is made again. */
static void advance(cl_library *library, cl_shelf_item *item)
{
    const cl_source *source = &item->source;
    cl_error failure;
    if (now_ms() < item->retry_at)
        return;
    item->has_settled = has_settled(library, item);
    if (source->kind == CL_SOURCE_PROFILE)
        item->entry->vetting.library_root = library->root;
    if (source->kind != CL_SOURCE_PACKAGE) {
        if (!cl_shelf_offer(library, item, cl_shelf_profile_of(library, source).text, &failure))
            return;
        if (failure.code == CL_BUSY) {
            if (source->kind == CL_SOURCE_PROFILE)
                enqueue(library, item);
            else
                cl_shelf_give_up(library, item, &failure);
            return;
        }
    }
    if (!item->has_settled)
        return;
    if (source->kind == CL_SOURCE_UNREADABLE)
        cl_error_set(&failure, "%s", source->why);
    if (source->kind == CL_SOURCE_UNREADABLE || source->kind == CL_SOURCE_PROFILE) {
        cl_shelf_give_up(library, item, &failure);
        return;
    }
    enqueue(library, item);
}

/* Moves a source into `next`, or else the item that already stands for it. */
static int carry_over(cl_library *library, cl_source *source, cl_shelf_items *next, cl_error *error)
{
    if (next->count && strcmp(cl_vec_last(next)->source.id.text, source->id.text) == 0)
        return 0; /* a database that has served another library can give two runs one id */
    cl_shelf_item *known = find_any(&library->items, source->id.text);
    cl_shelf_item *item = &next->items[next->count];
    if (known && cl_sources_are_alike(&known->source, source)) {
        *item = *known;
        *known = (cl_shelf_item){.source.id = source->id};
    } else {
        *item = (cl_shelf_item){.source = *source, .seen_at = now_ms()};
        if (known && known->source.stamp.version == source->stamp.version) {
            item->seen_at = known->seen_at;
            item->has_settled = known->has_settled;
        }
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

/* Returns whether any entry is leaving. */
static bool keep_those_leaving(cl_library *library)
{
    bool has_any = false;
    for (size_t i = 0; i < library->items.count; i++) {
        cl_entry *entry = library->items.items[i].entry;
        if (entry)
            entry->is_leaving = has_any = true;
    }
    if (has_any)
        cl_versions_settle(library, true);
    return has_any;
}

int cl_shelf_refresh(cl_library *library, cl_error *error)
{
    cl_sources sources = {0};
    cl_shelf_items next = {0};
    library->is_outdated = true;
    int result = cl_sources_read(&library->listing, NULL, &sources, error) ||
                 cl_earlier_keep_pieces(&library->options, &sources, error) ||
                 cl_packages_expand(&library->options, &sources, error) ||
                 cl_sources_identify(&library->options, &sources, error);
    if (result == 0 && cl_vec_reserve(&next, sources.count))
        result = cl_fail_memory(error);
    if (result) {
        cl_sources_free(&sources);
        return -1;
    }
    for (size_t i = 0; i < sources.count; i++)
        result |= carry_over(library, &sources.items[i], &next, error);
    cl_sources_free(&sources);

    bool needs_sweep = keep_those_leaving(library) || !library->has_looked;
    for (size_t i = 0; i < library->items.count; i++) {
        cl_shelf_item *gone = &library->items.items[i];
        cl_shelf_withdraw(library, gone);
        cl_source_free(&gone->source);
    }
    cl_vec_free(&library->items);
    library->items = next;
    library->has_looked = true;
    library->is_outdated = result != 0;
    if (needs_sweep && result == 0)
        cl_shelf_sweep(library);
    return result;
}

/* A file system that is away for a moment must not look like an empty library. */
static int survey_folder(cl_library *library, cl_buffer *listing, cl_error *error)
{
    cl_buffer choices = {0};
    cl_survey survey = {CL_SURVEY_TREE, ".", .choices = &choices, .progress = &library->stop};
    int status = cl_choices_read(library->options.store, NULL, &choices, error) ||
                 cl_surveyor_ask(&library->surveyor, &library->options, &survey, listing, error);
    cl_buffer_free(&choices);
    if (access(cl_file_path_join(library->root, CL_LIBRARY_UPLOADS).text, R_OK) == 0)
        return status ? -1 : 0;
    /* The surveyor's own folder is the one that has gone, so the next poll starts another. */
    cl_error_set_errno(error, "%s: cannot read the library", library->root);
    cl_surveyor_free(&library->surveyor);
    return -1;
}

static bool are_equal(const cl_buffer *a, const cl_buffer *b)
{
    return a->size == b->size && (!a->size || memcmp(a->bytes, b->bytes, a->size) == 0);
}

int cl_shelf_poll(cl_library *library, cl_error *error)
{
    cl_buffer listing = {0};
    pthread_mutex_unlock(&library->lock);
    int status = survey_folder(library, &listing, error);
    pthread_mutex_lock(&library->lock);
    if (status == 0 &&
        (!library->has_looked || library->is_outdated || !are_equal(&listing, &library->listing))) {
        cl_buffer_free(&library->listing);
        library->listing = listing;
        return cl_shelf_refresh(library, error);
    }
    cl_buffer_free(&listing);
    for (size_t i = 0; i < library->items.count && !status; i++) {
        if (library->items.items[i].phase == CL_ITEM_SETTLING)
            advance(library, &library->items.items[i]);
    }
    return status;
}
