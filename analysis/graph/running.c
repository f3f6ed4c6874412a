#include "analysis/graph/running.h"

typedef struct {
    cl_graph *graph;
    cl_lanes *lanes;
} listing;

static cl_visit add_lane(void *context, const cl_lane *lane)
{
    const listing *list = context;
    return cl_graph_allocated(list->graph, cl_vec_push(list->lanes, *lane)) ? CL_CONTINUE
                                                                            : CL_FAILED;
}

void cl_lanes_list(cl_graph *graph, cl_lanes *lanes)
{
    if (!graph->failed &&
        cl_lanes_visit(graph->reader, add_lane, &(listing){graph, lanes}, &graph->error))
        graph->failed = true;
}

cl_lanes cl_lanes_of_track(const cl_lanes *lanes, int64_t track_id)
{
    size_t first = 0;
    for (size_t high = lanes->count; first < high;) {
        size_t middle = first + (high - first) / 2;
        if (lanes->items[middle].track_id < track_id)
            first = middle + 1;
        else
            high = middle;
    }
    size_t end = first;
    while (end < lanes->count && lanes->items[end].track_id == track_id)
        end++;
    return (cl_lanes){end > first ? lanes->items + first : NULL, end - first, 0};
}

/* The slot of the lane's last interval that starts before `time`, or else of its first. 0 if the
 * lane lies wholly outside the window. */
static cl_vertex_slot last_before(cl_graph *graph, const cl_lane *lane, int64_t time, int64_t start,
                                  int64_t stop)
{
    int64_t offset = cl_profile_offset(graph->profile, lane->id);
    if (graph->failed || start >= stop || lane->start + offset >= stop ||
        lane->stop + offset <= start)
        return 0;
    int64_t id;
    if (cl_lane_first_from(graph->reader, lane, time - offset, &id, &graph->error)) {
        graph->failed = true;
        return 0;
    }
    return cl_graph_slot(graph, CL_MAX(id - 1, lane->first_id));
}

static bool counts(cl_graph *graph, cl_vertex_slot top, const cl_running_visitor *visitor)
{
    cl_kind kind = cl_vertex_at(graph, top)->kind;
    if (kind == CL_KIND_META_TASK || kind == CL_KIND_MESSAGE || kind == CL_KIND_PROF_TASK)
        return visitor->with_runtime;
    return cl_vertex_is_goal(graph, top);
}

static void offer(const cl_running_visitor *visitor, cl_running running)
{
    running.start = CL_MAX(running.start, visitor->start);
    running.stop = CL_MIN(running.stop, visitor->stop);
    if (running.top && running.start < running.stop)
        visitor->visit(visitor->context, running);
}

void cl_running_visit(cl_graph *graph, const cl_lane *lane, const cl_running_visitor *visitor)
{
    cl_vertex_slot slot = last_before(graph, lane, visitor->start, visitor->start, visitor->stop);
    cl_vertex_slot last = cl_graph_slot(graph, lane->first_id + lane->count - 1);
    cl_vertex_slot top = 0;
    cl_running rest = {0}; /* of the interval in `top`, after the waits seen so far */
    for (; slot && slot <= last && cl_graph_rest(graph); slot++) {
        cl_vertex vertex = *cl_vertex_at(graph, slot);
        if (vertex.start >= visitor->stop)
            break;
        if (vertex.top != top) {
            offer(visitor, rest);
            top = vertex.top;
            const cl_vertex *outer = cl_vertex_at(graph, top);
            rest = (cl_running){outer->start, outer->stop, counts(graph, top, visitor) ? top : 0};
        }
        if (cl_kind_is_wait(vertex.kind)) {
            offer(visitor, (cl_running){rest.start, vertex.start, rest.top});
            rest.start = CL_MAX(rest.start, vertex.stop);
        }
    }
    offer(visitor, rest);
}

/* Ends come in the order of the slots, but for an interval's ancestors. So the last end before a
 * time is that of the last interval to start which has ended by then, or of one around it. */
static cl_vertex_slot last_in_lane(cl_graph *graph, const cl_lane *lane, int64_t start,
                                   int64_t stop, int64_t shortest)
{
    cl_vertex_slot first = cl_graph_slot(graph, lane->first_id);
    cl_vertex_slot slot = last_before(graph, lane, stop, start, stop);
    for (; slot && slot >= first && cl_graph_rest(graph); slot--) {
        const cl_vertex *vertex = cl_vertex_at(graph, slot);
        if (vertex->stop > stop)
            continue;
        cl_vertex_slot ended = slot;
        while (vertex->parent && cl_vertex_at(graph, vertex->parent)->stop <= stop) {
            ended = vertex->parent;
            vertex = cl_vertex_at(graph, ended);
        }
        if (vertex->stop <= start)
            return 0;
        bool is_long = vertex->stop - vertex->start > shortest && !cl_kind_is_wait(vertex->kind);
        if (is_long && cl_vertex_is_goal(graph, vertex->top))
            return ended;
        slot = ended;
    }
    return 0;
}

cl_vertex_slot cl_last_to_end(cl_graph *graph, const cl_lanes *lanes, int64_t id, int64_t start,
                              int64_t stop, bool only_long)
{
    enum {
        CLOSE_PART = 10, /* work ends close to a stretch's end if it ends within this part of it */
        LONG_PART = 100, /* and is long if it lasts more than this part of it */
    };
    int64_t shortest = only_long ? (stop - start) / LONG_PART : 0;
    int64_t after = stop - (stop - start) / CLOSE_PART - 1;
    cl_vertex_slot last = 0;
    for (size_t i = 0; i < lanes->count; i++) {
        const cl_lane *lane = &lanes->items[i];
        if (id >= lane->first_id && id < lane->first_id + lane->count)
            continue;
        cl_vertex_slot ended = last_in_lane(graph, lane, after, stop, shortest);
        if (ended) {
            last = ended;
            after = cl_vertex_at(graph, ended)->stop;
        }
    }
    return last;
}
