#include "analysis/imbalance/loads.h"

#include <stdlib.h>

#include "analysis/scope/scan.h"
#include "base/sort.h"
#include "schema/tracks.h"

/* In a profile of format 1 a task names its slice, which may belong to a larger slice. Only a
 * damaged file nests them deeper than this. */
enum { MOST_SLICINGS = 16 };

/* What one scanner has found. */
typedef struct {
    cl_loads *all;
    bool counts_busy_time;
    int64_t last_id;    /* of the interval that was entered last */
    bool is_replicated; /* the top-level interval at hand */
    cl_load_list loads; /* with the names as their nodes number them */
} gatherer;

static bool counts_as_one(const cl_traits *traits, const cl_track_row *track)
{
    if (!cl_run_uses(traits, CL_USES_GPU_STREAMS) && !cl_run_uses(traits, CL_USES_PYTORCH))
        return false;
    return cl_track_is(track, "device") || !cl_run_uses(traits, CL_USES_WORKERS);
}

static void list_workers(cl_loads *loads)
{
    cl_graph *graph = loads->graph;
    cl_track_row track = {0};
    const cl_traits *traits = &graph->profile->traits;
    int64_t group_id = 0; /* of the latest worker */
    int found = 0;
    while (!graph->failed &&
           (found = cl_track_next(graph->reader, NULL, &track, &graph->error)) > 0) {
        if (!cl_track_is_worker(graph->profile, &track) ||
            cl_traits_have(traits, CL_TRAIT_BACKGROUND_GROUP, track.parent_name) ||
            !cl_scope_holds_node(loads->scope, cl_id_node(track.id)))
            continue;
        size_t count = loads->workers.count + 1;
        if (!cl_graph_allocated(
                graph, cl_vec_resize(&loads->workers, count) ||
                           cl_map_put(&loads->places, (uint64_t)track.id, (uint32_t)count)))
            return;
        cl_load_worker *worker = cl_vec_last(&loads->workers);
        worker->track_id = track.id;
        worker->label = cl_names_of_text(&loads->names, track.name);
        bool is_one = counts_as_one(traits, &track);
        bool joins_previous = is_one && count > 1 && track.parent_id == group_id;
        worker->first = joins_previous ? worker[-1].first : (uint32_t)count - 1;
        group_id = track.parent_id;

        /* Such a group's name is its process's, and so differs from rank to rank. */
        worker->sort = cl_names_of_text(&loads->names, is_one ? track.kind : track.parent_name);
    }
    graph->failed |= found < 0;
}

static int64_t bin_of(const cl_loads *loads, int64_t time)
{
    int64_t bin = (time - loads->window.start) / loads->bin_length;
    return CL_MIN(CL_MAX(bin, 0), CL_BUSY_BINS - 1);
}

static void add_busy_time(const cl_loads *loads, cl_load_worker *worker,
                          const cl_interval *interval, int64_t sign)
{
    int64_t last = bin_of(loads, interval->stop);
    for (int64_t bin = bin_of(loads, interval->start); bin <= last; bin++) {
        int64_t start = loads->window.start + bin * loads->bin_length;
        int64_t overlap =
            CL_MIN(interval->stop, start + loads->bin_length) - CL_MAX(interval->start, start);
        atomic_fetch_add_explicit(&worker->busy[bin], sign * CL_MAX(overlap, 0),
                                  memory_order_relaxed);
    }
}

bool cl_worker_was_idle(const cl_loads *loads, const cl_load_worker *worker, int64_t start,
                        int64_t stop)
{
    int64_t first = bin_of(loads, start);
    int64_t last = bin_of(loads, stop);
    int64_t busy = 0;
    for (int64_t bin = first; bin <= last; bin++)
        busy += CL_MIN(CL_MAX(worker->busy[bin], 0), loads->bin_length);
    return busy < (last - first + 1) * loads->bin_length / 2;
}

