#include "analysis/sql/query.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

#include "analysis/sql/csv_rows.h"
#include "analysis/sql/guard.h"
#include "analysis/sql/origins.h"
#include "analysis/sql/tables.h"
#include "base/terminal.h"
#include "base/text.h"
#include "base/vec.h"
#include "schema/sql.h"

#define MAX_EXACT (INT64_C(1) << 53)

enum { CELL_BYTES = 48, ANSWER_SHARE = 8, CSV_PIECE = 64 << 10 };

typedef struct {
    const cl_query *query;
    cl_error *error;
    cl_guard guard;
    sqlite3 *database;
    sqlite3_stmt *statement;
} execution;

int cl_query_fail_late(const cl_query *query, cl_error *error)
{
    return cl_fail_as(error, CL_QUERY_LIMIT, "the query took longer than its limit of %s",
                      cl_duration_text(query->time_ns).text);
}

void cl_query_show_stage(cl_progress *progress)
{
    cl_progress_begin(progress, 0);
    cl_progress_stage(progress, "Running the query");
}

int cl_query_open_results(const cl_profile *profile, const cl_pass *pass, cl_progress *progress,
                          cl_results *results, cl_error *error)
{
    const char *names = pass->documents;
    char first[CL_RESULT_NAME_SIZE];
    cl_next_name(&names, first);
    return cl_results_open(profile, first, &CL_WHOLE_RUN, 0, progress, results, error);
}

static int refuse_statement(execution *run)
{
    return cl_fail_as(run->error, CL_BAD_QUERY,
                      "not allowed: a query is one SELECT, which only reads the profile");
}

static int explain_failure(execution *run)
{
    const char *message = sqlite3_errmsg(run->database);
    int code = sqlite3_errcode(run->database);
    if (cl_progress_check(run->guard.progress, run->error))
        return -1;
    if (run->guard.has_error) {
        *run->error = run->guard.error;
        return -1;
    }
    if (run->guard.is_late)
        return cl_query_fail_late(run->query, run->error);
    if (run->guard.is_full)
        return cl_fail_as(run->error, CL_QUERY_LIMIT,
                          "the query needs more memory than its limit of %s",
                          cl_size_text(run->query->memory).text);
    if (run->guard.was_denied)
        return refuse_statement(run);
    if (run->guard.costly_function)
        return cl_fail_as(run->error, CL_QUERY_LIMIT,
                          "%s() would take too long with values of that size",
                          run->guard.costly_function);
    if (code == SQLITE_TOOBIG)
        return cl_fail_as(run->error, CL_QUERY_LIMIT, "the query, or a value in it, is too long");
    if (code == SQLITE_NOMEM || code == SQLITE_IOERR || code == SQLITE_CORRUPT)
        return cl_fail_as(run->error, code == SQLITE_CORRUPT ? CL_DAMAGED : CL_INTERNAL_ERROR,
                          "cannot read the profile: %s", message);
    return cl_fail_as(run->error, CL_BAD_QUERY, "%s", message);
}

static int prepare(execution *run)
{
    const char *rest = NULL;
    if (sqlite3_prepare_v2(run->database, run->query->sql, -1, &run->statement, &rest))
        return explain_failure(run);
    if (!run->statement)
        return cl_fail_as(run->error, CL_BAD_QUERY, "the query is empty");
    /* VACUUM asks no authorizer, and a bare EXPLAIN prints addresses in memory. */
    if (!sqlite3_stmt_readonly(run->statement) || !sqlite3_column_count(run->statement) ||
        sqlite3_stmt_isexplain(run->statement) == 1)
        return refuse_statement(run);
    if (sqlite3_bind_parameter_count(run->statement))
        return cl_fail_as(run->error, CL_BAD_QUERY,
                          "a query takes no parameters: write their values");
    sqlite3_stmt *second = NULL;
    bool has_more = sqlite3_prepare_v2(run->database, rest, -1, &second, NULL) || second;
    sqlite3_finalize(second);
    return has_more ? refuse_statement(run) : 0;
}

static int read_columns(const execution *run, json_t *columns)
{
    bool has_ids[CL_MAX_QUERY_COLUMNS];
    assert(sqlite3_column_count(run->statement) <= CL_MAX_QUERY_COLUMNS);
    cl_find_interval_columns(run->statement, has_ids);
    for (int i = 0; i < sqlite3_column_count(run->statement); i++) {
        const char *name = sqlite3_column_name(run->statement, i);
        if (!name ||
            json_array_append_new(columns, json_pack("{s:o, s:b}", "name", cl_json_text(name),
                                                     "is_interval", has_ids[i])))
            return cl_fail_memory(run->error);
    }
    return 0;
}

static json_t *read_blob(sqlite3_stmt *row, int column)
{
    cl_buffer hex = {0};
    cl_blob_add_hex(&hex, row, column);
    json_t *text = json_string(cl_buffer_text(&hex));
    cl_buffer_free(&hex);
    return text;
}

