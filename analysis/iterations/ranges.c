/* The sequences of ranges on each thread: those at its top, and those directly inside each one. */
#include <assert.h>
#include <ctype.h>
#include <stdlib.h>

#include "analysis/iterations/series.h"
#include "analysis/scope/scan.h"
#include "schema/tracks.h"

enum {
    MOST_DEPTH = 64,       /* a main loop is never deeper in the stack */
    LEAST_PART = 1000,     /* a sequence that takes less of the run is not searched */
    LEAST_LAUNCH_PART = 8, /* of a sequence, for it to count as one of launches */
};

/* An entry of `known` is the number of a name's stem, shifted past these flags. */
enum { IS_ITERATION = 1, IS_MOVABLE = 2, IS_JOIN = 4, FLAG_BITS = 3 };

/* Work that a thread queued for a device. */
typedef struct {
    int64_t node; /* of the thread */
    int64_t queued;
    int64_t stop; /* once they are sorted, the latest of this and all that the node queued before */
} queued_work;

typedef struct {
    cl_loop_search *search;
    cl_series_list *marked;
    cl_series_list *repeating;
    bool only_ranges; /* the run's tasks are launches, which have a search of their own */
    CL_VEC(queued_work) queue;
    cl_interval work;  /* whose causes are being read */
    cl_map work_names; /* by id of name: a number in the search's `names` */
    cl_map launched;   /* by a call's id, the name of the first work that it launched */
    cl_map known;      /* by id of name and kind: an entry */
    int64_t lane_id;
    cl_marks open[MOST_DEPTH + 1];  /* the sequence so far at each depth */
    cl_marks joins[MOST_DEPTH + 1]; /* the same, of the waits for tasks or for a team */
    cl_marks iterations;            /* of this lane */
} reading;

/* The length of a kernel's name without its parameters. What follows those may differ between
 * turns that do the same, as the number of a lambda does. */
static size_t length_before_parameters(const char *name)
{
    size_t length = *name != '\0';
    while (name[length] && (name[length] != '(' || strchr(" :<", name[length - 1])))
        length++;
    return length;
}

/* Returns 0 after a failure. */
static uint32_t name_work(reading *with)
{
    cl_graph *graph = with->search->graph;
    int64_t node = cl_id_node(with->work.id);
    uint64_t key = (uint64_t)cl_id(node, with->work.name);
    uint32_t known = cl_map_get(&with->work_names, key);
    const char *name =
        known ? NULL : cl_name_get(graph->reader, node, with->work.name, &graph->error);
    if (!name)
        return known;
    known = cl_intern_add(&with->search->names.texts, name, length_before_parameters(name));
    return cl_graph_allocated(graph, !known || cl_map_put(&with->work_names, key, known)) ? known
                                                                                          : 0;
}

static cl_visit add_queued(void *context, const cl_edge *edge)
{
    reading *with = context;
    cl_graph *graph = with->search->graph;
    cl_interval call;
    if (edge->kind != CL_EDGE_LAUNCH)
        return CL_CONTINUE;
    if (edge->at == CL_NO_TIME && cl_interval_need(graph->reader, edge->from, &call, &graph->error))
        return CL_FAILED;
    int64_t queued = edge->at == CL_NO_TIME ? call.start : edge->at;
    queued_work work = {cl_id_node(edge->from),
                        queued + cl_profile_offset(graph->profile, edge->from), with->work.stop};
    uint32_t name = name_work(with);
    bool is_named = !name || cl_map_get(&with->launched, (uint64_t)edge->from);
    int status = cl_vec_push(&with->queue, work) ||
                 (!is_named && cl_map_put(&with->launched, (uint64_t)edge->from, name));
    return cl_graph_allocated(graph, status) && name ? CL_STOP : CL_FAILED;
}

static cl_visit add_device_work(const cl_scanner *scanner, cl_scanned *scanned)
{
    reading *with = scanner->context;
    cl_graph *graph = with->search->graph;
    if (!cl_kind_is_device_work(scanned->interval.kind))
        return CL_CONTINUE;
    with->work = scanned->interval;
    return cl_causes_visit(graph->reader, scanned->interval.id, add_queued, with, &graph->error)
               ? CL_FAILED
               : CL_CONTINUE;
}

static int compare_queued(const void *left, const void *right)
{
    const queued_work *a = left;
    const queued_work *b = right;
    return a->node != b->node ? CL_COMPARE(a->node, b->node) : CL_COMPARE(a->queued, b->queued);
}

