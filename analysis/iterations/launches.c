/* The sequence of launches of each task, from the table of operations. Their ids are in the
 * program's order, however much later the work ran. Memory follows the launches, not their points.
 */
#include <assert.h>

#include "analysis/iterations/series.h"
#include "analysis/scope/scan.h"
#include "schema/metadata.h"

enum {
    MOST_NESTING = 32, /* also ends a cycle of parents in a damaged profile */
    MOST_ASKED = 64,   /* of the nodes, for one slice */
};

typedef struct {
    cl_mark mark;
    uint32_t launcher; /* a place in `launchers`, from 1 */
} launch;

/* A task that launches others. */
typedef struct {
    int64_t node;
    uint64_t operation; /* 0 for launches whose parent the log does not give */
    uint32_t launch;    /* the one that it is part of: a place in `launches` from 1, or 0 */
} launcher;

typedef struct {
    cl_loop_search *search;
    CL_VEC(launch) launches;
    CL_VEC(launcher) launchers;
    cl_map launch_places;   /* by operation */
    cl_map launcher_places; /* by operation, on the node that is being read */
    cl_intern symbols;      /* pairs of a name and a line */
    cl_map texts[2];        /* by id of attributes: 1 more than the number of each of `keys` */
} reading;

enum { LAUNCHED_NAME, SOURCE_LINE };
static const char *const keys[] = {"launches", "provenance"};

static uint32_t text_of(reading *with, int64_t attributes_id, int key)
{
    cl_graph *graph = with->search->graph;
    uint32_t known = cl_map_get(&with->texts[key], (uint64_t)attributes_id);
    if (known || !attributes_id)
        return known ? known - 1 : 0;
    cl_datum datum;
    int found = cl_attribute_get(graph->reader, attributes_id, keys[key], &datum, &graph->error);
    graph->failed |= found < 0;
    bool is_text = found > 0 && datum.type == CL_DATUM_TEXT;
    uint32_t text = is_text ? cl_names_of_text(&with->search->names, datum.text) : 0;
    cl_graph_allocated(graph, cl_map_put(&with->texts[key], (uint64_t)attributes_id, text + 1));
    return text;
}

/* 0 for an operation that runs no task, such as a fence or one of the runtime's own. */
static uint32_t name_of(reading *with, const cl_operation_row *row)
{
    cl_graph *graph = with->search->graph;
    if (!row->interval_id)
        return text_of(with, row->attributes_id, LAUNCHED_NAME);
    cl_interval task;
    int found = cl_interval_get(graph->reader, row->interval_id, &task, &graph->error);
    graph->failed |= found < 0;
    return found > 0 ? cl_names_of_index(&with->search->names, cl_id_node(task.id), task.name) : 0;
}

static uint32_t launcher_of(reading *with, const cl_operation_row *row)
{
    if (with->launchers.count && cl_vec_last(&with->launchers)->node != row->node)
        cl_map_free(&with->launcher_places);
    uint32_t place = cl_map_get(&with->launcher_places, row->parent);
    if (place)
        return place;
    place = (uint32_t)with->launchers.count + 1;
    cl_graph_allocated(with->search->graph,
                       cl_vec_push(&with->launchers, (launcher){row->node, row->parent, 0}) ||
                           cl_map_put(&with->launcher_places, row->parent, place));
    return place;
}

/* The program as a whole is no turn of a loop. */
static bool is_entry_point(const reading *with, uint32_t name)
{
    const char *text = cl_names_text(&with->search->names, name);
    return cl_roles_of(&with->search->graph->profile->traits, CL_KIND_TASK, text) &
           1U << CL_TRAIT_ENTRY_POINT;
}

static cl_visit add_launch(void *context, const cl_operation_row *row)
{
    reading *with = context;
    cl_graph *graph = with->search->graph;
    bool is_point = row->launch && row->launch != row->operation;
    uint32_t name = is_point ? 0 : name_of(with, row);
    if (name && (row->parent || !is_entry_point(with, name))) {
        const uint32_t pair[] = {name, text_of(with, row->attributes_id, SOURCE_LINE)};
        uint32_t symbol = cl_intern_add(&with->symbols, pair, sizeof pair);
        launch own = {{INT64_MAX, CL_NO_TIME, symbol, .name = name}, launcher_of(with, row)};
        cl_graph_allocated(graph, !symbol || cl_vec_push(&with->launches, own) ||
                                      cl_map_put(&with->launch_places, row->operation,
                                                 (uint32_t)with->launches.count));
    }
    return cl_graph_rest(graph) ? CL_CONTINUE : CL_STOP;
}

/* What an operation is a part of, or 0. A slice may be logged only by the node that sent it. */
static uint64_t whole_of(reading *with, int64_t node, uint64_t operation, bool is_slice)
{
    cl_graph *graph = with->search->graph;
    const cl_profile *profile = graph->profile;
    size_t others = is_slice ? CL_MIN(profile->node_count, (size_t)MOST_ASKED) : 0;
    cl_operation_row row;
    int found = cl_operation_get(graph->reader, node, operation, &row, &graph->error);
    for (size_t i = 0; i < others && !found; i++)
        found =
            cl_operation_get(graph->reader, profile->nodes[i].node, operation, &row, &graph->error);
    graph->failed |= found < 0;
    return found > 0 && row.launch != operation ? row.launch : 0;
}

