#include "analysis/graph/points.h"

#include "base/heap.h"

static bool starts_before(cl_graph *graph, size_t slot, cl_vertex_slot top, int64_t time)
{
    if (slot >= graph->slot_count)
        return false;
    const cl_vertex *vertex = cl_vertex_at(graph, (cl_vertex_slot)slot);
    return vertex->top == top && vertex->start < time;
}

/* The last slot within `top` that starts before `time`. The search doubles its stride and then
 * halves it, since most intervals hold few others and a few hold millions. */
static cl_vertex_slot last_started(cl_graph *graph, cl_vertex_slot top, int64_t time)
{
    size_t low = top;
    size_t step = 1;
    for (; starts_before(graph, low + step, top, time); step *= 2)
        low += step;
    for (step /= 2; step; step /= 2) {
        if (starts_before(graph, low + step, top, time))
            low += step;
    }
    return (cl_vertex_slot)low;
}

cl_point cl_point_at(cl_graph *graph, cl_vertex_slot slot, int64_t time)
{
    cl_vertex_slot top = cl_vertex_at(graph, slot)->top;
    if (!top)
        return (cl_point){time, slot};
    cl_point point = {CL_MIN(time, cl_vertex_at(graph, top)->stop), top};
    for (point.slot = last_started(graph, top, point.time); point.slot > top; point.slot--) {
        const cl_vertex *vertex = cl_vertex_at(graph, point.slot);
        if (cl_gate_time(vertex) <= point.time)
            break;
        point.time = CL_MIN(point.time, vertex->start);
    }
    return point;
}

cl_point cl_point_of_end(cl_graph *graph, cl_vertex_slot slot)
{
    return cl_point_at(graph, slot, cl_vertex_at(graph, slot)->stop);
}

cl_point cl_point_of_launch(cl_graph *graph, cl_vertex_slot slot)
{
    const cl_input_edge *edges = cl_vertex_edges(graph, slot);
    for (uint32_t i = 0; i < cl_vertex_at(graph, slot)->edge_count; i++) {
        const cl_vertex *from = cl_vertex_at(graph, edges[i].from);
        bool launches = edges[i].kind == CL_EDGE_LAUNCH || edges[i].kind == CL_EDGE_MESSAGE;
        if (launches && from->kind != CL_KIND_EVENT)
            return cl_point_at(graph, edges[i].from,
                               edges[i].at == CL_NO_TIME ? from->stop : edges[i].at);
    }
    return (cl_point){0};
}

cl_vertex_slot cl_point_interval(cl_graph *graph, cl_point point)
{
    cl_vertex_slot slot = point.slot;
    for (;;) {
        const cl_vertex *vertex = cl_vertex_at(graph, slot);
        if (!vertex->parent || (!cl_kind_is_wait(vertex->kind) && vertex->stop >= point.time))
            return slot;
        slot = vertex->parent;
    }
}

/* The search for the run's end. It walks all lanes backwards, always in the one that ends last. */
typedef struct {
    cl_graph *graph;
    cl_pairs latest; /* a heap of (minus the latest end that the lane may still have, lane) */
    cl_pairs left;   /* for each lane, its first slot and the last one not yet looked at */
} tails;

static cl_visit add_lane(void *context, const cl_lane *lane)
{
    tails *lanes = context;
    cl_graph *graph = lanes->graph;
    cl_vertex_slot first = cl_graph_slot(graph, lane->first_id);
    cl_vertex_slot last = cl_graph_slot(graph, lane->first_id + lane->count - 1);
    int64_t stop = lane->stop + cl_profile_offset(graph->profile, lane->id);
    if (!first || !last)
        return CL_CONTINUE;
    int status = cl_heap_push(&lanes->latest, (cl_pair){-stop, (int64_t)lanes->left.count}) ||
                 cl_vec_push(&lanes->left, (cl_pair){first, last});
    return cl_graph_allocated(graph, status) ? CL_CONTINUE : CL_FAILED;
}

cl_point cl_point_of_run_end(cl_graph *graph)
{
    tails lanes = {.graph = graph};
    cl_vertex_slot last = 0;
    graph->failed = graph->failed || cl_lanes_visit(graph->reader, add_lane, &lanes, &graph->error);
    while (lanes.latest.count && cl_graph_rest(graph)) {
        cl_pair head = lanes.latest.items[0];
        cl_pair *lane = &lanes.left.items[head.value];
        cl_vertex_slot top = cl_vertex_at(graph, (cl_vertex_slot)lane->value)->top;
        const cl_vertex *vertex = cl_vertex_at(graph, top);
        if (-vertex->stop > head.key) {
            cl_heap_replace(&lanes.latest, (cl_pair){-vertex->stop, head.value});
            continue;
        }
        if (cl_vertex_may_end_run(graph, top)) {
            last = top;
            break;
        }
        if (!last && vertex->kind != CL_KIND_INSTANCE)
            last = top;
        lane->value = (int64_t)top - 1;
        if (lane->value < lane->key)
            cl_heap_pop(&lanes.latest);
    }
    cl_vec_free(&lanes.latest);
    cl_vec_free(&lanes.left);
    return last ? cl_point_of_end(graph, last) : (cl_point){graph->profile->start, 0};
}
