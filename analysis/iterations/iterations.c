#include "analysis/iterations/iterations.h"

#include <stdlib.h>

int cl_iterations_get(const cl_profile *profile, const cl_scope *scope, cl_progress *progress,
                      cl_iterations *iterations, cl_error *error)
{
    (void)profile, (void)scope, (void)progress, (void)error;
    *iterations = (cl_iterations){0};
    return 0;
}

void cl_iterations_free(cl_iterations *iterations)
{
    cl_vec_free(&iterations->list);
    free(iterations->found_by);
}
