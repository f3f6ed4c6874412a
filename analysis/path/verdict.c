#include "analysis/path/verdict.h"

#include "analysis/path/doubt/doubt.h"

const char *const cl_link_words[CL_LINK_PROCESSOR + 1] = {
    [CL_LINK_OWN] = "itself",
    [CL_LINK_LAUNCH] = "launched_by",
    [CL_LINK_PRECONDITION] = "waited_for",
    [CL_LINK_PROCESSOR] = "held_by",
};

cl_mention cl_mention_of(cl_graph *graph, cl_point point)
{
    return (cl_mention){point.time, point.slot ? cl_point_interval(graph, point) : 0};
}

static cl_mention last_of_sort(cl_gate *gate, cl_link_sort sort)
{
    const cl_link *last = gate->last && gate->last->sort == sort ? gate->last : NULL;
    for (size_t i = 0; i < gate->links.count; i++) {
        const cl_link *link = &gate->links.items[i];
        if (link->sort == sort && (!last || link->arrival > last->arrival))
            last = link;
    }
    cl_graph *graph = gate->origins.graph;
    return last ? cl_mention_of(graph, cl_link_source(graph, last)) : (cl_mention){0};
}

static cl_mention holder_of(cl_gate *gate)
{
    cl_graph *graph = gate->origins.graph;
    if (cl_gate_is_contended(gate))
        return cl_mention_of(graph, gate->deciding->from);
    const cl_vertex *previous = cl_vertex_at(graph, gate->vertex.previous);
    if (previous->kind == CL_KIND_INSTANCE && previous->stop > gate->ready)
        return cl_mention_of(graph, (cl_point){previous->stop, gate->vertex.previous});
    return (cl_mention){0};
}

static cl_mention awaited_call_of(cl_gate *gate)
{
    cl_graph *graph = gate->origins.graph;
    const cl_traits *traits = &graph->profile->traits;
    const cl_link *last = NULL;
    for (size_t i = 0; i < gate->links.count; i++) {
        const cl_link *link = &gate->links.items[i];
        if (cl_id_node(cl_vertex_at(graph, link->origin)->id) != cl_id_node(gate->vertex.id) &&
            (!last || link->arrival > last->arrival))
            last = link;
    }
    if (!last || !cl_shows_waits(traits, CL_WAITS_FOR_RANKS) ||
        cl_run_uses(traits, CL_USES_MAPPED_TASKS))
        return (cl_mention){0};
    return (cl_mention){last->from.time, last->origin};
}

cl_verdict cl_verdict_of(cl_gate *gate)
{
    return (cl_verdict){
        .launched_by = last_of_sort(gate, CL_LINK_LAUNCH),
        .waited_for = last_of_sort(gate, CL_LINK_PRECONDITION),
        .held_by = holder_of(gate),
        .awaited_call = awaited_call_of(gate),
        .decided_by = cl_gate_is_contended(gate) ? gate->deciding : gate->last,
    };
}

/* Whether it is a call that begins by waiting for another rank. */
static bool waits_for_rank(cl_graph *graph, cl_vertex_slot slot)
{
    const cl_vertex *wait = cl_vertex_at(graph, slot + 1);
    if (wait->kind != CL_KIND_BLOCKED || wait->parent != slot || !wait->edge_count)
        return false;
    const cl_vertex *cause = cl_vertex_at(graph, cl_vertex_edges(graph, slot + 1)->from);
    bool is_across = cl_id_node(cause->id) != cl_id_node(wait->id);
    return cl_vertex_has_role(graph, slot, CL_TRAIT_COMMUNICATION) ||
           (is_across && cl_run_uses(&graph->profile->traits, CL_USES_MPI));
}

/* A range or a call that depends on nothing started when the work around it got there. But one who
 * asks about a message or a collective wants to know whom it waited for. */
cl_vertex_slot cl_slot_with_gate(cl_graph *graph, cl_vertex_slot slot)
{
    const cl_vertex *vertex = cl_vertex_at(graph, slot);
    bool has_gate = cl_kind_is_wait(vertex->kind) || vertex->edge_count || !vertex->top;
    if (has_gate)
        return slot;
    return waits_for_rank(graph, slot) ? slot + 1 : vertex->top;
}

bool cl_link_hides_wait(const cl_trail *trail, cl_blind_time blind)
{
    const cl_hop *hop = &trail->hop;
    return blind.time > trail->unexplained ||
           (hop->reason == CL_GAP_UNKNOWN && hop->ready - hop->source.time >= CL_SHORTEST_STALL_NS);
}

cl_mention cl_guess_of(cl_trail *trail, cl_blind_time blind)
{
    if (!cl_link_hides_wait(trail, blind))
        return (cl_mention){0};
    cl_graph *graph = trail->gate.origins.graph;
    int64_t start = trail->hop.source.time;
    int64_t stop = trail->hop.ready;
    cl_lanes lanes = {0};
    if (blind.time > trail->unexplained) {
        start = blind.start;
        stop = blind.stop;
        cl_caveats_unlinked_lanes(&trail->caveats, trail->slot, &lanes);
    } else {
        cl_lanes_list(graph, &lanes);
    }
    int64_t id = trail->gate.vertex.id;
    cl_vertex_slot last = cl_last_to_end(graph, &lanes, id, start, stop, true);
    if (!last)
        last = cl_last_to_end(graph, &lanes, id, start, stop, false);
    cl_vec_free(&lanes);
    return (cl_mention){cl_vertex_at(graph, last)->stop, last};
}
