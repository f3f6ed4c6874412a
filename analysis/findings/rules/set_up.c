/* The calls that start and stop a library, such as MPI_Init. */
#include "analysis/findings/findings.h"

static bool take(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    return !step->gap && cl_vertex_has_role(inquiry->graph, step->slot, CL_TRAIT_SET_UP) &&
           cl_charge_step(inquiry, account, step, step->slot);
}

const cl_finding_rule cl_set_up_rule = {
    .code = "set_up",
    .extent = CL_RUN_ONLY,
    .least_percent = 10,
    .take = take,
    .subject = "Starting and stopping libraries takes",
    .names_largest = true,
    .advice = {{NULL, "This is paid once, however long the run is. To judge the program's own "
                      "work, give it more to do, or leave this out with --start and --stop."}},
};
