#include "analysis/what_if/replay.h"

#include "analysis/graph/order.h"

/* How a gate opens. */
typedef struct {
    cl_estimate delay;
    const cl_link *deciding; /* as predicted; NULL if it has no link */
    cl_queue_wait queue;
    bool goes_first;
} opening;

cl_estimate cl_replay_delay_at(const cl_replay *replay, cl_point point)
{
    return cl_estimate_add(replay->gates.items[point.slot].delay,
                           cl_change_of_running(replay->changes, point));
}

/* One stall may hold up many gates, so stalls are counted at the end. */
static void count_gap(cl_replay *replay, cl_vertex_slot slot, cl_gap gap)
{
    cl_scale_number number = cl_scale_at_gap(replay->changes, slot, gap);
    if (number && gap.reason == CL_GAP_STALL)
        cl_graph_allocated(replay->changes->graph,
                           cl_spans_add(&replay->scaled_stalls, gap.start, gap.stop));
    else if (number)
        replay->matches[number]++;
}

static void count_gaps(cl_replay *replay, cl_vertex_slot slot, const cl_gate *gate)
{
    cl_changes *changes = replay->changes;
    for (size_t i = 0; i < gate->links.count; i++) {
        const cl_link *link = &gate->links.items[i];
        /* The last link's gap may go on until the gate is ready, and is then counted there. */
        bool goes_on = link == gate->last && link->arrival < gate->ready;
        if (link->sort != CL_LINK_PROCESSOR && !goes_on)
            count_gap(replay, slot, cl_gap_in_transit(changes, gate, link));
    }
    count_gap(replay, slot, cl_gap_until_ready(changes, gate));
    count_gap(replay, slot, cl_gap_until_open(changes, gate));
}

static void count_stalls(cl_replay *replay)
{
    const cl_pairs *stalls = &replay->scaled_stalls.list;
    cl_graph_allocated(replay->changes->graph, cl_spans_seal(&replay->scaled_stalls));
    for (size_t i = 0; i < stalls->count; i++) {
        if (!i || stalls->items[i].key > stalls->items[i - 1].value)
            replay->matches[replay->changes->targets.of_gap[CL_GAP_STALL]]++;
    }
}

static void add_gap(const cl_replay *replay, cl_vertex_slot slot, cl_gap gap, cl_estimate *delay)
{
    if (gap.start < gap.stop)
        *delay = cl_delay_after_gap(replay->changes, slot, gap, *delay);
}

static cl_estimate delay_through(const cl_replay *replay, const cl_link *link)
{
    return cl_estimate_shift(cl_replay_delay_at(replay, link->from), -link->slack);
}

/* The runtime's tasks may change order: if one is now ready before its processor gets busy, it goes
 * first, and waits no longer than it did in the recorded run. */
static void wait_for_processor(const cl_replay *replay, const cl_gate *gate, const cl_link *link,
                               opening *found)
{
    cl_estimate freed = delay_through(replay, link);
    if (!gate->last) {
        *found = (opening){freed, .deciding = link};
        return;
    }
    cl_estimate ready = cl_estimate_shift(found->delay, link->arrival - gate->ready);
    int64_t busy_since = replay->gates.items[link->from.slot].busy_since;
    found->goes_first = !gate->keeps_order && ready.likely < freed.likely &&
                        gate->ready + ready.likely < busy_since;
    /* Both delays count from the later of the two recorded times. */
    int64_t later = CL_MAX(gate->ready, link->arrival);
    found->queue = (cl_queue_wait){later + found->delay.likely, later + freed.likely, busy_since};
    if (found->goes_first)
        freed = cl_estimate_min(freed, ready);
    else if (freed.likely >= found->delay.likely)
        found->deciding = link;
    found->delay = cl_estimate_max(found->delay, freed);
}

