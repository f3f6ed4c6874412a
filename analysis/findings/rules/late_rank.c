/* What a rank took beyond the others, while they waited for it. The pass `imbalance` finds those
 * stretches of the path. The rest of each step is left to the other causes. */
#include <inttypes.h>

#include "analysis/findings/loop/loop.h"
#include "analysis/passes/results.h"
#include "analysis/ranks/lateness.h"
#include "analysis/ranks/places.h"

enum {
    ALWAYS_PERCENT = 85, /* of the cost, for a few ranks to be the late ones */
    MOST_LATE_RANKS = 3,
    MOST_LISTED = 4,
};

typedef struct {
    cl_late_stretch row;
    cl_subject subject;
    cl_subject place; /* the same, or something more exact */
    int64_t charged;  /* in the window */
    bool is_on_path;  /* a step on offer had it */
} piece;

typedef struct {
    cl_results results;
    CL_VEC(piece) pieces; /* in order of start */
    size_t next;          /* the first that the offered steps have not passed */
} lateness;

static uint64_t key_of(cl_subject subject)
{
    return (uint64_t)subject.source << 32 | subject.name;
}

/* Returns false after the last row. */
static bool read_row(cl_graph *graph, lateness *late, const cl_result_table *table, int64_t number,
                     void *row)
{
    int found = cl_graph_rest(graph)
                    ? cl_results_row(&late->results, table, number, row, &graph->error)
                    : 0;
    graph->failed |= found < 0;
    return found > 0;
}

static void add_piece(cl_inquiry *inquiry, lateness *late, cl_late_stretch row)
{
    cl_vertex_slot slot = cl_graph_slot(inquiry->graph, row.interval_id);
    if (!slot || !cl_graph_slot(inquiry->graph, row.wait_id))
        return;
    piece own = {row, cl_subject_of(&inquiry->subjects, slot), .charged = 0};
    own.place = row.is_gap ? cl_place_before(&inquiry->subjects, slot)
                           : cl_place_of(&inquiry->subjects, slot, row.stop);
    if (row.is_gap)
        own.subject.name = cl_names_of_text(&inquiry->names, "time between calls");
    cl_graph_allocated(inquiry->graph, cl_vec_push(&late->pieces, own));
}

/* What seldom makes a rank late, and makes an iteration slow when it does, is left to the rule on
 * slow iterations. */
static void drop_seldom(cl_inquiry *inquiry, lateness *late)
{
    const cl_loop *loop = inquiry->loop;
    cl_map latest = {0}; /* iteration, from 1, by subject */
    cl_map counts = {0};
    for (size_t i = 0; i < late->pieces.count; i++) {
        uint64_t key = key_of(late->pieces.items[i].subject);
        int64_t iteration = cl_iteration_at(loop, late->pieces.items[i].row.stop - 1);
        if (cl_loop_judges(loop, iteration) && cl_map_get(&latest, key) != iteration + 1)
            cl_graph_allocated(inquiry->graph,
                               cl_map_put(&latest, key, (uint32_t)iteration + 1) ||
                                   cl_map_put(&counts, key, cl_map_get(&counts, key) + 1));
    }
    size_t kept = 0;
    for (size_t i = 0; i < late->pieces.count; i++) {
        piece own = late->pieces.items[i];
        int64_t iteration = cl_iteration_at(loop, own.row.stop - 1);
        if (cl_loop_judges(loop, iteration) &&
            (cl_map_get(&counts, key_of(own.subject)) >= loop->count / 2 ||
             loop->iterations->list.items[iteration].class != CL_SLOW))
            late->pieces.items[kept++] = own;
    }
    late->pieces.count = kept;
    cl_map_free(&latest);
    cl_map_free(&counts);
}

static void prepare(cl_inquiry *inquiry, cl_account *account)
{
    cl_graph *graph = inquiry->graph;
    lateness *late = account->state;
    if (!cl_run_has_ranks(graph->profile))
        return;
    if (cl_results_open(graph->profile, "imbalance", inquiry->asked, 0, NULL, &late->results,
                        &graph->error))
        graph->failed = true;
    cl_late_stretch row;
    for (int64_t number = 1; read_row(graph, late, &cl_late_stretch_table, number, &row); number++)
        add_piece(inquiry, late, row);
    if (inquiry->loop)
        drop_seldom(inquiry, late);
}

