/* points.h: moments inside a top-level interval.
 * An interval and those nested in it have consecutive slots, in order of start. Each has a gate,
 * which is its start or, for a wait, its end. From a gate the thread runs on undisturbed until the
 * next slot starts. So a moment is named by its time and by the vertex whose gate came last. */
#ifndef CRITLINE_ANALYSIS_GRAPH_POINTS_H
#define CRITLINE_ANALYSIS_GRAPH_POINTS_H

#include "analysis/graph/graph.h"

typedef struct {
    int64_t time;
    cl_vertex_slot slot;
} cl_point;

static inline int64_t cl_gate_time(const cl_vertex *vertex)
{
    return cl_kind_is_wait(vertex->kind) ? vertex->stop : vertex->start;
}

/* The point at `time`, in the top-level interval that holds `slot`. A time in a wait
 * becomes the start of that wait, and one past the interval becomes its end. */
cl_point cl_point_at(cl_graph *graph, cl_vertex_slot slot, int64_t time);

/* The point at which an interval ends. */
cl_point cl_point_of_end(cl_graph *graph, cl_vertex_slot slot);

/* The point from which an interval was launched. Its slot is 0 if no interval is known to have. */
cl_point cl_point_of_launch(cl_graph *graph, cl_vertex_slot slot);

/* The innermost interval that was running just before a point. */
cl_vertex_slot cl_point_interval(cl_graph *graph, cl_point point);

/* The end of the last application interval, or failing that of the last of any kind. Its slot is 0
 * if the profile has none. */
cl_point cl_point_of_run_end(cl_graph *graph);

#endif
