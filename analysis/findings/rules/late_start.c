/* An unknown gap before the path's first step. */
#include <inttypes.h>

#include "analysis/findings/findings.h"
#include "analysis/part/carried.h"

static bool take(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    return step->gap == CL_GAP_UNKNOWN && inquiry->path->heads[CL_PATH_FULL].late_start &&
           step->stretch.start == inquiry->path->start &&
           cl_charge_step(inquiry, account, step, step->vertex.top);
}

static void judge(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    cl_seen_step gap;
    if (!cl_inquiry_step_at(inquiry, inquiry->path->start, &gap))
        return;
    const cl_profile *profile = inquiry->graph->profile;
    const char *whole = cl_run_uses(&profile->traits, CL_USES_WORKERS) ? "run" : "trace";
    cl_buffer_printf(&verdict->title, "The critical path begins %s into the %s",
                     cl_duration_text(gap.stretch.stop - gap.stretch.start).text,
                     cl_profile_is_cut(profile) ? "cut" : whole);
    if (profile->node_count > 1)
        cl_buffer_printf(&verdict->title, ", on node %" PRId64,
                         cl_id_node(account->entries.items[0].example.id));
    cl_advise_on_cut(inquiry, verdict);
}

const cl_finding_rule cl_late_start_rule = {
    .code = "late_start",
    .least_percent = 10,
    .take = take,
    .judge = judge,
    .advice = {{CL_USES_WORKERS,
                "Nothing is logged before that step. Look at how the job is launched, and at what "
                "the program does before it starts the runtime."},
               {CL_USES_PYTORCH,
                "No operator is recorded before that step. The time is usually the "
                "profiler's own start, and no part of the program's."},
               {NULL, "Nothing in the trace leads to that step. Look at what ran before it on "
                      "other threads, or before tracing began."}},
};
