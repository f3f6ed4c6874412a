/* Time in which a thread could have run, but had no core. It is the fault of neither the runtime
 * nor the work that it held up. */
#include "analysis/findings/findings.h"

static bool take(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    return step->gap == CL_GAP_DESCHEDULED &&
           cl_charge_step(inquiry, account, step, step->vertex.top);
}

const cl_finding_rule cl_descheduled_rule = {
    .code = "descheduled",
    .least_percent = 5,
    .keeps_costs = true,
    .take = take,
    .subject = "Threads that could run are kept off their cores for",
    .advice =
        {{CL_USES_OPENMP,
          "Other programs had the cores, or the run has more threads than it may use cores. "
          "Record it on a quiet machine before you tune it. Check OMP_NUM_THREADS against the "
          "job's cores or CPU quota, and that no two threads or ranks are bound to one core."},
         {NULL, "Other programs had the cores, or the run has more threads than it may use "
                "cores. Record it on a quiet machine before you tune it, and check its "
                "threads against the job's cores or CPU quota."}},
};
