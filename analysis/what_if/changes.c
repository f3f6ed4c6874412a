#include "analysis/what_if/changes.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/path/doubt/doubt.h"
#include "analysis/what_if/before_calls.h"

/* A stretch in which one interval was the innermost that ran. */
typedef struct {
    int64_t start;
    int64_t stop;
    cl_vertex_slot slot; /* 0 once there are no more */
} piece;

/* After a gate the thread is in that interval until it ends, then in its parent, and so on. */
static piece piece_from(cl_graph *graph, cl_vertex_slot slot, int64_t start, int64_t limit)
{
    for (; slot && start < limit; slot = cl_vertex_at(graph, slot)->parent) {
        int64_t stop = CL_MIN(cl_vertex_at(graph, slot)->stop, limit);
        if (start < stop)
            return (piece){start, stop, slot};
    }
    return (piece){0};
}

static piece first_piece(cl_graph *graph, cl_point end)
{
    return piece_from(graph, end.slot, cl_gate_time(cl_vertex_at(graph, end.slot)), end.time);
}

static piece next_piece(cl_graph *graph, piece before, cl_point end)
{
    return piece_from(graph, cl_vertex_at(graph, before.slot)->parent, before.stop, end.time);
}

static cl_scale_number scale_of_piece(cl_changes *changes, piece running)
{
    cl_scale_number number = cl_scale_of_place(&changes->targets, running.slot, running.stop);
    return number ? number : changes->coverage.by_slot.items[running.slot].number;
}

/* Whether a scale may hold for any of the running from the gate of a slot on. If an interval has no
 * scale, none of those around it has one. */
static bool may_be_scaled(const cl_changes *changes, cl_vertex_slot slot)
{
    return changes->coverage.by_slot.items[slot].number || changes->targets.place_scales;
}

static bool is_on_scaled_node(const cl_changes *changes, cl_vertex_slot slot)
{
    return !changes->scope.node_count ||
           cl_scope_holds_node(&changes->scope, cl_id_node(cl_vertex_at(changes->graph, slot)->id));
}

static int64_t extra_time(double factor, int64_t length)
{
    return length ? llroundl(fminl(((long double)factor - 1) * length, CL_MAX_TIME)) : 0;
}

/* Notes the scaled running from the gate of a slot until the next one starts. */
static void note_running(cl_changes *changes, cl_vertex_slot slot)
{
    cl_graph *graph = changes->graph;
    const cl_vertex *next = cl_vertex_at(graph, slot + 1);
    cl_point end = {next->parent ? next->start : INT64_MAX, slot};
    for (piece at = first_piece(graph, end); at.slot; at = next_piece(graph, at, end)) {
        cl_scale_number number = scale_of_piece(changes, at);
        double factor = cl_factor_of(&changes->targets, number);
        int64_t start = CL_MAX(at.start, changes->scope.start);
        int64_t stop = CL_MIN(at.stop, changes->scope.stop);
        if (factor == 1 || start >= stop)
            continue;
        changes->total = cl_bounded_time(changes->total + llabs(extra_time(factor, stop - start)));
        cl_graph_allocated(graph, cl_spans_add(&changes->running[number], start, stop));
    }
}

void cl_changes_find(cl_changes *changes, const cl_scale *scales, size_t count)
{
    cl_graph *graph = changes->graph;
    cl_targets_resolve(&changes->targets, graph, scales, count);
    cl_coverage_find(&changes->coverage, &changes->targets, &changes->scope);
    cl_lost_time_read(&changes->lost, graph, graph->profile->start, graph->profile->stop);
    for (cl_vertex_slot slot = 1; slot + 1 < graph->slot_count && count && !graph->failed; slot++) {
        if (may_be_scaled(changes, slot) && cl_graph_rest(graph) &&
            is_on_scaled_node(changes, slot))
            note_running(changes, slot);
    }
    changes->doubts_start = INT64_MAX;
    changes->doubts_stop = INT64_MIN;
    for (size_t number = 1; number <= count && !graph->failed; number++) {
        cl_spans *running = &changes->running[number];
        cl_graph_allocated(graph, cl_spans_seal(running) ||
                                      cl_spans_intersect(&changes->running_unexplained[number],
                                                         running, &changes->doubts->unexplained));
        const cl_pairs *doubtful = &changes->running_unexplained[number].list;
        if (doubtful->count) {
            changes->doubts_start = CL_MIN(changes->doubts_start, doubtful->items[0].key);
            changes->doubts_stop = CL_MAX(changes->doubts_stop, cl_vec_last(doubtful)->value);
        }
    }
}

