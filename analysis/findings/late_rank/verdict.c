/* The title and the advice for late ranks. */
#include <inttypes.h>

#include "analysis/findings/late_rank/late_rank.h"
#include "analysis/findings/loop/loop.h"

enum {
    MOST_LISTED = 4,
    LEAST_PART_NAMED = 7, /* of the cost, for another rank's lateness */
    MOST_RIVALS = 8,      /* each takes a pass over the pieces */
};

void cl_say_ranks(cl_buffer *text, const cl_rank_times *ranks, size_t count)
{
    size_t listed = count > MOST_LISTED + 1 ? MOST_LISTED : count;
    int64_t previous = -1;
    for (size_t said = 0; said < listed; said++) {
        int64_t next = INT64_MAX;
        for (size_t i = 0; i < listed; i++) {
            if (cl_rank_at(ranks, i) > previous)
                next = CL_MIN(next, cl_rank_at(ranks, i));
        }
        if (said)
            cl_buffer_add_text(text, said + 1 == count ? " and " : ", ");
        cl_buffer_printf(text, "%" PRId64, next);
        previous = next;
    }
    if (listed < count)
        cl_buffer_printf(text, " and %zu more", count - listed);
}

/* Ranks that meet only now and then are compared over several iterations at once. */
static int64_t iterations_compared(cl_inquiry *inquiry, cl_lateness *late,
                                   const cl_late_stretch *typical)
{
    int64_t steps = 0;
    int64_t iterations = 0;
    int64_t first = 0; /* these two are the ends of steps */
    int64_t last = 0;
    cl_late_stretch row;
    for (int64_t number = 1;
         inquiry->loop &&
         cl_late_row_read(inquiry->graph, late, &cl_late_stretch_table, number, &row);
         number++) {
        if (row.wait_id != typical->wait_id || row.taken != typical->taken ||
            (steps && row.stop <= last))
            continue;
        iterations += !steps || cl_iteration_at(inquiry->loop, row.stop - 1) !=
                                    cl_iteration_at(inquiry->loop, last - 1);
        first = steps++ ? first : row.stop;
        last = row.stop;
    }
    if (iterations < 2)
        return 1;
    /* One iteration's worth of steps may lie across the border of two. */
    double span = (double)(last - first) * (double)steps / (double)(steps - 1);
    double worth = span / (double)inquiry->loop->median;
    return worth < 1.5 ? 1 : iterations;
}

static bool is_theirs_too(const cl_late_stretch *typical)
{
    return typical->usual > typical->taken / 100;
}

static void say_late_ranks(cl_buffer *text, const cl_late_pattern *found, const char *noun)
{
    cl_buffer_printf(text, "%s%s ", noun, cl_plural((int64_t)found->late_count));
    cl_say_ranks(text, &found->ranks, found->late_count);
}

/* Appends "solve at heat.c:12: 60 ms against their 20 ms". */
static void say_work(cl_inquiry *inquiry, cl_lateness *late, const cl_late_pattern *found,
                     cl_buffer *title)
{
    const cl_late_stretch *typical = &found->typical->row;
    int64_t turns = iterations_compared(inquiry, late, typical);
    cl_say_subject(inquiry, title, found->typical->place);
    cl_buffer_printf(title, ": %s", cl_duration_text(typical->taken / turns).text);
    if (!is_theirs_too(typical))
        cl_buffer_add_text(title, " of work that they do not have");
    else if (typical->is_by_totals)
        cl_buffer_printf(title, ", and over the run %.1f times as much as others",
                         (double)typical->taken / (double)typical->usual);
    else
        cl_buffer_printf(title, " against their %s%s",
                         cl_duration_text(typical->usual / turns).text,
                         turns > 1 ? " an iteration" : "");
}

