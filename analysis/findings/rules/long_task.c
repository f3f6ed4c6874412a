/* Plain work: all of an iteration's path that is no waste. */
#include <string.h>

#include "analysis/findings/loop/loop.h"
#include "analysis/ranks/lateness.h"
#include "analysis/ranks/places.h"

static bool take(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    cl_subject subject = cl_subject_of(&inquiry->subjects, step->slot);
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
static int64_t all_work_of(const cl_loop *loop, cl_subject subject)
{
    int64_t time = 0;
    for (size_t i = 0; i < loop->ledger.count; i++) {
        const cl_ledger_entry *own = &loop->ledger.items[i];
        bool is_of_line = own->subject.source == subject.source &&
                          (subject.source || own->subject.name == subject.name);
        if (is_of_line && cl_is_own_work(own) && cl_loop_judges(loop, own->iteration))
            time += own->time;
    }
    return time;
}

/* A rank's work outside any range has one name and no line, wherever it is. */
static void note_place(cl_inquiry *inquiry, cl_verdict *verdict)
{
    cl_vertex_slot slot = cl_graph_slot(inquiry->graph, verdict->link.id);
    if (!slot || !cl_run_has_ranks(inquiry->graph->profile))
        return;
    cl_subject place = cl_place_of(&inquiry->subjects, slot, verdict->link.stop);
    if (place.name == cl_subject_of(&inquiry->subjects, slot).name)
        return;
    cl_buffer text = {0};
    cl_buffer_add_text(&text, "That is all work in no range. Its longest stretch is ");
    cl_say_subject(inquiry, &text, place);
    cl_buffer_add_text(&text, ".");
    cl_add_note(inquiry, verdict, &text, verdict->link);
}

/* The text goes between a shell's quotes. A long name is cut, but only where no other shares it. */
static void say_target(cl_inquiry *inquiry, cl_buffer *text, cl_subject subject)
{
    enum { SHORT_ENOUGH = 80 };
    const char *name = subject.source ? cl_short_source(inquiry, subject.source)
                                      : cl_names_text(&inquiry->names, subject.name);
    size_t length = strlen(name);
    if (!subject.source && length > SHORT_ENOUGH) {
        size_t telling = cl_names_telling_length(&inquiry->names, name);
        length = CL_MAX(telling, (size_t)SHORT_ENOUGH);
    }
    while ((name[length] & 0xC0) == 0x80) /* inside a character of UTF-8 */
        length++;
    for (size_t i = 0; i < length; i++) {
        if (name[i] == '\'')
            cl_buffer_add_text(text, "'\\''");
        else
            cl_buffer_add(text, &name[i], 1);
    }
    cl_buffer_add_text(text, name[length] ? CL_ELLIPSIS : "");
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
    cl_say_cost(inquiry, &verdict->title, account->time);
    int64_t work = CL_MAX(all_work_of(inquiry->loop, subject), account->time);
    if (work > account->time + account->time / 10)
        cl_buffer_printf(&verdict->title, ", or %s with its waste",
                         cl_duration_text(cl_cost_of(inquiry, work)).text);
    cl_buffer_printf(&verdict->title, "; twice as fast would save up to %.0f%%",
                     50.0 * (double)work / (double)cl_window_length(inquiry));
    cl_buffer_printf(&verdict->own_advice, "%s To predict the gain: what-if --scale '%s",
                     verdict->advice, subject.source ? "source:" : "");
    say_target(inquiry, &verdict->own_advice, subject);
    cl_buffer_add_text(&verdict->own_advice, "=0.5'");
    note_place(inquiry, verdict);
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
