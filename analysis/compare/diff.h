/* diff.h: what changed between two runs: in the typical iteration, by name or line, and on the
 * critical path. See docs/compare.md. */
#ifndef CRITLINE_ANALYSIS_COMPARE_DIFF_H
#define CRITLINE_ANALYSIS_COMPARE_DIFF_H

#include "analysis/compare/loop_diff.h"
#include "analysis/compare/run.h"

/* From runs[0] to runs[1]: what `critline diff --json` prints. They must have been read by line if
 * the choice is CL_ALL_BY_LINE, and only then. NULL if there is no memory. */
json_t *cl_diff(const cl_diff_run runs[2], cl_diff_choice choice);

#endif
