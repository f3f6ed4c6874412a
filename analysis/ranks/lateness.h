/* lateness.h: the stretches of the critical path by which a rank kept others waiting.
 * A hold-up is a moment on the path that other ranks waited for. Its stretches are what the late
 * rank took beyond the median waiter, so they are what the run would gain if it were like that one.
 * The pass `imbalance` writes the tables, for the whole run. See docs/imbalance.md. */
#ifndef CRITLINE_ANALYSIS_RANKS_LATENESS_H
#define CRITLINE_ANALYSIS_RANKS_LATENESS_H

#include "analysis/passes/passes.h"

/* Rows are in order of start. Those of different hold-ups may overlap. */
typedef struct {
    int64_t hold_up; /* its number, from 1 */
    int64_t interval_id;
    bool is_gap; /* the time went by before that interval, not in it */
    int64_t start;
    int64_t stop;
    int64_t taken;     /* by that name and line on the late rank, since it met the median waiter */
    int64_t usual;     /* by the same on that waiter */
    int64_t wait_id;   /* that waiter's */
    bool is_by_totals; /* `usual` is `taken` times the others' share of it over the whole run */
} cl_late_stretch;

/* A wait for a hold-up that has stretches. Rows are in order of hold-up. */
typedef struct {
    int64_t hold_up;
    int64_t wait_id;
    int64_t time;
} cl_late_wait;

extern const cl_result_table cl_late_stretch_table, cl_late_wait_table;

/* Whether its nodes may wait for each other in messages and collectives. */
static inline bool cl_run_has_ranks(const cl_profile *profile)
{
    return profile->node_count > 1 && !cl_run_uses(&profile->traits, CL_USES_MAPPED_TASKS);
}

/* Adds the rows of both tables. A failure is left in the run's graph. */
void cl_find_lateness(cl_pass_run *run);

#endif
