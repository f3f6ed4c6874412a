/* hop.h: one move backwards along a critical path, from a gate to the cause that decided it.
 * The walk and `why` both move in this way, so they cannot disagree. */
#ifndef CRITLINE_ANALYSIS_PATH_HOP_H
#define CRITLINE_ANALYSIS_PATH_HOP_H

#include "analysis/graph/gates.h"
#include "analysis/path/walk.h"

/* A hop crosses two gaps, either of which may be empty: one for `reason` from the source until
 * `ready`, and a dispatch from then until `running`. */
typedef struct {
    const cl_link *link; /* one of the gate's; NULL where the logs give no cause */
    cl_point source;     /* where the path goes on; with no link, slot 0 at the run's start */
    cl_gap_reason reason;
    int64_t ready;
    int64_t running;
} cl_hop;

/* Leaves a gate that has been read, for a path that is known from `time` on. A path that `repeats`
 * a gate is in a cycle, and leaves it by the latest cause that is really earlier. */
cl_hop cl_hop_from(const cl_gate *gate, int64_t time, bool repeats);

#endif
