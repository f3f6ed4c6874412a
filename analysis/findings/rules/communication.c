/* A GPU program's collectives, and its copies between devices. */
#include "analysis/findings/findings.h"

static bool take(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    return cl_activity_of(&inquiry->names, step->slot, step->gap) == CL_ACTIVITY_COMMUNICATION &&
           cl_charge_step(inquiry, account, step, step->slot);
}

const cl_finding_rule cl_communication_rule = {
    .code = "communication",
    .only_for = CL_USES_GPU_STREAMS,
    .least_percent = 5,
    .take = take,
    .subject = "Communication takes",
    .names_largest = true,
    .advice = {{NULL, "Overlap collectives with computation, or send less. A collective also "
                      "lasts until its slowest rank arrives, so compare the ranks."}},
};
