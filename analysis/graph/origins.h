/* origins.h: what is to blame for the time at which an edge arrives, seen through any events.
 * An event happens with its last input, or if it needs any one of them with its first. Each event
 * is worked out once. */
#ifndef CRITLINE_ANALYSIS_GRAPH_ORIGINS_H
#define CRITLINE_ANALYSIS_GRAPH_ORIGINS_H

#include "analysis/graph/graph.h"

/* An input that the log does not explain may have come at any time. */
#define CL_ANY_TIME INT64_MAX

typedef struct {
    int64_t time;        /* when it left `slot`; CL_NO_TIME if that is 0 */
    int64_t doubt;       /* how late an unexplained input may have come, or CL_NO_TIME */
    cl_vertex_slot slot; /* an interval on a track, or 0 if none is known */
    uint8_t kind;        /* of the edge that left it */
    uint8_t state;       /* private */
    bool in_cycle;       /* an input was dropped to break a cycle */
} cl_origin;

typedef struct {
    cl_graph *graph;
    CL_VEC(uint32_t) event_starts; /* for each node, the place of its first event in `events` */
    CL_VEC(cl_origin) events;
    CL_VEC(cl_vertex_slot) stack;
} cl_origins;

/* A failure is left in the graph. */
void cl_origins_init(cl_origins *origins, cl_graph *graph);
void cl_origins_free(cl_origins *origins);

/* Ends the life of pointers into the graph. */
cl_origin cl_origin_of(cl_origins *origins, cl_input_edge edge);

/* Whether `a` counts as later than `b`. Of two at one time, a call made is later than an end. */
static inline bool cl_origin_is_later(const cl_origin *a, const cl_origin *b)
{
    if (a->time != b->time)
        return a->time > b->time;
    return a->kind == CL_EDGE_TRIGGER && b->kind != CL_EDGE_TRIGGER;
}

#endif
