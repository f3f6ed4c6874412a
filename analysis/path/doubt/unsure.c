/* The steps before a long unknown gap. The path goes on from the last cause that the logs give, but
 * the true one came later, along a chain of its own. That chain left ours no earlier than the last
 * stretch in which ours ran alone. */
#include "analysis/graph/running.h"
#include "analysis/path/doubt/doubt.h"

/* The doubt reaches back at most this many times the gap's length. Two chains that parted earlier
 * would hardly end so close together. */
enum { REACH = 20 };

typedef struct {
    cl_graph *graph;
    int64_t shortest;  /* a shorter pause may be a usual gap, and so a chain may cross it */
    cl_pairs changes;  /* (a time, 1 or -1), as a lane gets busy or idle */
    size_t lane_start; /* where those of the lane at hand begin */
} crowd;

static void add_busy(crowd *lanes, int64_t start, int64_t stop)
{
    cl_pairs *changes = &lanes->changes;
    if (changes->count > lanes->lane_start && start - cl_vec_last(changes)->key < lanes->shortest)
        cl_vec_last(changes)->key = stop;
    else
        cl_graph_allocated(lanes->graph, cl_vec_push(changes, (cl_pair){start, 1}) ||
                                             cl_vec_push(changes, (cl_pair){stop, -1}));
}

static void note_running(void *context, cl_running running)
{
    add_busy(context, running.start, running.stop);
}

static bool is_long_gap(const cl_walk *walk, size_t step, int64_t shortest)
{
    return walk->steps.items[step].gap &&
           cl_walk_stop(walk, step) - walk->steps.items[step].start >= shortest;
}

/* The path's long gaps count as a lane, so that the path is always one of the busy ones. */
static void note_lanes(crowd *busy, const cl_walk *walk, cl_pair window)
{
    cl_graph *graph = busy->graph;
    for (size_t i = 0; i < walk->steps.count; i++) {
        if (is_long_gap(walk, i, busy->shortest))
            add_busy(busy, walk->steps.items[i].start, cl_walk_stop(walk, i));
    }
    cl_lanes lanes = {0};
    cl_lanes_list(graph, &lanes);
    cl_running_visitor visitor = {window.key, window.value, true, note_running, busy};
    for (size_t i = 0; i < lanes.count; i++) {
        busy->lane_start = busy->changes.count;
        cl_running_visit(graph, &lanes.items[i], &visitor);
    }
    cl_vec_free(&lanes);
}

/* Lists the spans in which two lanes or more were busy, with the short pauses between them. */
static void find_crowded(crowd *busy, cl_pairs *spans)
{
    cl_pairs *changes = &busy->changes;
    if (!cl_graph_allocated(busy->graph, cl_sort_pairs(changes->items, changes->count)))
        return;
    int64_t count = 0;
    for (size_t i = 0; i + 1 < changes->count && !busy->graph->failed; i++) {
        cl_pair span = {changes->items[i].key, changes->items[i + 1].key};
        count += changes->items[i].value;
        if (count < 2 || span.key == span.value)
            continue;
        if (spans->count && span.key - cl_vec_last(spans)->value < busy->shortest)
            cl_vec_last(spans)->value = span.value;
        else
            cl_graph_allocated(busy->graph, cl_vec_push(spans, span));
    }
}

/* Cuts each (earliest start, the gap's start) down to the crowded span that leads up to its gap,
 * and joins those that overlap. */
static void keep_crowded(cl_pairs *reaches, const cl_pairs *crowded, int64_t shortest)
{
    size_t kept = 0;
    for (size_t i = 0; i < reaches->count; i++) {
        cl_pair reach = reaches->items[i];
        size_t next = cl_pairs_lower_bound(crowded->items, crowded->count, reach.value);
        assert(!next || crowded->items);
        if (!next || reach.value - crowded->items[next - 1].value >= shortest)
            continue;
        reach.key = CL_MAX(reach.key, crowded->items[next - 1].key);
        for (; kept && reaches->items[kept - 1].value >= reach.key; kept--)
            reach.key = CL_MIN(reach.key, reaches->items[kept - 1].key);
        reaches->items[kept++] = reach;
    }
    reaches->count = kept;
}

static const cl_pairs *same_for_all(void *spans, const cl_walk_step *step)
{
    (void)step;
    return spans;
}

void cl_mark_unsure(cl_graph *graph, cl_walk *walk, int64_t shortest_stall)
{
    cl_pairs reaches = {0};
    cl_pair window = {walk->stop, walk->start};
    for (size_t i = 1; i < walk->steps.count; i++) {
        const cl_walk_step *gap = &walk->steps.items[i];
        if (gap->gap != CL_GAP_UNKNOWN || !is_long_gap(walk, i, shortest_stall))
            continue;
        int64_t length = CL_MIN(cl_walk_stop(walk, i) - gap->start, CL_MAX_TIME / REACH);
        cl_pair reach = {CL_MAX(gap->start - REACH * length, walk->start), gap->start};
        window = (cl_pair){CL_MIN(window.key, reach.key), reach.value};
        cl_graph_allocated(graph, cl_vec_push(&reaches, reach));
    }
    if (reaches.count) {
        crowd busy = {.graph = graph, .shortest = shortest_stall};
        cl_pairs crowded = {0};
        note_lanes(&busy, walk, window);
        find_crowded(&busy, &crowded);
        keep_crowded(&reaches, &crowded, shortest_stall);
        cl_vec_free(&busy.changes);
        cl_vec_free(&crowded);
    }
    if (reaches.count)
        cl_cast_doubt(graph, walk, CL_DOUBT_UNSURE, same_for_all, &reaches);
    cl_vec_free(&reaches);
}
