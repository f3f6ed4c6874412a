/* queues.h: whether it can matter that a processor takes its tasks in any order, or shares them.
 * Both can shorten a run only where its critical path queues for a processor. That is quick to
 * find, and spares most large runs the making of a plan. */
#ifndef CRITLINE_ANALYSIS_WHAT_IF_MOVING_QUEUES_H
#define CRITLINE_ANALYSIS_WHAT_IF_MOVING_QUEUES_H

#include "analysis/what_if/replay.h"

typedef struct {
    bool may_reorder; /* tasks wait for their turn while their processor is idle */
    bool may_share;   /* they wait for a busy one, and nothing shows that they are tied to it */
} cl_queues;

/* Looks at the path of a finished replay. A failure is left in the graph. */
cl_queues cl_queues_survey(const cl_replay *replay, cl_gate *gate);

#endif
