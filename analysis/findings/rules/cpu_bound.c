/* A GPU program's operators on the CPU, and the code between them. */
#include <inttypes.h>

#include "analysis/findings/findings.h"

enum { LONG_CALL_NS = 100000000 }; /* no launch takes so long, once the GPU is warm */

typedef struct {
    int64_t long_calls; /* the time in steps of LONG_CALL_NS or more */
    int64_t set_up;     /* the time before the path first reaches a kernel */
    bool has_met_kernel;
    int64_t input;         /* the time in fetching input, with all that it calls */
    cl_stretch fetch;      /* the longest fetch */
    cl_vertex_slot parent; /* of the latest step */
    cl_vertex_slot around; /* the fetch that holds that parent, or 0 */
} cpu_time;

/* Steps in a row mostly share a parent, so the climb from there is kept. */
static cl_vertex_slot fetch_of(cl_graph *graph, cpu_time *seen, const cl_seen_step *step)
{
    if (step->vertex.parent != seen->parent) {
        seen->around = seen->parent = step->vertex.parent;
        while (seen->around && !cl_vertex_has_role(graph, seen->around, CL_TRAIT_INPUT))
            seen->around = cl_vertex_at(graph, seen->around)->parent;
    }
    bool is_fetch = !step->gap && cl_vertex_has_role(graph, step->slot, CL_TRAIT_INPUT);
    return is_fetch ? step->slot : seen->around;
}

static void watch(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    (void)inquiry;
    cpu_time *seen = account->state;
    if (!seen->has_met_kernel && step->vertex.kind == CL_KIND_KERNEL) {
        seen->has_met_kernel = true;
        seen->set_up = account->time;
    }
}

static void sort_time(cl_graph *graph, cpu_time *seen, const cl_seen_step *step, int64_t time)
{
    cl_vertex_slot slot = fetch_of(graph, seen, step);
    if (!slot) {
        seen->long_calls += step->stretch.stop - step->stretch.start >= LONG_CALL_NS ? time : 0;
        return;
    }
    const cl_vertex *fetch = cl_vertex_at(graph, slot);
    seen->input += time;
    if (fetch->stop - fetch->start > seen->fetch.stop - seen->fetch.start)
        seen->fetch = (cl_stretch){fetch->start, fetch->stop, fetch->id};
}

static bool take(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    if (step->gap == CL_GAP_NETWORK ||
        cl_activity_of(&inquiry->names, step->slot, step->gap) != CL_ACTIVITY_CPU)
        return false;
    int64_t before = account->time;
    if (step->gap) {
        bool has_operators = cl_run_uses(&inquiry->graph->profile->traits, CL_USES_PYTORCH);
        const char *name = has_operators ? "code between operators" : "code between calls";
        cl_charge_stretch(inquiry, account, cl_names_of_text(&inquiry->names, name), step->stretch);
    } else {
        cl_charge_step(inquiry, account, step, step->slot);
    }
    if (account->time > before)
        sort_time(inquiry->graph, account->state, step, account->time - before);
    return true;
}

static void blame_input(cl_inquiry *inquiry, const cpu_time *seen, cl_verdict *verdict)
{
    verdict->link = seen->fetch;
    verdict->subject =
        cl_subject_of(&inquiry->subjects, cl_graph_slot(inquiry->graph, seen->fetch.id));
    cl_buffer_printf(&verdict->title, "; loading data is %s of that",
                     cl_duration_text(cl_cost_of(inquiry, seen->input)).text);
    if (verdict->subject.source) {
        cl_buffer_add_text(&verdict->title, ", at ");
        cl_say_name(&verdict->title, cl_short_source(inquiry, verdict->subject.source));
    }
    verdict->advice = "Set the DataLoader's num_workers, or raise it, so that other processes "
                      "prepare the next batches while this one is used.";
}

static void note_spread(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    int64_t calls = 0;
    for (size_t i = 0; i < account->entries.count; i++)
        calls += account->entries.items[i].count;
    cl_buffer text = {0};
    cl_buffer_printf(&text, "No one call is to blame: it comes in pieces of %s on average.",
                     cl_duration_text(account->time / CL_MAX(calls, 1)).text);
    cl_add_note(inquiry, verdict, &text, verdict->link);
}

static void judge(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    const cpu_time *seen = account->state;
    cl_main_subject main = cl_main_subject_of(inquiry, account);
    if (inquiry->loop && cl_account_doubt(account) > account->time / 2) {
        verdict->cost = 0; /* the CPU may only have been waiting, which the blind spot says */
    } else if (seen->input > account->time / 4) {
        blame_input(inquiry, seen, verdict);
    } else if (!inquiry->loop && seen->long_calls > account->time / 2) {
        verdict->advice = "Most of it is in a few long calls. If they are the first of their kind, "
                          "they set up the GPU and its libraries: profile after a warm-up.";
    } else if (main.time > account->time / 2 &&
               main.example.stop - main.example.start > cl_cost_of(inquiry, main.time) / 2) {
        verdict->advice = "It is one long stretch of the CPU's work. Make that faster, move it to "
                          "another thread, or queue the GPU's next work before it.";
    } else if (!inquiry->loop && seen->set_up > account->time / 4 * 3) {
        verdict->advice = "Most of it comes before the first kernel, so it is set-up and not the "
                          "cost of launches. Shorten that, or profile only the part after it.";
    } else if (account->entries.items[0].time < account->time / 4) {
        note_spread(inquiry, account, verdict);
    }
}

const cl_finding_rule cl_cpu_bound_rule = {
    .code = "cpu_bound",
    .only_for = CL_USES_GPU_STREAMS,
    .least_percent = 20,
    .watch = watch,
    .take = take,
    .state_size = sizeof(cpu_time),
    .subject = "The CPU, not the GPU, takes",
    .names_largest = true,
    .judge = judge,
    .advice =
        {{CL_USES_GPU_GRAPHS,
          "The run uses graphs already, so look at what the CPU does between them, and bring "
          "more of that into a graph."},
         {CL_USES_PYTORCH,
          "The CPU launches work more slowly than the GPU does it. Launch less often, with "
          "CUDA graphs or torch.compile. Profiling slows the CPU too, above all with stacks."},
         {NULL, "Give each launch more work, and synchronise less often."}},
};