void cl_changes_free(cl_changes *changes)
{
    for (size_t number = 1; number <= CL_MOST_SCALES; number++) {
        cl_spans_free(&changes->running[number]);
        cl_spans_free(&changes->running_unexplained[number]);
    }
    cl_vec_free(&changes->lanes);
    cl_lost_time_free(&changes->lost);
    cl_coverage_free(&changes->coverage);
    cl_targets_free(&changes->targets);
}

static bool scales_a_gap(const cl_targets *targets, cl_scale_number number)
{
    bool does = targets->has_activities ||
                (targets->places_are_gaps && targets->place_scales >> (number - 1) & 1);
    for (cl_gap_reason reason = 0; reason < CL_GAP_COUNT; reason++)
        does |= targets->of_gap[reason] == number;
    return does;
}

cl_estimate cl_change_bounds(const cl_changes *changes, int64_t start, int64_t stop)
{
    cl_estimate bounds = {0};
    for (cl_scale_number number = 1; number <= changes->targets.count && start < stop; number++) {
        /* Gaps are not listed, so one may be anywhere. */
        int64_t scaled = scales_a_gap(&changes->targets, number)
                             ? cl_scope_overlap(&changes->scope, start, stop)
                             : cl_spans_overlap(&changes->running[number], start, stop);
        int64_t extra = extra_time(cl_factor_of(&changes->targets, number), scaled);
        bounds = cl_estimate_add(bounds, (cl_estimate){CL_MIN(extra, 0), 0, CL_MAX(extra, 0)});
    }
    return bounds;
}

/* How long a stretch may have waited for one scale's work. A stall has a known cause, and at most
 * hides a second one: work that ended before the stall did. */
static int64_t time_awaited(const cl_changes *changes, cl_scale_number number, cl_gap stretch)
{
    if (!cl_gap_is_unexplained(stretch.reason))
        return cl_spans_overlap(&changes->running_unexplained[number], stretch.start, stretch.stop);
    const cl_spans *running = &changes->running[number];
    if (stretch.reason == CL_GAP_STALL)
        stretch.stop = cl_spans_last_stop(running, stretch.stop);
    return cl_spans_overlap(running, stretch.start, stretch.stop);
}

/* What a stretch may lose or gain, if `length` of it was a wait for the scaled work. Work that runs
 * side by side cannot change it by more than the strongest scale would. */
static cl_estimate change_of_waiting(const cl_changes *changes, cl_gap stretch, int64_t length)
{
    cl_estimate change = {0};
    double least = 1;
    double most = 1;
    for (cl_scale_number number = 1; number <= changes->targets.count && length; number++) {
        double factor = cl_factor_of(&changes->targets, number);
        int64_t extra = extra_time(factor, time_awaited(changes, number, stretch));
        if (!extra)
            continue;
        change = cl_estimate_add(change, (cl_estimate){CL_MIN(extra, 0), 0, CL_MAX(extra, 0)});
        least = fmin(least, factor);
        most = fmax(most, factor);
    }
    if (change.low)
        change.low = CL_MAX(change.low, extra_time(least, length));
    if (change.high)
        change.high = CL_MIN(change.high, extra_time(most, length));
    return change;
}

static cl_estimate change_of_piece(cl_changes *changes, piece running)
{
    const cl_spans *unexplained = &changes->doubts->unexplained;
    int64_t doubtful = cl_spans_overlap(unexplained, running.start, running.stop);
    cl_estimate change =
        change_of_waiting(changes, (cl_gap){running.start, running.stop, CL_NO_GAP}, doubtful);
    cl_scale_number number = scale_of_piece(changes, running);
    if (!number || !is_on_scaled_node(changes, running.slot))
        return change;
    double factor = cl_factor_of(&changes->targets, number);
    int64_t start = CL_MAX(running.start, changes->scope.start);
    int64_t stop = CL_MIN(running.stop, changes->scope.stop);
    int64_t length = CL_MAX(stop, start) - start;
    int64_t likely = extra_time(factor, length);
    int64_t certain =
        doubtful ? extra_time(factor, length - cl_spans_overlap(unexplained, start, stop)) : likely;
    return (cl_estimate){CL_MIN(certain + change.low, likely), likely,
                         CL_MAX(certain + change.high, likely)};
}

