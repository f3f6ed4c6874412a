/* changes.h: how much longer each stretch of the recorded run takes under the scales.
 * Running time is multiplied by its factor. But a stretch that the logs do not explain may have
 * been a wait for whatever scaled work ran meanwhile. At best it shrinks by what that work saves,
 * and hides any slow-down. At worst it grows by what that work adds, and hides any speed-up. So
 * scaling little work keeps the range narrow even in a poor log. A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_WHAT_IF_CHANGES_H
#define CRITLINE_ANALYSIS_WHAT_IF_CHANGES_H

#include "analysis/graph/gates.h"
#include "analysis/graph/lost_time.h"
#include "analysis/graph/running.h"
#include "analysis/what_if/coverage.h"
#include "analysis/what_if/spans.h"

/* A time at best, as predicted and at worst, which are in rising order. */
typedef struct {
    int64_t low;
    int64_t likely;
    int64_t high;
} cl_estimate;

/* Keeps sums from overflowing, whatever the factors. */
static inline int64_t cl_bounded_time(int64_t time)
{
    return CL_MAX(CL_MIN(time, 4 * CL_MAX_TIME), -4 * CL_MAX_TIME);
}

static inline cl_estimate cl_estimate_add(cl_estimate a, cl_estimate b)
{
    return (cl_estimate){cl_bounded_time(a.low + b.low), cl_bounded_time(a.likely + b.likely),
                         cl_bounded_time(a.high + b.high)};
}

static inline cl_estimate cl_estimate_shift(cl_estimate estimate, int64_t by)
{
    return cl_estimate_add(estimate, (cl_estimate){by, by, by});
}

static inline cl_estimate cl_estimate_min(cl_estimate a, cl_estimate b)
{
    return (cl_estimate){CL_MIN(a.low, b.low), CL_MIN(a.likely, b.likely), CL_MIN(a.high, b.high)};
}

static inline cl_estimate cl_estimate_max(cl_estimate a, cl_estimate b)
{
    return (cl_estimate){CL_MAX(a.low, b.low), CL_MAX(a.likely, b.likely), CL_MAX(a.high, b.high)};
}

/* What the critical path says of the logs. The spans are sealed. */
typedef struct {
    cl_spans stalls;
    cl_spans
        unexplained; /* its other steps that are not explained, which cast doubt on all threads */
    int64_t shortest_stall; /* or 0 if no gap is one */
} cl_path_doubts;

typedef struct {
    cl_graph *graph;
    cl_scope scope; /* only time inside it is scaled */
    const cl_path_doubts *doubts;
    cl_targets targets;
    cl_coverage coverage;
    cl_lost_time lost;
    cl_lanes lanes; /* for cl_is_stall */
    /* By scale number, when its work ran, and the part of that in which the path is unexplained. */
    cl_spans running[CL_MOST_SCALES + 1];
    cl_spans running_unexplained[CL_MOST_SCALES + 1];
    int64_t doubts_start; /* all of the latter lies between these two */
    int64_t doubts_stop;
    bool frees_cores; /* while this is set, only set-up waits for a core */
    int64_t total;    /* all that they add to running times, and all that they take away */
} cl_changes;

/* Set the first three fields before this. Free the changes whether or not it fails. */
void cl_changes_find(cl_changes *changes, const cl_scale *scales, size_t count);
void cl_changes_free(cl_changes *changes);

/* The most that the scales can take from the time between two points, and the most that they can
 * add to it, as `low` and `high`. */
cl_estimate cl_change_bounds(const cl_changes *changes, int64_t start, int64_t stop);

/* The change in the running from the gate of a point's slot up to the point. */
cl_estimate cl_change_of_running(cl_changes *changes, cl_point point);

/* Time at a gate in which nothing ran. It is empty unless it starts before it stops. */
typedef struct {
    int64_t start;
    int64_t stop;
    cl_gap_reason reason;
} cl_gap;

/* A gate has three sorts, which come in this order: while one link is on its way, from the last
 * link's arrival until it is ready, and from having a processor too until it opens. */
cl_gap cl_gap_in_transit(cl_changes *changes, const cl_gate *gate, const cl_link *link);
cl_gap cl_gap_until_ready(cl_changes *changes, const cl_gate *gate);
cl_gap cl_gap_until_open(cl_changes *changes, const cl_gate *gate);

/* The scale that holds for a gap at the gate of `slot`. It is 0 for one outside the scope. */
cl_scale_number cl_scale_at_gap(cl_changes *changes, cl_vertex_slot slot, cl_gap gap);

cl_estimate cl_change_of_gap(cl_changes *changes, cl_vertex_slot slot, cl_gap gap);

/* The delay after a gap, given that before it. A stall on the path is an event that came late, and
 * need not move with its known cause: so it may swallow a change, up to its own length. */
cl_estimate cl_delay_after_gap(cl_changes *changes, cl_vertex_slot slot, cl_gap gap,
                               cl_estimate delay);

#endif
