/* marks.h: a few times of the recorded run, and how much later a prediction reaches them.
 * A time stands for the application's intervals that end then or, if none does, that start then.
 * A replay shows the marks each vertex that it visits, and then gives them their delays. */
#ifndef CRITLINE_ANALYSIS_WHAT_IF_MARKS_H
#define CRITLINE_ANALYSIS_WHAT_IF_MARKS_H

#include "analysis/what_if/changes.h"

enum { CL_MARKS = 3 };

typedef struct {
    int64_t time;                 /* or CL_NO_TIME, for a mark that is not used */
    CL_VEC(cl_vertex_slot) ended; /* the intervals that end then */
    cl_vertex_slot started;       /* one that starts then, or 0 */
    cl_point point; /* of those, the one predicted to come last; it may have no slot */
    cl_estimate delay;
} cl_mark;

/* A failure is left in the graph. */
static inline void cl_mark_note(cl_mark *mark, cl_graph *graph, cl_vertex_slot slot,
                                const cl_vertex *vertex)
{
    if ((vertex->stop != mark->time && vertex->start != mark->time) || vertex->in_runtime ||
        vertex->kind == CL_KIND_EVENT || cl_kind_is_wait(vertex->kind))
        return;
    if (vertex->stop == mark->time)
        cl_graph_allocated(graph, cl_vec_push(&mark->ended, slot));
    else
        mark->started = slot;
}

#endif
