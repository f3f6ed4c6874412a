/* What the slow iterations take beyond their neighbours. That time goes to the subjects that took
 * longer in them than in a steady iteration. */
#include <inttypes.h>

#include "analysis/findings/loop/loop.h"

#define ON_NOISE                                                                               \
    "No one line's own work makes them slow, so suspect the machine: other programs, or more " \
    "threads than cores. See whether a rerun is slow in the same iterations."

enum { NEIGHBOURS = 3, MOST_LISTED = 6 };

static bool is_of_class(const cl_loop *loop, int64_t iteration, cl_iteration_class class)
{
    return cl_loop_judges(loop, iteration) &&
           loop->iterations->list.items[iteration].class == class;
}

typedef struct {
    cl_account usual; /* by subject: the time in all the steady iterations */
    int64_t steady_count;
    CL_VEC(int64_t) surplus; /* by iteration: what its entries have beyond the usual */
} comparison;

static int64_t surplus_of(cl_inquiry *inquiry, comparison *with, const cl_ledger_entry *own)
{
    const cl_charged *usual = cl_account_open(inquiry, &with->usual, own->name, own->subject);
    return usual ? CL_MAX(own->time - usual->time / with->steady_count, 0) : 0;
}

/* Drift has been moved out already, so a slow iteration is measured against those near it. */
static int64_t excess_of(const cl_loop *loop, int64_t slow)
{
    int64_t sum = 0;
    int64_t count = 0;
    for (int64_t near = slow - NEIGHBOURS; near <= slow + NEIGHBOURS; near++) {
        count += is_of_class(loop, near, CL_STEADY);
        sum += is_of_class(loop, near, CL_STEADY) ? cl_iteration_length(loop, near) : 0;
    }
    return CL_MAX(cl_iteration_length(loop, slow) - (count ? sum / count : loop->median), 0);
}

static void compare(cl_inquiry *inquiry, comparison *with, size_t entries)
{
    const cl_loop *loop = inquiry->loop;
    for (size_t i = 0; i < entries; i++) {
        const cl_ledger_entry *own = &loop->ledger.items[i];
        cl_charged *usual = is_of_class(loop, own->iteration, CL_STEADY) && own->time
                                ? cl_account_open(inquiry, &with->usual, own->name, own->subject)
                                : NULL;
        if (usual)
            cl_account_add(&with->usual, usual, own->time, own->example);
    }
    for (size_t i = 0; i < entries; i++) {
        const cl_ledger_entry *own = &loop->ledger.items[i];
        if (is_of_class(loop, own->iteration, CL_SLOW))
            with->surplus.items[own->iteration] += surplus_of(inquiry, with, own);
    }
}

static void survey(cl_inquiry *inquiry, cl_account *account)
{
    const cl_loop *loop = inquiry->loop;
    comparison with = {0};
    size_t entries = loop->ledger.count;
    for (int64_t i = loop->first; i < loop->first + loop->count; i++)
        with.steady_count += is_of_class(loop, i, CL_STEADY);
    if (!with.steady_count || with.steady_count == loop->count ||
        !cl_graph_allocated(inquiry->graph,
                            cl_vec_resize(&with.surplus, loop->iterations->list.count)))
        return;
    compare(inquiry, &with, entries);
    for (size_t i = 0; i < entries && !inquiry->graph->failed; i++) {
        const cl_ledger_entry *own = &loop->ledger.items[i];
        if (!is_of_class(loop, own->iteration, CL_SLOW))
            continue;
        double surplus = (double)with.surplus.items[own->iteration];
        double excess = (double)excess_of(loop, own->iteration);
        double share = excess < surplus ? excess / surplus : 1;
        cl_ledger_move(inquiry, i, account,
                       (int64_t)(share * (double)surplus_of(inquiry, &with, own)));
    }
    cl_account_free(&with.usual);
    cl_vec_free(&with.surplus);
}

