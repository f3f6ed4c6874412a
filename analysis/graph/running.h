/* running.h: when the processors were at work, whatever the path did meanwhile.
 * A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_GRAPH_RUNNING_H
#define CRITLINE_ANALYSIS_GRAPH_RUNNING_H

#include "analysis/graph/graph.h"

typedef CL_VEC(cl_lane) cl_lanes;

/* Appends every lane, in order of id, and so of track. */
void cl_lanes_list(cl_graph *graph, cl_lanes *lanes);

/* The part of such a list that is one track's. It shares the list's items: do not free it. */
cl_lanes cl_lanes_of_track(const cl_lanes *lanes, int64_t track_id);

/* A stretch in which a top-level interval was not waiting. */
typedef struct {
    int64_t start;
    int64_t stop;
    cl_vertex_slot top;
} cl_running;

typedef struct {
    int64_t start; /* the window, to which stretches are clipped */
    int64_t stop;
    bool with_runtime; /* the runtime's tasks count, beside the application's work */
    void (*visit)(void *context, cl_running running); /* it may use the graph */
    void *context;
} cl_running_visitor;

/* Visits a lane's stretches in order of time. It costs what the window holds. */
void cl_running_visit(cl_graph *graph, const cl_lane *lane, const cl_running_visitor *visitor);

/* The application's interval that ended last in some lanes, close to the end of a stretch in which
 * the interval `id` may have been waiting; or 0. That one's own lane is left out, and of nested
 * intervals it is the outermost. The very last is often a piece of tidying up, so `only_long`
 * passes over those that are far shorter than the stretch. */
cl_vertex_slot cl_last_to_end(cl_graph *graph, const cl_lanes *lanes, int64_t id, int64_t start,
                              int64_t stop, bool only_long);

#endif
