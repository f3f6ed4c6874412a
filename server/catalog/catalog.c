#include "server/catalog/catalog.h"

#include <assert.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "server/library/library.h"

enum { MAX_IDLE_READERS = 16, MAX_IDLE_PROFILES = 8, IDLE_SECONDS = 60 };
enum { CHECK_WAIT_MS = 3000, CHECK_PAUSE_MS = 10 };

struct cl_entry_inside {
    /* Under `lock`. */
    pthread_mutex_t lock;
    cl_reader *idle[MAX_IDLE_READERS]; /* a stack, so that the warmest is lent first */
    size_t idle_count;
    CL_VEC(cl_profile *) retired; /* earlier openings of its file, which requests may still use */
    CL_VEC(char *) texts;         /* its names and paths */

    const char *file; /* if it is opened on demand */
    cl_clock clock;
    cl_run_id own;       /* as its profile gives it; empty for a kept entry */
    cl_run_id as_edited; /* a link that is made after an edit has this import */

    /* Under `catalog_lock`. The catalog counts as a holder. */
    size_t holders;
    time_t asked_at;
    uint64_t asked_turn;
};

static pthread_mutex_t catalog_lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t turn;

static void close_readers(struct cl_entry_inside *inside)
{
    while (inside->idle_count)
        cl_reader_close(inside->idle[--inside->idle_count]);
}

/* No request may be using them. */
static void close_retired(struct cl_entry_inside *inside)
{
    for (size_t i = 0; i < inside->retired.count; i++)
        cl_profile_close(inside->retired.items[i]);
    cl_vec_free(&inside->retired);
}

static void close_profile(cl_entry *entry)
{
    close_readers(entry->inside);
    close_retired(entry->inside);
    cl_profile_close(entry->profile);
    entry->profile = NULL;
}

static void free_entry(cl_entry *entry)
{
    struct cl_entry_inside *inside = entry->inside;
    close_profile(entry);
    for (size_t i = 0; i < inside->texts.count; i++)
        free(inside->texts.items[i]);
    cl_vec_free(&inside->texts);
    pthread_mutex_destroy(&inside->lock);
    free(inside);
    free(entry);
}

static char *keep_text(cl_entry *entry, const char *text)
{
    char *copy = strdup(text);
    pthread_mutex_lock(&entry->inside->lock);
    if (copy && cl_vec_push(&entry->inside->texts, copy)) {
        free(copy);
        copy = NULL;
    }
    pthread_mutex_unlock(&entry->inside->lock);
    return copy;
}

static cl_entry *make_entry(const char *id, const char *name, cl_entry_source source)
{
    cl_entry *entry = calloc(1, sizeof *entry);
    struct cl_entry_inside *inside = calloc(1, sizeof *inside);
    if (!entry || !inside) {
        free(entry);
        free(inside);
        return NULL;
    }
    pthread_mutex_init(&inside->lock, NULL);
    inside->holders = 1;
    entry->inside = inside;
    entry->id = keep_text(entry, id);
    entry->name = keep_text(entry, name);
    entry->source = source;
    entry->source.path = source.path ? keep_text(entry, source.path) : NULL;
    entry->source.why = source.why ? keep_text(entry, source.why) : NULL;
    if (!entry->id || !entry->name || (source.path && !entry->source.path) ||
        (source.why && !entry->source.why)) {
        free_entry(entry);
        return NULL;
    }
    return entry;
}

cl_entry *cl_catalog_add(cl_catalog *catalog, const char *id, const char *name,
                         const cl_entry_source *source)
{
    cl_entry *entry = make_entry(id, name, source ? *source : (cl_entry_source){0});
    if (!entry)
        return NULL;
    pthread_mutex_lock(&catalog_lock);
    entry->serial = catalog->added++;
    *(catalog->last ? &catalog->last->next : &catalog->first) = entry;
    catalog->last = entry;
    pthread_mutex_unlock(&catalog_lock);
    return entry;
}

void cl_catalog_remove(cl_catalog *catalog, cl_entry *entry)
{
    pthread_mutex_lock(&catalog_lock);
    cl_entry *before = NULL;
    for (cl_entry *at = catalog->first; at != entry; at = at->next)
        before = at;
    *(before ? &before->next : &catalog->first) = entry->next;
    if (catalog->last == entry)
        catalog->last = before;
    pthread_mutex_unlock(&catalog_lock);
    cl_entry_release(entry);
}

