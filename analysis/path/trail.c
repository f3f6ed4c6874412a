#include "analysis/path/trail.h"

#include <string.h>

void cl_trail_init(cl_trail *trail, cl_graph *graph)
{
    *trail = (cl_trail){.caveats = {graph}};
    cl_gate_init(&trail->gate, graph);
}

void cl_trail_free(cl_trail *trail)
{
    cl_gate_free(&trail->gate);
    cl_caveats_free(&trail->caveats);
    cl_map_free(&trail->passed);
}

void cl_trail_restart(cl_trail *trail)
{
    cl_map *passed = &trail->passed;
    if (passed->count)
        memset(passed->slots, 0, passed->capacity * sizeof *passed->slots);
    passed->count = 0;
}

static void add_part(cl_trail *trail, int64_t start, int64_t stop, cl_gap_reason reason)
{
    if (start >= stop)
        return;
    assert(trail->gap_count < CL_MOST_TRAIL_GAPS);
    cl_walk_step gap = {.start = start, .slot = trail->slot, .gap = (uint8_t)reason};
    if (reason != CL_GAP_DESCHEDULED && cl_caveats_is_stall(&trail->caveats, &gap, stop))
        reason = CL_GAP_STALL;
    trail->gaps[trail->gap_count++] = (cl_trail_gap){start, stop, reason};
    if (cl_gap_is_unexplained(reason))
        trail->unexplained += stop - start;
}

static void add_gap(cl_trail *trail, int64_t start, int64_t stop, cl_gap_reason reason)
{
    int64_t off_core = stop;
    if (start < stop && reason != CL_GAP_UNKNOWN) {
        cl_lost_time own = {0};
        if (!trail->lost)
            cl_lost_time_read(&own, trail->gate.origins.graph, start, stop);
        off_core -= cl_lost_in_gap(trail->lost ? trail->lost : &own, trail->slot, start, stop);
        cl_lost_time_free(&own);
    }
    add_part(trail, start, off_core, reason);
    add_part(trail, off_core, stop, CL_GAP_DESCHEDULED);
}

static void pass_gate(cl_trail *trail, cl_point from)
{
    cl_graph *graph = trail->gate.origins.graph;
    cl_gate_read(&trail->gate, from.slot);
    trail->slot = from.slot;
    trail->hop = cl_hop_from(&trail->gate, from.time, cl_map_get(&trail->passed, from.slot));
    const cl_hop *hop = &trail->hop;
    if (hop->link && hop->link->sort != CL_LINK_OWN)
        cl_graph_allocated(graph, cl_map_put(&trail->passed, from.slot, 1));
    trail->gap_count = 0;
    trail->unexplained = 0;
    add_gap(trail, hop->source.time, hop->ready, hop->reason);
    add_gap(trail, hop->ready, hop->running, CL_GAP_DISPATCH);
}

void cl_trail_pass(cl_trail *trail, cl_vertex_slot slot)
{
    pass_gate(trail, (cl_point){INT64_MAX, slot});
}

bool cl_trail_ran_through(const cl_trail *trail)
{
    return trail->hop.link && trail->hop.link->sort == CL_LINK_OWN && !trail->unexplained;
}

void cl_trail_follow(cl_trail *trail, cl_point moment)
{
    assert(moment.slot);
    pass_gate(trail, moment);
    while (cl_trail_ran_through(trail) && cl_graph_rest(trail->gate.origins.graph))
        pass_gate(trail, trail->hop.source);
}

bool cl_point_in_runtime(cl_graph *graph, cl_point point)
{
    return cl_vertex_at(graph, cl_vertex_at(graph, point.slot)->top)->in_runtime;
}

/* Whether a cause is no earlier than `from`, and had not run for any time by then. */
static bool is_no_further(cl_graph *graph, cl_point cause, int64_t from)
{
    return cause.time >= from && cl_gate_time(cl_vertex_at(graph, cause.slot)) >= cause.time;
}

static void skip_link(cl_trail *trail, cl_point from, cl_skipped_links *skipped)
{
    cl_trail_follow(trail, from);
    int64_t time = from.time - trail->hop.source.time;
    if (!skipped->count++ || time > skipped->longest_time) {
        skipped->longest = from;
        skipped->longest_time = time;
    }
    skipped->time += time;
    skipped->unexplained += trail->unexplained;
    skipped->unexplained +=
        cl_caveats_blind(&trail->caveats, from.slot, trail->hop.source.time, from.time).time;
}

cl_point cl_trail_onward(cl_trail *trail, int64_t from, bool skips_runtime,
                         cl_skipped_links *skipped)
{
    cl_graph *graph = trail->gate.origins.graph;
    *skipped = (cl_skipped_links){0};

    /* A sound trail passes each gate once, so this bound only stops one in a damaged file. */
    for (size_t links_left = 2 * graph->slot_count; links_left; links_left--) {
        cl_point cause = trail->hop.source;
        if (!cause.slot || !cl_graph_rest(graph))
            break;
        bool is_unwanted = skips_runtime && cl_point_in_runtime(graph, cause);
        if (!is_unwanted && !is_no_further(graph, cause, from))
            return cause;
        skip_link(trail, cause, skipped);
    }
    return (cl_point){0};
}
