/* gates.h: what an interval had to wait for before it could start, or a wait before it could end.
 * That moment is the vertex's gate (points.h), and each thing that it waited for is a link. A gate
 * opens when its last link has arrived, after a latency that is taken as fixed.
 * The path, slack and what-if all read the gates, so they agree with each other. */
#ifndef CRITLINE_ANALYSIS_GRAPH_GATES_H
#define CRITLINE_ANALYSIS_GRAPH_GATES_H

#include "analysis/graph/origins.h"
#include "analysis/graph/points.h"

typedef enum {
    CL_LINK_OWN, /* the top-level interval around it had to run up to here */
    CL_LINK_LAUNCH,
    CL_LINK_PRECONDITION,
    CL_LINK_PROCESSOR, /* what ran before it on its processor had to make way */
} cl_link_sort;

typedef struct {
    cl_point from;         /* where and when the cause left; the slot may be an event */
    int64_t arrival;       /* the same time, unless a message had to carry it */
    int64_t slack;         /* how much later it could have come at no cost */
    cl_vertex_slot origin; /* the interval behind `from`, seen through any events */
    cl_link_sort sort;
    bool is_call;     /* it leaves while its origin runs, not at that one's end */
    bool is_inferred; /* the importer guessed it */
} cl_link;

typedef struct {
    cl_origins origins;
    CL_VEC(cl_input_edge) edges;
    CL_VEC(cl_link) links;
    cl_vertex vertex;
    int64_t time;            /* when the gate opened */
    int64_t ready;           /* when it needed nothing more but a processor */
    const cl_link *last;     /* the latest link but for the processor's; NULL if none is known */
    const cl_link *deciding; /* `last`, or the processor's if that came later still */
    bool uncertain;          /* something that the log does not explain may have come later */
    bool in_cycle;           /* an input was dropped because it depends on this */
    bool keeps_order;        /* its top-level interval is the application's, not the runtime's */
} cl_gate;

/* A failure is left in the graph. */
void cl_gate_init(cl_gate *gate, cl_graph *graph);
void cl_gate_free(cl_gate *gate);

/* Fills in the gate of a vertex or an event. Pointers into the graph are invalid afterwards. */
void cl_gate_read(cl_gate *gate, cl_vertex_slot slot);

/* NULL if it has none. */
static inline const cl_link *cl_gate_processor_link(const cl_gate *gate)
{
    const cl_link *final = gate->links.count ? cl_vec_last(&gate->links) : NULL;
    return final && final->sort == CL_LINK_PROCESSOR ? final : NULL;
}

/* Whether its processor was still busy when all else was ready. */
static inline bool cl_gate_is_contended(const cl_gate *gate)
{
    return gate->deciding && gate->deciding->sort == CL_LINK_PROCESSOR &&
           gate->deciding->arrival > gate->ready;
}

/* The point on a track from which a link leaves, seen through any events. */
cl_point cl_link_source(cl_graph *graph, const cl_link *link);

#endif
