/* line_costs.h: the cost of every source line in each iteration of a run's loop. */
#ifndef CRITLINE_ANALYSIS_CODE_LINE_COSTS_H
#define CRITLINE_ANALYSIS_CODE_LINE_COSTS_H

#include "analysis/passes/results.h"
#include "analysis/scope/scope.h"

/* The rows of the report's `by_source`, and then those for which that had no room, the costliest
 * first. `steady` is of the report about this scope. NULL on failure. */
json_t *cl_loop_line_costs(cl_reader *reader, const cl_scope *scope, const json_t *steady,
                           cl_progress *progress, cl_error *error);

#endif
