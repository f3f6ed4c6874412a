/* coverage.h: which scale holds for each interval.
 * A scale covers what it names and what is nested in that. On a range or a construct it also covers
 * the work that this starts and then waits for, and so on downwards. The innermost scale holds.
 * It takes a byte for each interval, and for a moment four more if a range is scaled. */
#ifndef CRITLINE_ANALYSIS_WHAT_IF_COVERAGE_H
#define CRITLINE_ANALYSIS_WHAT_IF_COVERAGE_H

#include "analysis/scope/scope.h"
#include "analysis/what_if/targets.h"

typedef struct {
    uint8_t number : 7;   /* a cl_scale_number */
    uint8_t is_named : 1; /* the scale names this interval, and not just one around it */
} cl_cover;

typedef struct {
    CL_VEC(cl_cover) by_slot;
    /* By scale number, the top-level intervals in the scope that its ranges start. */
    int64_t awaited[CL_MOST_SCALES + 1];
    int64_t not_awaited[CL_MOST_SCALES + 1];
    int64_t places[CL_MOST_SCALES + 1]; /* the calls in the scope whose code before it scales */
} cl_coverage;

/* A failure is left in the targets' graph. Free the coverage in either case. */
void cl_coverage_find(cl_coverage *coverage, cl_targets *targets, const cl_scope *scope);
void cl_coverage_free(cl_coverage *coverage);

#endif
