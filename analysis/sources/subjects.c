#include "analysis/sources/subjects.h"

enum { RECENT_LINES = 1 << 12 };

/* A kernel goes back to the call that launched it, and that from the backward pass to the forward
 * one. Longer chains of launches say little about whose work it is. */
enum { LAUNCHES_FROM_THREAD = 1, LAUNCHES_FROM_DEVICE = 2 };

void cl_subjects_free(cl_subjects *subjects)
{
    cl_clues_free(&subjects->clues);
    cl_operation_finder_free(&subjects->operations);
    cl_origins_free(&subjects->origins);
    cl_vec_free(&subjects->recent);
    cl_vec_free(&subjects->climbed);
    cl_map_free(&subjects->places);
}

static cl_operation_facts operation_of(cl_subjects *subjects, const cl_vertex *vertex)
{
    if (!vertex->operation)
        return (cl_operation_facts){0};
    return cl_operation_find(&subjects->operations, &subjects->clues, subjects->names,
                             cl_id_node(vertex->id), vertex->operation);
}

/* The operation of an interval, or of the nearest one around it that has one. */
static cl_operation_facts operation_around(cl_subjects *subjects, cl_vertex_slot slot)
{
    const cl_vertex *vertex = cl_vertex_at(subjects->names->graph, slot);
    while (vertex->parent && !vertex->operation)
        vertex = cl_vertex_at(subjects->names->graph, vertex->parent);
    return operation_of(subjects, vertex);
}

/* The interval whose end let a blocked interval go on, or 0. */
static cl_vertex_slot releaser_of(cl_subjects *subjects, cl_vertex_slot blocked)
{
    cl_graph *graph = subjects->names->graph;
    if (!subjects->origins.graph)
        cl_origins_init(&subjects->origins, graph);
    /* No block may be dropped meanwhile, since callers hold pointers into them. */
    size_t size_limit = graph->size_limit;
    graph->size_limit = SIZE_MAX;
    cl_origin latest = {.time = CL_NO_TIME};
    for (uint32_t i = 0; i < cl_vertex_at(graph, blocked)->edge_count; i++) {
        cl_origin origin = cl_origin_of(&subjects->origins, cl_vertex_edges(graph, blocked)[i]);
        if (origin.slot && origin.time >= latest.time)
            latest = origin;
    }
    graph->size_limit = size_limit;
    return latest.slot;
}

/* The operation that a task's wait was for. The runtime's own waits are part of its work. */
static cl_operation_facts awaited_operation(cl_subjects *subjects, cl_vertex_slot wait)
{
    cl_graph *graph = subjects->names->graph;
    const cl_vertex *vertex = cl_vertex_at(graph, wait);
    if (vertex->in_runtime || !cl_vertex_at(graph, vertex->top)->operation ||
        !cl_run_uses(&graph->profile->traits, CL_USES_MAPPED_TASKS))
        return (cl_operation_facts){0};
    if (vertex->kind == CL_KIND_READY && cl_vertex_at(graph, wait - 1)->kind == CL_KIND_BLOCKED &&
        cl_vertex_at(graph, wait - 1)->stop == vertex->start)
        wait--;
    cl_vertex_slot releaser = releaser_of(subjects, wait);
    return releaser ? operation_around(subjects, releaser) : (cl_operation_facts){0};
}

/* What launched a kernel, a copy or a range, if it serves no operation. Otherwise 0. */
static cl_vertex_slot launcher_of(cl_graph *graph, cl_vertex_slot slot)
{
    const cl_vertex *vertex = cl_vertex_at(graph, slot);
    bool is_span = vertex->kind == CL_KIND_RANGE || vertex->kind == CL_KIND_ASYNC;
    if (vertex->operation || !(is_span || cl_kind_is_device_work(vertex->kind)))
        return 0;
    const cl_input_edge *edges = cl_vertex_edges(graph, slot);
    for (uint32_t i = 0; i < vertex->edge_count; i++) {
        if (edges[i].kind == CL_EDGE_LAUNCH)
            return edges[i].from;
    }
    return 0;
}

static cl_found_line find_line(cl_subjects *subjects, cl_vertex_slot slot, uint8_t launches);

