/* run.h: all that a comparison needs of one run. It outlives the profile. */
#ifndef CRITLINE_ANALYSIS_COMPARE_RUN_H
#define CRITLINE_ANALYSIS_COMPARE_RUN_H

#include "analysis/compare/loop_costs.h"
#include "analysis/path/path.h"
#include "analysis/statistics/statistics.h"

/* The intervals of one kind and name or, by line, those of them that have one line. */
typedef struct {
    cl_kind kind;
    const char *name;
    const char *source;  /* NULL unless by line */
    bool is_distinctive; /* its name tells programs apart */
    bool may_be_thread;  /* so its ranges, and not itself, should get the time inside them */
    cl_sums sums;
    int64_t deviation;
} cl_diff_row;

typedef CL_VEC(cl_diff_row) cl_diff_rows;

typedef struct {
    cl_diff_rows whole; /* by name, over all of the run's time */
    cl_diff_rows part;  /* in the window or by line, if `has_part` */
    bool has_part;
    cl_path path;            /* its length in the window, and the summary's names */
    cl_path_summary summary; /* in the application scope */
    cl_loop_costs loop;
    cl_statistics statistics; /* these two hold the rows' texts */
    cl_census census;
} cl_diff_run;

/* Free the run whether or not this succeeds. */
int cl_diff_run_read(cl_reader *reader, const cl_scope *scope, bool by_line, cl_progress *progress,
                     cl_diff_run *run, cl_error *error);
void cl_diff_run_free(cl_diff_run *run);

/* Whether a run that was read by line has one that ends with `wanted`; for NULL, any. */
bool cl_diff_run_has_line(const cl_diff_run *run, const char *wanted);

#endif