static bool take(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    lateness *late = account->state;
    piece *pieces = late->pieces.items;
    int64_t done = step->stretch.start;
    while (late->next < late->pieces.count && pieces[late->next].row.stop <= done)
        late->next++;
    for (size_t i = late->next; i < late->pieces.count && pieces[i].row.start < step->stretch.stop;
         i++) {
        piece *own = &pieces[i];
        cl_stretch part = {CL_MAX(own->row.start, done), CL_MIN(own->row.stop, step->stretch.stop),
                           own->row.interval_id};
        bool is_of_step = step->gap ? own->row.is_gap && !cl_gap_is_unexplained(step->gap)
                                    : part.id == step->vertex.id;
        own->is_on_path |= is_of_step;
        if (!is_of_step || part.start >= part.stop)
            continue;
        int64_t before = account->time;
        cl_charge_subject(inquiry, account, own->subject.name, own->subject, part);
        cl_take_part(inquiry, part.stop - part.start);
        own->charged += account->time - before;
        done = part.stop;
    }
    return false;
}

/* Some ranks, each with a time, the longest first. An entry's name is its rank plus 1. */
typedef cl_account rank_times;

static void add_rank_time(cl_inquiry *inquiry, rank_times *ranks, int64_t id, int64_t time)
{
    cl_charge(inquiry, ranks, (uint32_t)cl_id_node(id) + 1, time, (cl_stretch){.id = id});
}

/* Appends "ank 1" or "anks 0, 2 and 3" after the initial. It puts the first `count` in order. */
static void say_ranks(cl_buffer *text, char initial, const rank_times *ranks, size_t count)
{
    size_t listed = count > MOST_LISTED + 1 ? MOST_LISTED : count;
    cl_buffer_printf(text, "%cank%s", initial, cl_plural((int64_t)count));
    uint32_t before = 0;
    for (size_t i = 0; i < listed; i++) {
        uint32_t least = UINT32_MAX;
        for (const cl_charged *own = ranks->entries.items; own < ranks->entries.items + listed;
             own++)
            least = own->name > before ? CL_MIN(least, own->name) : least;
        cl_buffer_printf(text, "%s %" PRIu32, !i ? "" : i + 1 == count ? " and" : ",", least - 1);
        before = least;
    }
    if (listed < count)
        cl_buffer_printf(text, " and %zu more", count - listed);
}

/* What the charged pieces have in common. */
typedef struct {
    rank_times ranks;
    size_t late_count; /* the first so many of those have nearly all of the cost; 0 if it moves */
    cl_map hold_ups;   /* the late rank plus 1, by number */
    int64_t of_first;  /* how many of those the first rank caused */
    const piece *typical; /* of the main subject's costliest place: the median, weighted by cost */
    bool is_spread;       /* no subject has half of the cost */
} pattern;

/* The ranks that are named are those of the work that is named. */
static bool is_in_pattern(const pattern *found, const piece *own)
{
    return found->is_spread || key_of(own->subject) == key_of(found->typical->subject);
}

/* Of an account whose names are the numbers of subjects. NULL if it is empty. */
static const cl_charged *costliest(cl_account *by_subject)
{
    cl_account_sort(by_subject);
    return by_subject->entries.count ? by_subject->entries.items : NULL;
}

static void find_typical(cl_inquiry *inquiry, const lateness *late, cl_subject subject,
                         pattern *found)
{
    cl_account places = {0};
    for (size_t i = 0; i < late->pieces.count; i++) {
        const piece *own = &late->pieces.items[i];
        if (own->charged && key_of(own->subject) == key_of(subject))
            cl_charge(inquiry, &places, cl_subject_number(inquiry, own->place), own->charged,
                      (cl_stretch){.id = own->row.interval_id});
    }
    const cl_charged *place = costliest(&places);
    cl_pairs times = {0};
    int64_t left = 0;
    for (size_t i = 0; place && i < late->pieces.count; i++) {
        const piece *own = &late->pieces.items[i];
        if (!own->charged || key_of(own->subject) != key_of(subject) ||
            cl_subject_number(inquiry, own->place) != place->name)
            continue;
        cl_graph_allocated(inquiry->graph,
                           cl_vec_push(&times, (cl_pair){own->row.taken, (int64_t)i}));
        left += own->charged;
    }
    cl_graph_allocated(inquiry->graph, times.count && cl_sort_pairs(times.items, times.count));
    for (size_t i = 0, half = (size_t)left / 2; i < times.count && (size_t)left > half; i++) {
        found->typical = &late->pieces.items[times.items[i].value];
        left -= found->typical->charged;
    }
    cl_vec_free(&times);
    cl_account_free(&places);
}

