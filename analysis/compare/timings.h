/* timings.h: a time that is measured in each iteration, and whether it differs between two runs by
 * more than it does from one iteration to the next. See docs/compare.md. */
#ifndef CRITLINE_ANALYSIS_COMPARE_TIMINGS_H
#define CRITLINE_ANALYSIS_COMPARE_TIMINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

enum { CL_FEWEST_TO_JUDGE = 3 };

/* Most lines are absent from most iterations' paths, so the zeros are not listed. */
typedef struct {
    CL_VEC(int64_t) times; /* none is negative; rising, once it has been summed up */
    int64_t count;         /* of iterations, which is at least that of `times`, and not 0 */

    /* Set by cl_timings_sum_up. */
    int64_t median;
    int64_t mean;
    int64_t spread; /* from the first quartile to the third */
} cl_timings;

void cl_timings_sum_up(cl_timings *timings);

typedef enum {
    CL_WITHIN_SPREAD,
    CL_IN_TYPICAL,    /* the medians differ */
    CL_IN_OCCASIONAL, /* they do not, but one run has long times again and again */
} cl_shift_extent;

typedef struct {
    cl_shift_extent extent;
    int64_t effect; /* B less A: of the medians if those differ, and else of the means */
} cl_shift;

/* What a shift is weighed against, since a small one does not count. */
typedef struct {
    int64_t iteration; /* the length of a typical one */
    bool is_unchanged; /* so time that a line gains has only moved to it from others */
} cl_yardstick;

cl_shift cl_timings_shift(const cl_timings *a, const cl_timings *b, cl_yardstick against);

#endif
