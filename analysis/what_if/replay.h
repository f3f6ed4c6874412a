/* replay.h: the run with its changes, if all work stays where and in the order that it ran.
 * It goes once through the gates (gates.h), and keeps 32 bytes for each. Times are kept as delays
 * from the recorded ones, so a run with no change comes out exactly as it was recorded. */
#ifndef CRITLINE_ANALYSIS_WHAT_IF_REPLAY_H
#define CRITLINE_ANALYSIS_WHAT_IF_REPLAY_H

#include "analysis/what_if/changes.h"

typedef struct {
    cl_estimate delay;  /* how much later than recorded it opens */
    int64_t busy_since; /* since when its processor has then been busy, as predicted */
} cl_replayed_gate;

typedef struct {
    cl_changes *changes;
    cl_point chosen_end;            /* with no slot, the end of the application's work */
    CL_VEC(cl_replayed_gate) gates; /* by slot */
    /* By scale number, the intervals and gaps that it names, of those that were replayed. */
    int64_t matches[CL_MOST_SCALES + 1];
    cl_estimate end;
    cl_vertex_slot last; /* the top-level interval that ends the predicted run, or 0 for none */
} cl_replay;

/* Set the first two fields before this. A failure is left in the graph. */
void cl_replay_run(cl_replay *replay, cl_gate *gate);
void cl_replay_free(cl_replay *replay);

/* How much later than recorded a point comes. Its gate must have been replayed. */
cl_estimate cl_replay_delay_at(const cl_replay *replay, cl_point point);

#endif
