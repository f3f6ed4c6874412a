/* The tree of tracks. */
#include <string.h>

#include "base/text.h"
#include "server/api/routes.h"
#include "server/http/json.h"
#include "server/lookup.h"
#include "server/page.h"

static const char tracks_sql[] =
    "SELECT id, parent_id, node, kind, name, rows, count, plot, capacity, peak, peak_ns,"
    " CASE WHEN json_valid(details) THEN json(details) END,"
    " (SELECT json_group_array(CAST(depth AS INTEGER)) FROM lanes"
    "  WHERE id >= t.first_lane_id AND id < t.first_lane_id + t.rows)"
    " FROM tracks t WHERE id BETWEEN ? AND ? ORDER BY id LIMIT -1 OFFSET ?";

/* The first columns of the query, which go out as they are. */
static const char *const plain_columns[] = {
    "{\"id\":",   ",\"parent_id\":", ",\"node\":", ",\"kind\":",     ",\"name\":",
    ",\"rows\":", ",\"count\":",     ",\"plot\":", ",\"capacity\":", ",\"peak\":",
};

enum { COLUMN_ID = 0, COLUMN_PEAK_TIME = 10, COLUMN_DETAILS, COLUMN_DEPTHS };

/* For a column whose JSON the query has made or checked. */
static void add_json_column(cl_buffer *out, const char *before, sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    if (!text)
        text = "null";
    cl_buffer_add_text(out, before);
    cl_text_add_utf8(out, text, strlen(text));
}

static void add_track(cl_request *request, sqlite3_stmt *row)
{
    cl_buffer *out = &request->body;
    int64_t id = sqlite3_column_int64(row, COLUMN_ID);
    for (int column = 0; column < COLUMN_PEAK_TIME; column++)
        cl_json_add_column(out, plain_columns[column], row, column);

    cl_buffer_add_text(out, ",\"peak_ns\":");
    if (sqlite3_column_type(row, COLUMN_PEAK_TIME) == SQLITE_NULL) {
        cl_buffer_add_text(out, "null");
    } else {
        int64_t stored = sqlite3_column_int64(row, COLUMN_PEAK_TIME);
        cl_buffer_add_integer(out, cl_shown_time(request->profile, id, stored));
    }

    add_json_column(out, ",\"details\":", row, COLUMN_DETAILS);
    add_json_column(out, ",\"depths\":", row, COLUMN_DEPTHS);
    cl_buffer_add_text(out, "}");
}

int cl_get_tracks(cl_request *request)
{
    const cl_node *node = NULL;
    cl_page page;
    if (cl_page_read_optional(request, &page) ||
        (cl_request_text(request, "node") && cl_request_node(request, &node)))
        return -1;
    sqlite3_stmt *row = cl_reader_statement(request->reader, tracks_sql, &request->error);
    if (!row)
        return -1;
    sqlite3_bind_int64(row, 1, node ? cl_id(node->node, 0) : 0);
    sqlite3_bind_int64(row, 2, node ? cl_id(node->node, UINT32_MAX) : INT64_MAX);
    sqlite3_bind_int64(row, 3, page.skip);

    cl_buffer_add_text(&request->body, "{\"tracks\":[");
    const char *separator = "";
    int64_t place = page.skip;
    int found;
    while ((found = cl_reader_step(request->reader, row, &request->error)) > 0 &&
           cl_page_holds(page, place++)) {
        cl_buffer_add_text(&request->body, separator);
        separator = ",";
        add_track(request, row);
    }
    cl_buffer_add_text(&request->body, "],\"next\":");
    if (found < 0)
        return -1;
    json_t *next = cl_page_next(page, place);
    int status = cl_json_add_tree(&request->body, next) ? cl_fail_memory(&request->error) : 0;
    json_decref(next);
    cl_buffer_add_text(&request->body, "}");
    return status;
}