/* An integer that JavaScript would round goes out as text. */
static json_t *read_cell(sqlite3_stmt *row, int column)
{
    int type = sqlite3_column_type(row, column);
    if (type == SQLITE_BLOB)
        return read_blob(row, column);
    int64_t value = type == SQLITE_INTEGER ? sqlite3_column_int64(row, column) : 0;
    if (value > MAX_EXACT || value < -MAX_EXACT)
        return json_sprintf("%" PRId64, value);
    return cl_json_column(row, column);
}

/* Returns 1, 0 if the row does not fit in `room` bytes, or -1. */
static int add_row(execution *run, json_t *rows, int64_t *room)
{
    json_t *row = json_array();
    int added = row ? 1 : -1;
    *room -= CELL_BYTES;
    for (int i = 0; added > 0 && i < sqlite3_column_count(run->statement); i++) {
        json_t *cell = read_cell(run->statement, i);
        *room -= CELL_BYTES + (int64_t)json_string_length(cell);
        added = json_array_append_new(row, cell) ? -1 : *room >= 0;
    }
    if (added > 0 && json_array_append(rows, row))
        added = -1;
    json_decref(row);
    if (sqlite3_errcode(run->database) == SQLITE_NOMEM)
        return explain_failure(run);
    return added < 0 ? cl_fail_memory(run->error) : added;
}

/* Returns 1 for a row, 0 at the end, or -1. */
static int step(execution *run)
{
    int status = cl_guard_must_stop(&run->guard) ? SQLITE_ABORT : sqlite3_step(run->statement);
    if (status == SQLITE_ROW || status == SQLITE_DONE)
        return status == SQLITE_ROW;
    return explain_failure(run);
}

/* Returns 1 if more rows follow, 0 if none do, or -1. */
static int read_rows(execution *run, json_t *rows)
{
    const cl_query *query = run->query;
    int64_t room = query->memory / ANSWER_SHARE;
    for (int64_t place = -query->skip;; place++) {
        int found = step(run);
        if (found <= 0)
            return found;
        if (place < 0)
            continue;
        int added = place < query->limit ? add_row(run, rows, &room) : 0;
        if (added < 0)
            return -1;
        if (!added && !place)
            return cl_fail_as(run->error, CL_QUERY_LIMIT, "a row is larger than the limit of %s",
                              cl_size_text(query->memory / ANSWER_SHARE).text);
        if (!added)
            return 1;
    }
}

static int write_json(execution *run, cl_buffer *out)
{
    json_t *columns = json_array();
    json_t *rows = json_array();
    json_t *next = NULL;
    int more = read_columns(run, columns) ? -1 : read_rows(run, rows);
    if (more > 0)
        next = json_sprintf("%" PRId64, run->query->skip + (int64_t)json_array_size(rows));
    else if (more == 0)
        next = json_null();
    const cl_json_member members[] = {{"columns", columns}, {"rows", rows}, {"next", next}, {0}};
    cl_json_move_tree(out, cl_json_extend(json_object(), members));
    if (more < 0)
        return -1;
    return out->failed ? cl_fail_memory(run->error) : 0;
}

static int write_csv(execution *run, cl_buffer *out)
{
    const cl_query *query = run->query;
    int64_t room = query->memory;
    int found;
    cl_csv_add_heading(out, run->statement);
    for (int64_t count = 0; (found = step(run)) > 0; count++) {
        if (query->form == CL_QUERY_AS_FIRST_CSV && count == query->limit) {
            cl_tell("warning: only the first %" PRId64 " rows are shown: raise --limit", count);
            break;
        }
        cl_csv_add_row(out, run->statement, room);
        if (sqlite3_errcode(run->database) == SQLITE_NOMEM)
            return explain_failure(run);
        if ((int64_t)out->size > room)
            return cl_fail_as(run->error, CL_QUERY_LIMIT,
                              "the CSV passes its limit of %s at row %" PRId64
                              ": ask for fewer rows or columns",
                              cl_size_text(query->memory).text, count + 1);
        if (out->failed)
            break;
        if (query->host && out->size >= CSV_PIECE) {
            room -= (int64_t)out->size;
            if (query->host->pass_on(out, run->error))
                return -1;
        }
    }
    if (found < 0)
        return -1;
    return out->failed ? cl_fail_memory(run->error) : 0;
}

int cl_query_run(const cl_profile *profile, const cl_query *query, cl_progress *progress,
                 cl_buffer *out, cl_error *error)
{
    execution run = {.query = query, .error = error};
    int status = -1;
    if (!cl_query_connect(profile, &run.guard, &run.database, error) &&
        !(query->hides_paths && cl_query_hide_paths(profile, run.database, error)) &&
        !cl_guard_begin(&run.guard, run.database, query, progress, error) && !prepare(&run))
        status = query->form == CL_QUERY_AS_JSON ? write_json(&run, out) : write_csv(&run, out);
    sqlite3_finalize(run.statement);
    cl_guard_end(&run.guard);
    sqlite3_close(run.database);
    return status;
}
