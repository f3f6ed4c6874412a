#include "analysis/findings/outlasting.h"

#include "analysis/findings/findings.h"
#include "analysis/part/carried.h"
#include "analysis/scope/scan.h"

static cl_visit note_wait(const cl_scanner *scanner, cl_scanned *scanned)
{
    cl_pairs *waits = scanner->context;
    const cl_interval *interval = &scanned->interval;
    if (cl_kind_is_wait(interval->kind) &&
        cl_vec_push(waits, (cl_pair){interval->stop, interval->id}))
        return cl_fail_memory(scanner->error);
    return CL_CONTINUE;
}

typedef struct {
    cl_graph *graph;
    cl_wait_slots *waits;
} listing;

static cl_visit add_wait_before(void *context, const cl_step *step)
{
    listing *list = context;
    cl_seen_step seen = cl_see_step(list->graph, step);
    cl_vertex_slot wait = step->gap ? 0 : cl_wait_before_step(list->graph, &seen);
    if (wait)
        cl_graph_allocated(list->graph, cl_vec_push(list->waits, wait));
    return CL_STOP;
}

/* Looks up the step at the end of each wait that is going on as the window stops. */
static void add_resumed(listing *list, cl_path *path, const cl_scope *window)
{
    cl_graph *graph = list->graph;
    cl_scope last_instant = *window;
    last_instant.start = last_instant.stop - 1;
    cl_pairs waits = {0}; /* (when its task ran again, id) */
    cl_scan_visitor visitor = {.enter = note_wait, .contexts = {&waits}};
    if (cl_scan_in_order(graph->reader, &last_instant, &visitor, graph->progress, &graph->error))
        graph->failed = true;
    for (size_t i = 0; i < waits.count && cl_graph_rest(graph); i++) {
        const cl_vertex *next = cl_vertex_at(graph, cl_graph_slot(graph, waits.items[i].value) + 1);
        if (next->kind == CL_KIND_READY && next->start == waits.items[i].key)
            waits.items[i].key = next->stop;
    }
    cl_graph_allocated(graph, waits.count && cl_sort_pairs(waits.items, waits.count));
    for (size_t i = 0; i < waits.count && cl_graph_rest(graph); i++) {
        if (cl_path_step_at(path, CL_PATH_FULL, waits.items[i].key, add_wait_before, list,
                            &graph->error))
            graph->failed = true;
    }
    cl_vec_free(&waits);
}

static void add_carried(listing *list, const cl_scope *window)
{
    cl_graph *graph = list->graph;
    cl_carried_numbers ids = {0};
    if (cl_carried_list_get(graph->reader, CL_CARRIED_WAITS, &ids, &graph->error))
        graph->failed = true;
    for (size_t i = 0; i < ids.count && cl_graph_rest(graph); i++) {
        cl_vertex_slot slot = ids.items[i] > 0 ? cl_graph_slot(graph, ids.items[i]) : 0;
        if (slot && cl_vertex_at(graph, slot)->start < window->stop &&
            cl_scope_holds_node(window, cl_id_node(ids.items[i])))
            cl_graph_allocated(graph, cl_vec_push(list->waits, slot));
    }
    cl_vec_free(&ids);
}

void cl_list_outlasting_waits(cl_graph *graph, cl_path *path, const cl_scope *window,
                              cl_wait_slots *waits)
{
    listing list = {graph, waits};
    if (window->stop < path->stop)
        add_resumed(&list, path, window);
    if (path->heads[CL_PATH_FULL].goes_on && !graph->failed)
        add_carried(&list, window);
}
