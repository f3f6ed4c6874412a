/* walk.h: the critical path, found by walking backwards, always to the cause that came last. */
#ifndef CRITLINE_ANALYSIS_PATH_WALK_H
#define CRITLINE_ANALYSIS_PATH_WALK_H

#include <assert.h>

#include "analysis/graph/points.h"

#define CL_GAP_REASONS(X)   \
    X(LAUNCH, "launch")     \
    X(TRIGGER, "trigger")   \
    X(DISPATCH, "dispatch") \
    X(NETWORK, "network")   \
    X(UNKNOWN, "unknown")

#define CL_GAP_CONSTANT(name, text) CL_GAP_##name,
typedef enum { CL_NO_GAP, CL_GAP_REASONS(CL_GAP_CONSTANT) CL_GAP_COUNT } cl_gap_reason;

const char *cl_gap_reason_name(cl_gap_reason reason);

/* A step lasts until the next one starts, and is never empty. */
typedef struct {
    int64_t start;
    cl_vertex_slot slot; /* what ran; for a gap, what it held up */
    uint8_t gap;
    bool in_runtime; /* the application's view merges it into a `runtime` step */
    bool inferred;   /* it stands in for a wait whose cause the log does not give */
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
