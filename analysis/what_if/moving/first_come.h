/* first_come.h: blocks that the first thread of a team to reach them runs, as OpenMP's `single`.
 * A log shows such a block only on the thread that ran it, so a plan cannot give it to another. But
 * what that could gain has a bound, by which the range is widened. */
#ifndef CRITLINE_ANALYSIS_WHAT_IF_MOVING_FIRST_COME_H
#define CRITLINE_ANALYSIS_WHAT_IF_MOVING_FIRST_COME_H

#include "analysis/what_if/changes.h"

/* The most that the changed run could gain if other threads reached such blocks first. A failure is
 * left in the graph. */
int64_t cl_first_come_gain(cl_changes *changes);

#endif
