/* diff.h: what changed between two runs, by name and on the critical path. See docs/compare.md. */
#ifndef CRITLINE_ANALYSIS_COMPARE_DIFF_H
#define CRITLINE_ANALYSIS_COMPARE_DIFF_H

#include "analysis/path/path.h"
#include "analysis/statistics/statistics.h"

/* All that a comparison needs of one run. It outlives the profile. */
typedef struct {
    cl_statistics statistics;
    CL_VEC(bool) is_distinctive; /* for each of those: whether its name tells programs apart */
    cl_path path;                /* its length, and the summary's names */
    cl_path_summary summary;     /* in the application scope */
} cl_diff_run;

/* The scope may choose nodes, but no window: the same times mean different things in two runs.
 * Free the run whether or not this succeeds. */
int cl_diff_run_read(cl_reader *reader, const cl_scope *scope, cl_progress *progress,
                     cl_diff_run *run, cl_error *error);
void cl_diff_run_free(cl_diff_run *run);

/* From runs[0] to runs[1]: what `critline diff --json` prints. NULL if there is no memory. */
json_t *cl_diff(const cl_diff_run runs[2]);

#endif
