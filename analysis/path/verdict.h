/* verdict.h: what `why` decides about a gate, before it is put into words. The route and an
 * exported site both take their answers from here. A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_PATH_VERDICT_H
#define CRITLINE_ANALYSIS_PATH_VERDICT_H

#include "analysis/path/trail.h"

/* An interval at a moment. Its slot is 0 for none. */
typedef struct {
    int64_t time;
    cl_vertex_slot slot;
} cl_mention;

/* The innermost interval at a point, which may be none. */
cl_mention cl_mention_of(cl_graph *graph, cl_point point);

typedef struct {
    cl_mention launched_by;
    cl_mention waited_for;
    cl_mention held_by;
    cl_mention awaited_call;   /* the other rank's call that came last of all that it needed */
    const cl_link *decided_by; /* one of the gate's, or NULL */
} cl_verdict;

/* The gate has been read. */
cl_verdict cl_verdict_of(cl_gate *gate);

/* By sort, the member of an answer that names such a link. */
extern const char *const cl_link_words[CL_LINK_PROCESSOR + 1];

/* The vertex whose gate answers a question about `slot`: itself, the next one, or its top. */
cl_vertex_slot cl_slot_with_gate(cl_graph *graph, cl_vertex_slot slot);

/* Whether the logs hide a wait in the link that the trail has just passed. */
bool cl_link_hides_wait(const cl_trail *trail, cl_blind_time blind);

/* If they do, what ended just before the work went on. That may search every lane. */
cl_mention cl_guess_of(cl_trail *trail, cl_blind_time blind);

#endif
