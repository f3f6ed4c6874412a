/* Gaps in which a cause travelled from another node. */
#include "analysis/findings/findings.h"

static bool take(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    return step->gap == CL_GAP_NETWORK && cl_charge_step(inquiry, account, step, step->vertex.top);
}

static void judge(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    (void)inquiry;
    cl_buffer_printf(&verdict->title, ", %s each on average",
                     cl_duration_text(account->time / account->count).text);
}

const cl_finding_rule cl_late_messages_rule = {
    .code = "late_messages",
    .least_percent = 5,
    .take = take,
    .subject = "Messages between nodes take",
    .judge = judge,
    .advice = {{NULL,
                "Keep dependent work on one node, and check that the network's threads have cores "
                "of their own. Any skew left between the clocks is part of this figure."}},
};
