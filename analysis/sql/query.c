#include "analysis/sql/query.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/sql/guard.h"
#include "analysis/sql/tables.h"
#include "base/csv.h"
#include "base/text.h"
#include "base/vec.h"
#include "schema/sql.h"

#define MAX_EXACT (INT64_C(1) << 53)

enum { CELL_BYTES = 48, ANSWER_SHARE = 8 };

typedef struct {
    const cl_query *query;
    cl_error *error;
    cl_guard guard;
    sqlite3 *database;
    sqlite3_stmt *statement;
} execution;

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
        return cl_fail_as(run->error, CL_QUERY_LIMIT, "the query took longer than its limit of %s",
                          cl_duration_text(run->query->time_ns).text);
    if (run->guard.is_full)
        return cl_fail_as(run->error, CL_QUERY_LIMIT,
                          "the query needs more memory than its limit of %s",
                          cl_size_text(run->query->memory).text);
    if (run->guard.was_denied)
        return refuse_statement(run);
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

static bool holds_intervals(const execution *run, const char *name)
{
    static const char *const patterns[] = {"*interval_id", "from_id", "to_id", "about_id",
                                           "previous_id"};
    for (size_t i = 0; i < CL_COUNT(patterns); i++) {
        if (sqlite3_strglob(patterns[i], name) == 0)
            return true;
    }
    return (strcmp(name, "id") == 0 || strcmp(name, "parent_id") == 0) &&
           run->guard.reads_intervals && !run->guard.reads_tracks;
}

static int read_columns(const execution *run, json_t *columns)
{
    for (int i = 0; i < sqlite3_column_count(run->statement); i++) {
        const char *name = sqlite3_column_name(run->statement, i);
        if (!name ||
            json_array_append_new(columns, json_pack("{s:o, s:b}", "name", cl_json_text(name),
                                                     "is_interval", holds_intervals(run, name))))
            return cl_fail_memory(run->error);
    }
    return 0;
}

static json_t *read_blob(sqlite3_stmt *row, int column)
{
    static const char digits[] = "0123456789abcdef";
    const uint8_t *bytes = sqlite3_column_blob(row, column);
    int size = sqlite3_column_bytes(row, column);
    cl_buffer hex = {0};
    for (int i = 0; bytes && i < size; i++)
        cl_buffer_add(&hex, (char[]){digits[bytes[i] >> 4], digits[bytes[i] & 15]}, 2);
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

/* Returns 1 if more rows follow, 0 if none do, or -1. */
static int read_rows(execution *run, json_t *rows)
{
    const cl_query *query = run->query;
    int64_t room = query->memory / ANSWER_SHARE;
    for (int64_t place = -query->skip;; place++) {
        int status = cl_guard_must_stop(&run->guard) ? SQLITE_ABORT : sqlite3_step(run->statement);
        if (status == SQLITE_DONE)
            return 0;
        if (status != SQLITE_ROW)
            return explain_failure(run);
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

static json_t *read_answer(execution *run)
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
    return cl_json_extend(json_object(), members);
}

json_t *cl_query_run(const cl_profile *profile, const cl_query *query, cl_progress *progress,
                     cl_error *error)
{
    execution run = {.query = query, .error = error};
    json_t *answer = NULL;
    if (!cl_query_connect(profile, &run.guard, &run.database, error) &&
        !(query->hides_paths && cl_query_hide_paths(profile, run.database, error)) &&
        !cl_guard_begin(&run.guard, run.database, query, progress, error) && !prepare(&run))
        answer = read_answer(&run);
    sqlite3_finalize(run.statement);
    cl_guard_end(&run.guard);
    sqlite3_close(run.database);
    return answer;
}

static void add_csv_line(cl_buffer *out, const json_t *cells)
{
    for (size_t i = 0; i < json_array_size(cells); i++) {
        const json_t *cell = json_array_get(cells, i);
        if (json_is_object(cell))
            cell = json_object_get(cell, "name");
        if (i)
            cl_buffer_add_text(out, ",");
        if (json_is_string(cell))
            cl_csv_add_text(out, json_string_value(cell));
        else if (json_is_integer(cell))
            cl_buffer_add_integer(out, json_integer_value(cell));
        else if (json_is_real(cell))
            cl_buffer_printf(out, "%.15g", json_real_value(cell));
    }
    cl_buffer_add_text(out, "\r\n");
}

void cl_query_add_csv(cl_buffer *out, const json_t *answer)
{
    const json_t *rows = json_object_get(answer, "rows");
    add_csv_line(out, json_object_get(answer, "columns"));
    for (size_t i = 0; i < json_array_size(rows); i++)
        add_csv_line(out, json_array_get(rows, i));
}
