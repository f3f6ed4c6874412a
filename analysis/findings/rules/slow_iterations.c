/* What the slow iterations take beyond their neighbours. That time goes to the subjects that took
 * longer in them than in a steady iteration. */
#include <inttypes.h>

#include "analysis/findings/loop/loop.h"
#include "analysis/ranks/places.h"
#include "base/sort.h"

#define ON_NOISE                                                                               \
    "No one line's own work makes them slow, so suspect the machine: other programs, or more " \
    "threads than cores. See whether a rerun is slow in the same iterations."

#define ON_SLOWDOWN                                                                          \
    "Find what changed at the first of them, such as the input, the mesh or a phase of the " \
    "program. If a rerun slows down elsewhere, suspect the machine."

enum {
    NEIGHBOURS = 3,
    MOST_LISTED = 6,
    MOST_OUTLIERS = 2,  /* three may have a period */
    OUTLIER_FACTOR = 4, /* an outlier is so many times as long as the longest of the others */
};

static bool is_of_class(const cl_loop *loop, int64_t iteration, cl_iteration_class class)
{
    return cl_loop_judges(loop, iteration) &&
           loop->iterations->list.items[iteration].class == class;
}

typedef struct {
    cl_account usual; /* by subject: the time in all the steady iterations */
    int64_t steady_count;
    int64_t steady_time;
    CL_VEC(int64_t) surplus; /* by iteration: what its entries have beyond the usual */
} comparison;

static int64_t surplus_of(cl_inquiry *inquiry, comparison *with, const cl_ledger_entry *own)
{
    const cl_charged *usual = cl_account_open(inquiry, &with->usual, own->name, own->subject);
    return usual ? CL_MAX(own->time - usual->time / with->steady_count, 0) : 0;
}

/* Drift has been moved out already, so a slow iteration is measured against those near it. */
static int64_t excess_of(const cl_loop *loop, const comparison *with, int64_t slow)
{
    int64_t sum = 0;
    int64_t count = 0;
    for (int64_t near = slow - NEIGHBOURS; near <= slow + NEIGHBOURS; near++) {
        count += is_of_class(loop, near, CL_STEADY);
        sum += is_of_class(loop, near, CL_STEADY) ? cl_iteration_length(loop, near) : 0;
    }
    int64_t usual = count ? sum / count : with->steady_time / with->steady_count;
    return CL_MAX(cl_iteration_length(loop, slow) - usual, 0);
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
    for (int64_t i = loop->first; i < loop->first + loop->count; i++) {
        with.steady_count += is_of_class(loop, i, CL_STEADY);
        with.steady_time += is_of_class(loop, i, CL_STEADY) ? cl_iteration_length(loop, i) : 0;
    }
    if (!with.steady_count || with.steady_count == loop->count ||
        !cl_graph_allocated(inquiry->graph,
                            cl_vec_resize(&with.surplus, loop->iterations->list.count)))
        return;
    *(int64_t *)account->state = with.steady_time / with.steady_count;
    compare(inquiry, &with, entries);
    for (size_t i = 0; i < entries && !inquiry->graph->failed; i++) {
        const cl_ledger_entry *own = &loop->ledger.items[i];
        if (!is_of_class(loop, own->iteration, CL_SLOW))
            continue;
        double surplus = (double)with.surplus.items[own->iteration];
        double excess = (double)excess_of(loop, &with, own->iteration);
        double share = excess < surplus ? excess / surplus : 1;
        cl_ledger_move(inquiry, i, account,
                       (int64_t)(share * (double)surplus_of(inquiry, &with, own)));
    }
    cl_account_free(&with.usual);
    cl_vec_free(&with.surplus);
}

/* Slow iterations of different sorts seldom have one cause, so each sort is judged alone. */
typedef enum { SCATTERED, SLOWDOWN, OUTLIERS, SORTS } sort;

typedef struct {
    const cl_iteration *slowdown; /* its first iteration, or NULL */
    size_t slowdown_length;
    int64_t least_outlier; /* a length */
    int64_t others_mean;   /* of the iterations that are not slow */
    cl_account causes[SORTS];
    int64_t counts[SORTS];
    int64_t lengths[SORTS]; /* summed */
} sorting;

