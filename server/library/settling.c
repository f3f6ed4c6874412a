#include "server/library/settling.h"

#include <time.h>
#include <unistd.h>

#include "analysis/passes/sidecar.h"
#include "base/intern.h"
#include "schema/sql.h"
#include "server/library/preview.h"
#include "server/library/shelf.h"

enum {
    MOST_COPIED_IN_A_HURRY = 256 << 20,
    COPY_RETRY_SECONDS = 10 * 60,
    LONGEST_OVER_QUOTA_SECONDS = 24 * 60 * 60,
};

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
    cl_round *round;
    int64_t quota;
    bool has_imports; /* some entry is not ready yet */
    cl_entries entries;
    cl_versions rows;
    CL_VEC(fate) fates;
    int64_t used;
    int64_t promised; /* to copies that are yet to be made */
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
    int status = read_referred(job->library->options.store, &referred, job->error) ||
                 cl_versions_read(job->library, &job->rows, job->error);
    for (size_t i = 0; i < job->entries.count && !status; i++) {
        const cl_entry *entry = job->entries.items[i];
        if (!is_listed(entry) || !needs_writing(job, entry, &referred))
            continue;
        status = cl_version_write(job->library, &entry->run, entry->name, entry->source.modified,
                                  job->error);
        has_written = true;
    }
    cl_intern_free(&referred);
    if (status || !has_written)
        return status ? -1 : 0;
    cl_versions_free(&job->rows);
    return cl_versions_read(job->library, &job->rows, job->error);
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
    for (size_t i = 0; i < job->fates.count && !each->is_current && !each->row->is_bound; i++) {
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
        if (job->round->forgotten && cl_same_content(&each->row->run, job->round->forgotten))
            each->is_wanted = false;
        job->used += each->is_wanted ? each->cost : 0;
    }
    return 0;
}

static int mark_dropped(const settling *job, cl_version *row, bool is_dropped)
{
    if (row->is_dropped == is_dropped)
        return 0;
    row->is_dropped = is_dropped;
    return cl_version_change(job->library,
                             is_dropped ? "UPDATE versions SET is_dropped = 1" CL_OF_VERSION
                                        : "UPDATE versions SET is_dropped = 0" CL_OF_VERSION,
                             &row->run, job->error);
}

/* The user's own file may be overwritten where it is, so a link to it would secure nothing. A copy
 * of a run that is still there takes only room that is free, and does not fill a full disk at every
 * poll. */
static int ask_for_copy(settling *job, const fate *each, int64_t size)
{
    if (size > job->quota - (each->is_current ? job->used + job->promised : 0))
        return mark_dropped(job, each->row, true);
    bool must_wait = job->round->is_in_a_hurry && size > MOST_COPIED_IN_A_HURRY;
    bool can_wait = !cl_version_is_referred_to(each->row) ||
                    time(NULL) - job->library->copy_failed_at < COPY_RETRY_SECONDS;
    if (must_wait && !each->is_current)
        each->source->awaits_copy = true;
    if (must_wait || (each->is_current && can_wait))
        return 0;
    if (cl_vec_push(&job->round->to_copy, each->source))
        return cl_fail_memory(job->error);
    cl_entry_hold(each->source);
    job->promised += size;
    return 0;
}

static bool is_in_home(const settling *job, const char *file)
{
    return cl_path_below(file, cl_file_path_join(job->library->root, CL_LIBRARY_HOME).text);
}

/* A run that was moved has been imported again, to the same rows. One file will do for both. */
static void share_file(settling *job, fate *each)
{
    const char *file = cl_entry_file(each->source);
    cl_file_path draft = cl_file_path_join(job->library->root, CL_LIBRARY_DRAFTS "/link");
    bool failed = !is_in_home(job, file) || link(file, draft.text) ||
                  rename(draft.text, path_of(job, each).text);
    unlink(draft.text);
    if (failed)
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
    cl_file_path kept = path_of(job, each);
    const cl_entry *copied = job->round->copied;
    if (copied && is_same_import(&copied->run, &each->row->run)) {
        if (rename(job->round->draft, kept.text))
            return cl_fail_errno(job->error, "%s: cannot write", kept.text);
    } else if ((!is_own || link(file, kept.text)) && ask_for_copy(job, each, size)) {
        return -1;
    }
    look_at_file(job, each);
    job->used += each->cost;
    return each->has_file ? mark_dropped(job, each->row, false) : 0;
}

/* What goes for the quota goes in the order of these ranks, and within one the oldest first. */
static int rank_for_keeping(const settling *job, const fate *each)
{
    if (each->cost > job->quota)
        return 0;
    if (!cl_version_is_referred_to(each->row) || is_superseded(job, each))
        return 1;
    return each->is_current ? 2 : 3;
}

/* A run that was only moved or touched takes room until it is ready again. Nothing goes for that.
 */
static bool may_exceed_quota(const settling *job)
{
    int64_t *since = &job->library->over_quota_since;
    if (job->used <= job->quota || !job->has_imports)
        *since = 0;
    else if (!*since)
        *since = time(NULL);
    return *since && time(NULL) - *since < LONGEST_OVER_QUOTA_SECONDS;
}

static int hold_to_quota(settling *job)
{
    if (may_exceed_quota(job))
        return 0;
    while (job->used > job->quota) {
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

/* A file that does not open has no preview, and says why when it is asked for. */
static cl_preview preview_of(const settling *job, const fate *each)
{
    if (each->source)
        return each->source->preview;
    cl_preview preview = {0};
    cl_profile *profile = NULL;
    cl_error ignored;
    if (!cl_profile_open(path_of(job, each).text, job->library->options.clock, &profile, &ignored))
        (void)cl_preview_read(profile, &preview, &ignored);
    cl_profile_close(profile);
    return preview;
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
    entry->preview = preview_of(job, each);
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

/* The row goes last, since a file with none is taken for another database's. */
static int let_go(const settling *job, const fate *each)
{
    cl_file_path file = path_of(job, each);
    char results[sizeof file.text + sizeof CL_SIDECAR_SUFFIX];
    (void)snprintf(results, sizeof results, "%s" CL_SIDECAR_SUFFIX, file.text);
    cl_library_discard(results);
    cl_library_discard(file.text);
    if (each->is_wanted)
        return 0;
    return cl_version_change(job->library, "DELETE FROM versions" CL_OF_VERSION, &each->row->run,
                             job->error);
}

/* One run that cannot be secured must not keep the others from it, nor the disk from being freed.
 */
static int carry_out(settling *job)
{
    int status = 0;
    for (size_t i = 0; i < job->fates.count; i++) {
        fate *each = &job->fates.items[i];
        if (!each->is_wanted)
            continue;
        if (!each->has_file && each->source)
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
    for (size_t i = 0; i < job->fates.count; i++) {
        if (!is_kept(&job->fates.items[i]))
            status |= let_go(job, &job->fates.items[i]);
    }
    job->library->kept_size = job->used;
    return status;
}

int cl_settle(cl_library *library, cl_round *round, cl_error *error)
{
    settling job = {library, round, library->options.kept_limit, .error = error};
    bool failed = cl_catalog_list(library->catalog, &job.entries) && cl_fail_memory(error);
    for (size_t i = 0; i < job.entries.count; i++)
        job.has_imports |= job.entries.items[i]->state == CL_ENTRY_IMPORTING;
    failed = failed || read_rows(&job) || judge(&job) || carry_out(&job);
    cl_vec_free(&job.fates);
    cl_versions_free(&job.rows);
    cl_entries_release(&job.entries);
    return failed ? -1 : 0;
}
