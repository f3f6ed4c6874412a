/* The part of each iteration's path that lies beyond an even share of a launch, or of the work
 * before a barrier. The pass `imbalance` finds it, and this moves it out of plain work.
 * Ranks that are late for a collective are left to the rule `late_rank`. */
#include <inttypes.h>
#include <stdlib.h>

#include "analysis/findings/loop/loop.h"
#include "analysis/imbalance/imbalance.h"
#include "schema/tracks.h"

enum {
    ALWAYS_PERCENT = 85, /* of the excess, for one worker or node to be the straggler */
    LEAST_PART_NOTED = 10,
    MOST_NOTES = 2,
};

/* A row of the pass's table, and what its author would call the work. */
typedef struct {
    cl_excess_row row;
    cl_subject subject;
    int64_t iteration;
} piece;

typedef CL_VEC(piece) piece_list;

static bool is_of_launch(cl_excess_shape shape)
{
    return shape == CL_SHAPE_LONG_POINT || shape == CL_SHAPE_PILED_POINTS;
}

static cl_stretch stretch_of(const cl_excess_row *row)
{
    return (cl_stretch){row->start, row->stop, row->interval_id};
}

static void add_piece(cl_inquiry *inquiry, piece_list *pieces, cl_excess_row row)
{
    cl_graph *graph = inquiry->graph;
    cl_stretch inside = cl_stretch_clip(inquiry, stretch_of(&row));
    cl_vertex_slot slot = cl_graph_slot(graph, row.interval_id);
    if (!slot || row.shape == CL_SHAPE_LATE_RANK || inside.start >= inside.stop)
        return;
    row.start = inside.start;
    row.stop = inside.stop;
    if (is_of_launch(row.shape))
        slot = cl_vertex_at(graph, slot)->top;
    piece own = {row, cl_subject_of(&inquiry->subjects, slot),
                 cl_iteration_at(inquiry->loop, row.stop - 1)};
    cl_graph_allocated(graph, cl_vec_push(pieces, own));
}

static void read_pieces(cl_inquiry *inquiry, piece_list *pieces)
{
    cl_graph *graph = inquiry->graph;
    cl_results results;
    int found = -1;
    if (!cl_results_open(graph->profile, "imbalance", inquiry->asked, 0, NULL, &results,
                         &graph->error)) {
        cl_excess_row row;
        for (int64_t number = 1;
             cl_graph_rest(graph) &&
             (found = cl_results_row(&results, &cl_excess_table, number, &row, &graph->error)) > 0;
             number++)
            add_piece(inquiry, pieces, row);
    }
    graph->failed |= found < 0;
    cl_results_close(&results);
}

static int compare_pieces(const void *left, const void *right)
{
    return CL_COMPARE(((const piece *)left)->row.start, ((const piece *)right)->row.start);
}

/* Counts, for each subject, the iterations in which it is uneven. The pieces are in order. */
static void count_iterations(cl_graph *graph, const piece_list *pieces, cl_map *counts)
{
    cl_map latest = {0}; /* iteration, from 1, by subject */
    for (size_t i = 0; i < pieces->count; i++) {
        uint64_t key = cl_subject_key(pieces->items[i].subject);
        uint32_t iteration = (uint32_t)pieces->items[i].iteration + 1;
        if (cl_map_get(&latest, key) != iteration)
            cl_graph_allocated(graph, cl_map_put(&latest, key, iteration) ||
                                          cl_map_put(counts, key, cl_map_get(counts, key) + 1));
    }
    cl_map_free(&latest);
}

/* Work that is seldom uneven, and makes an iteration slow when it is, is left to the rule on slow
 * iterations. The pieces are then cut down to the time that was moved. */
static void survey(cl_inquiry *inquiry, cl_account *account)
{
    const cl_loop *loop = inquiry->loop;
    piece_list *pieces = account->state;
    cl_map counts = {0};
    read_pieces(inquiry, pieces);
    if (pieces->count)
        qsort(pieces->items, pieces->count, sizeof(piece), compare_pieces);
    count_iterations(inquiry->graph, pieces, &counts);
    size_t kept = 0;
    for (size_t i = 0; i < pieces->count && cl_graph_rest(inquiry->graph); i++) {
        piece own = pieces->items[i];
        bool is_seldom = cl_map_get(&counts, cl_subject_key(own.subject)) < loop->count / 2;
        int64_t before = account->time;
        if (!is_seldom || loop->iterations->list.items[own.iteration].class != CL_SLOW)
            cl_take_from_work(inquiry, account, stretch_of(&own.row));
        own.row.start = own.row.stop - (account->time - before);
        if (own.row.start < own.row.stop)
            pieces->items[kept++] = own;
    }
    pieces->count = kept;
    cl_map_free(&counts);
}

