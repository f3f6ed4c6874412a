/* The analysis and mapping that a loop repeats in each iteration, and that a trace would replay. */
#include "analysis/findings/loop/loop.h"

typedef struct {
    bool has_trace; /* the path runs through the beginning or the end of one */
} tracing;

/* A gap is the wait for the step that it holds up, and so goes away with that step. */
static bool take(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    cl_graph *graph = inquiry->graph;
    cl_vertex_slot top = step->vertex.top;
    bool is_in_loop = cl_scope_overlap(&inquiry->window, step->stretch.start, step->stretch.stop);
    if (!is_in_loop || !cl_vertex_at(graph, top)->in_runtime ||
        !cl_loop_needs_tracing(cl_runtime_load_of(inquiry)))
        return false;
    tracing *state = account->state;
    if (!state->has_trace && !step->gap && step->slot == top) {
        cl_subject served = cl_subject_of(&inquiry->subjects, top);
        const char *name = cl_names_text(&inquiry->names, served.name);
        uint32_t roles = cl_roles_of(&graph->profile->traits, CL_KIND_META_TASK, name);
        state->has_trace = roles >> CL_TRAIT_TRACE_BOUND & 1;
    }
    return cl_vertex_has_role(graph, top, CL_TRAIT_REPLAYABLE) &&
           cl_charge_step(inquiry, account, step, top);
}

static void judge(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    const cl_runtime_load *load = cl_runtime_load_of(inquiry);
    const tracing *state = account->state;
    const char *fault = "The loop is not traced";
    const char *remedy = "Trace the loop's body (begin_trace and end_trace, or __demand(__trace) "
                         "in Regent), and have the mapper memoize it.";
    if (load->replays) {
        fault = "Only part of the loop is replayed";
        remedy = "Put the rest of the loop's body in the trace, and launch the same operations on "
                 "the same regions each time.";
    } else if (state->has_trace) {
        fault = "The loop's trace is not replayed";
        remedy = "Have the mapper memoize it (-dm:memoize), keep blocking calls out of it, and "
                 "launch the same operations on the same regions each time.";
    }
    cl_buffer_printf(&verdict->title, "%s: analysing and mapping its tasks anew takes ", fault);
    cl_say_cost(inquiry, &verdict->title, account->time);
    cl_note_runtime_load(inquiry, verdict);
    cl_buffer_printf(&verdict->own_advice,
                     "%s A replay has a cost too, so expect to gain only part of this.", remedy);
}

const cl_finding_rule cl_untraced_loop_rule = {
    .code = "untraced_loop",
    .extent = CL_LOOP_ONLY,
    .only_for = CL_USES_MAPPED_TASKS,
    .least_percent = 10,
    .take = take,
    .state_size = sizeof(tracing),
    .judge = judge,
    .advice = {{NULL, "Trace the loop's body."}},
};