static opening open_gate(const cl_replay *replay, cl_vertex_slot slot, const cl_gate *gate)
{
    cl_changes *changes = replay->changes;
    const cl_link *processor = cl_gate_processor_link(gate);
    opening found = {0};
    for (size_t i = 0; i < gate->links.count - (processor != NULL); i++) {
        const cl_link *link = &gate->links.items[i];
        cl_estimate arrival = delay_through(replay, link);
        add_gap(replay, slot, cl_gap_in_transit(changes, gate, link), &arrival);
        if (!i || arrival.likely > found.delay.likely)
            found.deciding = link;
        found.delay = i ? cl_estimate_max(found.delay, arrival) : arrival;
    }
    add_gap(replay, slot, cl_gap_until_ready(changes, gate), &found.delay);
    if (processor)
        wait_for_processor(replay, gate, processor, &found);
    add_gap(replay, slot, cl_gap_until_open(changes, gate), &found.delay);
    return found;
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
    opening found = open_gate(replay, slot, gate);
    if (replay->adjust)
        found.delay = replay->adjust(replay->adjust_context, slot, found.delay);
    /* What ran on the processor right up to this gate, if anything did. */
    cl_vertex_slot follows =
        gate->vertex.parent && !cl_kind_is_wait(gate->vertex.kind) ? slot - 1 : 0;
    const cl_link *processor = cl_gate_processor_link(gate);
    if (processor && (found.deciding == processor || found.goes_first))
        follows = processor->from.slot;
    int64_t busy_since = gate->time + found.delay.likely;
    if (follows)
        busy_since = CL_MIN(busy_since, replay->gates.items[follows].busy_since);
    replay->gates.items[slot] = (cl_replayed_gate){found.delay, busy_since};
    if (found.goes_first)
        replay->goes_first.items[slot] = true;
    count_match(replay, slot, &gate->vertex);
    for (size_t i = 0; i < CL_MARKS; i++)
        cl_mark_note(&replay->marks[i], replay->changes->graph, slot, &gate->vertex);
    if (replay->changes->targets.scales_gaps)
        count_gaps(replay, slot, gate);
}

static void reach_end(void *context, cl_point end)
{
    cl_replay *replay = context;
    cl_estimate time = cl_estimate_shift(cl_replay_delay_at(replay, end), end.time);
    bool is_first = !replay->last.slot;
    if (is_first || time.likely > replay->end.likely)
        replay->last = end;
    replay->end = is_first ? time : cl_estimate_max(replay->end, time);
}

static void reach_mark_in(const cl_replay *replay, cl_mark *mark, cl_vertex_slot interval)
{
    cl_point point = cl_point_at(replay->changes->graph, interval, mark->time);
    cl_estimate delay = cl_replay_delay_at(replay, point);
    bool is_first = !mark->point.slot;
    if (is_first || delay.likely > mark->delay.likely)
        mark->point = point;
    mark->delay = is_first ? delay : cl_estimate_max(mark->delay, delay);
}

static void reach_mark(const cl_replay *replay, cl_mark *mark)
{
    cl_graph *graph = replay->changes->graph;
    for (size_t i = 0; i < mark->ended.count && cl_graph_rest(graph); i++)
        reach_mark_in(replay, mark, mark->ended.items[i]);
    if (!mark->ended.count && mark->started && !graph->failed)
        reach_mark_in(replay, mark, mark->started);
}

void cl_replay_run(cl_replay *replay, cl_gate *gate)
{
    cl_graph *graph = replay->changes->graph;
    if (cl_graph_allocated(graph, cl_vec_resize(&replay->gates, graph->slot_count) ||
                                      cl_vec_resize(&replay->goes_first, graph->slot_count)))
        cl_visit_in_order(gate,
                          (cl_order_visitor){replay_gate, reach_end, replay, replay->chosen_end});
    count_stalls(replay);
    for (size_t i = 0; i < CL_MARKS; i++)
        reach_mark(replay, &replay->marks[i]);
}

void cl_replay_visit_queues(const cl_replay *replay, cl_gate *gate, cl_queue_visitor *visit,
                            void *context)
{
    cl_graph *graph = replay->changes->graph;
    /* A sound path passes each gate once, so this bound only stops one in a cycle. */
    size_t gates_left = graph->slot_count;
    for (cl_vertex_slot slot = replay->last.slot; slot && gates_left-- && cl_graph_rest(graph);) {
        cl_gate_read(gate, slot);
        opening found = open_gate(replay, slot, gate);
        slot = found.deciding ? found.deciding->from.slot : 0;
        if (found.queue.start < found.queue.stop)
            visit(context, gate, found.queue);
    }
}

void cl_replay_free(cl_replay *replay)
{
    cl_vec_free(&replay->gates);
    cl_vec_free(&replay->goes_first);
    cl_spans_free(&replay->scaled_stalls);
    for (size_t i = 0; i < CL_MARKS; i++)
        cl_vec_free(&replay->marks[i].ended);
}
