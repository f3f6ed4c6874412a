#include "analysis/ranks/lateness.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/path/path.h"
#include "analysis/ranks/candidates.h"
#include "analysis/ranks/places.h"
#include "analysis/ranks/totals.h"
#include "analysis/ranks/waits.h"

/* Some rank is always last. An excess of a third of its time is more than noise gives, and one of
 * a tenth may be. */
enum { CLEAR_PART = 3, LEAST_PART = 10 };

enum { NEXT_TO_NOTHING = 10 }; /* the part of the late rank's time that counts as none */

static const cl_result_column stretch_columns[] = {
    {"hold_up", CL_INTEGER_AT(cl_late_stretch, hold_up)},
    {"interval_id", CL_ID_AT(cl_late_stretch, interval_id)},
    {"is_gap", CL_FLAG_AT(cl_late_stretch, is_gap)},
    {"start_ns", CL_TIME_AT(cl_late_stretch, start)},
    {"stop_ns", CL_TIME_AT(cl_late_stretch, stop)},
    {"taken_ns", CL_TIME_AT(cl_late_stretch, taken)},
    {"usual_ns", CL_TIME_AT(cl_late_stretch, usual)},
    {"wait_id", CL_ID_AT(cl_late_stretch, wait_id)},
    {"by_totals", CL_FLAG_AT(cl_late_stretch, is_by_totals)},
    {0},
};

const cl_result_table cl_late_stretch_table = {
    "late_ranks", "the stretches of the path by which a rank kept others waiting", stretch_columns,
    false};

static const cl_result_column wait_columns[] = {
    {"hold_up", CL_INTEGER_AT(cl_late_wait, hold_up)},
    {"wait_id", CL_ID_AT(cl_late_wait, wait_id)},
    {"ns", CL_TIME_AT(cl_late_wait, time)},
    {0},
};

const cl_result_table cl_late_wait_table = {"late_rank_waits", "the waits for those ranks",
                                            wait_columns, false};

typedef struct {
    cl_point awaited;
    int64_t length;
    cl_vertex_slot slot;
    uint32_t hold_up;
} waiter;

typedef struct {
    cl_pass_run *run;
    cl_graph *graph;
    cl_names names;
    cl_subjects subjects;
    cl_waits waits;
    cl_rank_totals totals;
    cl_pairs path_nodes;    /* (since when, the node that the path is on) */
    CL_VEC(waiter) waiters; /* for moments on the path */
    cl_late_candidates candidates;
} search;

/* The waits for one moment, the shortest first. */
typedef struct {
    const waiter *median;
    int64_t count;
    int64_t long_count; /* of those that are at least half as long as the median */
    int64_t wait_id;    /* the median's */
    int64_t own_time;   /* the length of that waiter's own way */
    int64_t call_count; /* how often it makes the call that waits, in the whole run */
} hold_up;

/* A gap is about what it held up, which may be on the next node already. */
static cl_visit note_node(void *context, const cl_step *step)
{
    search *all = context;
    cl_pair change = {step->start, cl_id_node(step->about_id)};
    if (step->gap ||
        (all->path_nodes.count && cl_vec_last(&all->path_nodes)->value == change.value))
        return CL_CONTINUE;
    return cl_graph_allocated(all->graph, cl_vec_push(&all->path_nodes, change)) ? CL_CONTINUE
                                                                                 : CL_STOP;
}

static void read_path(search *all)
{
    cl_graph *graph = all->graph;
    cl_path path;
    if (cl_path_open(&path, graph->reader, &CL_WHOLE_RUN, 0, graph->progress, &graph->error) ||
        cl_path_steps(&path, CL_PATH_APPLICATION, INT64_MIN, note_node, all, &graph->error))
        graph->failed = true;
    cl_path_close(&path);
}

static void note_wait(search *all, cl_vertex_slot slot)
{
    int64_t node = cl_id_node(cl_vertex_at(all->graph, slot)->id);
    cl_wait wait = cl_wait_read(&all->waits, slot);
    const cl_pairs *path = &all->path_nodes;
    if (wait.awaited_node == node || !path->count)
        return;
    size_t next = cl_pairs_lower_bound(path->items, path->count, wait.awaited.time);
    waiter own = {wait.awaited, CL_MIN(wait.stop, wait.awaited.time) - wait.start, .slot = slot};
    if (next && path->items[next - 1].value == wait.awaited_node && own.length > 0)
        cl_graph_allocated(all->graph, cl_vec_push(&all->waiters, own));
}

static void read_intervals(search *all)
{
    cl_graph *graph = all->graph;
    for (size_t i = 0; i < graph->profile->node_count; i++) {
        uint32_t count = graph->profile->nodes[i].tracked_count;
        for (uint32_t index = 1; index <= count && cl_graph_rest(graph); index++) {
            cl_vertex_slot slot = graph->node_starts.items[i] + index;
            const cl_vertex *own = cl_vertex_at(graph, slot);
            cl_rank_totals_add(&all->totals, slot);
            if (own->kind == CL_KIND_BLOCKED && own->edge_count && own->stop > own->start)
                note_wait(all, slot);
        }
    }
    cl_rank_totals_seal(&all->totals);
}

