/* nested_tasks.h: tasks that a log shows only as ranges inside the threads that ran them.
 * A plan cannot give those to another thread. But what that could gain has a bound, by which the
 * range is widened. */
#ifndef CRITLINE_ANALYSIS_WHAT_IF_MOVING_NESTED_TASKS_H
#define CRITLINE_ANALYSIS_WHAT_IF_MOVING_NESTED_TASKS_H

#include "analysis/what_if/changes.h"

/* The soonest that the changed run could end if such tasks moved. It ends at `unmoved` if they
 * stay, and the recorded one at `recorded`. A failure is left in the graph. */
int64_t cl_end_if_nested_tasks_moved(cl_changes *changes, int64_t recorded, int64_t unmoved);

#endif
