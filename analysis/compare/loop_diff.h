/* loop_diff.h: what changed in the typical iteration, line by line. See docs/compare.md. */
#ifndef CRITLINE_ANALYSIS_COMPARE_LOOP_DIFF_H
#define CRITLINE_ANALYSIS_COMPARE_LOOP_DIFF_H

#include "analysis/compare/loop_costs.h"

typedef enum { CL_ALL_BY_NAME, CL_ALL_BY_LINE, CL_LOOP_BY_LINE } cl_diff_grouping;

typedef struct {
    cl_diff_grouping by;
    const char *source; /* keeps only the lines that end so in either run; or NULL */
} cl_diff_choice;

/* The member "steady" of `critline diff --json`, which is JSON's null unless both runs have a loop.
 * NULL if there is no memory. */
json_t *cl_loop_diff(const cl_loop_costs *a, const cl_loop_costs *b, cl_diff_choice choice);

#endif