static int64_t least_outlier(cl_inquiry *inquiry)
{
    const cl_loop *loop = inquiry->loop;
    cl_pairs slow = {0};
    for (int64_t i = loop->first; i < loop->first + loop->count; i++) {
        if (is_of_class(loop, i, CL_SLOW))
            cl_graph_allocated(inquiry->graph,
                               cl_vec_push(&slow, (cl_pair){cl_iteration_length(loop, i), i}));
    }
    cl_graph_allocated(inquiry->graph, slow.count && cl_sort_pairs(slow.items, slow.count));
    int64_t least = INT64_MAX;
    for (size_t count = 1; count <= MOST_OUTLIERS && count < slow.count; count++) {
        const cl_pair *shortest = &slow.items[slow.count - count];
        if (shortest->key / OUTLIER_FACTOR >= shortest[-1].key)
            least = shortest->key;
    }
    cl_vec_free(&slow);
    return least;
}

/* SORTS for one that is not slow. */
static sort sort_of(const cl_loop *loop, const sorting *by, int64_t iteration)
{
    if (!is_of_class(loop, iteration, CL_SLOW))
        return SORTS;
    if (cl_iteration_length(loop, iteration) >= by->least_outlier)
        return OUTLIERS;
    int64_t place = by->slowdown ? cl_iteration_number(loop, iteration) - by->slowdown->index : -1;
    return place >= 0 && place < (int64_t)by->slowdown_length ? SLOWDOWN : SCATTERED;
}

static void sort_slow(cl_inquiry *inquiry, const cl_account *account, sorting *by)
{
    const cl_loop *loop = inquiry->loop;
    by->slowdown = cl_longest_slowdown(&loop->iterations->list.items[loop->first],
                                       (size_t)loop->count, &by->slowdown_length);
    by->least_outlier = least_outlier(inquiry);
    by->others_mean = *(const int64_t *)account->state;
    for (int64_t i = loop->first; i < loop->first + loop->count; i++) {
        sort which = sort_of(loop, by, i);
        if (which != SORTS) {
            by->counts[which]++;
            by->lengths[which] += cl_iteration_length(loop, i);
        }
    }
    for (size_t i = inquiry->entries_of_path; i < loop->ledger.count; i++) {
        const cl_ledger_entry *own = &loop->ledger.items[i];
        sort which =
            own->account == account && own->time ? sort_of(loop, by, own->iteration) : SORTS;
        cl_charged *entry =
            which == SORTS ? NULL
                           : cl_account_open(inquiry, &by->causes[which], own->name, own->subject);
        if (entry)
            cl_account_add(&by->causes[which], entry, own->time, own->example);
    }
}

/* Appends "Iterations 9, 19 took 5 ms on average, where the others take 1 ms". */
static void say_lengths(const cl_loop *loop, const sorting *by, sort which, cl_buffer *text)
{
    int64_t count = by->counts[which];
    int64_t first = by->slowdown ? by->slowdown->index : 0;
    int64_t end = first + (int64_t)by->slowdown_length;
    if (which == SLOWDOWN && end == cl_iteration_number(loop, loop->first + loop->count)) {
        cl_buffer_printf(text, "From iteration %" PRId64 " on, each", first);
    } else if (which == SLOWDOWN) {
        cl_buffer_printf(text, "Iterations %" PRId64 " to %" PRId64, first, end - 1);
    } else {
        cl_buffer_printf(text, "Iteration%s", cl_plural(count));
        for (int64_t i = loop->first, listed = 0; listed < CL_MIN(count, (int64_t)MOST_LISTED);
             i++) {
            if (sort_of(loop, by, i) == which)
                cl_buffer_printf(text, "%s %" PRId64, listed++ ? "," : "",
                                 cl_iteration_number(loop, i));
        }
        if (count > MOST_LISTED)
            cl_buffer_printf(text, " and %" PRId64 " more", count - MOST_LISTED);
    }
    cl_buffer_printf(text, " took %s%s instead of %s",
                     cl_duration_text(by->lengths[which] / count).text,
                     count > 1 && which != SLOWDOWN ? " on average" : "",
                     cl_duration_text(by->others_mean).text);
}

/* Appends why, and returns whether a line's own work is the reason. */
static bool say_cause(cl_inquiry *inquiry, const cl_account *causes, cl_buffer *text)
{
    cl_main_subject main = cl_main_subject_of(inquiry, causes);
    if (main.time <= causes->time / 2) {
        cl_buffer_add_text(text, ", for no one reason");
        return false;
    }
    cl_buffer_add_text(text, main.is_served ? ", mostly in overhead for " : ", mostly because of ");
    cl_vertex_slot slot = cl_graph_slot(inquiry->graph, main.example.id);
    if (inquiry->has_ranks && slot && !main.is_served)
        main.subject = cl_place_of(&inquiry->subjects, slot, main.example.stop);
    cl_say_subject(inquiry, text, main.subject);
    if (inquiry->has_ranks && main.node != CL_NO_NODE)
        cl_buffer_printf(text, " on rank %" PRId64, main.node);
    return !main.is_served;
}

