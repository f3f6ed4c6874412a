/* serving.h: the run with its changes, where a rank takes whichever message comes first.
 * The run is replayed a second time, and some gates are opened sooner or later than their links
 * say:
 *
 *   in a farm (farm.h)   the master and its workers keep the pace at which it is played out
 *   elsewhere            the last of a run of requests is taken when it would be, if all of them
 *                        were taken in their new order
 *
 * It costs nothing in a profile with no such receives. A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_WHAT_IF_SERVING_SERVING_H
#define CRITLINE_ANALYSIS_WHAT_IF_SERVING_SERVING_H

#include "analysis/what_if/replay.h"

/* What is to be added to each of a replay's estimates. These need not be in rising order. */
typedef struct {
    cl_estimate end;
    cl_estimate marks[CL_MARKS];
} cl_served_run;

/* `in_order` has been run. */
void cl_serve_first_comers(const cl_replay *in_order, cl_gate *gate, cl_served_run *served);

#endif
