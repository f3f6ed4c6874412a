#include "server/library/versions.h"

#include <time.h>
#include <unistd.h>

#include "base/intern.h"
#include "schema/sql.h"
#include "server/identity/identity.h"
#include "server/library/shelf.h"

enum {
    MOST_COPIED_IN_A_HURRY = 256 << 20,
    WATCH_NOTE_SECONDS = 60 * 60,
    COPY_RETRY_SECONDS = 10 * 60
};

#define OF_VERSION " WHERE content = ?1 AND import = ?2"

/* What becomes of one row. */
typedef struct {
    cl_version *row;
    cl_entry *source; /* a listed entry with this import, or NULL */
    bool is_current;  /* that entry is staying */
    bool is_wanted;
    bool has_file;
    int64_t cost; /* 0 while its file is the entry's too */
} fate;

typedef struct {
    cl_library *library;
    cl_store *store;
    bool is_in_a_hurry;
    cl_entries entries;
    cl_versions rows;
    CL_VEC(fate) fates;
    int64_t used;
    cl_error *error;
} settling;

static bool is_same_import(const cl_run_id *a, const cl_run_id *b)
{
    return cl_same_content(a, b) && strcmp(a->import, b->import) == 0;
}

static bool is_listed(const cl_entry *entry)
{
    return !entry->source.is_kept && entry->state == CL_ENTRY_READY;
}

static int rank_as_source(const cl_entry *entry, const cl_run_id *run)
{
    if (!is_listed(entry) || !is_same_import(&entry->run, run))
        return 0;
    return 1 + 2 * !entry->is_leaving + (strcmp(entry->run.place, run->place) == 0);
}

static cl_entry *find_source(const settling *job, const cl_run_id *run)
{
    cl_entry *best = NULL;
    for (size_t i = 0; i < job->entries.count; i++) {
        cl_entry *entry = job->entries.items[i];
        if (rank_as_source(entry, run) > (best ? rank_as_source(best, run) : 0))
            best = entry;
    }
    return best;
}

static int write_entry(cl_store *store, const cl_entry *entry, cl_error *error)
{
    return cl_version_write(store, &entry->run, entry->name, entry->source.modified, error);
}

static int read_referred(cl_store *store, cl_intern *contents, cl_error *error)
{
    if (!cl_store_begin(store, false, error))
        return -1;
    sqlite3_stmt *row = cl_store_query(store, error,
                                       "SELECT profile FROM notes UNION SELECT profile FROM views"
                                       " UNION SELECT profile FROM shares"
                                       " WHERE expires ISNULL OR expires > " CL_SQL_NOW,
                                       "");
    int found = cl_store_step(store, row, error);
    while (found > 0)
        found = cl_intern_add_text(contents, cl_sql_text(row, 0)) ? cl_store_step(store, row, error)
                                                                  : cl_fail_memory(error);
    return cl_store_end(store, found, error);
}

/* Whether the entry's import needs a row, or its row no longer says where the run is. */
static bool needs_writing(const settling *job, const cl_entry *entry, const cl_intern *referred)
{
    for (size_t i = 0; i < job->rows.count; i++) {
        const cl_version *row = &job->rows.items[i];
        if (is_same_import(&row->run, &entry->run))
            return find_source(job, &row->run) == entry &&
                   (strcmp(row->run.place, entry->id) != 0 || strcmp(row->name, entry->name) != 0);
    }
    return cl_intern_find(referred, entry->run.content.text, CL_CONTENT_DIGITS) != 0;
}

static int read_rows(settling *job)
{
    cl_intern referred = {0};
    bool has_written = false;
    int status = read_referred(job->store, &referred, job->error) ||
                 cl_versions_read(job->store, &job->rows, job->error);
    for (size_t i = 0; i < job->entries.count && !status; i++) {
        const cl_entry *entry = job->entries.items[i];
        if (!is_listed(entry) || !needs_writing(job, entry, &referred))
            continue;
        status = write_entry(job->store, entry, job->error);
        has_written = true;
    }
    cl_intern_free(&referred);
    if (status || !has_written)
        return status ? -1 : 0;
    cl_versions_free(&job->rows);
    return cl_versions_read(job->store, &job->rows, job->error);
}

static cl_file_path path_of(const settling *job, const fate *each)
{
    return cl_version_path(job->library->root, &each->row->run);
}

