/* before_calls.h: scales such as "the code before MPI_Send at heat.c:12=0.5".
 * They hold for a thread's time in no range, up to such a call (analysis/ranks/places.h). A failure
 * is left in the graph. */
#ifndef CRITLINE_ANALYSIS_WHAT_IF_BEFORE_CALLS_H
#define CRITLINE_ANALYSIS_WHAT_IF_BEFORE_CALLS_H

#include "analysis/what_if/targets.h"

/* Returns whether the scale's target is of this sort. If so, it is taken. */
bool cl_take_place(cl_targets *targets, cl_scale_number number);

/* The scale for the code before this interval, or 0. Of several that fit, the last holds. */
cl_scale_number cl_scale_before(cl_targets *targets, cl_vertex_slot call);

/* The scale for a stretch of an interval's own time that ends at `stop`, or 0. */
cl_scale_number cl_scale_of_place(cl_targets *targets, cl_vertex_slot slot, int64_t stop);

/* Once every interval has been asked about, this fails for a call that none of them was. */
void cl_targets_require_places(cl_targets *targets);

#endif
