/* Mapper calls that last long, with all that is nested in them. */
#include "analysis/findings/findings.h"

enum { SLOW_CALL_NS = 1000000 };

static bool take(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    for (cl_vertex_slot slot = step->gap ? 0 : step->slot; slot;) {
        const cl_vertex *vertex = cl_vertex_at(inquiry->graph, slot);
        if (vertex->kind == CL_KIND_MAPPER_CALL)
            return vertex->stop - vertex->start >= SLOW_CALL_NS &&
                   cl_charge_step(inquiry, account, step, slot);
        slot = vertex->parent;
    }
    return false;
}

const cl_finding_rule cl_slow_mapper_call_rule = {
    .code = "slow_mapper_call",
    .least_percent = 1,
    .take = take,
    .subject = "Slow mapper calls take",
    .names_largest = true,
    .advice = {{CL_USES_MAPPED_TASKS,
                "Cache what the mapper works out, such as its queries of the machine and its "
                "instances. Mark ranges inside the call to see which part is slow."},
               {NULL, "Cache what these calls work out."}},
};