/* The line that an interval has whatever is around it. */
static cl_found_line own_line(cl_subjects *subjects, cl_vertex_slot slot, uint8_t launches)
{
    cl_graph *graph = subjects->names->graph;
    const cl_vertex *vertex = cl_vertex_at(graph, slot);
    cl_clue clue = {0};
    if (vertex->operation && cl_operations_may_have_lines(&subjects->operations, graph))
        clue.source = operation_of(subjects, vertex).source;
    if (!clue.source && !vertex->in_runtime)
        clue = cl_clue_of_attributes(&subjects->clues, subjects->names,
                                     cl_id(cl_id_node(vertex->id), vertex->attributes));
    if (!clue.source && vertex->kind == CL_KIND_RANGE)
        clue = cl_clue_of_name(&subjects->clues, subjects->names, slot);
    cl_vertex_slot launcher = launches && !clue.source ? launcher_of(graph, slot) : 0;
    if (!launcher)
        return (cl_found_line){slot, clue.source, launches, clue.is_stand_in};
    cl_found_line line = find_line(subjects, launcher, launches - 1);
    return (cl_found_line){slot, line.source, launches, line.is_stand_in};
}

static bool is_real(cl_found_line line)
{
    return line.source && !line.is_stand_in;
}

static cl_found_line *recent_line(cl_subjects *subjects, cl_vertex_slot slot, uint8_t launches)
{
    return &subjects->recent.items[cl_mix((uint64_t)slot << 8 | launches) % RECENT_LINES];
}

/* Climbs to the innermost interval with a line, and hands that down to all that it passed. The
 * runtime's work for one operation never takes the line of another that it is nested in. */
static cl_found_line find_line(cl_subjects *subjects, cl_vertex_slot slot, uint8_t launches)
{
    cl_graph *graph = subjects->names->graph;
    size_t first = subjects->climbed.count;
    cl_found_line line = {0};
    while (slot) {
        const cl_found_line *known = recent_line(subjects, slot, launches);
        if (known->slot == slot && known->launches == launches) {
            line = *known;
            break;
        }
        cl_found_line own = own_line(subjects, slot, launches);
        const cl_vertex *vertex = cl_vertex_at(graph, slot);
        if (!cl_graph_allocated(graph, cl_vec_push(&subjects->climbed, own)) || is_real(own) ||
            (vertex->in_runtime && vertex->operation))
            break;
        slot = vertex->parent;
    }
    while (subjects->climbed.count > first) {
        cl_found_line own = subjects->climbed.items[--subjects->climbed.count];
        if (is_real(own) || (own.source && !is_real(line)))
            line = own;
        line.slot = own.slot;
        line.launches = launches;
        *recent_line(subjects, own.slot, launches) = line;
    }
    return line;
}

uint32_t cl_source_of(cl_subjects *subjects, cl_vertex_slot slot)
{
    cl_graph *graph = subjects->names->graph;
    const cl_vertex *vertex = cl_vertex_at(graph, slot);
    if (!subjects->recent.count &&
        !cl_graph_allocated(graph, cl_vec_resize(&subjects->recent, RECENT_LINES)))
        return 0;
    bool may_have_lines = cl_operations_may_have_lines(&subjects->operations, graph);
    if (vertex->in_runtime && !may_have_lines && subjects->operations.lines)
        return 0;
    uint32_t source = 0;
    if (cl_kind_is_wait(vertex->kind) && may_have_lines)
        source = awaited_operation(subjects, slot).source;
    uint8_t launches =
        cl_kind_is_device_work(vertex->kind) ? LAUNCHES_FROM_DEVICE : LAUNCHES_FROM_THREAD;
    return source ? source : find_line(subjects, slot, launches).source;
}

json_t *cl_source_json(cl_subjects *subjects, cl_vertex_slot slot)
{
    return cl_names_json(subjects->names, cl_source_of(subjects, slot));
}

static uint32_t name_of_operation(cl_subjects *subjects, cl_operation_facts operation)
{
    cl_vertex_slot task = cl_graph_slot(subjects->names->graph, operation.task_id);
    return task ? cl_names_of_vertex(subjects->names, task) : operation.name;
}

static uint32_t name_of(cl_subjects *subjects, cl_vertex_slot slot)
{
    cl_graph *graph = subjects->names->graph;
    const cl_vertex *vertex = cl_vertex_at(graph, slot);
    uint32_t name = 0;
    if (cl_kind_is_wait(vertex->kind))
        name = name_of_operation(subjects, awaited_operation(subjects, slot));
    while (vertex->parent && cl_kind_is_wait(vertex->kind))
        vertex = cl_vertex_at(graph, slot = vertex->parent);
    bool serves =
        vertex->in_runtime || vertex->kind == CL_KIND_COPY || vertex->kind == CL_KIND_FILL;
    if (!name && serves)
        name = name_of_operation(subjects, operation_around(subjects, slot));
    return name ? name : cl_names_of_vertex(subjects->names, slot);
}

cl_subject cl_subject_of(cl_subjects *subjects, cl_vertex_slot slot)
{
    uint32_t source = cl_source_of(subjects, slot);
    return (cl_subject){name_of(subjects, slot), source};
}
