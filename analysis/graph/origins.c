#include "analysis/graph/origins.h"

#include <assert.h>

enum { UNSEEN, OPEN, DONE };

void cl_origins_init(cl_origins *origins, cl_graph *graph)
{
    *origins = (cl_origins){.graph = graph};
    size_t count = 0;
    for (size_t i = 0; i < graph->profile->node_count && !graph->failed; i++) {
        const cl_node *node = &graph->profile->nodes[i];
        cl_graph_allocated(graph, cl_vec_push(&origins->event_starts, (uint32_t)count));
        count += node->interval_count - node->tracked_count;
    }
    cl_graph_allocated(graph, cl_vec_resize(&origins->events, count));
}

void cl_origins_free(cl_origins *origins)
{
    cl_vec_free(&origins->event_starts);
    cl_vec_free(&origins->events);
    cl_vec_free(&origins->stack);
}

/* Where an event's origin is remembered. NULL for any other vertex. */
static cl_origin *memo_of(cl_origins *origins, const cl_vertex *vertex)
{
    const cl_profile *profile = origins->graph->profile;
    if (vertex->kind != CL_KIND_EVENT || origins->graph->failed)
        return NULL;
    const cl_node *node = cl_profile_node(profile, cl_id_node(vertex->id));
    uint32_t index = cl_id_index(vertex->id);
    if (!node || index <= node->tracked_count)
        return NULL;
    assert(origins->event_starts.items);
    size_t first = origins->event_starts.items[node - profile->nodes];
    return &origins->events.items[first + index - node->tracked_count - 1];
}

static cl_origin unexplained(int64_t doubt)
{
    return (cl_origin){.time = CL_NO_TIME, .doubt = doubt};
}

/* If the edge comes from an event, that must have been worked out, or else it is in a cycle. */
static cl_origin known_origin(cl_origins *origins, cl_input_edge edge)
{
    const cl_vertex *from = cl_vertex_at(origins->graph, edge.from);
    if (from->kind == CL_KIND_EVENT) {
        const cl_origin *memo = memo_of(origins, from);
        if (memo && memo->state == DONE)
            return *memo;
        cl_origin lost = unexplained(CL_ANY_TIME);
        lost.in_cycle = memo != NULL;
        return lost;
    }
    int64_t time = edge.at == CL_NO_TIME ? from->stop : edge.at;
    /* Logs do not say who deleted an instance. */
    if (from->kind == CL_KIND_INSTANCE && time > from->start)
        return unexplained(time);
    return (cl_origin){time, CL_NO_TIME, edge.from, .kind = (uint8_t)edge.kind};
}

/* Of two origins at one time, a trigger that was called counts as later than an interval's end. */
static bool is_later(const cl_origin *a, const cl_origin *b)
{
    if (a->time != b->time)
        return a->time > b->time;
    return a->kind == CL_EDGE_TRIGGER && b->kind != CL_EDGE_TRIGGER;
}

static void take_later(cl_origin *result, const cl_origin *input)
{
    int64_t doubt = CL_MAX(result->doubt, input->doubt);
    bool in_cycle = result->in_cycle || input->in_cycle;
    if (is_later(input, result))
        *result = *input;
    result->doubt = doubt;
    result->in_cycle = in_cycle;
}

static cl_origin join_inputs(cl_origins *origins, cl_vertex_slot slot)
{
    const cl_vertex *event = cl_vertex_at(origins->graph, slot);
    const cl_input_edge *edges = cl_vertex_edges(origins->graph, slot);
    cl_origin result = unexplained(CL_NO_TIME);
    cl_origin first = unexplained(CL_NO_TIME); /* the earliest of the `any` inputs */
    bool has_trigger = false;
    for (uint32_t i = 0; i < event->edge_count; i++) {
        cl_origin input = known_origin(origins, edges[i]);
        has_trigger |= edges[i].kind == CL_EDGE_TRIGGER;
        if (edges[i].kind != CL_EDGE_ANY) {
            take_later(&result, &input);
            continue;
        }
        int64_t doubt = CL_MAX(first.doubt, input.slot ? CL_NO_TIME : input.doubt);
        if (input.slot && (!first.slot || input.time < first.time))
            first = input;
        first.doubt = CL_MAX(first.doubt, doubt);
    }
    take_later(&result, &first);
    if (!has_trigger && event->ready != CL_NO_TIME)
        result.doubt = CL_MAX(result.doubt, event->ready);
    else if (!event->edge_count)
        result.doubt = CL_ANY_TIME;
    result.state = DONE;
    return result;
}

static void push_if_unseen(cl_origins *origins, cl_vertex_slot slot)
{
    const cl_origin *memo = memo_of(origins, cl_vertex_at(origins->graph, slot));
    if (memo && memo->state == UNSEEN)
        cl_graph_allocated(origins->graph, cl_vec_push(&origins->stack, slot));
}

/* An event stays on the stack while its inputs are worked out above it. */
static void work_out(cl_origins *origins)
{
    cl_graph *graph = origins->graph;
    while (origins->stack.count && cl_graph_rest(graph)) {
        cl_vertex_slot slot = *cl_vec_last(&origins->stack);
        const cl_vertex *event = cl_vertex_at(graph, slot);
        cl_origin *memo = memo_of(origins, event);
        if (memo && memo->state == UNSEEN) {
            memo->state = OPEN;
            const cl_input_edge *edges = cl_vertex_edges(graph, slot);
            for (uint32_t i = 0; i < event->edge_count; i++)
                push_if_unseen(origins, edges[i].from);
            continue;
        }
        if (memo && memo->state == OPEN)
            *memo = join_inputs(origins, slot);
        origins->stack.count--;
    }
}

cl_origin cl_origin_of(cl_origins *origins, cl_input_edge edge)
{
    push_if_unseen(origins, edge.from);
    if (origins->stack.count)
        work_out(origins);
    return known_origin(origins, edge);
}

cl_point cl_point_of_subject(cl_graph *graph, int64_t id)
{
    cl_vertex_slot slot = cl_graph_slot(graph, id);
    if (!slot)
        return cl_point_of_run_end(graph);
    cl_vertex vertex = *cl_vertex_at(graph, slot);
    if (vertex.kind == CL_KIND_INSTANCE)
        return (cl_point){vertex.start, slot};
    if (vertex.kind != CL_KIND_EVENT)
        return cl_point_of_end(graph, slot);
    cl_origins origins;
    cl_origins_init(&origins, graph);
    cl_origin origin = cl_origin_of(&origins, (cl_input_edge){CL_NO_TIME, slot, CL_EDGE_ANY});
    cl_origins_free(&origins);
    return origin.slot ? cl_point_at(graph, origin.slot, origin.time)
                       : (cl_point){vertex.stop, slot};
}
