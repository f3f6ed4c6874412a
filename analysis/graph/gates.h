/* gates.h: what had to happen before control could pass a vertex's gate (points.h).
 * The path, slack and what-if all stand on this one account, so they agree with each other.
 * A gate opens with the last of its links, after a latency that is taken as fixed. */
#ifndef CRITLINE_ANALYSIS_GRAPH_GATES_H
#define CRITLINE_ANALYSIS_GRAPH_GATES_H

#include "analysis/graph/origins.h"
#include "analysis/graph/points.h"

typedef enum {
    CL_LINK_OWN, /* the same interval's running up to here */
    CL_LINK_LAUNCH,
    CL_LINK_PRECONDITION,
    CL_LINK_PROCESSOR, /* the previous occupant */
} cl_link_sort;

typedef struct {
    cl_point from;         /* its slot may be an event */
    int64_t arrival;       /* later than the time that it left, if it is a message */
    int64_t slack;         /* how much later it could have come at no cost */
    cl_vertex_slot origin; /* what `from` comes down to, on a track */
    cl_link_sort sort;
    bool is_call;     /* it leaves from the middle of its origin */
    bool is_inferred; /* the log does not say it */
} cl_link;

typedef struct {
    cl_origins origins;
    CL_VEC(cl_input_edge) edges;
    CL_VEC(cl_link) links;
    cl_vertex vertex;
    int64_t time;            /* when control passed */
    int64_t ready;           /* when it needed nothing more but a processor */
    const cl_link *last;     /* the last to come, the processor aside; NULL if none is known */
    const cl_link *deciding; /* that, or the processor if it was free later still */
    bool uncertain;          /* something that the log does not explain may have come later */
    bool in_cycle;           /* an input was dropped because it depends on this */
    bool keeps_order;        /* it is in the application's work, even if in a call of the runtime */
} cl_gate;

/* A failure is left in the graph. */
void cl_gate_init(cl_gate *gate, cl_graph *graph);
void cl_gate_free(cl_gate *gate);

/* Fills in the gate of a vertex or an event. Ends the life of pointers into the graph. */
void cl_gate_read(cl_gate *gate, cl_vertex_slot slot);

/* Whether the previous occupant was still running when all else was ready. */
static inline bool cl_gate_is_contended(const cl_gate *gate)
{
    return gate->deciding && gate->deciding->sort == CL_LINK_PROCESSOR &&
           gate->deciding->arrival > gate->ready;
}

/* How long the interval was at work before its start. A dependent partitioning is logged as ready
 * only when most of it is done. */
int64_t cl_gate_lead(const cl_gate *gate);

/* The point on a track that a link comes down to. */
cl_point cl_link_source(cl_graph *graph, const cl_link *link);

#endif
