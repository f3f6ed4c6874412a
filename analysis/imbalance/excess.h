/* excess.h: the part of the critical path that is there because work was shared unevenly.
 * Work is shared in rounds: an index launch, or what a team does before a barrier or collective.
 * A round's excess is the path's time in it beyond an even share, so it is what the run can gain.
 * A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_IMBALANCE_EXCESS_H
#define CRITLINE_ANALYSIS_IMBALANCE_EXCESS_H

#include "analysis/imbalance/busy.h"
#include "analysis/imbalance/imbalance.h"

/* A step of the path in which the application's work ran. */
typedef struct {
    int64_t start;
    int64_t stop;
    int64_t id;
} cl_work_step;

typedef CL_VEC(cl_work_step) cl_work_steps;

struct cl_excess {
    cl_loads *loads;
    cl_pass_run *run;
    cl_busy busy;
    cl_work_steps steps;     /* the whole path's, in order of time */
    cl_pairs by_id;          /* (id, place in `steps`), in order */
    CL_VEC(int64_t) sums;    /* of the window's part of the steps before each of those */
    CL_VEC(int64_t) of_name; /* the excess in the window, by the number of a name */
    int64_t hidden;          /* the path's time in the window that may be a wait for any work */
    int64_t round_count;
};

/* Reads the path. Free it whether or not this succeeds. */
void cl_excess_init(cl_excess *excess, cl_loads *loads, cl_pass_run *run);
void cl_excess_free(cl_excess *excess);

/* The path's time in a load and in all that is inside it, within the window. */
int64_t cl_path_time_in(const cl_excess *excess, const cl_load *load);

/* Appends those steps, whole. */
void cl_path_steps_in(const cl_excess *excess, const cl_load *load, cl_work_steps *steps);

/* Whether the path's time in a round exceeds an even share by more than noise would. */
bool cl_exceeds_share(int64_t time, int64_t even_share);

/* Makes a row of the last `time` of a step, or of all of it if it is shorter, and adds that to a
 * name's excess. `round` has the rest of the row. Returns the time that was taken. */
int64_t cl_excess_add(cl_excess *excess, cl_excess_row round, uint32_t name, cl_work_step step,
                      int64_t time);

/* These find the excess of one launch, from its tasks in order of worker, and of every barrier. The
 * first returns the part in the window. `peers` counts the workers of the tasks' sort. */
int64_t cl_find_launch_excess(cl_excess *excess, const cl_load *const *tasks, size_t count,
                              int64_t peers);
void cl_find_barrier_excess(cl_excess *excess);

#endif
