/* descheduled.h: the parts of a walked path in which a thread could have run, but had no core. */
#ifndef CRITLINE_ANALYSIS_PATH_DESCHEDULED_H
#define CRITLINE_ANALYSIS_PATH_DESCHEDULED_H

#include "analysis/path/walk.h"

/* Takes that time out of each step, and makes it a gap with the reason `descheduled`. The logs give
 * its length but not its place, so it is put at the step's end. A failure is left in the graph. */
void cl_mark_descheduled(cl_graph *graph, cl_walk *walk);

#endif
