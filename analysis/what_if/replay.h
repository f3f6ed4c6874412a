/* replay.h: the run with its changes, if all work stays where and in the order that it ran.
 * It goes once through the gates (gates.h), and keeps 33 bytes for each. Times are kept as delays
 * from the recorded ones, so a run with no change comes out exactly as it was recorded. */
#ifndef CRITLINE_ANALYSIS_WHAT_IF_REPLAY_H
#define CRITLINE_ANALYSIS_WHAT_IF_REPLAY_H

#include "analysis/what_if/marks.h"

typedef struct {
    cl_estimate delay;  /* how much later than recorded it opens */
    int64_t busy_since; /* since when its processor has then been busy, as predicted */
} cl_replayed_gate;

/* Gives the delay with which a gate opens, given the one that its links would give it. */
typedef cl_estimate cl_gate_adjuster(void *context, cl_vertex_slot slot, cl_estimate delay);

typedef struct {
    cl_changes *changes;
    cl_point chosen_end; /* with no slot, the end of the application's work */
    cl_mark marks[CL_MARKS];
    cl_gate_adjuster *adjust; /* or NULL */
    void *adjust_context;
    CL_VEC(cl_replayed_gate) gates; /* by slot */
    CL_VEC(bool) goes_first; /* by slot: a task of the runtime that overtakes the one before it */
    /* By scale number, the intervals and gaps that it names, of those that were replayed. */
    int64_t matches[CL_MOST_SCALES + 1];
    cl_spans scaled_stalls;
    cl_estimate end;
    cl_point last; /* the end of what ends the predicted run; it has no slot in an empty one */
} cl_replay;

/* Set the first two fields, and the times of the marks, before this. A failure is left in the
 * graph. */
void cl_replay_run(cl_replay *replay, cl_gate *gate);
void cl_replay_free(cl_replay *replay);

/* How much later than recorded a point is reached. Its gate must have been replayed. */
cl_estimate cl_replay_delay_at(const cl_replay *replay, cl_point point);

/* A predicted time in which a gate has all but its processor. */
typedef struct {
    int64_t start;
    int64_t stop;
    int64_t busy_since; /* the processor has been busy from then until the stop */
} cl_queue_wait;

typedef void cl_queue_visitor(void *context, const cl_gate *gate, cl_queue_wait wait);

/* Visits those on the predicted critical path, from its end backwards. A visitor may use the graph.
 */
void cl_replay_visit_queues(const cl_replay *replay, cl_gate *gate, cl_queue_visitor *visit,
                            void *context);

#endif