/* An address may be from before the entry took on the id of an older profile of its run. */
static bool has_content(const cl_entry *entry, const cl_run_id *run)
{
    return cl_same_content(&entry->run, run) || cl_same_content(&entry->inside->own, run);
}

static bool has_import(const cl_entry *entry, const cl_run_id *run)
{
    return !*run->import || strcmp(entry->run.import, run->import) == 0 ||
           (entry->is_edited && strcmp(entry->inside->as_edited.import, run->import) == 0);
}

/* 0 if the entry is not of the run. An edited copy comes after one that is as it was imported. */
static int rank(const cl_entry *entry, const cl_run_id *run)
{
    enum { FAILED = 1, KEPT, EDITED_COPY, COPY, IN_PLACE };
    cl_entry_state state = entry->state;
    if (state == CL_ENTRY_IMPORTING || !has_content(entry, run) || !has_import(entry, run))
        return 0;
    if (state == CL_ENTRY_FAILED)
        return FAILED;
    if (entry->source.is_kept || entry->awaits_copy)
        return KEPT;
    if (strcmp(entry->id, run->place) == 0)
        return IN_PLACE;
    return entry->is_edited ? EDITED_COPY : COPY;
}

static cl_entry *find(const cl_catalog *catalog, const char *id, bool only_kept)
{
    cl_run_id run;
    bool is_of_run = cl_run_id_read(id, &run);
    cl_entry *found = NULL;
    int best = 1;
    pthread_mutex_lock(&catalog_lock);
    for (cl_entry *entry = catalog->first; entry; entry = entry->next) {
        int fit = is_of_run ? rank(entry, &run) : !entry->awaits_copy && !strcmp(entry->id, id);
        if (fit >= best && (entry->source.is_kept || !only_kept)) {
            found = entry;
            best = fit;
        }
    }
    if (found) {
        found->inside->holders++;
        found->inside->asked_at = time(NULL);
        found->inside->asked_turn = ++turn;
    }
    pthread_mutex_unlock(&catalog_lock);
    return found;
}

cl_entry *cl_catalog_find(const cl_catalog *catalog, const char *id)
{
    return find(catalog, id, false);
}

cl_entry *cl_catalog_find_kept(const cl_catalog *catalog, const char *id)
{
    return find(catalog, id, true);
}

bool cl_catalog_leads_to(const cl_catalog *catalog, const char *id, const cl_entry *entry)
{
    cl_run_id run;
    if (!cl_run_id_read(id, &run))
        return !entry->awaits_copy && strcmp(entry->id, id) == 0;
    cl_entry *found = rank(entry, &run) ? cl_catalog_find(catalog, id) : NULL;
    bool is_it = found == entry;
    cl_entry_release(found);
    return is_it;
}

bool cl_catalog_lists(const cl_catalog *catalog, const cl_run_id *run)
{
    bool found = false;
    pthread_mutex_lock(&catalog_lock);
    for (const cl_entry *entry = catalog->first; entry && !found; entry = entry->next)
        found = entry->state == CL_ENTRY_READY && !entry->source.is_kept && !entry->awaits_copy &&
                cl_same_content(&entry->run, run);
    pthread_mutex_unlock(&catalog_lock);
    return found;
}

bool cl_catalog_has(const cl_catalog *catalog, const char *id)
{
    cl_entry *entry = cl_catalog_find(catalog, id);
    bool found = entry != NULL;
    cl_entry_release(entry);
    return found;
}

int cl_catalog_list(const cl_catalog *catalog, cl_entries *entries)
{
    int result = 0;
    pthread_mutex_lock(&catalog_lock);
    for (cl_entry *entry = catalog->first; entry && !result; entry = entry->next) {
        result = cl_vec_push(entries, entry);
        entry->inside->holders += !result;
    }
    pthread_mutex_unlock(&catalog_lock);
    return result;
}

void cl_entries_release(cl_entries *entries)
{
    for (size_t i = 0; i < entries->count; i++)
        cl_entry_release(entries->items[i]);
    cl_vec_free(entries);
}

