/* What the browser draws: tiles, and the names that they refer to. */
#include <inttypes.h>

#include "schema/plots.h"
#include "schema/segments.h"
#include "server/api/routes.h"
#include "server/http/json.h"
#include "server/lookup.h"

enum { MAX_SECTIONS = 512, NAMES_IN_BLOCK = 1024 };

typedef struct {
    cl_request *request;
    int level;
    int64_t index;
    cl_buffer section; /* the one being read: its length has to go first */
} tile;

/* Reads the section that the list's next item names, and moves `at` past the item. */
typedef int section_reader(tile *out, const char **at);

static int read_lane(tile *out, const char **at)
{
    cl_request *request = out->request;
    int64_t track_id = 0;
    int64_t row = 0;
    if (!cl_scan_integer(at, &track_id) || !cl_scan_text(at, ".") || !cl_scan_integer(at, &row) ||
        track_id < 0 || row < 0)
        return cl_refuse(request, CL_BAD_PARAMETER, "a lane is TRACK.ROW or TRACK.ROW.s");
    cl_view view = cl_scan_text(at, ".s") ? CL_VIEW_STACKED : CL_VIEW_FLAT;
    cl_lane lane;
    if (cl_lookup_lane(request, track_id, row, &lane))
        return -1;
    return cl_tile_read(request->reader, &lane, view, out->level, out->index, &out->section,
                        &request->error);
}

static int read_plot(tile *out, const char **at)
{
    cl_request *request = out->request;
    int64_t track_id = 0;
    if (!cl_scan_integer(at, &track_id))
        return cl_refuse(request, CL_BAD_PARAMETER, "a plot is a track's id");
    cl_track_facts track;
    if (cl_lookup_plot(request, track_id, &track))
        return -1;
    return cl_plot_tile_read(request->reader, track_id, out->level, out->index, &out->section,
                             &request->error);
}

static int add_sections(tile *out, const char *parameter, section_reader *read_section)
{
    cl_request *request = out->request;
    const char *at = cl_request_text(request, parameter);
    for (int count = 0; at && *at; count++) {
        if (count == MAX_SECTIONS || (count && !cl_scan_text(&at, ",")))
            return cl_refuse(request, CL_BAD_PARAMETER,
                             "%s must list at most %d items, with commas between", parameter,
                             MAX_SECTIONS);
        out->section.size = 0;
        if (read_section(out, &at))
            return -1;
        if (out->section.failed)
            return cl_fail_memory(&request->error);
        cl_buffer_add_varint(&request->body, out->section.size);
        cl_buffer_add(&request->body, out->section.bytes, out->section.size);
    }
    return 0;
}

int cl_get_tile(cl_request *request)
{
    int64_t level = 0;
    int64_t index = 0;
    if (cl_request_integer(request, "level", 0, CL_MAX_LEVEL, &level) ||
        cl_request_integer(request, "index", INT64_MIN, INT64_MAX, &index))
        return -1;
    if (!cl_tile_exists(level, index))
        return cl_refuse(request, CL_NOT_FOUND, "level %" PRId64 " has no tile %" PRId64, level,
                         index);
    request->content_type = "application/octet-stream";
    tile out = {.request = request, .level = (int)level, .index = index};
    int result = add_sections(&out, "lanes", read_lane);
    if (result == 0)
        result = add_sections(&out, "plots", read_plot);
    cl_buffer_free(&out.section);
    return result;
}

int cl_get_names(cl_request *request)
{
    const cl_node *node = NULL;
    int64_t block = 0;
    if (cl_request_node(request, &node) ||
        cl_request_integer(request, "block", 0, UINT32_MAX / NAMES_IN_BLOCK, &block))
        return -1;
    sqlite3_stmt *row = cl_reader_statement(
        request->reader, "SELECT id, name FROM names WHERE id >= ? AND id < ? ORDER BY id",
        &request->error);
    if (!row)
        return -1;
    int64_t first = cl_id(node->node, (uint32_t)(block * NAMES_IN_BLOCK));
    sqlite3_bind_int64(row, 1, first);
    sqlite3_bind_int64(row, 2, first + NAMES_IN_BLOCK);

    cl_buffer *out = &request->body;
    for (int kind = 0; kind < CL_KIND_COUNT; kind++)
        cl_json_add_text(out, kind ? "," : "{\"kinds\":[", cl_kind_name((cl_kind)kind));
    cl_buffer_add_text(out, "],\"names\":[");
    int64_t written = 0;
    int found;
    while ((found = cl_reader_step(request->reader, row, &request->error)) > 0) {
        /* An index that has no name, as 0 may, still takes its place in the list. */
        int64_t id = sqlite3_column_int64(row, 0);
        while (written < NAMES_IN_BLOCK && first + written < id)
            cl_json_add_text(out, written++ ? "," : "", "");
        cl_json_add_column(out, written++ ? "," : "", row, 1);
    }
    cl_buffer_add_text(out, "]}");
    return found;
}