static bool is_code(cl_kind kind)
{
    return kind == CL_KIND_TASK || kind == CL_KIND_KERNEL || kind == CL_KIND_TARGET_TASK ||
           kind == CL_KIND_RANGE || kind == CL_KIND_CONSTRUCT;
}

static cl_visit note_launcher(void *context, const cl_operation_row *row)
{
    cl_loads *loads = context;
    int status = row->parent ? cl_map_put(&loads->launchers, row->parent, 1) : 0;
    return cl_graph_allocated(loads->graph, status) ? CL_CONTINUE : CL_FAILED;
}

static void list_launchers(cl_loads *loads)
{
    cl_graph *graph = loads->graph;
    if (!graph->failed && graph->profile->node_count > 1 &&
        cl_operations_visit(graph->reader, note_launcher, loads, &graph->error))
        graph->failed = true;
}

/* A task that launches others, and that no task launched, is the program's top-level one. Where
 * several nodes run it, each runs all of it, so its time is no share of anything. */
static cl_visit note_replication(const cl_scanner *scanner, const cl_interval *task)
{
    gatherer *own = scanner->context;
    own->is_replicated = false;
    if (!cl_map_get(&own->all->launchers, task->operation))
        return CL_CONTINUE;
    cl_operation_row row;
    int found = cl_operation_get(scanner->reader, cl_id_node(task->id), task->operation, &row,
                                 scanner->error);
    own->is_replicated = !found || (found > 0 && !row.parent && !row.launch);
    return found < 0 ? CL_FAILED : CL_CONTINUE;
}

/* It marks the runtime's work and all that is in it. */
static cl_visit enter(const cl_scanner *scanner, cl_scanned *scanned)
{
    ((gatherer *)scanner->context)->last_id = scanned->interval.id;
    scanned->mark =
        cl_kind_is_runtime(scanned->interval.kind) || (scanned->parent && scanned->parent->mark);
    return scanned->depth ? CL_CONTINUE : note_replication(scanner, &scanned->interval);
}

static bool is_recursive(const cl_scanned *scanned)
{
    const cl_scanned *outer = scanned->parent;
    while (outer && outer->interval.name != scanned->interval.name)
        outer = outer->parent;
    return outer != NULL;
}

static int find_launch(const cl_scanner *scanner, const cl_interval *task, uint64_t *launch)
{
    uint64_t operation = task->operation;
    for (int i = 0; operation && i < MOST_SLICINGS; i++) {
        cl_operation_row row;
        int found = cl_operation_get(scanner->reader, cl_id_node(task->id), operation, &row,
                                     scanner->error);
        if (found <= 0 || !row.launch)
            return found < 0 ? -1 : 0;
        *launch = operation = row.launch;
    }
    return 0;
}

static cl_visit gather(const cl_scanner *scanner, const cl_scanned *scanned)
{
    gatherer *own = scanner->context;
    const cl_interval *interval = &scanned->interval;
    uint32_t place = cl_map_get(&own->all->places, (uint64_t)scanned->lane->track_id);
    if (!place)
        return CL_STOP;
    uint32_t worker = own->all->workers.items[place - 1].first;
    bool is_wait = cl_kind_is_wait(interval->kind);
    /* A worker is busy during its top-level intervals, less the waits inside them. */
    if (own->counts_busy_time && is_wait == (scanned->depth > 0))
        add_busy_time(own->all, &own->all->workers.items[worker], interval, is_wait ? -1 : 1);
    if (scanned->mark || !is_code(interval->kind) || is_recursive(scanned))
        return CL_CONTINUE;
    cl_load load = {
        .id = interval->id,
        .start = interval->start,
        .stop = interval->stop,
        .running = CL_MAX(scanned->length - scanned->blocked - scanned->ready, 0),
        .name = interval->name,
        .outer = scanned->parent ? scanned->parent->interval.name : 0,
        .worker = worker,
        .track = place - 1,
        .inner_count = (uint32_t)(own->last_id - interval->id),
        .kind = (uint8_t)interval->kind,
        .is_replicated = own->is_replicated,
    };
    if (!scanned->depth && find_launch(scanner, interval, &load.launch))
        return CL_FAILED;
    return cl_vec_push(&own->loads, load) ? cl_fail_memory(scanner->error) : CL_CONTINUE;
}