static void find_late_ranks(cl_inquiry *inquiry, const lateness *late, pattern *found)
{
    const piece *end = late->pieces.items + late->pieces.count;
    for (const piece *own = late->pieces.items; own < end; own++) {
        if (is_in_pattern(found, own))
            add_rank_time(inquiry, &found->ranks, own->row.interval_id, own->charged);
    }
    cl_account_sort(&found->ranks);
    size_t most = CL_MIN((size_t)MOST_LATE_RANKS, inquiry->graph->profile->node_count / 2);
    int64_t sum = 0;
    for (size_t i = 0; i < CL_MIN(found->ranks.entries.count, most) && !found->late_count; i++) {
        sum += found->ranks.entries.items[i].time;
        found->late_count = sum >= found->ranks.time / 100 * ALWAYS_PERCENT ? i + 1 : 0;
    }
    /* The hold-ups that cost next to nothing would only blur the count. */
    for (const piece *own = late->pieces.items; own < end && !inquiry->graph->failed; own++) {
        uint32_t rank = (uint32_t)cl_id_node(own->row.interval_id) + 1;
        if (!is_in_pattern(found, own) || own->charged <= found->typical->charged / 10 ||
            cl_map_get(&found->hold_ups, (uint64_t)own->row.hold_up))
            continue;
        cl_graph_allocated(inquiry->graph,
                           cl_map_put(&found->hold_ups, (uint64_t)own->row.hold_up, rank));
        found->of_first += rank == found->ranks.entries.items[0].name;
    }
}

/* Ranks that meet only now and then are compared over several iterations at once. */
static int64_t iterations_compared(cl_inquiry *inquiry, lateness *late,
                                   const cl_late_stretch *typical)
{
    int64_t count = 0;
    int64_t latest = 0;
    cl_late_stretch row;
    for (int64_t number = 1;
         inquiry->loop && read_row(inquiry->graph, late, &cl_late_stretch_table, number, &row);
         number++) {
        if (row.wait_id != typical->wait_id || row.taken != typical->taken)
            continue;
        int64_t iteration = cl_iteration_at(inquiry->loop, row.stop - 1);
        count += !count || iteration != latest;
        latest = iteration;
    }
    return CL_MAX(count, 1);
}

static void say_title(cl_inquiry *inquiry, const cl_account *account, const pattern *found,
                      cl_buffer *title)
{
    const cl_late_stretch *typical = &found->typical->row;
    int64_t turns = iterations_compared(inquiry, account->state, typical);
    if (found->late_count)
        say_ranks(title, 'R', &found->ranks, found->late_count);
    else
        cl_buffer_add_text(title, "One rank or another");
    cl_buffer_printf(title, " keep%s others waiting", found->late_count > 1 ? "" : "s");
    cl_buffer_add_text(title, found->is_spread ? " in many places, above all in " : " with ");
    cl_say_subject(inquiry, title, found->typical->place);
    cl_buffer_printf(title, ": %s", cl_duration_text(typical->taken / turns).text);
    if (typical->usual > typical->taken / 100)
        cl_buffer_printf(title, " against their %s", cl_duration_text(typical->usual / turns).text);
    else
        cl_buffer_add_text(title, " of work that they do not have");
    bool is_alone = found->ranks.time > account->time / 10 * 9;
    cl_buffer_add_text(title, found->is_spread ? ". All that costs "
                              : is_alone       ? ". That costs "
                                               : ". With other lateness, that costs ");
    cl_say_cost(inquiry, title, account->time);
}

static void say_constancy(cl_buffer *text, const pattern *found)
{
    int64_t count = (int64_t)found->hold_ups.count;
    uint32_t rank = found->ranks.entries.items[0].name - 1;
    if (count == 1)
        cl_buffer_add_text(text, "It happens once. ");
    else if (found->of_first == count)
        cl_buffer_printf(text, "It is always rank %" PRIu32 ", %" PRId64 " times. ", rank, count);
    else
        cl_buffer_printf(text, "%s rank %" PRIu32 " in %" PRId64 " of %" PRId64 " cases. ",
                         found->late_count ? "It is" : "It moves from rank to rank, and is", rank,
                         found->of_first, count);
}

/* Several hold-ups may have one stretch, as when a late rank sends to both its neighbours. It is
 * charged once, but all of them count here. Ranks that waited in turn for these waiters do not. */
