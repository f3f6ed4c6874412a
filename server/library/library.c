#include "server/library/library.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "server/library/child.h"
#include "server/library/packages.h"
#include "server/library/shelf.h"
#include "server/library/versions.h"
#include "server/library/vetting.h"

enum { MAX_QUEUED_UPLOADS = 32 };

#define IMPORT_DRAFTS CL_LIBRARY_DRAFTS "/import"

void cl_library_discard(const char *path)
{
    cl_error ignored;
    cl_folder_remove(path, &ignored);
}

const char *cl_library_grouping_name(cl_library_grouping grouping)
{
    static const char *const names[] = {"auto", "one", "separate"};
    return names[grouping];
}

void cl_library_sync_folder(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

static void *poll_folder(void *context)
{
    cl_library *library = context;
    bool was_failing = false;
    pthread_mutex_lock(&library->lock);
    while (!library->stopping) {
        struct timespec until;
        clock_gettime(CLOCK_MONOTONIC, &until);
        until.tv_sec += library->options.poll_seconds;
        int waited = 0;
        while (!library->stopping && !library->wants_poll && waited == 0)
            waited = pthread_cond_timedwait(&library->changed, &library->lock, &until);
        cl_error error;
        library->wants_poll = false;
        library->polls_begun++;
        bool is_failing = !library->stopping && cl_shelf_poll(library, &error);
        if (is_failing && !was_failing && !library->stopping)
            library->options.on_error(&error);
        library->polls_ended++;
        pthread_cond_broadcast(&library->changed);
        was_failing = is_failing;
        cl_catalog_close_idle(library->catalog);
        if (!is_failing && !library->stopping)
            cl_shelf_finish_copies(library);
    }
    pthread_mutex_unlock(&library->lock);
    return NULL;
}

/* The order of imports: uploads first, since somebody is waiting for them, and then the newest run.
 */
static bool goes_before(const cl_source *left, const cl_source *right)
{
    if (left->is_upload != right->is_upload)
        return left->is_upload;
    return left->is_upload ? left->stamp.modified < right->stamp.modified
                           : left->stamp.modified > right->stamp.modified;
}

static cl_shelf_item *next_in_queue(const cl_library *library, bool wants_profile)
{
    cl_shelf_item *next = NULL;
    for (size_t i = 0; i < library->items.count; i++) {
        cl_shelf_item *item = &library->items.items[i];
        if (item->phase == CL_ITEM_QUEUED &&
            (item->source.kind == CL_SOURCE_PROFILE) == wants_profile &&
            (!next || goes_before(&item->source, &next->source)))
            next = item;
    }
    return next;
}

static int publish(cl_library *library, cl_shelf_item *item, const char *draft, cl_error *error)
{
    cl_file_path path = cl_shelf_imported(library, &item->source);
    if (rename(cl_file_path_join(library->root, draft).text, path.text))
        return cl_fail_errno(error, "%s: cannot write", path.text);
    return cl_shelf_offer(library, item, path.text, error);
}

/* Lets go of the lock meanwhile, so the item may move, change or vanish. */
static void import(cl_library *library, cl_shelf_item *item)
{
    static const char draft[] = IMPORT_DRAFTS "/profile.db";
    cl_file_path drafts = cl_file_path_join(library->root, IMPORT_DRAFTS);
    cl_entry *entry = cl_catalog_find(library->catalog, item->source.id.text);
    cl_error failure;
    cl_child child;
    item->phase = CL_ITEM_IMPORTING;
    int result = cl_folder_make(drafts.text)
                     ? cl_fail_errno(&failure, "%s: cannot write", drafts.text)
                     : cl_child_start(&library->options, &item->source, draft, &child, &failure);
    if (result == 0) {
        pthread_mutex_unlock(&library->lock);
        result = cl_child_follow(&child, &entry->progress, &failure);
        pthread_mutex_lock(&library->lock);
    }
    item = cl_shelf_find(library, entry->id);
    if (item && item->entry == entry && (result || publish(library, item, draft, &failure)))
        cl_shelf_give_up(library, item, &failure);
    cl_library_discard(drafts.text);
    cl_entry_release(entry);
}

/* Lets go of the lock meanwhile. The package's runs then take the item's place. */
static void look_into(cl_library *library, cl_shelf_item *item)
{
    cl_entry *entry = cl_catalog_find(library->catalog, item->source.id.text);
    cl_package package = cl_package_of(&item->source);
    cl_error failure;
    item->phase = CL_ITEM_IMPORTING;
    cl_progress_stage(&entry->progress, "unpacking");
    int result = cl_package_survey(library, &package, &entry->progress, &failure);
    item = cl_shelf_find(library, entry->id);
    if (item && item->entry == entry) {
        /* Its listing is of no use if the grouping was changed meanwhile. */
        item->phase = CL_ITEM_QUEUED;
        if (result)
            cl_shelf_give_up(library, item, &failure);
    }
    cl_entry_release(entry);
}

static void *work_off_queue(void *context)
{
    cl_library *library = context;
    pthread_mutex_lock(&library->lock);
    while (!library->stopping) {
        cl_shelf_item *item = next_in_queue(library, false);
        if (item && item->source.kind == CL_SOURCE_PACKAGE)
            look_into(library, item);
        else if (item)
            import(library, item);
        else
            pthread_cond_wait(&library->changed, &library->lock);
    }
    pthread_mutex_unlock(&library->lock);
    return NULL;
}

/* Lets go of the lock meanwhile. A file that fails before it has settled may be half copied. */
static void vet(cl_library *library, cl_shelf_item *item)
{
    cl_entry *entry = cl_catalog_find(library->catalog, item->source.id.text);
    cl_file_path path = cl_shelf_profile_of(library, &item->source);
    cl_error failure;
    item->phase = CL_ITEM_IMPORTING;
    cl_progress_stage(&entry->progress, "checking");
    pthread_mutex_unlock(&library->lock);
    int result = cl_vet(&entry->vetting, path.text, &entry->progress, &failure);
    pthread_mutex_lock(&library->lock);
    item = cl_shelf_find(library, entry->id);
    if (item && item->entry == entry &&
        (result || cl_shelf_offer(library, item, path.text, &failure))) {
        item->phase = CL_ITEM_SETTLING;
        cl_progress_stage(&entry->progress, "waiting for its files to settle");
        if (item->has_settled || failure.code == CL_BUSY)
            cl_shelf_give_up(library, item, &failure);
    }
    cl_entry_release(entry);
}

/* Lets go of the lock meanwhile. The file of a ready entry has changed, and a request is waiting.
 * If it was written to, the next poll makes a new entry for it. */
static void vet_again(cl_library *library, const cl_shelf_item *item)
{
    cl_entry *entry = cl_catalog_find(library->catalog, item->source.id.text);
    cl_error failure;
    pthread_mutex_unlock(&library->lock);
    int result = cl_vet(&entry->vetting, cl_entry_file(entry), &entry->progress, &failure);
    pthread_mutex_lock(&library->lock);
    cl_shelf_item *same = cl_shelf_find(library, entry->id);
    if (result && failure.code != CL_BUSY && same && same->entry == entry &&
        entry->state == CL_ENTRY_READY)
        cl_shelf_give_up(library, same, &failure);
    entry->wants_check = false;
    cl_entry_release(entry);
}

static const cl_shelf_item *next_to_vet_again(const cl_library *library)
{
    for (size_t i = 0; i < library->items.count; i++) {
        const cl_shelf_item *item = &library->items.items[i];
        if (item->entry && item->entry->wants_check && item->entry->vetting.library_root)
            return item;
    }
    return NULL;
}

/* Profiles have a queue of their own, so that none waits for a long import. */
static void *vet_profiles(void *context)
{
    cl_library *library = context;
    cl_vetting_sweep(library->root);
    pthread_mutex_lock(&library->lock);
    while (!library->stopping) {
        cl_shelf_item *item = next_in_queue(library, true);
        const cl_shelf_item *changed = next_to_vet_again(library);
        if (changed)
            vet_again(library, changed);
        else if (item)
            vet(library, item);
        else
            pthread_cond_wait(&library->changed, &library->lock);
    }
    pthread_mutex_unlock(&library->lock);
    return NULL;
}

static int make_home(cl_library *library, const char *folder, cl_error *error)
{
    static const char *const parts[] = {
        CL_LIBRARY_HOME,     CL_LIBRARY_DRAFTS, CL_LIBRARY_IMPORTED, CL_LIBRARY_UPLOADS,
        CL_LIBRARY_LISTINGS, CL_LIBRARY_KEPT,   CL_LIBRARY_VETTED};
    if (!realpath(folder, library->root))
        return cl_fail_errno(error, "%s", folder);
    for (size_t i = 0; i < CL_COUNT(parts); i++) {
        cl_file_path path = cl_file_path_join(library->root, parts[i]);
        struct stat status;
        if (cl_folder_make(path.text) || lstat(path.text, &status))
            return cl_fail_errno(error, "%s: cannot write", path.text);
        if (!S_ISDIR(status.st_mode))
            return cl_fail(error, "%s: must be a folder, and no link to one", path.text);
    }
    cl_file_path lock = cl_file_path_join(library->root, CL_LIBRARY_LOCK);
    library->lock_file = open(lock.text, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (library->lock_file < 0)
        return cl_fail_errno(error, "%s: cannot write", lock.text);
    /* Some cluster file systems have no locks at all. */
    if (flock(library->lock_file, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
        return cl_fail(error, "%s: another critline serves this library", folder);
    return cl_folder_empty(cl_file_path_join(library->root, CL_LIBRARY_DRAFTS).text, "", error);
}

int cl_library_open(cl_catalog *catalog, const cl_library_options *options, cl_error *error)
{
    cl_library *library = calloc(1, sizeof *library);
    if (!library)
        return cl_fail_memory(error);
    catalog->library = library;
    library->options = *options;
    library->options.folder = library->root;
    library->catalog = catalog;
    library->lock_file = -1;
    pthread_mutex_init(&library->lock, NULL);
    pthread_mutex_init(&library->adopting, NULL);
    pthread_mutex_init(&library->keeping, NULL);
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&library->changed, &steady);
    pthread_condattr_destroy(&steady);
    if (make_home(library, options->folder, error) || cl_versions_claim(library, error))
        return -1;
    cl_packages_forget_failures(library->root);
    pthread_mutex_lock(&library->lock);
    int status = cl_shelf_poll(library, error);
    pthread_mutex_unlock(&library->lock);
    if (status)
        return -1;
    cl_versions_settle(library, true);
    void *(*const jobs[])(void *) = {poll_folder, work_off_queue, vet_profiles};
    for (size_t i = 0; i < CL_COUNT(jobs); i++) {
        errno = pthread_create(&library->threads[i], NULL, jobs[i], library);
        if (errno)
            return cl_fail_errno(error, "cannot start a thread");
        library->thread_count++;
    }
    return 0;
}

void cl_library_interrupt(cl_library *library)
{
    if (!library)
        return;
    library->stop.cancelled = true;
    pthread_mutex_lock(&library->lock);
    library->stopping = true;
    for (size_t i = 0; i < library->items.count; i++) {
        cl_shelf_item *item = &library->items.items[i];
        if (item->entry)
            item->entry->progress.cancelled = true;
    }
    pthread_cond_broadcast(&library->changed);
    pthread_mutex_unlock(&library->lock);
}

void cl_library_wake(cl_library *library)
{
    pthread_cond_broadcast(&library->changed);
}

void cl_library_close(cl_library *library)
{
    if (!library)
        return;
    cl_library_interrupt(library);
    for (size_t i = 0; i < library->thread_count; i++)
        pthread_join(library->threads[i], NULL);
    cl_surveyor_free(&library->surveyor);
    cl_buffer_free(&library->listing);
    for (size_t i = 0; i < library->items.count; i++)
        cl_source_free(&library->items.items[i].source);
    cl_vec_free(&library->items);
    cl_vec_free(&library->lingering);
    if (library->lock_file >= 0)
        close(library->lock_file);
    pthread_cond_destroy(&library->changed);
    pthread_mutex_destroy(&library->lock);
    pthread_mutex_destroy(&library->adopting);
    pthread_mutex_destroy(&library->keeping);
    library->catalog->library = NULL;
    free(library);
}

int64_t cl_library_upload_limit(const cl_library *library)
{
    return library->options.upload_limit;
}

bool cl_library_is_busy(cl_library *library)
{
    size_t count = 0;
    pthread_mutex_lock(&library->lock);
    for (size_t i = 0; i < library->items.count; i++) {
        const cl_shelf_item *item = &library->items.items[i];
        count += item->phase == CL_ITEM_QUEUED && item->source.is_upload;
    }
    pthread_mutex_unlock(&library->lock);
    return count >= MAX_QUEUED_UPLOADS;
}

int cl_library_draft(cl_library *library, cl_file_path *draft, cl_error *error)
{
    uint64_t number = 0;
    if (getrandom(&number, sizeof number, 0) != (ssize_t)sizeof number)
        return cl_fail_errno(error, "cannot name the upload");
    char name[64];
    (void)snprintf(name, sizeof name, CL_LIBRARY_DRAFTS "/%016" PRIx64, number);
    *draft = cl_file_path_join(library->root, name);
    return mkdir(draft->text, S_IRWXU) ? cl_fail_errno(error, "%s: cannot write", draft->text) : 0;
}
