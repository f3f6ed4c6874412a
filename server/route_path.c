/* The critical path: its totals, and its steps a page at a time. */
#include <inttypes.h>
#include <string.h>

#include "analysis/path/path.h"
#include "server/api/routes.h"
#include "server/http/json.h"
#include "server/lookup.h"
#include "server/pass_list.h"

enum { DEFAULT_LIMIT = 10000, MAX_LIMIT = 100000, MAX_PIXELS = 100000 };

/* In an exact answer a cursor is a time. Summaries depend on their window, so there it is the
 * number of steps to pass over. */
typedef struct {
    cl_request *request;
    cl_path path;
    cl_path_scope scope;
    int64_t end_id;
    int64_t start;
    int64_t stop;
    int64_t pixels; /* 0 for an exact answer */
    int64_t limit;
    int64_t cursor;
    bool with_places; /* steps say where their interval is drawn */
    int64_t visited;
    int64_t written;
    bool full;    /* a step did not fit */
    int64_t next; /* the cursor of that step */
} page;

static int read_scope(cl_request *request, cl_path_scope *scope)
{
    const char *name = cl_request_text(request, "scope");
    for (*scope = 0; *scope < CL_PATH_SCOPES; ++*scope) {
        if (!name || strcmp(name, cl_path_scope_name(*scope)) == 0)
            return 0;
    }
    return cl_refuse(request, CL_BAD_PARAMETER, "scope must be application or full, not '%.64s'",
                     name);
}

static int read_parameters(cl_request *request, page *out)
{
    *out = (page){.request = request, .cursor = INT64_MIN};
    if (read_scope(request, &out->scope) || cl_request_window(request, &out->start, &out->stop) ||
        cl_request_integer(request, "end", 1, INT64_MAX, &out->end_id) ||
        cl_request_integer(request, "pixels", 1, MAX_PIXELS, &out->pixels) ||
        cl_request_integer(request, "cursor", INT64_MIN, INT64_MAX, &out->cursor))
        return -1;
    out->limit = out->pixels ? MAX_LIMIT : DEFAULT_LIMIT;
    if (cl_request_integer(request, "limit", 1, MAX_LIMIT, &out->limit))
        return -1;
    /* The path has ends of its own. */
    if (!cl_request_text(request, "start_ns"))
        out->start = INT64_MIN;
    if (!cl_request_text(request, "stop_ns"))
        out->stop = INT64_MAX;
    return 0;
}

static int open_path(page *out)
{
    cl_request *request = out->request;
    cl_interval end;
    if ((out->end_id && cl_lookup_interval(request, out->end_id, &end)) ||
        cl_path_open(&out->path, request->reader,
                     &(cl_scope){.start = out->start, .stop = out->stop}, out->end_id,
                     request->progress, &request->error))
        return -1;
    out->start = out->path.within.start;
    out->stop = out->path.within.stop;
    return 0;
}

/* A parent comes before its children, so the walk ends in a damaged file too. */
static int add_depth(cl_request *request, cl_interval interval)
{
    int64_t depth = 0;
    for (; interval.parent && interval.parent < cl_id_index(interval.id); depth++) {
        if (cl_lookup_interval(request, cl_id(cl_id_node(interval.id), interval.parent), &interval))
            return -1;
    }
    cl_json_add_integer(&request->body, ",\"depth\":", depth);
    return 0;
}

static int add_place(cl_request *request, int64_t id)
{
    cl_interval interval;
    cl_lane lane;
    int is_drawn = cl_interval_get(request->reader, id, &interval, &request->error);
    if (is_drawn > 0)
        is_drawn = cl_lane_of(request->reader, &interval, &lane, &request->error);
    if (is_drawn <= 0) {
        cl_buffer_add_text(&request->body, ",\"track_id\":null,\"row\":null,\"depth\":null");
        return is_drawn;
    }
    cl_json_add_integer(&request->body, ",\"track_id\":", lane.track_id);
    cl_json_add_integer(&request->body, ",\"row\":", lane.row);
    return add_depth(request, interval);
}

