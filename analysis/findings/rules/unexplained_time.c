/* The unknown gaps that no other rule accounts for. */
#include "analysis/findings/loop/loop.h"
#include "analysis/findings/meanwhile.h"

static bool take(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    if (step->gap != CL_GAP_UNKNOWN)
        return false;
    cl_stretch inside = cl_stretch_clip(inquiry, step->stretch);
    cl_worst_cases_add(account->state, step, inside.stop - inside.start);
    return cl_charge_step(inquiry, account, step, step->vertex.top);
}

static void note_gap(cl_inquiry *inquiry, const cl_lanes *lanes, const cl_seen_step *gap,
                     cl_verdict *verdict)
{
    cl_buffer text = {0};
    cl_say_interval(inquiry, &text, gap->vertex.top);
    cl_buffer_printf(&text, " was held up for %s, until %s. ",
                     cl_duration_text(gap->stretch.stop - gap->stretch.start).text,
                     cl_moment_text(gap->stretch.stop).text);
    cl_account ran = {0};
    for (size_t i = 0; i < lanes->count; i++)
        cl_charge_running(inquiry, &ran, &lanes->items[i], gap->stretch, false);
    cl_stretch link = gap->stretch;
    if (ran.count) {
        link = cl_say_last_to_end(inquiry, &text, lanes, gap);
        cl_buffer_add_text(&text, " Meanwhile there ran ");
        cl_say_largest(inquiry, &text, &ran);
        cl_buffer_add_text(&text, ". That any of it was the cause is a guess.");
    } else {
        cl_buffer_add_text(&text, "None of the application's work ran meanwhile.");
    }
    cl_account_free(&ran);
    cl_add_note(inquiry, verdict, &text, link);
}

/* Where the path says next to nothing, the work that ran is all that the logs can offer. */
static void note_work(cl_inquiry *inquiry, const cl_lanes *lanes, cl_verdict *verdict)
{
    cl_stretch loop = {inquiry->window.start, inquiry->window.stop, 0};
    cl_account ran = {0};
    for (size_t i = 0; i < lanes->count; i++) {
        if (cl_scope_holds_node(&inquiry->window, cl_id_node(lanes->items[i].id)))
            cl_charge_running(inquiry, &ran, &lanes->items[i], loop, false);
    }
    for (size_t i = 0; i < ran.entries.count; i++)
        ran.entries.items[i].time = CL_MAX(cl_cost_of(inquiry, ran.entries.items[i].time), 1);
    if (ran.count) {
        cl_buffer text = {0};
        cl_buffer_add_text(&text, "Each iteration runs ");
        cl_say_largest(inquiry, &text, &ran);
        cl_buffer_add_text(&text, ". The logs do not say which of them it waits for.");
        cl_add_note(inquiry, verdict, &text, ran.entries.items[0].example);
    }
    cl_account_free(&ran);
}

static void judge(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    const cl_worst_cases *worst = account->state;
    cl_lanes lanes = {0};
    cl_lanes_list(inquiry->graph, &lanes);

    /* A loop's gaps are alike, so one stands for all. One that spans iterations says nothing. */
    size_t count = inquiry->loop ? CL_MIN(worst->count, 1U) : worst->count;
    if (inquiry->loop && count && worst->costs[0] >= inquiry->loop->median &&
        account->time > cl_window_length(inquiry) / 2) {
        note_work(inquiry, &lanes, verdict);
        count = 0;
    }
    for (size_t i = 0; i < count; i++)
        note_gap(inquiry, &lanes, &worst->steps[i], verdict);
    cl_vec_free(&lanes);
    const char *advice = cl_traits_get(&inquiry->graph->profile->traits, CL_TRAIT_LOGGING_ADVICE);
    if (advice)
        verdict->advice = advice;
    cl_advise_on_cut(inquiry, verdict);
}

const cl_finding_rule cl_unexplained_time_rule = {
    .code = "unexplained_time",
    .least_percent = 10,
    .keeps_costs = true,
    .take = take,
    .state_size = sizeof(cl_worst_cases),
    .subject = "The logs give no cause for",
    .judge = judge,
    .advice =
        {{NULL,
          "Look at the import's warnings: a log that is cut short leaves waits with no cause."}},
};
