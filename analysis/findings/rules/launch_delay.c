/* Gaps before work starts on a GPU. */
#include "analysis/findings/findings.h"

static bool take(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    return cl_activity_of(&inquiry->names, step->slot, step->gap) == CL_ACTIVITY_LAUNCH &&
           cl_charge_step(inquiry, account, step, step->slot);
}

const cl_finding_rule cl_launch_delay_rule = {
    .code = "launch_delay",
    .only_for = CL_USES_GPU_STREAMS,
    .least_percent = 5,
    .take = take,
    .subject = "Delays before GPU work starts take",
    .advice = {{CL_USES_GPU_GRAPHS,
                "The run uses graphs already. If these gaps lie in a graph or just before its "
                "work, check with another profiler that all its kernels were recorded. Fuse the "
                "short kernels elsewhere."},
               {NULL,
                "Launch fewer and longer kernels: fuse them, or replay them as a CUDA graph."}},
};