static cl_visit add_step(void *context, const cl_step *step)
{
    page *out = context;
    int64_t position = out->pixels ? out->visited++ : step->start;
    if (position < out->cursor)
        return CL_CONTINUE;
    if (out->written == out->limit) {
        out->full = true;
        out->next = position;
        return CL_STOP;
    }
    cl_buffer *body = &out->request->body;
    cl_buffer_add_text(body, out->written++ ? "," : "");
    cl_step_add_json(body, step);
    if (out->with_places && add_place(out->request, step->about_id))
        return CL_FAILED;
    cl_buffer_add_text(body, "}");
    return CL_CONTINUE;
}

static int add_page(page *out)
{
    cl_error *error = &out->request->error;
    if (out->pixels)
        return cl_path_merged_steps(&out->path, out->scope, out->pixels, add_step, out, error);
    return cl_path_steps(&out->path, out->scope, out->cursor, add_step, out, error);
}

static json_t *describe_span(cl_path_scope scope, int64_t start, int64_t stop)
{
    return json_pack("{sssIsI}", "scope", cl_path_scope_name(scope), "start_ns", (json_int_t)start,
                     "stop_ns", (json_int_t)stop);
}

/* Takes the head, an object with members, and goes on inside it. */
static int begin_answer(cl_request *request, json_t *head)
{
    int result = cl_json_begin_list(&request->body, head, "steps");
    json_decref(head);
    if (result && !request->error.message[0])
        cl_error_set_memory(&request->error);
    return result;
}

static void end_answer(page *out)
{
    cl_buffer *body = &out->request->body;
    if (out->full)
        cl_buffer_printf(body, "],\"next\":\"%" PRId64 "\"}", out->next);
    else
        cl_buffer_add_text(body, "],\"next\":null}");
    cl_path_close(&out->path);
}

static json_t *describe_page(page *out)
{
    cl_request *request = out->request;
    if (cl_request_text(request, "cursor"))
        return describe_span(out->scope, out->start, out->stop);
    return cl_path_summary_json(&out->path, out->scope, request->progress, &request->error);
}

int cl_get_path(cl_request *request)
{
    page out;
    bool failed = read_parameters(request, &out) || open_path(&out) ||
                  begin_answer(request, describe_page(&out)) || add_page(&out);
    end_answer(&out);
    return failed ? -1 : 0;
}

static int read_instant(cl_request *request, int64_t *time)
{
    static const char *const others[] = {"start_ns", "stop_ns", "pixels", "cursor"};
    for (size_t i = 0; i < CL_COUNT(others); i++) {
        if (cl_request_text(request, others[i]))
            return cl_refuse(request, CL_BAD_PARAMETER, "at_ns does not go with %s", others[i]);
    }
    return cl_request_integer(request, "at_ns", INT64_MIN, INT64_MAX, time);
}

int cl_get_path_steps(cl_request *request)
{
    page out;
    int64_t time = 0;
    bool wants_one = cl_request_text(request, "at_ns") != NULL;
    if (read_parameters(request, &out) || (wants_one && read_instant(request, &time)))
        return -1;
    out.with_places = true;
    bool failed = open_path(&out) ||
                  begin_answer(request, describe_span(out.scope, out.path.start, out.path.stop));
    if (!failed && wants_one)
        failed = cl_path_step_at(&out.path, out.scope, time, add_step, &out, &request->error);
    else if (!failed)
        failed = add_page(&out);
    end_answer(&out);
    return failed ? -1 : 0;
}

bool cl_path_steps_are_stored(const cl_request *request)
{
    int64_t end_id = 0;
    const char *end = cl_request_text(request, "end");
    if (end && !cl_scan_integer(&end, &end_id))
        return true; /* it will be refused */
    return cl_pass_is_stored(request->profile, &cl_path_pass, end_id);
}

/* The totals of a window never are. */
bool cl_path_answer_is_stored(const cl_request *request)
{
    bool has_window = cl_request_text(request, "start_ns") || cl_request_text(request, "stop_ns");
    return (!has_window || cl_request_text(request, "cursor")) && cl_path_steps_are_stored(request);
}