static int64_t total_of(const search *all, uint32_t name, int64_t node)
{
    return cl_rank_total_of(&all->totals, name, node).time;
}

/* A rank that only hands out work, or whose turn has not come, is no measure for one that works. */
static bool is_no_measure(const search *all, const hold_up *event, const cl_wait_cause *cause)
{
    cl_rank_total of_waiter =
        cl_rank_total_of(&all->totals, cause->subject.name, cl_id_node(event->wait_id));
    /* The waiter has that work about once for each such wait, but not while the other has it. */
    if (!cause->usual && of_waiter.count && 4 * of_waiter.count >= 3 * event->call_count)
        return true;
    if (2 * event->long_count > (int64_t)all->graph->profile->node_count)
        return false;
    if (of_waiter.time <= total_of(all, cause->subject.name, cause->node) / NEXT_TO_NOTHING)
        return true;
    return CL_MAX(cause->usual, event->own_time) <= cause->taken / NEXT_TO_NOTHING;
}

static int64_t scaled(int64_t time, int64_t part, int64_t whole)
{
    return whole > 0 ? llround((double)time * fmax(fmin((double)part / (double)whole, 1), 0)) : 0;
}

/* Holds the late rank against the other ranks that do the same, over the whole run. Returns whether
 * there are any. Under a rank that does no work, the others' work of any name will do. */
static bool hold_against_peers(search *all, const hold_up *event, cl_wait_cause *cause)
{
    uint32_t name = cause->subject.name;
    int64_t shared = cl_shared_total_of(&all->totals, name);
    if (shared && total_of(all, name, cause->node) > 0) {
        cause->usual = scaled(cause->taken, shared, total_of(all, name, cause->node));
        cause->time = CL_MIN(cause->time, cause->taken - cause->usual);
        return true;
    }
    int64_t work = total_of(all, CL_ALL_WORK, cause->node);
    if (total_of(all, CL_ALL_WORK, cl_id_node(event->wait_id)) <= work / NEXT_TO_NOTHING) {
        int64_t even = scaled(cause->taken, cl_shared_total_of(&all->totals, CL_ALL_WORK), work);
        cause->time = CL_MIN(cause->time, cause->taken - even);
    }
    return false;
}

/* Two ways that cover most of the run need not have the same number of turns, as in a pipeline. The
 * two ranks' totals then say better what the work usually takes. */
static int64_t usual_time(const search *all, const hold_up *event, const cl_wait_cause *cause)
{
    int64_t own = total_of(all, cause->subject.name, cause->node);
    int64_t of_waiter = total_of(all, cause->subject.name, cl_id_node(event->wait_id));
    bool covers_run = cause->usual && cause->taken > own / 4 * 3 && of_waiter < own;
    return covers_run ? scaled(cause->taken, of_waiter, own) : cause->usual;
}

/* Transfers, start-up and what the log cannot explain have findings of their own. */
static bool is_ranks_own(cl_graph *graph, const cl_wait_step *step)
{
    if (step->gap)
        return step->gap != CL_GAP_UNKNOWN && step->gap != CL_GAP_NETWORK;
    return cl_is_ranks_work(graph, step->slot);
}

static int64_t length_of(const cl_wait_step *step)
{
    return step->stop - step->start;
}

/* The excess is what the longest steps have above one level. Returns how many have any. */
static size_t find_level(const cl_wait_cause *cause, int64_t *level)
{
    int64_t sum = 0;
    size_t count = 0;
    do {
        sum += length_of(&cause->steps[count++]);
        *level = CL_MAX(sum - cause->time, 0) / (int64_t)count;
    } while (count < cause->step_count && length_of(&cause->steps[count]) > *level);
    return count;
}

/* A hold-up's main cause is kept even if it is slight, since it has a say in a step's median. */
static void add_cause(search *all, const hold_up *event, cl_wait_cause cause, bool is_main)
{
    if (!is_ranks_own(all->graph, cause.steps))
        return;
    bool is_by_totals = is_no_measure(all, event, &cause) && hold_against_peers(all, event, &cause);
    int64_t usual = is_by_totals ? cause.usual : usual_time(all, event, &cause);
    int64_t level;
    size_t count = find_level(&cause, &level);
    int64_t time_in_steps = cause.time + level * (int64_t)count;
    cl_late_candidate own = {
        .row = {event->median->hold_up, .taken = cause.taken, usual, event->wait_id, is_by_totals},
        .subject = cause.subject,
        .waiter_count = (uint32_t)event->count,
        .is_clear = cause.time > time_in_steps / CLEAR_PART,
        .is_notable = cause.time > time_in_steps / LEAST_PART,
    };
    /* Work in no range is named by its place, so what it took in other places is left out. */
    int64_t elsewhere = cause.taken - time_in_steps;
    if (!is_by_totals && elsewhere > 0 && elsewhere < usual && !cause.steps->gap &&
        cl_call_after(&all->subjects, cause.steps->slot, cause.steps->stop)) {
        own.row.taken -= elsewhere;
        own.row.usual -= elsewhere;
    }
    for (size_t i = 0; i < count && (own.is_notable || is_main); i++) {
        const cl_wait_step *step = &cause.steps[i];
        own.row.interval_id = cl_vertex_at(all->graph, step->slot)->id;
        own.row.is_gap = step->gap != CL_NO_GAP;
        own.row.start = step->start + level;
        own.row.stop = step->stop;
        own.is_longest = i == 0;
        cl_graph_allocated(all->graph, cl_vec_push(&all->candidates, own));
    }
}

