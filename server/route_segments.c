/* The flat view of a track or of one interval, a page at a time. */
#include "schema/segments.h"

#include <inttypes.h>

#include "base/vec.h"
#include "server/api/routes.h"
#include "server/http/json.h"
#include "server/lookup.h"

enum { DEFAULT_LIMIT = 10000, MAX_LIMIT = 100000, MAX_PIXELS = 100000 };

/* Where a page starts. In an exact answer, `position` is a stored time. Summaries depend on their
 * window, so there it is the number of the row's segments to pass over. */
typedef struct {
    int64_t row;
    int64_t position;
} cursor;

typedef struct {
    cl_request *request;
    int64_t start; /* stored time */
    int64_t stop;
    int64_t pixels; /* 0 for an exact answer */
    int64_t limit;
    cursor from;
    int64_t written;
    bool full;   /* a segment did not fit */
    cursor next; /* that segment */

    /* Of the row being visited. */
    const cl_lane *lane;
    int64_t offset;
    int64_t visited;
} page;

static int read_cursor(cl_request *request, cursor *from)
{
    *from = (cursor){0, INT64_MIN};
    const char *at = cl_request_text(request, "cursor");
    if (!at || (cl_scan_integer(&at, &from->row) && from->row >= 0 && cl_scan_text(&at, ".") &&
                cl_scan_integer(&at, &from->position) && !*at))
        return 0;
    return cl_refuse(request, CL_BAD_PARAMETER, "cursor must be the 'next' of an earlier answer");
}

/* `id` is any on the node whose segments are wanted. */
static int begin_page(cl_request *request, int64_t id, page *out)
{
    *out = (page){.request = request};
    if (cl_request_window(request, &out->start, &out->stop) ||
        cl_request_integer(request, "pixels", 1, MAX_PIXELS, &out->pixels) ||
        read_cursor(request, &out->from))
        return -1;
    out->limit = out->pixels ? MAX_LIMIT : DEFAULT_LIMIT;
    if (cl_request_integer(request, "limit", 1, MAX_LIMIT, &out->limit))
        return -1;
    out->start = cl_stored_time(request->profile, id, out->start);
    out->stop = cl_stored_time(request->profile, id, out->stop);
    out->offset = cl_profile_offset(request->profile, id);
    cl_buffer_add_text(&request->body, "{\"segments\":[");
    return 0;
}

static cl_visit add_segment(void *context, const cl_segment *segment)
{
    page *out = context;
    cl_request *request = out->request;
    cursor here = {out->lane->row, out->pixels ? out->visited++ : segment->start};
    if (here.row == out->from.row && here.position < out->from.position)
        return CL_CONTINUE;
    if (out->written == out->limit) {
        out->full = true;
        out->next = here;
        return CL_STOP;
    }
    int64_t node = cl_id_node(out->lane->track_id);
    const char *name = cl_name_get(request->reader, node, segment->name, &request->error);
    if (!name)
        return CL_FAILED;

    cl_buffer *body = &request->body;
    cl_json_add_integer(body, out->written++ ? ",{\"row\":" : "{\"row\":", here.row);
    cl_json_add_integer(body, ",\"start_ns\":", segment->start + out->offset);
    cl_json_add_integer(body, ",\"stop_ns\":", segment->stop + out->offset);
    cl_json_add_integer(body, ",\"interval_id\":", cl_id(node, segment->interval));
    cl_json_add_text(body, ",\"kind\":", cl_kind_name(segment->kind));
    cl_json_add_text(body, ",\"name\":", name);
    if (segment->count > 1) {
        cl_json_add_integer(body, ",\"count\":", segment->count);
        cl_json_add_integer(body, ",\"busy_ns\":", segment->busy);
        cl_json_add_integer(body, ",\"waiting_ns\":", segment->waiting);
    }
    cl_buffer_add_text(body, "}");
    return CL_CONTINUE;
}

static int add_lane(page *out, const cl_lane *lane)
{
    cl_request *request = out->request;
    out->lane = lane;
    out->visited = 0;
    int64_t start = out->start;
    if (!out->pixels && lane->row == out->from.row)
        start = CL_MAX(start, out->from.position);
    int result = 0;
    if (start < out->stop && out->pixels)
        result = cl_segments_summarised(request->reader, lane, start, out->stop, out->pixels,
                                        add_segment, out, &request->error);
    else if (start < out->stop)
        result = cl_segments_exact(request->reader, lane, start, out->stop, add_segment, out,
                                   &request->error);
    out->lane = NULL;
    return result;
}

static void end_page(const page *out)
{
    cl_buffer *body = &out->request->body;
    if (out->full)
        cl_buffer_printf(body, "],\"next\":\"%" PRId64 ".%" PRId64 "\"}", out->next.row,
                         out->next.position);
    else
        cl_buffer_add_text(body, "],\"next\":null}");
}

int cl_get_segments(cl_request *request)
{
    int64_t id = 0;
    cl_track_facts track;
    page out;
    if (cl_request_require(request, "track") ||
        cl_request_integer(request, "track", 0, INT64_MAX, &id) ||
        cl_lookup_track(request, id, &track) || begin_page(request, id, &out))
        return -1;
    for (int64_t row = out.from.row; row < track.rows && !out.full; row++) {
        cl_lane lane;
        if (cl_lookup_lane(request, id, row, &lane) || add_lane(&out, &lane))
            return -1;
    }
    end_page(&out);
    return 0;
}

int cl_get_interval_segments(cl_request *request)
{
    cl_interval interval;
    page out;
    if (cl_lookup_path_interval(request, &interval) || begin_page(request, interval.id, &out))
        return -1;
    out.start = CL_MAX(out.start, interval.start);
    out.stop = CL_MIN(out.stop, interval.stop);
    cl_lane lane;
    int found = cl_lane_of(request->reader, &interval, &lane, &request->error);
    if (found < 0 || (found && add_lane(&out, &lane)))
        return -1;
    end_page(&out);
    return 0;
}
