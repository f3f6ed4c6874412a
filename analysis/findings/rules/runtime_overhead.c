/* The runtime's own work. It is the last cause, and every gap that is left is its latency. */
#include "analysis/findings/findings.h"

static bool take(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    if (step->gap) {
        uint32_t name = cl_names_of_text(&inquiry->names, "gaps between steps");
        cl_charge_stretch(inquiry, account, name, step->stretch);
        return true;
    }
    bool is_call_of_task = !cl_vertex_at(inquiry->graph, step->vertex.top)->in_runtime;
    return step->vertex.in_runtime &&
           cl_charge_step(inquiry, account, step, is_call_of_task ? step->slot : step->vertex.top);
}

static void judge(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    (void)inquiry;
    if (account->entries.items[0].largest > account->time / 5)
        verdict->advice = "Much of it is one long step, not a cost for each task, so look at that "
                          "step first. One-time set-up, the profiler's own start, or more "
                          "threads than cores can each cause one.";
}

const cl_finding_rule cl_runtime_overhead_rule = {
    .code = "runtime_overhead",
    .only_for = CL_USES_WORKERS,
    .least_percent = 10,
    .take = take,
    .subject = "The runtime's own work takes",
    .names_largest = true,
    .judge = judge,
    .advice = {{CL_USES_MAPPED_TASKS, "Launch fewer and longer tasks, use index launches, trace "
                                      "loops that repeat, or add utility processors (-ll:util)."},
               {CL_USES_OPENMP, "Make fewer and longer tasks and parallel regions, and run no "
                                "more threads than there are cores."},
               {NULL, "Hand over the work in fewer and longer pieces, and run no more threads "
                      "than there are cores."}},
};
