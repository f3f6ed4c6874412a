/* Copies and fills. One that is ready and does not run is waiting for its channel, which counts. */
#include "analysis/findings/findings.h"

static bool take(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    bool is_transfer = step->vertex.kind == CL_KIND_COPY || step->vertex.kind == CL_KIND_FILL;
    return is_transfer && (!step->gap || step->gap == CL_GAP_DISPATCH) &&
           cl_charge_step(inquiry, account, step, step->slot);
}

const cl_finding_rule cl_copies_rule = {
    .code = "copies",
    .least_percent = 5,
    .take = take,
    .subject = "Copies and fills take",
    .advice = {{CL_USES_MAPPED_TASKS,
                "Map tasks where their data already is, ask only for the fields that they use, "
                "and discard contents that they overwrite."},
               {CL_USES_PYTORCH, "Keep tensors on the device. Copy from pinned memory, with "
                                 "non_blocking=True, on a stream of its own."},
               {CL_USES_OPENMP, "Keep data on the device between regions with `target data`, and "
                                "map `to` or `from` alone where one is enough."},
               {NULL,
                "Move less data, or start each transfer early enough to overlap other work."}},
};