static void look_at_file(const settling *job, fate *each)
{
    struct stat file;
    each->has_file = stat(path_of(job, each).text, &file) == 0;
    each->cost = !each->has_file || (each->is_current && file.st_nlink > 1) ? 0 : file.st_size;
}

/* Of a run's imports, notes and links need only one: the current one, or else the last kept. */
static bool is_superseded(const settling *job, const fate *each)
{
    for (size_t i = 0; i < job->fates.count && !each->is_current; i++) {
        const fate *other = &job->fates.items[i];
        bool is_better = other->is_current ||
                         (other->has_file == each->has_file ? other > each : other->has_file);
        if (is_better && cl_same_content(&other->row->run, &each->row->run))
            return true;
    }
    return false;
}

static int judge(settling *job)
{
    if (cl_vec_resize(&job->fates, job->rows.count))
        return cl_fail_memory(job->error);
    for (size_t i = 0; i < job->fates.count; i++) {
        fate *each = &job->fates.items[i];
        each->row = &job->rows.items[i];
        each->source = find_source(job, &each->row->run);
        each->is_current = each->source && !each->source->is_leaving;
        look_at_file(job, each);
    }
    for (size_t i = 0; i < job->fates.count; i++) {
        fate *each = &job->fates.items[i];
        each->is_wanted = (each->row->is_watched && (each->has_file || each->source)) ||
                          (cl_version_is_referred_to(each->row) && !is_superseded(job, each));
        job->used += each->is_wanted ? each->cost : 0;
    }
    return 0;
}

static int mark_dropped(const settling *job, cl_version *row, bool is_dropped)
{
    if (row->is_dropped == is_dropped)
        return 0;
    row->is_dropped = is_dropped;
    return cl_version_change(job->store,
                             is_dropped ? "UPDATE versions SET is_dropped = 1" OF_VERSION
                                        : "UPDATE versions SET is_dropped = 0" OF_VERSION,
                             &row->run, job->error);
}

/* The user's own file may be overwritten where it is, so a link to it would secure nothing. A copy
 * of a run that is still there takes only room that is free, and does not fill a full disk at every
 * poll. */
static int copy_if_worth_it(const settling *job, const fate *each, int64_t size)
{
    int64_t room = cl_versions_quota(job->library) - (each->is_current ? job->used : 0);
    if (size > room)
        return mark_dropped(job, each->row, true);
    bool can_wait = !cl_version_is_referred_to(each->row) ||
                    (job->is_in_a_hurry && size > MOST_COPIED_IN_A_HURRY) ||
                    time(NULL) - job->library->copy_failed_at < COPY_RETRY_SECONDS;
    if (each->is_current && can_wait)
        return 0;
    cl_error gone;
    const cl_profile *profile = cl_entry_open(job->library->catalog, each->source, &gone);
    if (!profile || !cl_profile_save_copy(profile, path_of(job, each).text, job->error))
        return 0;
    job->library->copy_failed_at = time(NULL);
    return -1;
}

static bool is_in_home(const settling *job, const char *file)
{
    return cl_path_below(file, cl_file_path_join(job->library->root, CL_LIBRARY_HOME).text);
}

/* A run that was moved has been imported again, to the same rows. One file will do for both. */
static void share_file(settling *job, fate *each)
{
    const char *file = cl_entry_file(each->source);
    cl_file_path draft = cl_file_path_join(job->library->root, CL_LIBRARY_KEPT "/draft");
    if (!is_in_home(job, file) || link(file, draft.text) ||
        rename(draft.text, path_of(job, each).text))
        return;
    job->used -= each->cost;
    each->cost = 0;
}

static int secure(settling *job, fate *each)
{
    const char *file = cl_entry_file(each->source);
    bool is_own = is_in_home(job, file);
    struct stat status;
    int64_t size = is_own && stat(file, &status) == 0 ? status.st_size : each->source->source.size;
    if ((!is_own || link(file, path_of(job, each).text)) && copy_if_worth_it(job, each, size))
        return -1;
    look_at_file(job, each);
    job->used += each->cost;
    return each->has_file ? mark_dropped(job, each->row, false) : 0;
}

/* What goes for the quota goes in the order of these ranks, and within one the oldest first. */
static int rank_for_keeping(const settling *job, const fate *each)
{
    if (each->cost > cl_versions_quota(job->library))
        return 0;
    if (!cl_version_is_referred_to(each->row) || is_superseded(job, each))
        return 1;
    return each->is_current ? 2 : 3;
}