static void scan(reading *with, cl_scan_visitor visitor)
{
    cl_graph *graph = with->search->graph;
    visitor.contexts[0] = with;
    if (!graph->failed &&
        cl_scan_in_order(graph->reader, &CL_WHOLE_RUN, &visitor, graph->progress, &graph->error))
        graph->failed = true;
}

static void read_queues(reading *with)
{
    scan(with, (cl_scan_visitor){.enter = add_device_work});
    queued_work *queue = with->queue.items;
    if (with->queue.count)
        qsort(queue, with->queue.count, sizeof *queue, compare_queued);
    for (size_t i = 1; i < with->queue.count; i++) {
        if (queue[i].node == queue[i - 1].node)
            queue[i].stop = CL_MAX(queue[i].stop, queue[i - 1].stop);
    }
}

/* When a range has ended, and so has all that any thread of its node had queued by then. */
static int64_t stop_of_work(const reading *with, const cl_interval *range)
{
    queued_work end = {cl_id_node(range->id), range->stop, 0};
    size_t low = 0;
    for (size_t high = with->queue.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_queued(&with->queue.items[middle], &end) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    bool has_work = low && with->queue.items[low - 1].node == end.node;
    return has_work ? CL_MAX(range->stop, with->queue.items[low - 1].stop) : range->stop;
}

/* The length of a name without the count at its end: 4 for "step 12" and for "step#12". */
static size_t stem_length(const char *name)
{
    size_t whole = strlen(name);
    size_t length = whole;
    while (length && isdigit((unsigned char)name[length - 1]))
        length--;
    bool is_counted = length > 1 && length < whole && strchr(" #", name[length - 1]);
    return is_counted ? length - 1 : whole;
}

static uint32_t describe(reading *with, const cl_interval *range)
{
    cl_loop_search *search = with->search;
    cl_graph *graph = search->graph;
    int64_t node = cl_id_node(range->id);
    uint64_t key = (uint64_t)cl_id(node, range->name) << 6 | range->kind;
    uint32_t entry = cl_map_get(&with->known, key);
    const char *name = entry ? NULL : cl_name_get(graph->reader, node, range->name, &graph->error);
    if (!name) {
        graph->failed |= !entry;
        return entry;
    }
    uint32_t stem = cl_intern_add(&search->names.texts, name, stem_length(name));
    if (!cl_graph_allocated(graph, !stem))
        return 0;
    uint32_t roles = cl_roles_of(&graph->profile->traits, range->kind, name);
    bool is_iteration = roles & 1U << CL_TRAIT_ITERATION;
    if (search->wanted)
        is_iteration = strcmp(name, search->wanted) == 0 ||
                       strcmp(cl_names_text(&search->names, stem), search->wanted) == 0;
    entry = stem << FLAG_BITS | (is_iteration ? IS_ITERATION : 0) |
            (roles & 1U << CL_TRAIT_MOVABLE ? IS_MOVABLE : 0) |
            (roles & 1U << CL_TRAIT_SCHEDULING_POINT ? IS_JOIN : 0);
    cl_graph_allocated(graph, cl_map_put(&with->known, key, entry));
    return entry;
}

/* Where no ranges group a thread's launches, its calls all look alike, and only the work that they
 * launch shows the loop. Each launch then stands for the calls that lead up to it. */
static void keep_launches_if_many(cl_marks *marks)
{
    size_t count = 0;
    for (size_t i = 0; i < marks->count; i++)
        count += marks->items[i].launched != 0;
    if (count < 2 || count * LEAST_LAUNCH_PART < marks->count)
        return;
    size_t kept = 0;
    size_t first = 0;
    for (size_t i = 0; i < marks->count; i++) {
        cl_mark mark = marks->items[i];
        if (!mark.launched)
            continue;
        mark.start = marks->items[kept ? first : i].start;
        mark.symbol = mark.name = mark.launched;
        marks->items[kept++] = mark;
        first = i + 1;
    }
    marks->count = kept;
}

/* A thread that only makes tasks has no ranges, and its turns end where it waits for those. */
static void close_sequence(reading *with, uint32_t depth)
{
    cl_graph *graph = with->search->graph;
    cl_marks *marks = with->open[depth].count ? &with->open[depth] : &with->joins[depth];
    keep_launches_if_many(marks);
    int64_t least = with->only_ranges ? 0 : (graph->profile->stop - graph->profile->start);
    if (marks->count > 2 && cl_vec_last(marks)->stop - marks->items[0].start >= least / LEAST_PART)
        cl_graph_allocated(graph, cl_find_repeats(marks, 0, depth, with->repeating));
    with->open[depth].count = with->joins[depth].count = 0;
}

static void close_lane(reading *with)
{
    CL_VEC(size_t) cuts = {0};
    cl_graph *graph = with->search->graph;
    size_t turns = with->iterations.count;
    close_sequence(with, 0);
    if (turns && cl_graph_allocated(graph, cl_vec_resize(&cuts, turns + 1))) {
        assert(cuts.items);
        for (size_t i = 0; i <= turns; i++)
            cuts.items[i] = i;
        cl_graph_allocated(graph,
                           cl_series_add(with->marked, &with->iterations, cuts.items, turns, 0));
    }
    with->iterations.count = 0;
    cl_vec_free(&cuts);
}

/* A device only repeats what the threads ask of it, and the runtime what the program does. */
static bool runs_the_program(reading *with, const cl_lane *lane)
{
    cl_graph *graph = with->search->graph;
    cl_track_row track;
    int found = cl_track_get(graph->reader, lane->track_id, &track, &graph->error);
    graph->failed |= found < 0;
    if (found <= 0 || with->search->wanted)
        return found > 0;
    return cl_track_is(&track, "processor") && cl_track_is_worker(graph->profile, &track) &&
           !cl_traits_have(&graph->profile->traits, CL_TRAIT_BACKGROUND_GROUP, track.parent_name);
}

static bool is_mark(const reading *with, cl_kind kind)
{
    if (with->only_ranges && (kind == CL_KIND_TASK || kind == CL_KIND_KERNEL))
        return false;
    return with->search->wanted || kind == CL_KIND_RANGE || kind == CL_KIND_TASK ||
           kind == CL_KIND_CONSTRUCT ||
           ((kind == CL_KIND_RUNTIME_CALL || kind == CL_KIND_BLOCKED) && !with->only_ranges);
}

/* Work that any thread may take comes in no fixed order, so it is in no sequence. */
static void add_to_sequence(reading *with, const cl_scanned *scanned, uint32_t entry, cl_mark mark)
{
    cl_graph *graph = with->search->graph;
    if (entry & IS_JOIN)
        cl_graph_allocated(graph, cl_vec_push(&with->joins[scanned->depth], mark));
    else if (!(entry & IS_MOVABLE) && scanned->interval.kind != CL_KIND_BLOCKED)
        cl_graph_allocated(graph, cl_vec_push(&with->open[scanned->depth], mark));
}

/* An interval's `mark` says that it is, or lies in, an iteration. */
static cl_visit enter(const cl_scanner *scanner, cl_scanned *scanned)
{
    reading *with = scanner->context;
    cl_graph *graph = with->search->graph;
    const cl_interval *range = &scanned->interval;
    if (scanned->lane->id != with->lane_id) {
        close_lane(with);
        with->lane_id = scanned->lane->id;
        if (!runs_the_program(with, scanned->lane))
            return CL_STOP;
    }
    scanned->mark = scanned->parent && scanned->parent->mark;
    if (scanned->mark || !is_mark(with, range->kind))
        return CL_CONTINUE;
    uint32_t entry = describe(with, range);
    cl_mark mark = {range->start, stop_of_work(with, range), entry >> FLAG_BITS, entry >> FLAG_BITS,
                    cl_map_get(&with->launched, (uint64_t)range->id)};
    scanned->mark = entry & IS_ITERATION;
    if (scanned->mark)
        cl_graph_allocated(graph, cl_vec_push(&with->iterations, mark));
    else if (!with->search->wanted && scanned->depth < MOST_DEPTH)
        add_to_sequence(with, scanned, entry, mark);
    return graph->failed ? CL_FAILED : CL_CONTINUE;
}

static cl_visit leave(const cl_scanner *scanner, const cl_scanned *scanned)
{
    if (scanned->depth < MOST_DEPTH)
        close_sequence(scanner->context, scanned->depth + 1);
    return CL_CONTINUE;
}

void cl_find_range_loops(cl_loop_search *search, cl_series_list *marked, cl_series_list *repeating)
{
    const cl_traits *traits = &search->graph->profile->traits;
    reading with = {search, marked, repeating,
                    .only_ranges = cl_run_uses(traits, CL_USES_MAPPED_TASKS)};
    if (cl_run_uses(traits, CL_USES_GPU_STREAMS))
        read_queues(&with);
    scan(&with, (cl_scan_visitor){.enter = enter, .leave = leave});
    close_lane(&with);
    cl_vec_free(&with.queue);
    cl_map_free(&with.known);
    cl_map_free(&with.launched);
    cl_map_free(&with.work_names);
    cl_vec_free(&with.iterations);
    for (size_t i = 0; i < CL_COUNT(with.open); i++) {
        cl_vec_free(&with.open[i]);
        cl_vec_free(&with.joins[i]);
    }
}
