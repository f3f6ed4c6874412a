/* moving.h: a prediction in which work moves where the program would move it.
 * The plan (plan.h) is played under a few policies (schedule.h), each with the changes and without.
 * No policy is quite what the runtime did, so only the ratio of those two times counts. The
 * likeliest gives the prediction, and the others its range. */
#ifndef CRITLINE_ANALYSIS_WHAT_IF_MOVING_MOVING_H
#define CRITLINE_ANALYSIS_WHAT_IF_MOVING_MOVING_H

#include "analysis/what_if/replay.h"

/* How far apart the predictions are for each thing that the logs leave open. */
typedef struct {
    int64_t order;      /* in which threads take tasks, chunks and locks */
    int64_t schedule;   /* of loops that do not say theirs */
    int64_t processors; /* whether a task is tied to the one that ran it */
    bool of_processors; /* the work is a runtime's tasks, and not a team of threads' */
} cl_moving_widths;

typedef struct {
    cl_estimate end;
    cl_vertex_slot last; /* the top-level interval that ends the run */
    cl_moving_widths widths;
    int64_t mark_delays[CL_MARKS]; /* as predicted */
} cl_moved_run;

/* Takes a finished replay, and frees its gates. Returns false if no work would move, or on a
 * failure, which is left in the graph. `start` and `stop` are those of the recorded run. */
bool cl_move_work(cl_replay *replay, cl_gate *gate, int64_t start, int64_t stop,
                  cl_moved_run *moved);

#endif