static void weigh_hold_up(search *all, const waiter *waiters, size_t count)
{
    hold_up event = {&waiters[count / 2], .count = (int64_t)count};
    for (size_t i = 0; i < count; i++)
        event.long_count += waiters[i].length >= event.median->length / 2;
    event.wait_id = cl_vertex_at(all->graph, event.median->slot)->id;
    cl_wait wait = cl_wait_read(&all->waits, event.median->slot);
    uint32_t call = wait.call ? cl_names_of_vertex(&all->names, wait.call) : 0;
    event.call_count = cl_rank_total_of(&all->totals, call, cl_id_node(event.wait_id)).count;
    cl_wait_blame(&all->waits, &wait);
    for (size_t i = 0; i < all->waits.steps.count; i++) {
        const cl_wait_step *step = &all->waits.steps.items[i];
        event.own_time += step->is_waiters ? length_of(step) : 0;
    }
    for (size_t i = 0; i < all->waits.causes.count && !all->graph->failed; i++)
        add_cause(all, &event, all->waits.causes.items[i], i == 0);
}

static int compare_awaited(const waiter *a, const waiter *b)
{
    return a->awaited.time != b->awaited.time ? CL_COMPARE(a->awaited.time, b->awaited.time)
                                              : CL_COMPARE(a->awaited.slot, b->awaited.slot);
}

static int compare_waiters(const void *left, const void *right)
{
    const waiter *a = left;
    const waiter *b = right;
    int order = compare_awaited(a, b);
    order = order ? order : CL_COMPARE(a->length, b->length);
    return order ? order : CL_COMPARE(a->slot, b->slot);
}

/* Returns how many there are. */
static uint32_t weigh_hold_ups(search *all)
{
    waiter *waiters = all->waiters.items;
    size_t count = all->waiters.count;
    uint32_t number = 0;
    if (count)
        qsort(waiters, count, sizeof *waiters, compare_waiters);
    for (size_t first = 0, end = 0; first < count && cl_graph_rest(all->graph); first = end) {
        for (number++; end < count && !compare_awaited(&waiters[end], &waiters[first]); end++)
            waiters[end].hold_up = number;
        weigh_hold_up(all, waiters + first, end - first);
    }
    return number;
}

static void write_waits(search *all, const cl_late_stretches *stretches, uint32_t hold_up_count)
{
    CL_VEC(bool) has_rows = {0};
    cl_graph_allocated(all->graph, cl_vec_resize(&has_rows, (size_t)hold_up_count + 1));
    for (size_t i = 0; i < stretches->count && !all->graph->failed; i++)
        has_rows.items[stretches->items[i].hold_up] = true;
    for (size_t i = 0; i < all->waiters.count && cl_graph_rest(all->graph); i++) {
        const waiter *own = &all->waiters.items[i];
        if (!has_rows.items[own->hold_up])
            continue;
        cl_late_wait row = {own->hold_up, cl_vertex_at(all->graph, own->slot)->id, own->length};
        cl_pass_add_row(all->run, &cl_late_wait_table, &row);
    }
    cl_vec_free(&has_rows);
}

static void write_rows(search *all, uint32_t hold_up_count)
{
    cl_late_stretches stretches = {0};
    cl_sift_candidates(all->graph, &all->candidates, &stretches);
    for (size_t i = 0; i < stretches.count; i++)
        cl_pass_add_row(all->run, &cl_late_stretch_table, &stretches.items[i]);
    write_waits(all, &stretches, hold_up_count);
    cl_vec_free(&stretches);
}

void cl_find_lateness(cl_pass_run *run)
{
    if (!cl_run_has_ranks(run->graph.profile) || run->graph.failed)
        return;
    search all = {run, &run->graph, .names = {.graph = &run->graph}};
    all.subjects.names = all.totals.names = &all.names;
    cl_waits_init(&all.waits, &all.subjects);
    read_path(&all);
    read_intervals(&all);
    write_rows(&all, weigh_hold_ups(&all));
    cl_vec_free(&all.candidates);
    cl_vec_free(&all.waiters);
    cl_vec_free(&all.path_nodes);
    cl_rank_totals_free(&all.totals);
    cl_waits_free(&all.waits);
    cl_subjects_free(&all.subjects);
    cl_names_free(&all.names);
}