/* What the uneven rounds of one subject have in common. */
typedef struct {
    cl_subject subject;
    int64_t time;
    int64_t iteration_count; /* in which it is uneven */
    cl_excess_row typical;   /* of the shape that costs most, the round with the median load */
    int64_t track_id;        /* the straggler, or 0 if it moves */
    int64_t node;            /* its node, or CL_NO_NODE if that changes */
} pattern;

static bool is_about(const piece *own, cl_subject subject)
{
    return cl_subject_key(own->subject) == cl_subject_key(subject);
}

/* The key that has nearly all of the time in (key, time) pairs, or else `none`. */
static int64_t find_constant(cl_graph *graph, cl_pairs *times, int64_t total, int64_t none)
{
    if (!cl_graph_allocated(graph, cl_sort_pairs(times->items, times->count)))
        return none;
    int64_t sum = 0;
    for (size_t i = 0; i < times->count; i++) {
        const cl_pair *own = &times->items[i];
        sum = own->value + (i && own[-1].key == own->key ? sum : 0);
        if ((double)sum >= (double)total / 100 * ALWAYS_PERCENT)
            return own->key;
    }
    return none;
}

static void find_straggler(cl_graph *graph, const piece_list *pieces, pattern *found)
{
    cl_pairs times = {0};
    for (const piece *own = pieces->items; own < pieces->items + pieces->count; own++) {
        cl_pair time = {own->row.track_id, own->row.stop - own->row.start};
        if (is_about(own, found->subject))
            cl_graph_allocated(graph, cl_vec_push(&times, time));
    }
    found->track_id = find_constant(graph, &times, found->time, 0);
    for (size_t i = 0; i < times.count; i++)
        times.items[i].key = cl_id_node(times.items[i].key);
    found->node = graph->profile->node_count > 1
                      ? find_constant(graph, &times, found->time, CL_NO_NODE)
                      : CL_NO_NODE;
    cl_vec_free(&times);
}

static pattern find_pattern(cl_graph *graph, const piece_list *pieces, const cl_charged *entry)
{
    pattern found = {entry->subject, entry->time, .node = CL_NO_NODE};
    int64_t by_shape[CL_SHAPE_COUNT] = {0};
    cl_excess_shape shape = 0;
    for (const piece *own = pieces->items; own < pieces->items + pieces->count; own++) {
        by_shape[own->row.shape] +=
            is_about(own, found.subject) ? own->row.stop - own->row.start : 0;
        shape = by_shape[own->row.shape] > by_shape[shape] ? own->row.shape : shape;
    }
    cl_pairs loads = {0};
    for (size_t i = 0; i < pieces->count; i++) {
        const piece *own = &pieces->items[i];
        if (is_about(own, found.subject) && own->row.shape == shape)
            cl_graph_allocated(graph, cl_vec_push(&loads, (cl_pair){own->row.load, (int64_t)i}));
    }
    if (loads.count && cl_graph_allocated(graph, cl_sort_pairs(loads.items, loads.count)))
        found.typical = pieces->items[loads.items[loads.count / 2].value].row;
    cl_vec_free(&loads);
    find_straggler(graph, pieces, &found);
    return found;
}

static void say_worker(cl_graph *graph, cl_buffer *text, int64_t track_id)
{
    cl_track_row track;
    int found = cl_track_get(graph->reader, track_id, &track, &graph->error);
    graph->failed |= found < 0;
    cl_say_name(text, found > 0 ? track.name : "one processor");
    if (graph->profile->node_count > 1)
        cl_buffer_printf(text, " of node %" PRId64, cl_id_node(track_id));
}

static void say_piled_points(cl_inquiry *inquiry, cl_buffer *text, const pattern *found)
{
    const cl_excess_row *round = &found->typical;
    if (round->straggler_part_count == round->part_count)
        cl_buffer_printf(text, "All %" PRId64 " points of ", round->part_count);
    else
        cl_buffer_printf(text, "%" PRId64 " of the %" PRId64 " points of ",
                         round->straggler_part_count, round->part_count);
    cl_say_subject(inquiry, text, found->subject);
    cl_buffer_printf(text, " are put on one processor of %" PRId64, round->peer_count);
    if (found->track_id) {
        cl_buffer_add_text(text, ", ");
        say_worker(inquiry->graph, text, found->track_id);
    }
}