static void scan_workers(cl_loads *loads, cl_scope window, gatherer *gatherers)
{
    cl_graph *graph = loads->graph;
    CL_VEC(int64_t) tracks = {0};
    for (size_t i = 0; i < loads->workers.count; i++)
        cl_graph_allocated(graph, cl_vec_push(&tracks, loads->workers.items[i].track_id));
    cl_scan_visitor visitor = {.enter = enter, .leave = gather};
    for (size_t i = 0; i < CL_SCANNERS; i++)
        visitor.contexts[i] = &gatherers[i];
    window.tracks = tracks.items;
    window.track_count = tracks.count;
    if (tracks.count && !graph->failed)
        graph->failed = cl_scan(graph->reader, &window, &visitor, graph->progress, &graph->error);
    cl_vec_free(&tracks);
}

static int compare_loads(const void *left, const void *right)
{
    const cl_load *a = left;
    const cl_load *b = right;
    return a->start != b->start ? CL_COMPARE(a->start, b->start) : CL_COMPARE(a->id, b->id);
}

static void list_loads(cl_loads *loads, cl_scope window, bool counts_busy_time, cl_load_list *list)
{
    cl_graph *graph = loads->graph;
    gatherer gatherers[CL_SCANNERS];
    for (size_t i = 0; i < CL_SCANNERS; i++)
        gatherers[i] = (gatherer){.all = loads, .counts_busy_time = counts_busy_time};
    scan_workers(loads, window, gatherers);
    for (gatherer *own = gatherers; own < gatherers + CL_SCANNERS; own++) {
        for (size_t i = 0; i < own->loads.count && !graph->failed; i++)
            cl_graph_allocated(graph, cl_vec_push(list, own->loads.items[i]));
        cl_vec_free(&own->loads);
    }
    if (list->count)
        qsort(list->items, list->count, sizeof(cl_load), compare_loads);
    for (size_t i = 0; i < list->count && cl_graph_rest(graph); i++) {
        cl_load *load = &list->items[i];
        int64_t node = cl_id_node(load->id);
        load->name = load->name ? cl_names_of_index(&loads->names, node, load->name) : 0;
        load->outer = load->outer ? cl_names_of_index(&loads->names, node, load->outer) : 0;
    }
}

void cl_loads_read(cl_loads *loads, cl_graph *graph, const cl_scope *scope)
{
    const cl_profile *profile = graph->profile;
    *loads = (cl_loads){
        .graph = graph,
        .scope = scope,
        .window = cl_scope_clamp(scope, profile->start, profile->stop),
        .has_window = !cl_scope_has_all_time(scope, profile),
        .names = {.graph = graph},
    };
    loads->bin_length = (loads->window.stop - loads->window.start) / CL_BUSY_BINS + 1;
    list_workers(loads);
    list_launchers(loads);
    list_loads(loads, CL_WHOLE_RUN, !loads->has_window, &loads->whole);
    if (loads->has_window)
        list_loads(loads, *scope, true, &loads->clipped);
}

json_t *cl_load_json(const cl_loads *loads, const cl_load *load)
{
    const cl_load_worker *worker = &loads->workers.items[load->track];
    return json_pack("{sIsIsIsosIsI}", "interval_id", (json_int_t)load->id, "node",
                     (json_int_t)cl_id_node(load->id), "track_id", (json_int_t)worker->track_id,
                     "track", cl_json_text(cl_names_text(&loads->names, worker->label)), "start_ns",
                     (json_int_t)load->start, "stop_ns", (json_int_t)load->stop);
}

void cl_loads_free(cl_loads *loads)
{
    cl_names_free(&loads->names);
    cl_vec_free(&loads->workers);
    cl_map_free(&loads->places);
    cl_map_free(&loads->launchers);
    cl_vec_free(&loads->whole);
    cl_vec_free(&loads->clipped);
}
