#include "server/identity/adoption.h"

#include "base/vec.h"
#include "schema/sql.h"
#include "server/identity/anchors.h"
#include "server/identity/likeness.h"
#include "server/identity/view_ids.h"

typedef struct {
    cl_store *store;
    cl_reader *reader;
    const char *content;
    const cl_place *place;
    cl_error *error;
    int64_t foreign_until; /* the date of the last note whose interval the run lacks, or -1 */
    int64_t own_from;      /* from this date on, the run is known to have been there */
} adoption;

int cl_adoption_is_due(cl_store *store, const char *place, cl_error *error)
{
    sqlite3_stmt *row = cl_store_query(store, error,
                                       "SELECT 1 FROM notes WHERE profile = ?1"
                                       " UNION ALL SELECT 1 FROM views WHERE profile = ?1"
                                       " UNION ALL SELECT 1 FROM shares WHERE profile = ?1",
                                       "t", place);
    return cl_store_step(store, row, error);
}

/* Gives the note to the run if that has an interval with its times. Returns 1 if so, 0 or -1. */
static int adopt_note(const adoption *job, sqlite3_stmt *row)
{
    json_t *times = cl_anchor_times(cl_reader_profile(job->reader), sqlite3_column_int64(row, 1),
                                    sqlite3_column_int64(row, 2), sqlite3_column_int64(row, 3));
    json_t *anchor = NULL;
    int64_t id = 0;
    int status =
        times ? cl_find_interval(job->reader, times, &id, job->error) : cl_fail_memory(job->error);
    json_decref(times);
    if (status || !id || cl_anchor_interval(job->reader, id, &anchor, job->error))
        return status || id ? -1 : 0;
    cl_buffer text = {0};
    cl_json_move_tree(&text, anchor);
    sqlite3_stmt *change = cl_store_query(
        job->store, job->error, "UPDATE notes SET profile = ?, anchors = ? WHERE id = ?", "tti",
        job->content, cl_buffer_text(&text), (int64_t)sqlite3_column_int64(row, 0));
    cl_buffer_free(&text);
    return cl_store_step(job->store, change, job->error) ? -1 : 1;
}

/* A note on an interval has two times to the nanosecond, so it tells which run was there. Where an
 * earlier note fits, one that does not has only lost its interval. */
static int adopt_interval_notes(adoption *job)
{
    sqlite3_stmt *row =
        cl_store_query(job->store, job->error,
                       "SELECT id, interval_id, start_ns, stop_ns, created FROM notes"
                       " WHERE +profile = ? AND interval_id ORDER BY id",
                       "t", job->place->id);
    bool has_fitted = false;
    int found;
    while ((found = cl_store_step(job->store, row, job->error)) > 0) {
        int64_t created = sqlite3_column_int64(row, 4);
        bool is_old = created < job->place->written;
        int fits = adopt_note(job, row);
        if (fits < 0)
            return -1;
        /* If it is older than the files, they were only touched or copied. */
        if (fits && is_old)
            job->own_from = job->foreign_until < 0 ? 0 : CL_MIN(job->own_from, created);
        if (!fits && (is_old || !has_fitted))
            job->foreign_until = created;
        has_fitted |= fits;
    }
    return found;
}

/* A view's ids are believed only if the run is known to have been there. */
static int adopt_views(const adoption *job, const char *select, const char *update)
{
    sqlite3_stmt *row = cl_store_query(job->store, job->error, select, "tiii", job->place->id,
                                       job->foreign_until, job->own_from, job->place->copied);
    int found;
    while ((found = cl_store_step(job->store, row, job->error)) > 0) {
        cl_buffer anchors = {0};
        sqlite3_stmt *change = NULL;
        bool believes_ids = sqlite3_column_int(row, 2);
        if (!believes_ids ||
            !cl_view_anchor(job->reader, cl_sql_text(row, 1), &anchors, job->error))
            change =
                cl_store_query(job->store, job->error, update, "tti", job->content,
                               cl_buffer_text(&anchors), (int64_t)sqlite3_column_int64(row, 0));
        cl_buffer_free(&anchors);
        if (cl_store_step(job->store, change, job->error))
            return -1;
    }
    return found;
}

static int run(const adoption *job, const char *sql)
{
    sqlite3_stmt *change = cl_store_query(job->store, job->error, sql, "tti", job->place->id,
                                          job->content, job->foreign_until);
    return cl_store_step(job->store, change, job->error);
}

#define IS_OWN "(created >= ?3 OR created < ?4)"

/* In doubt, notes and views stay in sight, as they have been. A link does not, since it would show
 * a run that nobody has shared. */
int cl_adoption_run(cl_store *store, cl_reader *reader, const char *content, const cl_place *place,
                    cl_error *error)
{
    adoption job = {store, reader, content, place, error, -1, place->written};
    bool failed =
        adopt_interval_notes(&job) ||
        run(&job, "UPDATE notes SET profile = ?2 WHERE profile = ?1 AND created > ?3") ||
        adopt_views(&job,
                    "SELECT id, view, " IS_OWN " FROM views WHERE +profile = ?1 AND created > ?2"
                    " ORDER BY id",
                    "UPDATE views SET anchors = ?2, name = iif(name IN (SELECT name FROM views"
                    " WHERE profile = ?1), name || ' (' || id || ')', name), profile = ?1"
                    " WHERE id = ?3") ||
        adopt_views(&job,
                    "SELECT id, view, 1 FROM shares WHERE +profile = ?1 AND created > ?2"
                    " AND " IS_OWN " ORDER BY id",
                    "UPDATE shares SET place = profile, profile = ?, anchors = ? WHERE id = ?") ||
        (place->is_last_word &&
         run(&job, "UPDATE shares SET profile = '' WHERE profile = ?1 AND ?3 NOTNULL")) ||
        run(&job, "INSERT INTO revisions SELECT ?2, max(revision) FROM revisions WHERE profile = ?1"
                  " AND ?3 NOTNULL GROUP BY profile ON CONFLICT (profile)"
                  " DO UPDATE SET revision = revision + 1") ||
        /* A library still needs to know that the place was in use: see server/library/earlier.h. */
        run(&job, "REPLACE INTO settings SELECT 'adopted ' || ?1, ?2 WHERE ?3 NOTNULL") ||
        cl_likeness_keep(store, reader, content, error);
    return failed ? -1 : 0;
}
