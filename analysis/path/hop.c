#include "analysis/path/hop.h"

static const cl_link *earlier_link(const cl_gate *gate, int64_t time)
{
    const cl_link *best = NULL;
    for (size_t i = 0; i < gate->links.count; i++) {
        const cl_link *link = &gate->links.items[i];
        bool is_safe = link->sort == CL_LINK_OWN || link->from.time < time;
        if (is_safe && (!best || link->from.time > best->from.time))
            best = link;
    }
    return best;
}

static cl_gap_reason reason_of(const cl_gate *gate, const cl_hop *hop)
{
    if (gate->uncertain || hop->link != gate->last)
        return CL_GAP_UNKNOWN;
    const cl_vertex *cause = cl_vertex_at(gate->origins.graph, hop->source.slot);
    if (cl_id_node(cause->id) != cl_id_node(gate->vertex.id))
        return CL_GAP_NETWORK;
    return hop->link->sort == CL_LINK_LAUNCH ? CL_GAP_LAUNCH : CL_GAP_TRIGGER;
}

cl_hop cl_hop_from(const cl_gate *gate, int64_t time, bool repeats)
{
    cl_graph *graph = gate->origins.graph;
    cl_hop hop = {.reason = CL_GAP_UNKNOWN, .running = CL_MIN(time, gate->time)};
    hop.link = repeats ? earlier_link(gate, hop.running) : gate->deciding;
    hop.ready = CL_MIN(gate->ready, hop.running);
    if (!hop.link) {
        hop.source.time = CL_MIN(graph->profile->start, hop.ready);
        return hop;
    }
    hop.source = cl_link_source(graph, hop.link);

    /* Work that had to wait for its processor could not have run before that came free. */
    bool waited_for_processor = hop.link == gate->deciding && cl_gate_is_contended(gate);
    int64_t latest = waited_for_processor ? hop.running : hop.ready;

    /* Clocks can put a cause after its effect, but the path never goes forwards. */
    if (hop.source.time > latest && hop.link->sort == CL_LINK_OWN)
        hop.source.time = latest;
    else if (hop.source.time > latest)
        hop.source = cl_point_at(graph, hop.source.slot, latest);
    if (waited_for_processor)
        hop.ready = hop.source.time;
    hop.reason = waited_for_processor ? CL_GAP_DISPATCH : reason_of(gate, &hop);
    assert(hop.source.time <= hop.ready && hop.ready <= hop.running);
    return hop;
}