/* The launch that an operation is, or is a point of: a place from 1, or 0. In a profile of format 1
 * a point leads only to its slice, and that leads on. */
static uint32_t launch_of(reading *with, int64_t node, uint64_t operation)
{
    for (int hops = 0; operation && hops < MOST_NESTING; hops++) {
        uint32_t place = cl_map_get(&with->launch_places, operation);
        if (place)
            return place;
        operation = whole_of(with, node, operation, hops > 0);
    }
    return 0;
}

static uint32_t parent_of(const reading *with, uint32_t place)
{
    return with->launchers.items[with->launches.items[place - 1].launcher - 1].launch;
}

/* Work counts for its launch, and for every launch above that. */
static cl_visit add_work(const cl_scanner *scanner, cl_scanned *scanned)
{
    reading *with = scanner->context;
    const cl_interval *work = &scanned->interval;
    if (work->kind == CL_KIND_INSTANCE)
        return CL_STOP;
    if (work->kind != CL_KIND_TASK && work->kind != CL_KIND_KERNEL)
        return CL_CONTINUE;
    uint32_t place = launch_of(with, cl_id_node(work->id), work->operation);
    for (int depth = 0; place && depth < MOST_NESTING; depth++, place = parent_of(with, place)) {
        cl_mark *mark = &with->launches.items[place - 1].mark;
        mark->start = CL_MIN(mark->start, work->start);
        mark->stop = CL_MAX(mark->stop, work->stop);
    }
    return with->search->graph->failed ? CL_STOP : CL_CONTINUE;
}

static void time_launches(reading *with)
{
    cl_graph *graph = with->search->graph;
    for (size_t i = 0; i < with->launchers.count; i++) {
        launcher *own = &with->launchers.items[i];
        own->launch = launch_of(with, own->node, own->operation);
    }
    cl_scan_visitor visitor = {.enter = add_work, .contexts = {with}};
    if (!graph->failed &&
        cl_scan_in_order(graph->reader, &CL_WHOLE_RUN, &visitor, graph->progress, &graph->error))
        graph->failed = true;
}

static uint32_t depth_of(const reading *with, uint32_t place)
{
    uint32_t depth = 0;
    while (depth < MOST_NESTING && (place = parent_of(with, place)))
        depth++;
    return depth;
}

/* A shard's launch has no work of its own if its points were joined to another shard's. */
static void fill_in_times(cl_marks *marks)
{
    size_t first = 0;
    while (first < marks->count && marks->items[first].stop == CL_NO_TIME)
        first++;
    if (first == marks->count) {
        marks->count = 0;
        return;
    }
    int64_t known = marks->items[first].start;
    for (cl_mark *mark = marks->items; mark < marks->items + marks->count; mark++) {
        if (mark->stop == CL_NO_TIME)
            mark->start = mark->stop = known;
        known = mark->stop;
    }
}

static void search_sequences(reading *with, uint32_t name, size_t wanted_turns,
                             cl_series_list *list)
{
    cl_graph *graph = with->search->graph;
    cl_pairs order = {0};
    cl_marks marks = {0};
    size_t count = with->launches.count;
    if (cl_graph_allocated(graph, cl_vec_resize(&order, count) || cl_vec_reserve(&marks, count))) {
        for (size_t i = 0; i < count; i++)
            order.items[i] = (cl_pair){with->launches.items[i].launcher, (int64_t)i};
        cl_graph_allocated(graph, cl_sort_pairs(order.items, count));
    }
    for (size_t from = 0, to = 0; from < count && cl_graph_rest(graph); from = to) {
        assert(marks.items && order.items);
        for (marks.count = 0; to < count && order.items[to].key == order.items[from].key; to++)
            marks.items[marks.count++] = with->launches.items[order.items[to].value].mark;
        fill_in_times(&marks);
        uint32_t depth = depth_of(with, (uint32_t)order.items[from].value + 1);
        cl_graph_allocated(graph, name ? cl_cut_at_name(&marks, name, depth, list)
                                       : cl_find_repeats(&marks, wanted_turns, depth, list));
    }
    cl_vec_free(&order);
    cl_vec_free(&marks);
}

void cl_find_launch_loops(cl_loop_search *search, const char *name, size_t wanted_turns,
                          cl_series_list *list)
{
    cl_graph *graph = search->graph;
    reading with = {.search = search};
    if (!graph->failed && cl_operations_visit(graph->reader, add_launch, &with, &graph->error))
        graph->failed = true;
    if (with.launches.count && !graph->failed) {
        time_launches(&with);
        search_sequences(&with, name ? cl_names_of_text(&search->names, name) : 0, wanted_turns,
                         list);
    }
    cl_vec_free(&with.launches);
    cl_vec_free(&with.launchers);
    cl_map_free(&with.launch_places);
    cl_map_free(&with.launcher_places);
    cl_intern_free(&with.symbols);
    for (size_t i = 0; i < CL_COUNT(with.texts); i++)
        cl_map_free(&with.texts[i]);
}