static void say_straggler(cl_inquiry *inquiry, cl_buffer *text, const pattern *found)
{
    const cl_excess_row *round = &found->typical;
    const char *worker = is_of_launch(round->shape) ? "processor" : "thread";
    cl_say_subject(inquiry, text, found->subject);
    cl_buffer_add_text(text, " has a straggler that ");
    if (found->node != CL_NO_NODE && !found->track_id) {
        cl_buffer_printf(text, "is always on node %" PRId64, found->node);
    } else if (found->track_id) {
        cl_buffer_add_text(text, "is always ");
        say_worker(inquiry->graph, text, found->track_id);
    } else {
        cl_buffer_printf(text, "moves from %s to %s", worker, worker);
    }
    cl_buffer_printf(text, ": %s against an even share of %s", cl_duration_text(round->load).text,
                     cl_duration_text(round->even_share).text);
}

static void say_pattern(cl_inquiry *inquiry, cl_buffer *text, const pattern *found)
{
    if (found->typical.shape == CL_SHAPE_PILED_POINTS)
        say_piled_points(inquiry, text, found);
    else
        say_straggler(inquiry, text, found);
    int64_t count = inquiry->loop->count;
    if (found->iteration_count < count - count / LEAST_PART_NOTED)
        cl_buffer_printf(text, ", in %" PRId64 " of %" PRId64 " iterations", found->iteration_count,
                         count);
    cl_buffer_add_text(text, ". That costs ");
    cl_say_cost(inquiry, text, found->time);
}

static const char *advise(const pattern *found)
{
    bool moves = !found->track_id && found->node == CL_NO_NODE;
    switch (found->typical.shape) {
    case CL_SHAPE_PILED_POINTS:
        return "Spread the points over the processors: look at how the mapper slices and places "
               "this launch (slice_task, map_task and, across nodes, its sharding function).";
    case CL_SHAPE_LATE_THREAD:
        return "Hand out the work in smaller pieces as threads come free, as with "
               "`schedule(dynamic)` or tasks, or drop the barrier (`nowait`) if nothing needs it.";
    default:
        return moves ? "No fixed partition will mend this. Cut the work into more points than "
                       "there are processors and let idle ones take them, repartition as the work "
                       "moves, or drop the dependence that makes all wait for the slowest."
                     : "Partition by the work that each piece takes, not by its size. If the "
                       "pieces are alike, look at that processor: a slow or shared one does the "
                       "same.";
    }
}

static void judge(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    const piece_list *pieces = account->state;
    cl_account subjects = {0};
    for (const piece *own = pieces->items; own < pieces->items + pieces->count; own++)
        cl_charge_subject(inquiry, &subjects, own->subject.name, own->subject,
                          stretch_of(&own->row));
    cl_account_sort(&subjects);
    cl_map counts = {0};
    count_iterations(inquiry->graph, pieces, &counts);
    for (size_t i = 0; i < CL_MIN(subjects.entries.count, (size_t)MOST_NOTES + 1); i++) {
        const cl_charged *entry = &subjects.entries.items[i];
        if (i && entry->time < subjects.time / LEAST_PART_NOTED)
            break;
        pattern found = find_pattern(inquiry->graph, pieces, entry);
        found.iteration_count = cl_map_get(&counts, cl_subject_key(found.subject));
        if (i) {
            cl_buffer note = {0};
            say_pattern(inquiry, &note, &found);
            cl_buffer_add_text(&note, ".");
            cl_add_note(inquiry, verdict, &note, entry->example);
            continue;
        }
        say_pattern(inquiry, &verdict->title, &found);
        if (found.time < account->time - account->time / LEAST_PART_NOTED)
            cl_buffer_printf(&verdict->title, ", and all uneven work %s",
                             cl_duration_text(cl_cost_of(inquiry, account->time)).text);
        verdict->subject = found.subject;
        verdict->node = found.node;
        verdict->link = entry->example;
        verdict->advice = advise(&found);
    }
    cl_map_free(&counts);
    cl_account_free(&subjects);
}

static void free_state(void *state)
{
    cl_vec_free((piece_list *)state);
}

const cl_finding_rule cl_load_imbalance_rule = {
    .code = "load_imbalance",
    .extent = CL_LOOP_ONLY,
    .only_for = CL_USES_WORKERS,
    .least_percent = 5,
    .moves_costs = true,
    .survey = survey,
    .state_size = sizeof(piece_list),
    .free_state = free_state,
    .judge = judge,
    .advice = {{NULL, "Share the work more evenly."}},
};
