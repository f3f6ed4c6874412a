/* doubt.h: the parts of a walked path that the logs do not explain, though no cause is missing.
 * A stretch is explained only if the logs show what ran, and that nothing unseen held it up. Call
 * the four functions in their order here. Each may split steps. A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_PATH_DOUBT_DOUBT_H
#define CRITLINE_ANALYSIS_PATH_DOUBT_DOUBT_H

#include "analysis/graph/running.h"
#include "analysis/path/doubt/unlinked.h"
#include "analysis/path/walk.h"

/* No shorter gap is a stall, in any run. */
enum { CL_SHORTEST_STALL_NS = 1000000 };

/* Marks the steps in calls that may hide a wait: as absent if one had to do with a rank that is not
 * in the profile, and as blind if the log does not follow such calls. */
void cl_mark_hidden_waits(cl_graph *graph, cl_walk *walk);

/* Gives the reason `stall` to gaps that are far longer than the path's usual ones, and returns how
 * long a gap must be for that. */
int64_t cl_mark_stalls(cl_graph *graph, cl_walk *walk);

/* Whether a step that lasts until `stop` is a stall, on a path for which that gave `shortest`.
 * If it needs every lane and `lanes` is empty, it lists them there for later calls. */
bool cl_is_stall(cl_graph *graph, cl_lanes *lanes, const cl_walk_step *step, int64_t stop,
                 int64_t shortest);

/* Marks as blind the steps during which unlinked tracks were at work. Leaves in the list only the
 * tracks that were. */
void cl_mark_blind(cl_graph *graph, cl_walk *walk, cl_unlinked_tracks *unlinked);

/* Marks as unsure the steps that lead up to an unknown gap as long as a stall, while other work ran
 * beside them. That work may be what the gap really waited for. */
void cl_mark_unsure(cl_graph *graph, cl_walk *walk, int64_t shortest_stall);

/* The rest is for those four. Spans are (start, stop), in order and with time between them. */

/* The spans within which a step is in doubt, or NULL. */
typedef const cl_pairs *cl_spans_of_step(void *context, const cl_walk_step *step);

/* Gives the doubt to the parts of steps that lie in their spans, and are explained so far. */
void cl_cast_doubt(cl_graph *graph, cl_walk *walk, cl_doubt doubt, cl_spans_of_step *spans_of,
                   void *context);

#endif
