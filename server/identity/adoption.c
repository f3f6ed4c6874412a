#include "server/identity/adoption.h"

#include <assert.h>
#include <sys/stat.h>
#include <time.h>

#include "base/stand_in.h"
#include "base/vec.h"
#include "schema/sql.h"
#include "server/catalog/run_id.h"
#include "server/identity/anchors.h"
#include "server/identity/view_ids.h"

/* What was made so shortly before a note is taken to be of the same run. */
enum { ONE_SITTING_SECONDS = 10 * 60 };

typedef struct {
    cl_store *store;
    cl_reader *reader;
    const char *content;
    const cl_tenancy *tenancy;
    cl_error *error;
    int64_t since;         /* what is older may be of another run */
    int64_t foreign_until; /* the date of the last note whose interval the run lacks, or -1 */
    int64_t own_from;      /* from this date on, the run is known to have been there */
    int64_t only_id;       /* of the one row to adopt, or 0 */
} adoption;

/* A file's own date may be kept by `mv` or `cp -p`, but not that of its status. */
int64_t cl_date_of_change(const char *path)
{
    cl_file_path outer = cl_shown_path(path);
    struct stat file;
    while (stat(outer.text, &file)) {
        char *slash = strrchr(outer.text, '/');
        if (!slash)
            return time(NULL);
        *slash = '\0';
    }
    return S_ISREG(file.st_mode) ? CL_MAX(file.st_mtime, file.st_ctime) : time(NULL);
}

int cl_adoption_is_due(cl_store *store, const char *place, cl_error *error)
{
    if (!cl_store_begin(store, false, error))
        return -1;
    sqlite3_stmt *row = cl_store_query(store, error,
                                       "SELECT (SELECT count(*) FROM notes WHERE profile = ?1)"
                                       " + (SELECT count(*) FROM views WHERE profile = ?1)"
                                       " + (SELECT count(*) FROM shares WHERE profile = ?1"
                                       "  AND (expires ISNULL OR expires > " CL_SQL_NOW "))",
                                       "t", place);
    int count = cl_store_step(store, row, error) > 0 ? sqlite3_column_int(row, 0) : -1;
    return cl_store_end(store, count < 0, error) ? -1 : count;
}

/* Every statement here may use these. */
#define CONTENT "?1"
#define PLACE "?2"
#define FOREIGN_UNTIL "?3"
#define OWN_FROM "?4"
#define ONLY_ID "?5"
#define MAY_BE_OWN \
    " WHERE +profile = " PLACE " AND created > " FOREIGN_UNTIL " AND " ONLY_ID " IN (0, id)"

static sqlite3_stmt *query(const adoption *job, const char *sql)
{
    return cl_store_query(job->store, job->error, sql, "ttiii", job->content, job->tenancy->place,
                          job->foreign_until, job->own_from, job->only_id);
}

static int run(const adoption *job, const char *sql)
{
    return cl_store_step(job->store, query(job, sql), job->error);
}

/* Gives the note to the run if that has an interval with its times. Returns 1 if so, 0 or -1. */
static int adopt_note(const adoption *job, sqlite3_stmt *row)
{
    json_t *anchor = NULL;
    int64_t id = sqlite3_column_int64(row, 1);
    int fits = cl_find_by_times(job->reader, &id, sqlite3_column_int64(row, 2),
                                sqlite3_column_int64(row, 3), job->error);
    if (fits <= 0)
        return fits;
    if (id && cl_anchor_interval(job->reader, id, &anchor, job->error))
        return -1;
    cl_buffer text = {0};
    if (anchor)
        cl_json_move_tree(&text, anchor);
    sqlite3_stmt *change = cl_store_query(
        job->store, job->error, "UPDATE notes SET profile = ?, anchors = ? WHERE id = ?", "tti",
        job->content, cl_buffer_text(&text), (int64_t)sqlite3_column_int64(row, 0));
    cl_buffer_free(&text);
    return cl_store_step(job->store, change, job->error) ? -1 : 1;
}

/* A note on an interval has two times to the nanosecond, so it tells which run was there. Where an
 * earlier note fits, one that does not has only lost its interval. */
