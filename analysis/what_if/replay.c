#include "analysis/what_if/replay.h"

#include "analysis/graph/order.h"

cl_estimate cl_replay_delay_at(const cl_replay *replay, cl_point point)
{
    return cl_estimate_add(replay->gates.items[point.slot].delay,
                           cl_change_of_running(replay->changes, point));
}

static cl_estimate add_gap(cl_replay *replay, cl_vertex_slot slot, cl_estimate delay, cl_gap gap)
{
    if (gap.start >= gap.stop)
        return delay;
    replay->matches[cl_scale_at_gap(replay->changes, slot, gap)]++;
    return cl_estimate_add(delay, cl_change_of_gap(replay->changes, slot, gap));
}

static cl_estimate delay_through(const cl_replay *replay, const cl_link *link)
{
    return cl_estimate_shift(cl_replay_delay_at(replay, link->from), -link->slack);
}

/* The delay that a gate gets from its processor. `others` is the delay from its other links. The
 * runtime's tasks may change order: if one is now ready before its processor gets busy, it goes
 * first, and waits no longer than it did in the recorded run. */
static cl_estimate processor_delay(const cl_replay *replay, const cl_gate *gate,
                                   const cl_link *link, cl_estimate others)
{
    cl_estimate delay = delay_through(replay, link);
    if (gate->keeps_order || !gate->last)
        return delay;
    cl_estimate ready = cl_estimate_shift(others, link->arrival - gate->ready);
    if (gate->ready + ready.likely >= replay->gates.items[link->from.slot].busy_since)
        return delay;
    return (cl_estimate){CL_MIN(delay.low, ready.low), CL_MIN(delay.likely, ready.likely),
                         CL_MIN(delay.high, ready.high)};
}

static void count_match(cl_replay *replay, cl_vertex_slot slot, const cl_vertex *vertex)
{
    const cl_changes *changes = replay->changes;
    cl_cover cover = changes->coverage.by_slot.items[slot];
    if (cover.is_named && cl_scope_holds(&changes->scope, vertex->id, vertex->start, vertex->stop))
        replay->matches[cover.number]++;
}

static void replay_gate(void *context, cl_vertex_slot slot, const cl_gate *gate)
{
    cl_replay *replay = context;
    const cl_changes *changes = replay->changes;
    const cl_link *processor = cl_gate_processor_link(gate);
    size_t causes = gate->links.count - (processor != NULL);
    cl_estimate delay = {0};
    for (size_t i = 0; i < causes; i++) {
        const cl_link *link = &gate->links.items[i];
        cl_estimate arrival = add_gap(replay, slot, delay_through(replay, link),
                                      cl_gap_in_transit(changes, gate, link));
        delay = i ? cl_estimate_max(delay, arrival) : arrival;
    }
    delay = add_gap(replay, slot, delay, cl_gap_until_ready(changes, gate));

    /* What ran on the processor right up to this gate, if anything did. */
    cl_vertex_slot follows =
        gate->vertex.parent && !cl_kind_is_wait(gate->vertex.kind) ? slot - 1 : 0;
    if (processor) {
        cl_estimate freed = processor_delay(replay, gate, processor, delay);
        if (!causes || freed.likely >= delay.likely)
            follows = processor->from.slot;
        delay = causes ? cl_estimate_max(delay, freed) : freed;
    }
    delay = add_gap(replay, slot, delay, cl_gap_until_open(changes, gate));

    int64_t busy_since = gate->time + delay.likely;
    if (follows)
        busy_since = CL_MIN(busy_since, replay->gates.items[follows].busy_since);
    replay->gates.items[slot] = (cl_replayed_gate){delay, busy_since};
    count_match(replay, slot, &gate->vertex);
}

static void reach_end(void *context, cl_point end)
{
    cl_replay *replay = context;
    cl_estimate time = cl_estimate_shift(cl_replay_delay_at(replay, end), end.time);
    bool is_first = !replay->last;
    if (is_first || time.likely > replay->end.likely)
        replay->last = cl_vertex_at(replay->changes->graph, end.slot)->top;
    replay->end = is_first ? time : cl_estimate_max(replay->end, time);
}

void cl_replay_run(cl_replay *replay, cl_gate *gate)
{
    cl_graph *graph = replay->changes->graph;
    if (cl_graph_allocated(graph, cl_vec_resize(&replay->gates, graph->slot_count)))
        cl_visit_in_order(gate,
                          (cl_order_visitor){replay_gate, reach_end, replay, replay->chosen_end});
}

void cl_replay_free(cl_replay *replay)
{
    cl_vec_free(&replay->gates);
}
