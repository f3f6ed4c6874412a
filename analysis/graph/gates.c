#include "analysis/graph/gates.h"

#include <string.h>

/* is_impossible looks at no more intervals than this, so that no log makes it quadratic. */
enum { MOST_SEARCHED = 64 };

void cl_gate_init(cl_gate *gate, cl_graph *graph)
{
    *gate = (cl_gate){0};
    cl_origins_init(&gate->origins, graph);
}

void cl_gate_free(cl_gate *gate)
{
    cl_origins_free(&gate->origins);
    cl_vec_free(&gate->edges);
    cl_vec_free(&gate->links);
}

/* copy_edges has made the room. */
static void add_link(cl_gate *gate, cl_link link)
{
    gate->links.items[gate->links.count++] = link;
}

/* Whether a cause comes too long after the gate to be true. It judges only causes that the same
 * clock timed. One may be logged a little after its effect, but if it had yet to start, or to get
 * through a wait, then the edge is part of a cycle or is damaged. */
static bool is_impossible(cl_gate *gate, const cl_origin *origin)
{
    cl_graph *graph = gate->origins.graph;
    const cl_vertex *cause = cl_vertex_at(graph, origin->slot);
    if (gate->vertex.kind == CL_KIND_KERNEL)
        return false; /* a device has a clock of its own */
    if (gate->vertex.kind == CL_KIND_EVENT || cl_id_node(cause->id) != cl_id_node(gate->vertex.id))
        return false;
    if (cause->start > gate->time || origin->time <= gate->time)
        return cause->start > gate->time;
    cl_vertex_slot first = cl_point_at(graph, origin->slot, gate->time).slot;
    cl_vertex_slot last = cl_point_at(graph, origin->slot, origin->time).slot;
    for (cl_vertex_slot slot = first + 1; slot <= CL_MIN(last, first + MOST_SEARCHED); slot++) {
        if (cl_kind_is_wait(cl_vertex_at(graph, slot)->kind))
            return true;
    }
    return false;
}

static cl_link link_of_edge(cl_gate *gate, cl_input_edge edge, const cl_origin *origin)
{
    cl_graph *graph = gate->origins.graph;
    bool launches = edge.kind == CL_EDGE_LAUNCH || edge.kind == CL_EDGE_MESSAGE;
    cl_link link = {
        .from = {origin->time, edge.from},
        .arrival = origin->time,
        .origin = origin->slot,
        .sort = launches ? CL_LINK_LAUNCH : CL_LINK_PRECONDITION,
        .is_call = origin->kind != CL_EDGE_PRECONDITION && origin->kind != CL_EDGE_ANY,
        .is_inferred = edge.kind == CL_EDGE_INFERRED,
    };
    if (launches && gate->vertex.created != CL_NO_TIME)
        link.arrival = gate->vertex.created;
    if (gate->vertex.kind != CL_KIND_EVENT)
        link.from.time = CL_MIN(link.from.time, gate->time);
    if (edge.from == origin->slot)
        link.from = cl_point_at(graph, edge.from, link.from.time);
    return link;
}

/* Whether a launch leaves its parent before the child was created. Old logs give such launches, and
 * nothing in them explains the time in between. */
static bool is_early_launch(cl_gate *gate, cl_input_edge edge, const cl_origin *origin)
{
    const cl_vertex *cause = cl_vertex_at(gate->origins.graph, origin->slot);
    return edge.kind == CL_EDGE_LAUNCH && origin->time < gate->vertex.created &&
           cl_id_node(cause->id) == cl_id_node(gate->vertex.id);
}

/* Makes a link of each edge, and returns how late an unexplained input may have come. Edges of the
 * kind `any` are alternatives, so only the earliest of them becomes a link. */
static int64_t add_edge_links(cl_gate *gate)
{
    int64_t doubt = CL_NO_TIME;
    cl_link first = {0};
    for (size_t i = 0; i < gate->edges.count; i++) {
        cl_input_edge edge = gate->edges.items[i];
        cl_origin origin = cl_origin_of(&gate->origins, edge);
        doubt = CL_MAX(doubt, origin.doubt);
        gate->in_cycle |= origin.in_cycle;
        if (!origin.slot)
            continue;
        if (edge.kind == CL_EDGE_INFERRED)
            doubt = CL_ANY_TIME;
        if (is_early_launch(gate, edge, &origin))
            doubt = CL_MAX(doubt, gate->vertex.created + 1);
        if (is_impossible(gate, &origin)) {
            gate->in_cycle = true;
            doubt = CL_ANY_TIME;
        } else if (edge.kind != CL_EDGE_ANY) {
            add_link(gate, link_of_edge(gate, edge, &origin));
        } else if (!first.origin || origin.time < first.arrival) {
            first = link_of_edge(gate, edge, &origin);
        }
    }
    if (first.origin)
        add_link(gate, first);
    return doubt;
}

/* The link that arrived last. A tie goes to the interval's own running, to a launch or to a call,
 * because a precondition that was met at that very moment held nothing up. */