static int hold_to_quota(settling *job)
{
    while (job->used > cl_versions_quota(job->library)) {
        fate *first = NULL;
        for (size_t i = 0; i < job->fates.count; i++) {
            fate *each = &job->fates.items[i];
            if (each->is_wanted && each->cost &&
                (!first || rank_for_keeping(job, each) < rank_for_keeping(job, first)))
                first = each;
        }
        assert(first);
        job->used -= first->cost;
        first->cost = 0;
        first->has_file = false;
        if (mark_dropped(job, first->row, true))
            return -1;
    }
    return 0;
}

static bool is_kept(const fate *each)
{
    return each->is_wanted && each->has_file;
}

static int offer(const settling *job, const fate *each)
{
    const cl_version *row = each->row;
    cl_run_id_text id = cl_run_id_write(&row->run);
    for (size_t i = 0; i < job->entries.count; i++) {
        cl_entry *entry = job->entries.items[i];
        if (strcmp(entry->id, id.text) == 0)
            return strcmp(entry->name, row->name) ? cl_entry_rename(entry, row->name, job->error)
                                                  : 0;
    }
    cl_library *library = job->library;
    cl_entry_source source = {.modified = row->modified, .is_kept = true};
    cl_entry *entry = cl_catalog_add(library->catalog, id.text, row->name, &source);
    if (!entry)
        return cl_fail_memory(job->error);
    entry->run = row->run;
    if (!cl_entry_set_file(entry, path_of(job, each).text, library->options.clock, job->error))
        return 0;
    cl_catalog_remove(library->catalog, entry);
    return -1;
}

static void withdraw_others(const settling *job)
{
    for (size_t i = 0; i < job->entries.count; i++) {
        cl_entry *entry = job->entries.items[i];
        bool stays = !entry->source.is_kept;
        for (size_t k = 0; k < job->fates.count && !stays; k++) {
            const fate *each = &job->fates.items[k];
            stays = is_kept(each) && strcmp(entry->id, cl_run_id_write(&each->row->run).text) == 0;
        }
        if (!stays)
            cl_catalog_remove(job->library->catalog, entry);
    }
}

/* A profile's results lie beside it, under a name that starts with its own. */
static void discard_others(const settling *job)
{
    cl_file_path folder = cl_file_path_join(job->library->root, CL_LIBRARY_KEPT);
    DIR *listing = opendir(folder.text);
    if (!listing)
        return;
    for (struct dirent *file = readdir(listing); file; file = readdir(listing)) {
        cl_file_path path = cl_file_path_join(folder.text, file->d_name);
        bool stays = *file->d_name == '.';
        for (size_t i = 0; i < job->fates.count && !stays; i++) {
            cl_file_path kept = path_of(job, &job->fates.items[i]);
            stays = is_kept(&job->fates.items[i]) &&
                    strncmp(path.text, kept.text, strlen(kept.text)) == 0;
        }
        if (!stays)
            cl_library_discard(path.text);
    }
    closedir(listing);
}

/* One run that cannot be secured must not keep the others from it, nor the disk from being freed.
 */
static int carry_out(settling *job)
{
    int status = 0;
    for (size_t i = 0; i < job->fates.count; i++) {
        fate *each = &job->fates.items[i];
        if (!each->is_wanted)
            status |= cl_version_change(job->store, "DELETE FROM versions" OF_VERSION,
                                        &each->row->run, job->error);
        else if (!each->has_file && each->source)
            status |= secure(job, each);
        else if (each->cost && each->is_current)
            share_file(job, each);
    }
    status |= hold_to_quota(job);
    for (size_t i = 0; i < job->fates.count; i++) {
        if (is_kept(&job->fates.items[i]))
            status |= offer(job, &job->fates.items[i]);
    }
    withdraw_others(job);
    discard_others(job);
    job->library->kept_size = job->used;
    return status;
}

/* It needs the lock `keeping`. */
static int settle(cl_library *library, bool is_in_a_hurry, cl_error *error)
{
    settling job = {library, library->options.store, is_in_a_hurry, .error = error};
    bool failed = (cl_catalog_list(library->catalog, &job.entries) && cl_fail_memory(error)) ||
                  read_rows(&job) || judge(&job) || carry_out(&job);
    cl_vec_free(&job.fates);
    cl_versions_free(&job.rows);
    cl_entries_release(&job.entries);
    return failed ? -1 : 0;
}

