/* outlasting.h: the waits that the path comes back through only after a window has stopped. */
#ifndef CRITLINE_ANALYSIS_FINDINGS_OUTLASTING_H
#define CRITLINE_ANALYSIS_FINDINGS_OUTLASTING_H

#include "analysis/path/path.h"

typedef CL_VEC(cl_vertex_slot) cl_wait_slots;

/* Appends their `blocked` intervals on the window's nodes, in the order in which they end. A cut
 * carries those that outlast it. A failure is left in the graph. */
void cl_list_outlasting_waits(cl_graph *graph, cl_path *path, const cl_scope *window,
                              cl_wait_slots *waits);

#endif
