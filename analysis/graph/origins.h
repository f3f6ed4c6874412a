/* origins.h: the interval that decided when an edge arrived, seen through any events in between.
 * An event happens when its last input has come or, if any one input is enough, when the first has.
 * Each event is worked out once, and remembered. */
#ifndef CRITLINE_ANALYSIS_GRAPH_ORIGINS_H
#define CRITLINE_ANALYSIS_GRAPH_ORIGINS_H

#include "analysis/graph/points.h"

/* An input that the log does not explain may have come at any time. */
#define CL_ANY_TIME INT64_MAX

typedef struct {
    int64_t time;        /* when it left `slot`; CL_NO_TIME if that is 0 */
    int64_t doubt;       /* how late an unexplained input may have come, or CL_NO_TIME */
    cl_vertex_slot slot; /* an interval on a track, or 0 if none is known */
    uint8_t kind;        /* of the edge that left it */
    uint8_t state;       /* private to origins.c */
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

/* Pointers into the graph are invalid afterwards. */
cl_origin cl_origin_of(cl_origins *origins, cl_input_edge edge);

/* The point at which a path to the interval with this id ends, or for 0 the run's path. An instance
 * matters for when it was allocated, and an event for what it comes down to. */
cl_point cl_point_of_subject(cl_graph *graph, int64_t id);

#endif
