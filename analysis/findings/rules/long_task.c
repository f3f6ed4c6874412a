/* Plain work: all of an iteration's path that is no waste. */
#include "analysis/findings/loop/loop.h"

static bool take(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    cl_subject subject = step->gap ? cl_subject_of(&inquiry->subjects, step->slot)
                                   : cl_subject_of_work(inquiry, step->slot, step->stretch.stop);
    cl_charge_subject(inquiry, account, subject.name, subject, step->stretch);
    return true;
}

static void judge_spread(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    int64_t on_devices = 0;
    for (size_t i = 0; i < account->entries.count; i++) {
        const cl_charged *entry = &account->entries.items[i];
        cl_vertex_slot slot = cl_graph_slot(inquiry->graph, entry->example.id);
        on_devices += cl_vertex_at(inquiry->graph, slot)->kind == CL_KIND_KERNEL ? entry->time : 0;
    }
    bool is_on_devices = on_devices > account->time / 10 * 9;
    cl_buffer_printf(&verdict->title, "%zu %s take ", account->entries.count,
                     is_on_devices ? "different kernels" : "smaller pieces of work");
    cl_say_cost(inquiry, &verdict->title, account->time);
    cl_buffer_add_text(&verdict->title, " together");
    verdict->advice =
        is_on_devices ? "The GPU's own work bounds the iteration, and no one kernel does. Lower "
                        "precision or fused kernels would speed many up at once."
                      : "No one of them is worth tuning alone. Look for a change that speeds many "
                        "up at once, or do less in each iteration.";
}

/* All of a line's own work on the path, with what other findings count as waste. */
static int64_t all_work_of(cl_inquiry *inquiry, cl_subject subject)
{
    const cl_loop *loop = inquiry->loop;
    uint32_t line = cl_line_of(inquiry, subject);
    int64_t time = 0;
    for (size_t i = 0; i < loop->ledger.count; i++) {
        const cl_ledger_entry *own = &loop->ledger.items[i];
        if (own->subject.source == subject.source && cl_line_of(inquiry, own->subject) == line &&
            cl_is_own_work(own) && cl_loop_judges(loop, own->iteration))
            time += own->time;
    }
    return time;
}

static void judge(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    /* What may all be waiting is not called work. */
    if (cl_account_doubt(account) > account->time / 10 * 9) {
        verdict->cost = 0;
        return;
    }
    if (cl_main_subject_of(inquiry, account).time < account->time) {
        judge_spread(inquiry, account, verdict);
        return;
    }
    cl_subject subject = verdict->subject;
    cl_say_subject(inquiry, &verdict->title, subject);
    if (account->entries.count > 1)
        cl_buffer_add_text(&verdict->title, ", with the line's other work,");
    cl_buffer_add_text(&verdict->title, " takes ");
    int64_t work = CL_MAX(all_work_of(inquiry, subject), account->time);
    bool is_split = work > account->time + account->time / 10;
    cl_say_cost(inquiry, &verdict->title, is_split ? work : account->time);
    if (is_split)
        cl_buffer_printf(&verdict->title, ", of which other findings count %s",
                         cl_duration_text(cl_cost_of(inquiry, work - account->time)).text);
    cl_buffer_printf(&verdict->title, "; twice as fast would save up to %.0f%%",
                     50.0 * (double)work / (double)cl_window_length(inquiry));
    cl_advise_what_if(inquiry, verdict, 0.5);
}

const cl_finding_rule cl_long_task_rule = {
    .code = "long_task",
    .extent = CL_LOOP_ONLY,
    .least_percent = 10,
    .is_plain_work = true,
    .take = take,
    .judge = judge,
    .advice = {{CL_USES_WORKERS, "Make this work faster, or share it among more processors."},
               {NULL, "Make this work faster, or let it overlap the rest."}},
};
