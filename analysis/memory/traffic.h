/* traffic.h: the bytes that moved from each memory to each other one, and between ranks. */
#ifndef CRITLINE_ANALYSIS_MEMORY_TRAFFIC_H
#define CRITLINE_ANALYSIS_MEMORY_TRAFFIC_H

#include "analysis/scope/scope.h"
#include "base/progress.h"

/* What moved in the window, from or to a memory of the scope's nodes. A transfer's bytes are spread
 * evenly over its time, so that the answers for adjoining windows add up exactly. */
json_t *cl_traffic(cl_reader *reader, const cl_scope *scope, cl_progress *progress,
                   cl_error *error);

/* The node with which a memory's name begins, as "n3 System 0" does. Negative if there is none. */
int64_t cl_node_of_memory(const char *name);

#endif
