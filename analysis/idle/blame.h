/* blame.h: what a processor waited for during one idle stretch.
 * It follows the deciding causes back from the gate that ended the stretch, as the critical path
 * does, and stops where the stretch began. A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_IDLE_BLAME_H
#define CRITLINE_ANALYSIS_IDLE_BLAME_H

#include "analysis/graph/gates.h"
#include "analysis/sources/subjects.h"

#define CL_IDLE_CAUSES(X)                                                      \
    X(WORK, "work", "waiting for other work")                                  \
    X(COPY, "copy", "waiting for copies")                                      \
    X(RUNTIME, "runtime", "waiting for the runtime")                           \
    X(MAPPER, "mapper", "waiting for the mapper")                              \
    X(MESSAGE, "message", "waiting for messages")                              \
    X(LAUNCHER_BUSY, "launcher_busy", "while the launching task was busy")     \
    X(LAUNCHER_BLOCKED, "launcher_blocked", "while the launching task waited") \
    X(START_UP, "start_up", "in start-up")                                     \
    X(FINISHED, "finished", "after its last task")                             \
    X(UNUSED, "unused", "on processors that never get work")                   \
    X(UNKNOWN, "unknown", "for no logged reason")

#define CL_IDLE_CONSTANT(name, code, text) CL_IDLE_##name,
typedef enum { CL_IDLE_CAUSES(CL_IDLE_CONSTANT) CL_IDLE_CAUSE_COUNT } cl_idle_cause;

/* A part of an idle stretch. */
typedef struct {
    cl_idle_cause cause;
    cl_vertex_slot slot; /* what ran meanwhile or, in a gap, what was held up; 0 if nothing was */
    int64_t start;
    int64_t stop;
} cl_blame;

typedef struct {
    cl_gate gate;
    int64_t shortest_stall; /* a gap this long is not explained by what came before it */
    void (*visit)(void *context, cl_blame blame); /* it may use the graph */
    void *context;
    bool lacks_events; /* then a gap may be a wait for anything, and not only for the runtime */
} cl_tracer;

/* Visits parts that together cover the time from `start` to the gate of `slot`, the latest first.
 * What is left after `most_gates` is of unknown cause. */
void cl_trace_idle(cl_tracer *tracer, cl_vertex_slot slot, int64_t start, int64_t most_gates);

#endif