/* A cause that lasts is told once, and not at every poll. */
static void tell_and_unlock(cl_library *library, bool failed, cl_error *error)
{
    if (failed && !library->keeping_has_failed) {
        cl_error_prefix(error, "cannot keep an earlier version");
        library->options.on_error(error);
    }
    library->keeping_has_failed = failed;
    pthread_mutex_unlock(&library->keeping);
}

void cl_versions_settle(cl_library *library, bool is_in_a_hurry)
{
    cl_error error;
    pthread_mutex_lock(&library->keeping);
    tell_and_unlock(library, settle(library, is_in_a_hurry, &error), &error);
}

void cl_versions_watch(cl_library *library, cl_entry *entry)
{
    static const char sql[] = "UPDATE versions SET watched = " CL_SQL_NOW OF_VERSION;
    int64_t now = time(NULL);
    if (now - entry->watched_at < WATCH_NOTE_SECONDS)
        return;
    entry->watched_at = now;
    cl_store *store = library->options.store;
    cl_error error;
    pthread_mutex_lock(&library->keeping);
    bool failed = (is_listed(entry) && !entry->is_leaving && write_entry(store, entry, &error)) ||
                  cl_version_change(store, sql, &entry->run, &error) ||
                  settle(library, true, &error);
    tell_and_unlock(library, failed, &error);
}

static int64_t date_of(const char *path)
{
    struct stat file;
    return stat(path, &file) ? 0 : file.st_mtim.tv_sec;
}

/* The lock file is never written to, so it is as old as the library, or as this copy of it. */
int cl_versions_identify(const cl_library *library, const char *place, const cl_profile *profile,
                         cl_content_id *content, cl_error *error)
{
    cl_place there = {
        .id = place,
        .written = date_of(profile->path),
        .copied = date_of(cl_file_path_join(library->root, CL_LIBRARY_LOCK).text),
        .is_last_word = true,
    };
    *content = profile->content_id;
    return cl_run_identify(library->options.store, profile, &there, content, error);
}

static int keep_import(cl_library *library, const char *place, const char *name,
                       const cl_profile *profile, cl_error *error)
{
    cl_run_id run = {0};
    (void)snprintf(run.place, sizeof run.place, "%s", place);
    memcpy(run.import, profile->import_id, sizeof run.import);
    if (cl_versions_identify(library, place, profile, &run.content, error) ||
        cl_version_write(library->options.store, &run, name, date_of(profile->path), error))
        return -1;
    cl_file_path kept = cl_version_path(library->root, &run);
    return rename(profile->path, kept.text) ? cl_fail_errno(error, "%s: cannot write", kept.text)
                                            : 0;
}

int cl_versions_salvage(cl_library *library, const char *place, const char *name, const char *path,
                        cl_error *error)
{
    cl_store *store = library->options.store;
    if (!cl_store_begin(store, false, error))
        return -1;
    int is_due = cl_adoption_is_due(store, place, error);
    if (cl_store_end(store, is_due < 0, error))
        return -1;
    cl_profile *profile = NULL;
    cl_error damage;
    if (!is_due || cl_profile_open(path, library->options.clock, &profile, &damage))
        return 0;
    pthread_mutex_lock(&library->keeping);
    int status = keep_import(library, place, name, profile, error);
    pthread_mutex_unlock(&library->keeping);
    cl_profile_close(profile);
    return status;
}

int cl_versions_forget(cl_library *library, const cl_run_id *run, cl_error *error)
{
    cl_store *store = library->options.store;
    pthread_mutex_lock(&library->keeping);
    bool failed =
        !cl_catalog_lists(library->catalog, run) &&
        (cl_version_change(store, "DELETE FROM shares WHERE profile = ?1 AND ?2 NOTNULL", run,
                           error) ||
         cl_version_change(store, "DELETE FROM versions WHERE content = ?1 AND ?2 NOTNULL", run,
                           error) ||
         settle(library, true, error));
    pthread_mutex_unlock(&library->keeping);
    return failed ? -1 : 0;
}

int64_t cl_versions_used(const cl_library *library)
{
    return library->kept_size;
}

int64_t cl_versions_quota(const cl_library *library)
{
    return library->options.kept_limit;
}