static const cl_link *last_link(const cl_gate *gate)
{
    const cl_link *last = NULL;
    for (size_t i = 0; i < gate->links.count; i++) {
        const cl_link *link = &gate->links.items[i];
        bool wins_tie = last && link->arrival == last->arrival &&
                        (link->sort < last->sort || (link->is_call && !last->is_call));
        if (!last || link->arrival > last->arrival || wins_tie)
            last = link;
    }
    return last;
}

static int64_t ready_time(const cl_gate *gate, int64_t doubt)
{
    const cl_vertex *vertex = &gate->vertex;
    if (vertex->kind == CL_KIND_READY)
        return vertex->start;
    if (vertex->parent)
        return gate->time;
    int64_t known = gate->last ? gate->last->arrival : vertex->created;
    /* An allocation logs no time of readiness, and a wait for room is not a dispatch. */
    if (vertex->kind == CL_KIND_INSTANCE)
        known = CL_MAX(known, doubt);
    int64_t ready = vertex->ready != CL_NO_TIME ? vertex->ready : known;
    return ready == CL_NO_TIME ? gate->time : CL_MIN(ready, gate->time);
}

/* Links a gate to what ran before it on its processor. The application's work always gets this
 * link, since its order is taken as fixed. The runtime's many short tasks run in any order, so one
 * gets it only if it really had to wait, or if it has no other known cause. */
static void add_processor_link(cl_gate *gate)
{
    cl_graph *graph = gate->origins.graph;
    cl_vertex_slot slot = gate->vertex.previous;
    const cl_vertex *previous = cl_vertex_at(graph, slot);
    int64_t freed = cl_kind_is_wait(previous->kind) ? previous->start : previous->stop;
    freed = CL_MIN(freed, gate->time);
    bool contended = freed > gate->ready;
    if (previous->kind == CL_KIND_INSTANCE) {
        gate->uncertain |= contended;
        return;
    }
    if (!contended && gate->last && !gate->keeps_order)
        return;
    cl_link link = {.arrival = freed, .origin = slot, .sort = CL_LINK_PROCESSOR};
    link.from = previous->parent ? (cl_point){freed, slot - 1} : cl_point_at(graph, slot, freed);
    link.slack = contended || !gate->last ? 0 : gate->ready - freed;
    for (size_t i = 0; i < gate->links.count && contended; i++)
        gate->links.items[i].slack += freed - gate->ready;
    add_link(gate, link);
    if (contended || !gate->last)
        gate->deciding = cl_vec_last(&gate->links);
}

/* Following an edge may unload its block, so the gate keeps a copy. It also makes room for a link
 * for each edge, one for the interval's own running and one for its processor. */
static bool copy_edges(cl_gate *gate, cl_vertex_slot slot)
{
    cl_graph *graph = gate->origins.graph;
    size_t count = gate->vertex.edge_count;
    if (!cl_graph_allocated(graph, cl_vec_resize(&gate->edges, count) ||
                                       cl_vec_reserve(&gate->links, count + 2)))
        return false;
    if (count)
        memcpy(gate->edges.items, cl_vertex_edges(graph, slot), count * sizeof(cl_input_edge));
    return true;
}

void cl_gate_read(cl_gate *gate, cl_vertex_slot slot)
{
    gate->vertex = *cl_vertex_at(gate->origins.graph, slot);
    const cl_vertex *vertex = &gate->vertex;
    gate->time = gate->ready = cl_gate_time(vertex);
    gate->links.count = 0;
    gate->last = gate->deciding = NULL;
    gate->uncertain = gate->in_cycle = false;
    gate->keeps_order = !cl_vertex_at(gate->origins.graph, vertex->top)->in_runtime;
    if (!copy_edges(gate, slot))
        return;
    if (vertex->parent)
        add_link(gate, (cl_link){{vertex->start, slot - 1},
                                 vertex->start,
                                 0,
                                 slot - 1,
                                 CL_LINK_OWN,
                                 .is_call = true});
    int64_t doubt = add_edge_links(gate);
    gate->last = gate->deciding = last_link(gate);
    if (vertex->kind == CL_KIND_EVENT)
        gate->time = gate->ready = gate->last ? gate->last->arrival : gate->time;
    else
        gate->ready = ready_time(gate, doubt);

    int64_t latest = gate->last ? CL_MIN(gate->last->arrival, gate->ready) : CL_NO_TIME;
    for (size_t i = 0; i < gate->links.count; i++)
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a vector with a count has items
        gate->links.items[i].slack = latest - CL_MIN(gate->links.items[i].arrival, latest);
    bool unnamed = vertex->kind == CL_KIND_BLOCKED && !vertex->edge_count;
    bool unknown_launch =
        vertex->created != CL_NO_TIME && vertex->created > latest && vertex->created <= gate->ready;
    gate->uncertain = !gate->last || doubt > latest || unnamed || unknown_launch;
    if (vertex->previous)
        add_processor_link(gate);
}

cl_point cl_link_source(cl_graph *graph, const cl_link *link)
{
    if (cl_vertex_at(graph, link->from.slot)->kind != CL_KIND_EVENT)
        return link->from;
    return cl_point_at(graph, link->origin, link->from.time);
}
