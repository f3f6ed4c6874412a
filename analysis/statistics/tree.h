/* tree.h: a census's nestings as a tree, from the outermost intervals in or the innermost out. */
#ifndef CRITLINE_ANALYSIS_STATISTICS_TREE_H
#define CRITLINE_ANALYSIS_STATISTICS_TREE_H

#include "analysis/statistics/census.h"
#include "base/json.h"

/* An array of rows, each followed by its children. Siblings come by total time, or by self time if
 * `bottom_up`. JSON's null if there would be over CL_MAX_NESTINGS; NULL if there is no memory. */
json_t *cl_tree_rows(const cl_census *census, bool bottom_up);

/* The members that rows of trees and of tables share. */
json_t *cl_sums_json(const cl_census *census, uint32_t label, const cl_sums *sums);

#endif