/* A scale on descheduled time changes what the work's own scale has left of that time. */
static int64_t change_of_lost_running(cl_changes *changes, piece running)
{
    cl_scale_number number = changes->targets.of_gap[CL_GAP_DESCHEDULED];
    if (!number || !is_on_scaled_node(changes, running.slot))
        return 0;
    int64_t lost = cl_lost_in_running(&changes->lost, running.slot,
                                      CL_MAX(running.start, changes->scope.start),
                                      CL_MIN(running.stop, changes->scope.stop));
    cl_scale_number of_work = scale_of_piece(changes, running);
    lost += extra_time(cl_factor_of(&changes->targets, of_work), lost);
    return extra_time(cl_factor_of(&changes->targets, number), lost);
}

static int64_t change_of_freed_core(cl_changes *changes, piece running)
{
    int64_t lost = changes->frees_cores ? cl_lost_in_running(&changes->lost, running.slot,
                                                             running.start, running.stop)
                                        : 0;
    if (!lost || cl_vertex_has_role(changes->graph, running.slot, CL_TRAIT_SET_UP))
        return 0;
    cl_scale_number of_work = changes->coverage.by_slot.items[running.slot].number;
    return -lost - extra_time(cl_factor_of(&changes->targets, of_work), lost);
}

/* False if the path is explained wherever scaled work ran between two times. It may err towards
 * true. */
static bool may_have_waited(const cl_changes *changes, int64_t start, int64_t stop)
{
    return start < changes->doubts_stop && stop > changes->doubts_start;
}

cl_estimate cl_change_of_running(cl_changes *changes, cl_point point)
{
    cl_graph *graph = changes->graph;
    cl_estimate change = {0};
    /* Most running is left alone. */
    if (!may_be_scaled(changes, point.slot) && !changes->targets.scales_gaps &&
        !changes->frees_cores &&
        !may_have_waited(changes, cl_gate_time(cl_vertex_at(graph, point.slot)), point.time))
        return change;
    for (piece at = first_piece(graph, point); at.slot; at = next_piece(graph, at, point)) {
        change = cl_estimate_add(change, change_of_piece(changes, at));
        change = cl_estimate_shift(change, change_of_lost_running(changes, at));
        change = cl_estimate_shift(change, change_of_freed_core(changes, at));
    }
    return change;
}

/* Cuts off the end of a gap in which a thread had no core, as the path does, and returns it. */
static cl_gap cut_off_lost(cl_changes *changes, cl_vertex_slot slot, cl_gap *gap)
{
    int64_t stop = gap->stop;
    if (changes->lost.threads.count && gap->reason != CL_GAP_UNKNOWN)
        gap->stop -= cl_lost_in_gap(&changes->lost, slot, gap->start, stop);
    return (cl_gap){gap->stop, stop, CL_GAP_DESCHEDULED};
}

/* The reason that the path would give for a gap before a gate. */
static cl_gap_reason stall_or(cl_changes *changes, const cl_gate *gate, cl_gap gap)
{
    int64_t shortest = changes->doubts->shortest_stall;
    if (!shortest || gap.stop - gap.start < shortest)
        return gap.reason;
    cl_walk_step step = {gap.start, cl_graph_slot(changes->graph, gate->vertex.id),
                         .gap = (uint8_t)gap.reason};
    cut_off_lost(changes, step.slot, &gap);
    return cl_is_stall(changes->graph, &changes->lanes, &step, gap.stop, shortest) ? CL_GAP_STALL
                                                                                   : gap.reason;
}

