/* The steps in which the path may only have been waiting: unlinked threads or ranks were at work,
 * or the log does not follow the call. The causes still take these steps, and say that they are a
 * guess. */
#include <inttypes.h>

#include "analysis/findings/meanwhile.h"
#include "analysis/path/doubt/unlinked.h"

typedef struct {
    cl_seen_step whole; /* the step at hand, with the parts that its doubts split it into */
    int64_t blind;      /* of that */
    cl_worst_cases worst;
    cl_account unfollowed; /* the blind time in calls that the log does not follow */
} resumptions;

static void watch(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    resumptions *seen = account->state;
    if (step->slot != seen->whole.slot || step->gap != seen->whole.gap) {
        cl_worst_cases_add(&seen->worst, &seen->whole, seen->blind);
        seen->whole = *step;
        seen->blind = 0;
    }
    seen->whole.stretch.stop = step->stretch.stop;
    if (step->doubt != CL_DOUBT_BLIND ||
        !cl_scope_holds_node(&inquiry->window, cl_id_node(step->vertex.id)))
        return;
    int64_t before = account->time;
    cl_charge_step(inquiry, account, step, step->slot);
    seen->blind += account->time - before;
    if (!step->gap && cl_vertex_has_role(inquiry->graph, step->slot, CL_TRAIT_BLIND))
        cl_charge_step(inquiry, &seen->unfollowed, step, step->slot);
}

static void survey(cl_inquiry *inquiry, cl_account *account)
{
    (void)inquiry;
    resumptions *seen = account->state;
    cl_worst_cases_add(&seen->worst, &seen->whole, seen->blind);
}

/* The unlinked work in the window. */
typedef struct {
    cl_account names;
    cl_lanes lanes;
    int64_t tracks;
    int64_t other_nodes;
} strangers;

static void find_strangers(cl_inquiry *inquiry, int64_t home, strangers *found)
{
    cl_graph *graph = inquiry->graph;
    cl_lanes all = {0};
    cl_lanes_list(graph, &all);
    int64_t last_node = home;
    cl_unlinked_track track;
    int status;
    for (int64_t number = 1; (status = cl_results_row(&inquiry->path->results, &cl_unlinked_table,
                                                      number, &track, &graph->error)) > 0;
         number++) {
        int64_t node = cl_id_node(track.track_id);
        if (node != home && cl_shows_waits(&graph->profile->traits, CL_WAITS_FOR_RANKS))
            continue;
        int64_t charges = found->names.count;
        cl_stretch since = cl_stretch_clip(inquiry, (cl_stretch){track.since, .stop = INT64_MAX});
        cl_lanes rows = cl_lanes_of_track(&all, track.track_id);
        for (size_t row = 0; row < rows.count; row++) {
            cl_charge_running(inquiry, &found->names, &rows.items[row], since, false);
            cl_graph_allocated(graph, cl_vec_push(&found->lanes, rows.items[row]));
        }
        if (found->names.count == charges)
            continue;
        found->tracks++;
        found->other_nodes += node != home && node != last_node;
        last_node = node;
    }
    graph->failed |= status < 0;
    cl_vec_free(&all);
}

/* A step that no other work ended just before gets no note, since nothing suggests a wait. */
static void note_resumptions(cl_inquiry *inquiry, const strangers *found,
                             const cl_worst_cases *worst, cl_verdict *verdict)
{
    size_t before = verdict->notes.count;
    cl_buffer text = {0};
    for (size_t i = 0; i < worst->count; i++) {
        const cl_seen_step *step = &worst->steps[i];
        cl_buffer_add_text(&text, step->gap ? "A guess: the gap before " : "A guess: ");
        cl_say_interval(inquiry, &text, step->slot);
        cl_buffer_printf(&text, " may have waited for up to %s before %s. ",
                         cl_duration_text(worst->costs[i]).text,
                         cl_moment_text(step->stretch.stop).text);
        cl_stretch link = cl_say_last_to_end(inquiry, &text, &found->lanes, step);
        if (link.id != step->stretch.id)
            cl_add_note(inquiry, verdict, &text, link);
        cl_buffer_free(&text);
    }
    if (verdict->notes.count > before)
        return;
    cl_buffer_add_text(&text, "The longest blind step is probably real work, since no other work "
                              "ended shortly before it did: ");
    cl_say_interval(inquiry, &text, worst->steps[0].slot);
    cl_buffer_add_text(&text, ".");
    cl_add_note(inquiry, verdict, &text, worst->steps[0].stretch);
}