/* Lists the iterations in which the subject made a good part of the excess. */
static void list_cases(cl_inquiry *inquiry, const cl_account *account, cl_subject subject,
                       cl_pairs *cases)
{
    const cl_loop *loop = inquiry->loop;
    for (size_t i = inquiry->entries_of_path; i < loop->ledger.count; i++) {
        const cl_ledger_entry *own = &loop->ledger.items[i];
        bool is_listed = cases->count && cl_vec_last(cases)->key == own->iteration;
        if (!is_listed && own->account == account && own->subject.name == subject.name &&
            own->subject.source == subject.source &&
            own->time > excess_of(loop, own->iteration) / 4)
            cl_graph_allocated(inquiry->graph,
                               cl_vec_push(cases, (cl_pair){own->iteration, own->time}));
    }
    cl_graph_allocated(inquiry->graph, cases->count && cl_sort_pairs(cases->items, cases->count));
}

/* The distance between cases, if there are three or more and nearly all have it; or else 0. */
static int64_t period_of(const cl_pairs *cases)
{
    for (size_t first = 1; first < CL_MIN(cases->count, (size_t)4) && cases->count >= 3; first++) {
        int64_t period = cases->items[first].key - cases->items[first - 1].key;
        size_t fits = 0;
        for (size_t i = 1; i < cases->count; i++)
            fits += cases->items[i].key - cases->items[i - 1].key == period;
        if (period > 1 && fits * 5 >= (cases->count - 1) * 4)
            return period;
    }
    return 0;
}

static void note_cases(cl_inquiry *inquiry, const cl_pairs *cases, cl_verdict *verdict)
{
    cl_buffer text = {0};
    int64_t length = 0;
    cl_buffer_printf(&text, "Iteration%s", cl_plural((int64_t)cases->count));
    for (size_t i = 0; i < cases->count; i++) {
        length += cl_iteration_length(inquiry->loop, cases->items[i].key);
        if (i < MOST_LISTED)
            cl_buffer_printf(&text, "%s %" PRId64, i ? "," : "", cases->items[i].key);
    }
    if (cases->count > MOST_LISTED)
        cl_buffer_printf(&text, " and %zu more", cases->count - MOST_LISTED);
    cl_buffer_printf(&text, " took %s%s, where a typical one takes %s.",
                     cl_duration_text(length / (int64_t)cases->count).text,
                     cases->count > 1 ? " on average" : "",
                     cl_duration_text(inquiry->loop->median).text);
    cl_add_note(inquiry, verdict, &text, verdict->link);
}

static void judge(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    const cl_loop *loop = inquiry->loop;
    cl_pairs cases = {0};
    list_cases(inquiry, account, verdict->subject, &cases);
    int64_t period = period_of(&cases);
    int64_t slow = 0;
    for (int64_t i = loop->first; i < loop->first + loop->count; i++)
        slow += is_of_class(loop, i, CL_SLOW);
    if (period)
        cl_buffer_printf(&verdict->title, "One iteration in every %" PRId64 " is slow", period);
    else
        cl_buffer_printf(&verdict->title, "%" PRId64 " of %" PRId64 " iterations %s slow", slow,
                         loop->count, slow == 1 ? "is" : "are");
    cl_main_subject main = cl_main_subject_of(inquiry, account);
    if (main.time > account->time / 2) {
        cl_buffer_add_text(&verdict->title,
                           main.is_served ? ", mostly in overhead for " : ", mostly because of ");
        if (main.is_served)
            verdict->advice = ON_NOISE;
        cl_say_subject(inquiry, &verdict->title, verdict->subject);
        if (cases.count)
            note_cases(inquiry, &cases, verdict);
    } else {
        cl_buffer_add_text(&verdict->title, ", for no one reason");
        verdict->advice = ON_NOISE;
    }
    cl_buffer_add_text(&verdict->title, "; that averages ");
    cl_say_cost(inquiry, &verdict->title, account->time);
    if (period)
        verdict->advice = "Do this less often, or let it overlap the next iterations.";
    cl_vec_free(&cases);
}

const cl_finding_rule cl_slow_iterations_rule = {
    .code = "slow_iterations",
    .extent = CL_LOOP_ONLY,
    .least_percent = 5,
    .moves_costs = true,
    .survey = survey,
    .judge = judge,
    .advice = {{NULL, "Find what is different in those iterations, such as their input. If a rerun "
                      "is slow in others, the cause lies outside the program."}},
};