/* Looks among the costliest other subjects for one that other ranks are steadily late with. */
static bool find_rival(cl_inquiry *inquiry, const cl_account *account, const cl_late_pattern *main,
                       cl_late_pattern *rival)
{
    size_t count = main->is_spread || !main->late_count ? 0 : account->entries.count;
    for (size_t i = 0; i < CL_MIN(count, (size_t)MOST_RIVALS); i++) {
        const cl_charged *entry = &account->entries.items[i];
        if (entry->time < account->time / LEAST_PART_NAMED)
            break;
        cl_late_pattern_find(inquiry, account->state, entry->subject, rival);
        bool is_other = rival->late_count > 0;
        for (size_t j = 0; is_other && j < main->late_count; j++)
            is_other = cl_rank_at(&main->ranks, j) != cl_rank_at(&rival->ranks, 0);
        if (is_other)
            return true;
        cl_late_pattern_free(rival);
        *rival = (cl_late_pattern){0};
    }
    return false;
}

/* `rival` may be NULL. */
static void say_title(cl_inquiry *inquiry, const cl_account *account, const cl_late_pattern *found,
                      const cl_late_pattern *rival, cl_buffer *title)
{
    if (found->late_count)
        say_late_ranks(title, found, "Rank");
    else
        cl_buffer_add_text(title, "One rank or another");
    cl_buffer_printf(title, " keep%s others waiting", found->late_count > 1 ? "" : "s");
    cl_buffer_add_text(title, found->is_spread ? " in many places, above all in " : " with ");
    say_work(inquiry, account->state, found, title);
    int64_t named = found->ranks.time;
    if (rival) {
        say_late_ranks(title, rival, rival->late_count > 1 ? ". So do rank" : ". So does rank");
        cl_buffer_add_text(title, " with ");
        say_work(inquiry, account->state, rival, title);
        named += rival->ranks.time;
    }
    if (named <= account->time / 10 * 9)
        cl_buffer_add_text(title, ". With other lateness, that costs ");
    else
        cl_buffer_add_text(title,
                           found->is_spread || rival ? ". All that costs " : ". That costs ");
    /* With no like work to go by, an even share is unknown, and the whole wait is counted. */
    cl_buffer_add_text(title, is_theirs_too(&found->typical->row) ? "" : "up to ");
    cl_say_cost(inquiry, title, account->time);
}

static void advise(cl_inquiry *inquiry, const cl_late_pattern *found, bool has_rival,
                   cl_verdict *verdict)
{
    const cl_late_stretch *typical = &found->typical->row;
    if (!found->late_count) {
        verdict->advice = "No fixed split will mend this. Even the work out in each step, or meet "
                          "less often, so that slow turns cancel.";
        return;
    }
    if (!is_theirs_too(typical))
        verdict->advice = "Make that work faster, share it among the ranks, or move it to where no "
                          "rank waits for it.";
    else if (found->late_count > 1 || has_rival)
        verdict->advice = "Give those ranks less of this work. If they have no more than the "
                          "others, look at their hosts: a slow or shared core, disk or GPU does "
                          "the same.";
    if (found->is_spread)
        return;
    double even = (double)typical->usual / (double)CL_MAX(typical->taken, 1);
    cl_advise_what_if(inquiry, verdict, is_theirs_too(typical) ? even : 0.5);
    for (size_t i = 0; i < found->late_count; i++)
        cl_buffer_printf(&verdict->own_advice, "%s%" PRId64, i ? "," : " --nodes ",
                         cl_rank_at(&found->ranks, i));
}

void cl_judge_late_ranks(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    cl_lateness *late = account->state;
    cl_late_pattern found = {
        .is_spread = cl_main_subject_of(inquiry, account).time <= account->time / 2,
    };
    cl_late_pattern rival = {0};
    cl_late_pattern_find(inquiry, late, verdict->subject, &found);
    if (found.ranks.entries.count && !inquiry->graph->failed) {
        bool has_rival = find_rival(inquiry, account, &found, &rival);
        say_title(inquiry, account, &found, has_rival ? &rival : NULL, &verdict->title);
        cl_note_waiters(inquiry, late, &found, verdict);
        verdict->subject = found.typical->place;
        verdict->node = found.late_count == 1 ? cl_rank_at(&found.ranks, 0) : CL_NO_NODE;
        advise(inquiry, &found, has_rival, verdict);
    }
    cl_late_pattern_free(&found);
    cl_late_pattern_free(&rival);
}