void cl_entry_hold(cl_entry *entry)
{
    pthread_mutex_lock(&catalog_lock);
    entry->inside->holders++;
    pthread_mutex_unlock(&catalog_lock);
}

void cl_entry_release(cl_entry *entry)
{
    if (!entry)
        return;
    pthread_mutex_lock(&catalog_lock);
    bool was_last = --entry->inside->holders == 0;
    pthread_mutex_unlock(&catalog_lock);
    if (was_last)
        free_entry(entry);
}

/* Closes the profile that has been idle longest, if that is too long or too many are. */
static bool close_stalest(cl_catalog *catalog)
{
    cl_entry *stalest = NULL;
    size_t count = 0;
    for (cl_entry *entry = catalog->first; entry; entry = entry->next) {
        const struct cl_entry_inside *inside = entry->inside;
        if (inside->holders > 1 || entry->state != CL_ENTRY_READY || !inside->file ||
            !entry->profile)
            continue;
        count++;
        if (!stalest || inside->asked_turn < stalest->inside->asked_turn)
            stalest = entry;
    }
    if (!stalest ||
        (count <= MAX_IDLE_PROFILES && time(NULL) - stalest->inside->asked_at < IDLE_SECONDS))
        return false;
    close_profile(stalest);
    return true;
}

void cl_catalog_close_idle(cl_catalog *catalog)
{
    for (bool closed = true; closed;) {
        pthread_mutex_lock(&catalog_lock);
        closed = close_stalest(catalog);
        pthread_mutex_unlock(&catalog_lock);
    }
}

void cl_catalog_free(cl_catalog *catalog)
{
    while (catalog->first) {
        cl_entry *entry = catalog->first;
        catalog->first = entry->next;
        free_entry(entry);
    }
    catalog->last = NULL;
}

int cl_entry_rename(cl_entry *entry, const char *name, cl_error *error)
{
    const char *copy = keep_text(entry, name);
    if (!copy)
        return cl_fail_memory(error);
    entry->name = copy;
    return 0;
}

void cl_entry_identify(cl_entry *entry, const cl_profile *profile, cl_content_id content)
{
    assert(entry->state == CL_ENTRY_IMPORTING);
    entry->is_edited = profile->is_edited;
    entry->run = cl_run_id_at(entry->id, profile, content, profile->is_edited);
    entry->inside->own = cl_run_id_at(entry->id, profile, profile->content_id, false);
    entry->inside->as_edited = cl_run_id_at(entry->id, profile, content, true);
}

int cl_entry_set_ready(cl_entry *entry, cl_profile *profile, cl_error *error)
{
    if (cl_reader_open(profile, &entry->inside->idle[0], error))
        return -1;
    entry->inside->idle_count = 1;
    entry->profile = profile;
    entry->state = CL_ENTRY_READY;
    return 0;
}

int cl_entry_set_file(cl_entry *entry, const char *path, cl_clock clock, cl_error *error)
{
    entry->inside->file = keep_text(entry, path);
    if (!entry->inside->file)
        return cl_fail_memory(error);
    entry->inside->clock = clock;
    entry->state = CL_ENTRY_READY;
    return 0;
}

const char *cl_entry_file(const cl_entry *entry)
{
    return entry->inside->file;
}

static bool is_its_run(const cl_entry *entry, const cl_profile *profile)
{
    const cl_run_id *own = &entry->inside->own;
    return entry->source.is_kept || (strcmp(profile->import_id, own->import) == 0 &&
                                     strcmp(profile->content_id.text, own->content.text) == 0);
}

static bool has_one_holder(const cl_entry *entry)
{
    pthread_mutex_lock(&catalog_lock);
    bool has_one = entry->inside->holders <= 2; /* the catalog is the other */
    pthread_mutex_unlock(&catalog_lock);
    return has_one;
}

/* A file that was written to is opened again if it is still the same run, as it is after `touch` or
 * an added index. Another run must not be served under this one's id, links and notes. A file that
 * does not open may be half written, so the next request tries again. */