/* Some causes, such as a stall, keep their time. They may still be why an iteration was slow. */
static void note_sort(cl_inquiry *inquiry, const sorting *by, sort which, cl_verdict *verdict)
{
    const cl_loop *loop = inquiry->loop;
    const cl_ledger_entry *largest = NULL;
    int64_t kept = 0;
    for (size_t i = 0; i < inquiry->entries_of_path; i++) {
        const cl_ledger_entry *own = &loop->ledger.items[i];
        if (own->account->rule->keeps_costs && sort_of(loop, by, own->iteration) == which) {
            largest = largest && largest->time >= own->time ? largest : own;
            kept += own->time;
        }
    }
    cl_buffer text = {0};
    cl_stretch link = cl_main_subject_of(inquiry, &by->causes[which]).example;
    say_lengths(loop, by, which, &text);
    if (largest && kept > by->causes[which].time) {
        cl_buffer_printf(&text, "; %s of it is counted under %s",
                         cl_duration_text(largest->time).text, largest->account->rule->code);
        link = largest->example;
    } else if (by->causes[which].time) {
        say_cause(inquiry, &by->causes[which], &text);
    }
    cl_buffer_add_text(&text, ".");
    cl_add_note(inquiry, verdict, &text, link.id ? link : verdict->link);
}

static void say_how_often(cl_inquiry *inquiry, const sorting *by, cl_verdict *verdict)
{
    const cl_loop *loop = inquiry->loop;
    int64_t slow = by->counts[SCATTERED] + by->counts[SLOWDOWN] + by->counts[OUTLIERS];
    if (loop->iterations->slow_period)
        cl_buffer_printf(&verdict->title, "One iteration in every %" PRId64 " is slow",
                         loop->iterations->slow_period);
    else
        cl_buffer_printf(&verdict->title, "%" PRId64 " of %" PRId64 " iterations %s slow", slow,
                         loop->count, slow == 1 ? "is" : "are");
    cl_buffer text = {0};
    say_lengths(loop, by, SCATTERED, &text);
    cl_buffer_add_text(&text, ".");
    cl_add_note(inquiry, verdict, &text, verdict->link);
}

static void judge_sort(cl_inquiry *inquiry, const sorting *by, sort which, cl_verdict *verdict)
{
    cl_main_subject main = cl_main_subject_of(inquiry, &by->causes[which]);
    verdict->subject = main.subject;
    verdict->node = main.node;
    verdict->link = main.example;
    if (which == SCATTERED)
        say_how_often(inquiry, by, verdict);
    else
        say_lengths(inquiry->loop, by, which, &verdict->title);
    if (!say_cause(inquiry, &by->causes[which], &verdict->title))
        verdict->advice = ON_NOISE;
    else if (which == SLOWDOWN)
        verdict->advice = ON_SLOWDOWN;
    if (which == SCATTERED && inquiry->loop->iterations->slow_period)
        verdict->advice = "Do this less often, or let it overlap the next iterations.";
}

/* The costliest sort makes the title, and each other one a note. */
static void judge(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    sorting by = {0};
    sort_slow(inquiry, account, &by);
    sort leading = SCATTERED;
    for (sort which = 0; which < SORTS; which++)
        leading = by.causes[which].time > by.causes[leading].time ? which : leading;
    if (by.causes[leading].time)
        judge_sort(inquiry, &by, leading, verdict);
    bool is_alone = by.causes[leading].time > account->time / 10 * 9;
    cl_buffer_printf(&verdict->title, "; %sthat averages ",
                     is_alone ? "" : "with the other slow ones, ");
    cl_say_cost(inquiry, &verdict->title, account->time);
    for (sort which = 0; which < SORTS; which++) {
        if (which != leading && by.counts[which])
            note_sort(inquiry, &by, which, verdict);
        cl_account_free(&by.causes[which]);
    }
}

const cl_finding_rule cl_slow_iterations_rule = {
    .code = "slow_iterations",
    .extent = CL_LOOP_ONLY,
    .least_percent = 5,
    .moves_costs = true,
    .survey = survey,
    .state_size = sizeof(int64_t), /* the mean length of the iterations that are not slow */
    .judge = judge,
    .advice = {{NULL, "Find what is different in those iterations, such as their input. If a rerun "
                      "is slow in others, the cause lies outside the program."}},
};
