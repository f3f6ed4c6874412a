/* A GPU program's operators on the CPU, and the code between them. */
#include "analysis/findings/findings.h"

static bool take(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    if (step->gap == CL_GAP_NETWORK ||
        cl_activity_of(&inquiry->names, step->slot, step->gap) != CL_ACTIVITY_CPU)
        return false;
    if (!step->gap)
        return cl_charge_step(inquiry, account, step, step->slot);
    bool has_operators = cl_run_uses(&inquiry->graph->profile->traits, CL_USES_PYTORCH);
    uint32_t name = cl_names_of_text(&inquiry->names, has_operators ? "code between operators"
                                                                    : "returns from waits");
    cl_charge_stretch(inquiry, account, name, step->stretch);
    return true;
}

const cl_finding_rule cl_cpu_bound_rule = {
    .code = "cpu_bound",
    .only_for = CL_USES_GPU_STREAMS,
    .least_percent = 20,
    .take = take,
    .subject = "The CPU, not the GPU, takes",
    .names_largest = true,
    .advice = {{CL_USES_GPU_GRAPHS,
                "Profile after the warm-up. The run uses graphs already, so look at what the CPU "
                "does between them: give each launch more work, prepare input on other threads, "
                "and synchronise less often."},
               {CL_USES_PYTORCH,
                "Profile after the warm-up. Then give each launch more work, with larger batches, "
                "torch.compile or CUDA graphs, load data in workers, and synchronise less often."},
               {NULL, "Give each launch more work, and synchronise less often."}},
};