static int weigh_interval_notes(adoption *job)
{
    sqlite3_stmt *row = query(job, "SELECT id, interval_id, start_ns, stop_ns, created FROM notes"
                                   " WHERE +profile = " PLACE " AND interval_id ORDER BY id");
    bool has_fitted = false;
    int found;
    while ((found = cl_store_step(job->store, row, job->error)) > 0) {
        int64_t created = sqlite3_column_int64(row, 4);
        bool is_old = created < job->since;
        int fits = adopt_note(job, row);
        if (fits < 0)
            return -1;
        /* If it is older than the files, they were only touched or copied. */
        if (fits && is_old)
            job->own_from = CL_MIN(job->own_from, created - ONE_SITTING_SECONDS);
        if (!fits && (is_old || !has_fitted))
            job->foreign_until = created;
        has_fitted |= fits;
    }
    return found;
}

static int adopt_notes(const adoption *job)
{
    return run(job, "UPDATE notes SET profile = " CONTENT MAY_BE_OWN);
}

/* `update` takes the content, the anchors, the row's id, and for a link the entry's name and the
 * only import that it may show. A view's ids are believed only if the run is known to be its own.
 */
static int adopt_rows_with_views(const adoption *job, const char *select, const char *update)
{
    const cl_profile *profile = cl_reader_profile(job->reader);
    cl_run_id edited = cl_run_id_at(job->tenancy->place, profile, profile->content_id, true);
    sqlite3_stmt *row = query(job, select);
    int found;
    while ((found = cl_store_step(job->store, row, job->error)) > 0) {
        cl_buffer anchors = {0};
        sqlite3_stmt *change = NULL;
        bool believes_ids = sqlite3_column_int64(row, 2) >= job->own_from;
        if (!believes_ids ||
            !cl_view_anchor(job->reader, cl_sql_text(row, 1), &anchors, job->error))
            change = cl_store_query(job->store, job->error, update, "ttitt", job->content,
                                    cl_buffer_text(&anchors), (int64_t)sqlite3_column_int64(row, 0),
                                    job->tenancy->name, profile->is_edited ? edited.import : NULL);
        cl_buffer_free(&anchors);
        if (cl_store_step(job->store, change, job->error))
            return -1;
    }
    return found;
}

static int adopt_views(const adoption *job)
{
    return adopt_rows_with_views(
        job, "SELECT id, view, created FROM views" MAY_BE_OWN " ORDER BY id",
        "UPDATE views SET profile = ?1, anchors = ?2, name = " CL_SQL_FREE_VIEW_NAME
        " WHERE id = ?3");
}

/* In doubt, notes and views stay in sight, as they have been. A link does not, since it might show
 * a run that nobody has shared. */
static int adopt_links(const adoption *job)
{
    return adopt_rows_with_views(
        job,
        "SELECT id, view, created FROM shares" MAY_BE_OWN " AND created >= " OWN_FROM
        " ORDER BY id",
        "UPDATE shares SET place = profile, profile = ?1, anchors = ?2, name = ifnull(?4, ''),"
        " import = ?5 WHERE id = ?3");
}

int cl_adoption_run(cl_store *store, cl_reader *reader, const char *content,
                    const cl_tenancy *tenancy, cl_error *error)
{
    adoption job = {store, reader, content, tenancy, error, tenancy->since, -1, tenancy->since, 0};
    /* What was withheld once passes on no date, since the note that spoke against it may be gone.
     */
    int is_again = run(&job, "SELECT 1 FROM settings WHERE key = 'adopted ' || " PLACE);
    if (is_again)
        job.since = job.own_from = INT64_MAX;
    bool failed =
        is_again < 0 || weigh_interval_notes(&job) || adopt_notes(&job) || adopt_views(&job) ||
        adopt_links(&job) ||
        run(&job, "INSERT INTO revisions SELECT " CONTENT ", revision FROM revisions"
                  " WHERE profile = " PLACE
                  " ON CONFLICT (profile) DO UPDATE SET revision = revision + 1") ||
        /* A library still needs to know that the place was in use: see server/library/earlier.h. */
        run(&job, "REPLACE INTO settings VALUES ('adopted ' || " PLACE ", " CONTENT ")");
    return failed ? -1 : 0;
}

int cl_adoption_confirm(cl_store *store, cl_reader *reader, const char *content,
                        const cl_tenancy *tenancy, const char *table, int64_t id, cl_error *error)
{
    assert(id > 0);
    adoption job = {store, reader, content, tenancy, error, .foreign_until = -1, .only_id = id};
    if (strcmp(table, "notes") == 0)
        return adopt_notes(&job);
    return strcmp(table, "views") == 0 ? adopt_views(&job) : adopt_links(&job);
}
