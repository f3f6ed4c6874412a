/* Dependent partitioning. */
#include "analysis/findings/findings.h"

static bool take(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    return !step->gap && step->vertex.kind == CL_KIND_PARTITION &&
           cl_charge_step(inquiry, account, step, step->slot);
}

const cl_finding_rule cl_partitioning_rule = {
    .code = "partitioning",
    .least_percent = 5,
    .take = take,
    .subject = "Dependent partitioning takes",
    .names_largest = true,
    .advice = {{CL_USES_MAPPED_TASKS,
                "Compute each partition once and reuse it. Where the pieces are regular, an equal "
                "or restricted partition reads no field."},
               {NULL, "Compute each partition once and reuse it."}},
};