/* The reason that the path would give for the time between a link's leaving and its effect. */
static cl_gap_reason reason_after(cl_changes *changes, const cl_gate *gate, const cl_link *link)
{
    if (gate->uncertain && link == gate->last)
        return CL_GAP_UNKNOWN;
    cl_gap_reason reason = link->sort == CL_LINK_LAUNCH ? CL_GAP_LAUNCH : CL_GAP_TRIGGER;
    if (cl_id_node(cl_vertex_at(changes->graph, link->origin)->id) != cl_id_node(gate->vertex.id))
        reason = CL_GAP_NETWORK;
    int64_t effect = link == gate->last ? gate->ready : link->arrival;
    return stall_or(changes, gate, (cl_gap){link->from.time, effect, reason});
}

cl_gap cl_gap_in_transit(cl_changes *changes, const cl_gate *gate, const cl_link *link)
{
    assert(link->sort != CL_LINK_PROCESSOR);
    int64_t arrival = CL_MIN(link->arrival, gate->ready);
    if (link->from.time >= arrival)
        return (cl_gap){0};
    return (cl_gap){link->from.time, arrival, reason_after(changes, gate, link)};
}

cl_gap cl_gap_until_ready(cl_changes *changes, const cl_gate *gate)
{
    if (!gate->last || gate->last->arrival >= gate->ready)
        return (cl_gap){0};
    return (cl_gap){gate->last->arrival, gate->ready, reason_after(changes, gate, gate->last)};
}

cl_gap cl_gap_until_open(cl_changes *changes, const cl_gate *gate)
{
    /* With no known cause, all the time since the processor came free is unexplained. */
    int64_t freed = gate->deciding ? gate->deciding->arrival : changes->graph->profile->start;
    if (!gate->last && freed < gate->ready)
        return (cl_gap){freed, gate->time, CL_GAP_UNKNOWN};
    cl_gap gap = {cl_gate_is_contended(gate) ? freed : gate->ready, gate->time, CL_GAP_DISPATCH};
    gap.reason = stall_or(changes, gate, gap);
    return gap;
}

cl_scale_number cl_scale_at_gap(cl_changes *changes, cl_vertex_slot slot, cl_gap gap)
{
    if (gap.start >= gap.stop)
        return 0;
    cl_scale_number number = cl_scale_of_gap(&changes->targets, slot, gap.reason);
    bool in_scope = number && cl_scope_overlap(&changes->scope, gap.start, gap.stop) &&
                    is_on_scaled_node(changes, slot);
    return in_scope ? number : 0;
}

static cl_estimate change_of_part(cl_changes *changes, cl_vertex_slot slot, cl_gap gap)
{
    if (gap.start >= gap.stop)
        return (cl_estimate){0};
    int64_t length = gap.stop - gap.start;
    int64_t doubtful = length;
    if (!cl_gap_is_unexplained(gap.reason))
        doubtful = cl_spans_overlap(&changes->doubts->unexplained, gap.start, gap.stop);
    cl_estimate change = change_of_waiting(changes, gap, doubtful);
    cl_scale_number number = cl_scale_at_gap(changes, slot, gap);
    if (number) {
        int64_t scaled = cl_scope_overlap(&changes->scope, gap.start, gap.stop);
        change =
            cl_estimate_shift(change, extra_time(cl_factor_of(&changes->targets, number), scaled));
        change.low = CL_MAX(change.low, -length);
    }
    return change;
}

cl_estimate cl_change_of_gap(cl_changes *changes, cl_vertex_slot slot, cl_gap gap)
{
    cl_gap lost = cut_off_lost(changes, slot, &gap);
    return cl_estimate_add(change_of_part(changes, slot, gap), change_of_part(changes, slot, lost));
}

cl_estimate cl_delay_after_gap(cl_changes *changes, cl_vertex_slot slot, cl_gap gap,
                               cl_estimate delay)
{
    if (!changes->targets.scales_gaps && !cl_gap_is_unexplained(gap.reason) &&
        !may_have_waited(changes, gap.start, gap.stop))
        return delay;
    if (gap.reason == CL_GAP_STALL && !cl_scale_at_gap(changes, slot, gap)) {
        int64_t stalled = cl_spans_overlap(&changes->doubts->stalls, gap.start, gap.stop);
        delay.low -= CL_MAX(CL_MIN(delay.low, stalled), 0);
        delay.high += CL_MAX(CL_MIN(-delay.high, stalled), 0);
    }
    return cl_estimate_add(delay, cl_change_of_gap(changes, slot, gap));
}
