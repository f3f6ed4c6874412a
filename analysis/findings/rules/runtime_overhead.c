/* The runtime's own work. It is the last cause, and every gap that is left is its latency. */
#include "analysis/findings/loop/loop.h"

static bool take(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    if (step->gap) {
        uint32_t name = cl_names_of_text(&inquiry->names, "gaps between steps");
        cl_charge_stretch(inquiry, account, name, step->stretch);
        return true;
    }
    const cl_vertex *top = cl_vertex_at(inquiry->graph, step->vertex.top);
    if (inquiry->loop && top->kind == CL_KIND_MESSAGE) {
        uint32_t name = cl_names_of_text(&inquiry->names, "handling messages");
        cl_charge_stretch(inquiry, account, name, step->stretch);
        return true;
    }
    bool is_call_of_task = !top->in_runtime;
    return step->vertex.in_runtime &&
           cl_charge_step(inquiry, account, step, is_call_of_task ? step->slot : step->vertex.top);
}

static cl_visit find_index_launch(void *context, const cl_operation_row *row)
{
    *(bool *)context = row->launch != 0;
    return row->launch ? CL_STOP : CL_CONTINUE;
}

static bool has_index_launches(cl_graph *graph)
{
    bool is_found = false;
    if (cl_operations_visit(graph->reader, find_index_launch, &is_found, &graph->error))
        graph->failed = true;
    return is_found;
}

static bool has_replays(cl_graph *graph)
{
    const char *name;
    int found;
    for (int64_t id = 0; (found = cl_name_next(graph->reader, &id, &name, &graph->error)) > 0;) {
        if (cl_roles_of(&graph->profile->traits, CL_KIND_META_TASK, name) >> CL_TRAIT_REPLAY & 1)
            return true;
    }
    graph->failed |= found < 0;
    return false;
}

/* Tracing has its own finding, and comes before any change to the tasks. */
static void advise_on_tracing(cl_inquiry *inquiry, cl_buffer *advice)
{
    cl_buffer_add_text(advice, "Trace the loop first, since much of this comes with analysing and "
                               "mapping its tasks anew.");
    if (cl_runtime_is_saturated(cl_runtime_load_of(inquiry)))
        cl_buffer_add_text(advice, " Then add utility processors (-ll:util).");
}

/* It leaves out what the run does already. */
static void advise_on_tasks(cl_inquiry *inquiry, cl_buffer *advice)
{
    cl_buffer_add_text(advice, "Launch fewer and longer tasks");
    if (!has_index_launches(inquiry->graph))
        cl_buffer_add_text(advice, ", or use index launches");
    if (!has_replays(inquiry->graph))
        cl_buffer_add_text(advice, ", or trace loops that repeat");
    if (!inquiry->loop || cl_runtime_is_saturated(cl_runtime_load_of(inquiry)))
        cl_buffer_add_text(advice, ", or add utility processors (-ll:util)");
    cl_buffer_add_text(advice, ".");
}

/* Whether most of the time is in work that takes far longer than the handling of one task does. */
static bool is_in_long_steps(const cl_account *account)
{
    enum { LONG_STEP_NS = 5000000 };
    int64_t time = 0;
    for (size_t i = 0; i < account->entries.count; i++) {
        const cl_charged *entry = &account->entries.items[i];
        time += entry->time / CL_MAX(entry->count, 1) >= LONG_STEP_NS ? entry->time : 0;
    }
    return time > account->time / 2;
}

static void judge(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    bool maps_tasks = cl_run_uses(&inquiry->graph->profile->traits, CL_USES_MAPPED_TASKS);
    if (account->entries.items[0].largest > account->time / 5 && !inquiry->loop)
        verdict->advice = "Much of it is one long step, not a cost for each task, so look at that "
                          "step first. One-time set-up, the profiler's own start, or more "
                          "threads than cores can each cause one.";
    else if (maps_tasks && !inquiry->loop && is_in_long_steps(account))
        verdict->advice = "Most of it is a few long steps, as when regions and tasks are first "
                          "used. See whether a run with more iterations pays it only once.";
    else if (maps_tasks && inquiry->loop && cl_loop_needs_tracing(cl_runtime_load_of(inquiry)))
        advise_on_tracing(inquiry, &verdict->own_advice);
    else if (maps_tasks)
        advise_on_tasks(inquiry, &verdict->own_advice);
    if (maps_tasks && inquiry->loop && cl_runtime_load_of(inquiry)->replays)
        cl_note_runtime_load(inquiry, verdict);
}

const cl_finding_rule cl_runtime_overhead_rule = {
    .code = "runtime_overhead",
    .only_for = CL_USES_WORKERS,
    .least_percent = 10,
    .take = take,
    .subject = "The runtime's own work takes",
    .names_largest = true,
    .judge = judge,
    .advice = {{CL_USES_OPENMP, "Make fewer and longer tasks and parallel regions, and run no "
                                "more threads than there are cores."},
               {NULL, "Hand over the work in fewer and longer pieces, and run no more threads "
                      "than there are cores."}},
};
