/* unlinked.h: the work that no chain of dependencies joins to a path.
 * Work is linked if an edge leaves its track, then or later, for a wait or a start that is linked
 * in turn. If the path waited for any other work, the log did not show it. A failure is left in the
 * graph. */
#ifndef CRITLINE_ANALYSIS_PATH_DOUBT_UNLINKED_H
#define CRITLINE_ANALYSIS_PATH_DOUBT_UNLINKED_H

#include "analysis/graph/points.h"
#include "base/sort.h"
#include "schema/result_table.h"

typedef struct {
    int64_t track_id;
    int64_t since; /* its work before this time is linked */
} cl_unlinked_track;

typedef CL_VEC(cl_unlinked_track) cl_unlinked_tracks;

extern const cl_result_table cl_unlinked_table;

/* Lists the tracks that have unlinked intervals, in order, for the path to `end`. It reads every
 * linked interval once, unless the log shows all waits or has just one track. */
void cl_find_unlinked(cl_graph *graph, cl_point end, cl_unlinked_tracks *unlinked);

/* Whether the log would have shown a wait for this top-level interval by a step on `node`. */
bool cl_would_show_wait(const cl_graph *graph, const cl_vertex *work, int64_t node);

#endif
