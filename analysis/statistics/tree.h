/* tree.h: a census's nestings as a tree, from the outermost intervals in or the innermost out. */
#ifndef CRITLINE_ANALYSIS_STATISTICS_TREE_H
#define CRITLINE_ANALYSIS_STATISTICS_TREE_H

#include "analysis/passes/passes.h"
#include "analysis/statistics/census.h"

typedef struct {
    cl_kind kind;
    const char *name;
    cl_sums sums;
    int64_t depth;
} cl_tree_line;

/* The columns that a tree's rows and the statistics' rows share. */
#define CL_SUMS_COLUMNS(row)                                                                     \
    {"kind", CL_KIND_AT(row, kind)}, {"name", CL_TEXT_AT(row, name)},                            \
        {"count", CL_INTEGER_AT(row, sums.count)}, {"total_ns", CL_INTEGER_AT(row, sums.total)}, \
        {"self_ns", CL_INTEGER_AT(row, sums.self)},                                              \
    {                                                                                            \
        "waiting_ns", CL_INTEGER_AT(row, sums.waiting)                                           \
    }

extern const cl_result_table cl_top_down_table, cl_bottom_up_table;

/* An array of rows, each followed by its children. Siblings come by total time, or by self time if
 * `bottom_up`. JSON's null if there would be over CL_MAX_NESTINGS; NULL if there is no memory.
 * Unless `run` is NULL, the rows go into its table too. */
json_t *cl_tree_rows(const cl_census *census, bool bottom_up, cl_pass_run *run);

#endif
