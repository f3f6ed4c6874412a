/* shared_cores.h: ranks that spin while they wait keep others off their cores. A change moves those
 * waits, so what the run lost to them may be lost elsewhere, or not at all. */
#ifndef CRITLINE_ANALYSIS_WHAT_IF_SHARED_CORES_H
#define CRITLINE_ANALYSIS_WHAT_IF_SHARED_CORES_H

#include "analysis/what_if/replay.h"

/* What to add to the estimate of a replay that has been run. At best the changed run loses nothing
 * after set-up; at worst it loses as much again as the recorded path did. Neither is more than the
 * change itself. A failure is left in the graph. */
cl_estimate cl_doubt_of_shared_cores(const cl_replay *replay, cl_gate *gate, int64_t end_id);

#endif