static int follow_change(cl_entry *entry, cl_error *error)
{
    const cl_profile *old = entry->profile;
    cl_profile *again = NULL;
    cl_error failure;
    if (!cl_profile_check_unchanged(old, error))
        return 0;
    if (!cl_profile_has_its_name(old))
        return -1;
    if (cl_open_vetted(&entry->vetting, old->path, old->clock, &again, &failure)) {
        if (failure.code == CL_BUSY)
            *error = failure;
        return -1;
    }

    int status = 0;
    if (!is_its_run(entry, again)) {
        status = cl_fail_as(
            error, CL_PROFILE_CHANGED,
            "%s: another run was written over it; start critline again to serve that", old->path);
        if (entry->state == CL_ENTRY_READY && !entry->inside->file)
            cl_entry_set_failed(entry, error);
    } else if (cl_vec_push(&entry->inside->retired, entry->profile)) {
        status = cl_fail_memory(error);
    }
    if (status) {
        cl_profile_close(again);
        return -1;
    }
    close_readers(entry->inside);
    entry->profile = again;
    return 0;
}

static int open_file(cl_entry *entry, cl_error *error)
{
    const struct cl_entry_inside *inside = entry->inside;
    cl_profile *profile;
    if (cl_open_vetted(&entry->vetting, inside->file, inside->clock, &profile, error)) {
        error->code = error->code == CL_BUSY ? CL_BUSY : CL_NOT_READY;
        return -1;
    }
    if (is_its_run(entry, profile)) {
        entry->profile = profile;
        return 0;
    }
    cl_profile_close(profile);
    return cl_fail_as(error, CL_PROFILE_CHANGED, "%s: another run was written over it",
                      entry->name);
}

const cl_profile *cl_entry_open_now(cl_catalog *catalog, cl_entry *entry, cl_error *error)
{
    struct cl_entry_inside *inside = entry->inside;
    pthread_mutex_lock(&inside->lock);
    if (inside->retired.count && has_one_holder(entry))
        close_retired(inside);
    bool was_closed = !entry->profile;
    int status = was_closed ? open_file(entry, error) : follow_change(entry, error);
    const cl_profile *profile = status ? NULL : entry->profile;
    if (profile)
        entry->is_edited = profile->is_edited;
    pthread_mutex_unlock(&inside->lock);
    if (profile && was_closed)
        cl_catalog_close_idle(catalog);
    return profile;
}

const cl_profile *cl_entry_open(cl_catalog *catalog, cl_entry *entry, cl_error *error)
{
    const cl_profile *profile = cl_entry_open_now(catalog, entry, error);
    if (profile || error->code != CL_BUSY)
        return profile;
    entry->wants_check = true;
    for (int waited = 0; entry->wants_check && waited < CHECK_WAIT_MS; waited += CHECK_PAUSE_MS) {
        cl_library_wake(catalog->library);
        poll(NULL, 0, CHECK_PAUSE_MS);
    }
    if (entry->state == CL_ENTRY_FAILED)
        *error = entry->failure;
    else
        profile = cl_entry_open_now(catalog, entry, error);
    if (profile)
        *error = (cl_error){0};
    else if (error->code != CL_PROFILE_CHANGED)
        error->code = CL_NOT_READY;
    return profile;
}

void cl_entry_set_failed(cl_entry *entry, const cl_error *failure)
{
    entry->failure = *failure;
    entry->state = CL_ENTRY_FAILED;
}

int cl_entry_borrow_reader(cl_entry *entry, const cl_profile *profile, cl_reader **reader,
                           cl_error *error)
{
    assert(profile);
    struct cl_entry_inside *pool = entry->inside;
    if (cl_profile_check_unchanged(profile, error))
        return -1;
    pthread_mutex_lock(&pool->lock);
    *reader = pool->idle_count && profile == entry->profile ? pool->idle[--pool->idle_count] : NULL;
    pthread_mutex_unlock(&pool->lock);
    return *reader ? 0 : cl_reader_open(profile, reader, error);
}

void cl_entry_return_reader(cl_entry *entry, cl_reader *reader)
{
    struct cl_entry_inside *pool = entry->inside;
    pthread_mutex_lock(&pool->lock);
    bool kept = pool->idle_count < MAX_IDLE_READERS && cl_reader_profile(reader) == entry->profile;
    if (kept)
        pool->idle[pool->idle_count++] = reader;
    pthread_mutex_unlock(&pool->lock);
    if (!kept)
        cl_reader_close(reader);
}
