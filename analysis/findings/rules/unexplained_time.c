/* The unknown gaps that no other rule accounts for. */
#include "analysis/findings/findings.h"

static bool take(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    return step->gap == CL_GAP_UNKNOWN && cl_charge_step(inquiry, account, step, step->vertex.top);
}

static void judge(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    (void)account;
    const char *advice = cl_traits_get(&inquiry->graph->profile->traits, CL_TRAIT_LOGGING_ADVICE);
    if (advice)
        verdict->advice = advice;
    cl_advise_on_cut(inquiry, verdict);
}

const cl_finding_rule cl_unexplained_time_rule = {
    .code = "unexplained_time",
    .least_percent = 10,
    .take = take,
    .subject = "The logs give no cause for",
    .judge = judge,
    .advice =
        {{NULL,
          "Look at the import's warnings: a log that is cut short leaves waits with no cause."}},
};