static void sum_waits(cl_inquiry *inquiry, lateness *late, const pattern *found,
                      rank_times *waiters, cl_account *calls)
{
    cl_graph *graph = inquiry->graph;
    cl_map hold_ups = {0};
    for (const piece *own = late->pieces.items; own < late->pieces.items + late->pieces.count;
         own++) {
        if (own->is_on_path && is_in_pattern(found, own))
            cl_graph_allocated(graph, cl_map_put(&hold_ups, (uint64_t)own->row.hold_up, 1));
    }
    cl_late_wait row;
    for (int64_t number = 1; read_row(graph, late, &cl_late_wait_table, number, &row); number++) {
        cl_vertex_slot slot = cl_graph_slot(graph, row.wait_id);
        bool is_own = found->late_count == 1 &&
                      cl_id_node(row.wait_id) + 1 == found->ranks.entries.items[0].name;
        if (!slot || is_own || !cl_map_get(&hold_ups, (uint64_t)row.hold_up))
            continue;
        cl_vertex wait = *cl_vertex_at(graph, slot);
        int64_t time = cl_scope_overlap(&inquiry->window, wait.start, wait.start + row.time);
        add_rank_time(inquiry, waiters, row.wait_id, time);
        cl_charge(inquiry, calls,
                  cl_subject_number(inquiry, cl_subject_of(&inquiry->subjects, slot)), time,
                  (cl_stretch){wait.start, wait.stop, wait.id});
    }
    cl_map_free(&hold_ups);
}

static void note_waiters(cl_inquiry *inquiry, lateness *late, const pattern *found,
                         cl_verdict *verdict)
{
    cl_graph *graph = inquiry->graph;
    rank_times waiters = {0};
    cl_account calls = {0};
    sum_waits(inquiry, late, found, &waiters, &calls);
    const cl_charged *call = costliest(&calls);
    cl_account_sort(&waiters);
    size_t count = 0;
    int64_t time = 0;
    for (; count < waiters.entries.count &&
           waiters.entries.items[count].time > waiters.entries.items[0].time / 10;
         count++)
        time += waiters.entries.items[count].time;
    cl_buffer text = {0};
    say_constancy(&text, found);
    if (count && call) {
        say_ranks(&text, 'R', &waiters, count);
        cl_buffer_printf(&text, " wait%s%s for %s%s %s, mostly in ", count > 1 ? "" : "s",
                         count + found->late_count < graph->profile->node_count ? " directly" : "",
                         count > 1 ? "about " : "",
                         cl_duration_text(cl_cost_of(inquiry, time / (int64_t)count)).text,
                         inquiry->loop ? "an iteration"
                         : count > 1   ? "each"
                                       : "in all");
        cl_say_subject(inquiry, &text,
                       cl_subject_of(&inquiry->subjects, cl_graph_slot(graph, call->example.id)));
        cl_buffer_add_text(&text, ".");
        cl_add_note(inquiry, verdict, &text, call->example);
    }
    cl_buffer_free(&text);
    cl_account_free(&waiters);
    cl_account_free(&calls);
}

static void judge(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    lateness *late = account->state;
    pattern found = {.is_spread = cl_main_subject_of(inquiry, account).time <= account->time / 2};
    find_typical(inquiry, late, verdict->subject, &found);
    if (found.typical)
        find_late_ranks(inquiry, late, &found);
    if (found.ranks.entries.count && !inquiry->graph->failed) {
        say_title(inquiry, account, &found, &verdict->title);
        note_waiters(inquiry, late, &found, verdict);
        verdict->subject = found.typical->place;
        verdict->node =
            found.late_count == 1 ? (int64_t)found.ranks.entries.items[0].name - 1 : CL_NO_NODE;
        if (!found.late_count)
            verdict->advice = "No fixed split will mend this. Even the work out in each step, or "
                              "meet less often, so that slow turns cancel.";
        else if (found.typical->row.usual <= found.typical->row.taken / 100)
            verdict->advice = "Make that work faster, share it among the ranks, or move it to "
                              "where no rank waits for it.";
    }
    cl_account_free(&found.ranks);
    cl_map_free(&found.hold_ups);
}

static void free_state(void *state)
{
    lateness *late = state;
    cl_results_close(&late->results);
    cl_vec_free(&late->pieces);
}

const cl_finding_rule cl_late_rank_rule = {
    .code = "late_rank",
    .least_percent = 5,
    .prepare = prepare,
    .take = take,
    .state_size = sizeof(lateness),
    .free_state = free_state,
    .judge = judge,
    .advice = {{NULL, "Give that rank less of this work. If it has no more than the others, look "
                      "at its host: a slow or shared core, disk or GPU does the same."}},
};
