/* The statistics of the whole run, as a table and as two trees. */
#include "analysis/passes/passes.h"
#include "analysis/statistics/statistics.h"

static int find_statistics(cl_pass_run *run, cl_error *error)
{
    cl_census census;
    int status =
        cl_census_region(run->graph.reader, &CL_WHOLE_RUN, run->graph.progress, &census, error);
    for (cl_statistics_view view = 0; !status && view < CL_VIEW_COUNT; view++)
        status =
            cl_pass_add_document(run, cl_view_document(view), cl_view_json(&census, view), error);
    cl_census_free(&census);
    return status;
}

const cl_pass cl_statistics_pass = {
    .name = "statistics",
    .summary = "counts, times and percentiles for each kind and name, and how they nest",
    .stage = "Gathering statistics",
    .documents = "statistics top_down bottom_up",
    .revision = 1,
    .run = find_statistics,
};