static void advise(const cl_traits *traits, bool is_about_ranks, cl_verdict *verdict)
{
    const char *own = cl_traits_get(traits, CL_TRAIT_LOGGING_ADVICE);
    if (cl_run_uses(traits, CL_USES_PYTORCH))
        verdict->advice =
            is_about_ranks
                ? "No collective of these traces could be matched between the ranks. Trace the "
                  "same steps on each; in PyTorch's profiler, with record_shapes=True. If the "
                  "traces are of separate runs, open each alone."
                : "Give PyTorch's profiler with_stack=True, so that a wait for another thread "
                  "shows as the Python call that it is.";
    else if (is_about_ranks && !cl_run_uses(traits, CL_USES_MAPPED_TASKS))
        verdict->advice =
            "Nothing in these logs joins the processes. For MPI, `critline record`, Score-P and "
            "EZTrace log every message. If the logs are of separate runs, open each alone.";
    else if (own)
        verdict->advice = own;
}

static void judge_unfollowed(cl_inquiry *inquiry, const cl_account *calls, cl_verdict *verdict)
{
    cl_main_subject main = cl_main_subject_of(inquiry, calls);
    verdict->subject = main.subject;
    verdict->link = main.example;
    cl_say_cost(inquiry, &verdict->title, calls->time);
    cl_buffer_add_text(&verdict->title, " is in calls whose waits the log does not show, ");
    cl_buffer_add_text(&verdict->title, main.time == calls->time ? "all in " : "above all in ");
    cl_say_subject(inquiry, &verdict->title, main.subject);
    const cl_traits *traits = &inquiry->graph->profile->traits;
    if (cl_run_uses(traits, CL_USES_GPU_STREAMS) && !cl_run_uses(traits, CL_USES_MPI))
        verdict->advice =
            "That time may be a wait for a GPU or another rank, which the path cannot "
            "follow. The warnings say what the log lacks.";
    else
        verdict->advice =
            "That time may be a wait for another rank, which the path cannot follow. "
            "Compare when each rank enters the call: the last may have held the others up.";
}

static void judge(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    const resumptions *seen = account->state;
    if (seen->unfollowed.time > account->time / 2) {
        judge_unfollowed(inquiry, &seen->unfollowed, verdict);
        return;
    }
    const cl_worst_cases *worst = &seen->worst;
    strangers found = {0};
    find_strangers(inquiry, cl_id_node(worst->steps[0].vertex.id), &found);
    int64_t others = found.other_nodes ? found.other_nodes : found.tracks;
    cl_buffer_printf(&verdict->title,
                     "For %s%s, the logs cannot show whether the path was working or waiting for "
                     "%" PRId64 " other %s%s",
                     cl_duration_text(cl_cost_of(inquiry, account->time)).text,
                     inquiry->loop ? " of each iteration" : "", others,
                     found.other_nodes ? "node" : "thread", cl_plural(others));
    if (found.names.count) {
        cl_buffer text = {0};
        cl_buffer_add_text(&text, "Meanwhile, with nothing to link it to the path, there ran ");
        cl_say_largest(inquiry, &text, &found.names);
        cl_buffer_add_text(&text, ".");
        cl_add_note(inquiry, verdict, &text, found.names.entries.items[0].example);
    }
    note_resumptions(inquiry, &found, worst, verdict);
    advise(&inquiry->graph->profile->traits, found.other_nodes > 0, verdict);
    cl_advise_on_cut(inquiry, verdict);
    cl_account_free(&found.names);
    cl_vec_free(&found.lanes);
}

static void free_state(void *state)
{
    cl_account_free(&((resumptions *)state)->unfollowed);
}

const cl_finding_rule cl_blind_stretch_rule = {
    .code = "blind_stretch",
    .is_blind_spot = true,
    .least_percent = 5,
    .watch = watch,
    .survey = survey,
    .state_size = sizeof(resumptions),
    .free_state = free_state,
    .judge = judge,
    .advice = {{NULL, "Trace the run with a tool that logs the waits between threads. Score-P "
                      "records joins, locks and condition variables with --thread=pthread."}},
};
