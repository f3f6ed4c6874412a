/* walk.h: the critical path, found by walking backwards, always to the cause that came last. */
#ifndef CRITLINE_ANALYSIS_PATH_WALK_H
#define CRITLINE_ANALYSIS_PATH_WALK_H

#include <assert.h>

#include "analysis/graph/points.h"

#define CL_GAP_REASONS(X)                                                        \
    X(LAUNCH, "launch")                                                          \
    X(TRIGGER, "trigger")                                                        \
    X(DISPATCH, "dispatch")                                                      \
    X(NETWORK, "network")                                                        \
    X(UNKNOWN, "unknown")                                                        \
    /* The walk gives neither of the last two: see doubt.h and descheduled.h. */ \
    X(STALL, "stall")                                                            \
    X(DESCHEDULED, "descheduled")

#define CL_GAP_CONSTANT(name, text) CL_GAP_##name,
typedef enum { CL_NO_GAP, CL_GAP_REASONS(CL_GAP_CONSTANT) CL_GAP_COUNT } cl_gap_reason;

const char *cl_gap_reason_name(cl_gap_reason reason);

/* Why a step may not be on the true path. Of these the walk gives only the first: see doubt.h. */
#define CL_DOUBTS(X)        \
    X(INFERRED, "inferred") \
    X(BLIND, "blind")       \
    X(UNSURE, "unsure")     \
    X(ABSENT, "absent")

#define CL_DOUBT_CONSTANT(name, text) CL_DOUBT_##name,
typedef enum { CL_NO_DOUBT, CL_DOUBTS(CL_DOUBT_CONSTANT) CL_DOUBT_COUNT } cl_doubt;

/* A gap for which the logs give no cause, or none that accounts for its length. */
static inline bool cl_gap_is_unexplained(cl_gap_reason reason)
{
    return reason == CL_GAP_UNKNOWN || reason == CL_GAP_STALL;
}

/* A step lasts until the next one starts, and is never empty. */
typedef struct {
    int64_t start;
    cl_vertex_slot slot; /* what ran; for a gap, what it held up */
    uint8_t gap;
    bool in_runtime; /* the application's view merges it into a `runtime` step */
    uint8_t doubt;   /* never on a gap that is unexplained in itself */
} cl_walk_step;

typedef struct {
    CL_VEC(cl_walk_step) steps; /* in order of time */
    int64_t start;
    int64_t stop;
    int64_t cycles;    /* places where the walk had to break a cycle */
    int64_t dead_ends; /* places where the only known cause was what ran before */
} cl_walk;

/* The path from the start of the run to a point. A failure is left in the graph. */
void cl_walk_to(cl_graph *graph, cl_point end, cl_walk *walk);

static inline int64_t cl_walk_stop(const cl_walk *walk, size_t step)
{
    assert(step < walk->steps.count);
    return step + 1 < walk->steps.count ? walk->steps.items[step + 1].start : walk->stop;
}

#endif
