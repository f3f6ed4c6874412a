/* loop_costs.h: what a comparison needs of one run's loop. It outlives the profile. */
#ifndef CRITLINE_ANALYSIS_COMPARE_LOOP_COSTS_H
#define CRITLINE_ANALYSIS_COMPARE_LOOP_COSTS_H

#include "analysis/compare/timings.h"
#include "analysis/iterations/iterations.h"
#include "base/intern.h"

/* A row of the table `iteration_costs`. Its texts are numbers in `texts`. */
typedef struct {
    int64_t iteration; /* its place in the list */
    int64_t time;
    int64_t interval_id;
    uint32_t cause;
    uint32_t name;
    uint32_t source; /* or 0 */
} cl_loop_cost;

typedef struct {
    cl_iterations iterations;
    int64_t first;      /* of those that are compared: in the scope's window, and no warm-up */
    cl_timings lengths; /* of those; its count is 0 if the run has no loop there */
    int64_t typical;    /* the place of the one nearest to the median */
    cl_intern texts;
    CL_VEC(cl_loop_cost) costs; /* of those iterations, in no order */
} cl_loop_costs;

/* Free the costs whether or not this succeeds. */
int cl_loop_costs_read(const cl_profile *profile, const cl_scope *scope, cl_progress *progress,
                       cl_loop_costs *loop, cl_error *error);
void cl_loop_costs_free(cl_loop_costs *loop);

/* NULL for 0. */
static inline const char *cl_loop_text(const cl_loop_costs *loop, uint32_t number)
{
    return number ? cl_intern_get(&loop->texts, number) : NULL;
}

#endif
