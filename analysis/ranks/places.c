#include "analysis/ranks/places.h"

#include "analysis/graph/points.h"
#include "base/text.h"

enum { MOST_WAITS_SKIPPED = 16 };

cl_subject cl_place_before(cl_subjects *subjects, cl_vertex_slot slot)
{
    cl_subject place = cl_subject_of(subjects, slot);
    cl_buffer name = {0};
    cl_buffer_printf(&name, "the code before %s", cl_names_text(subjects->names, place.name));
    const char *text = cl_buffer_text(&name);
    if (cl_graph_allocated(subjects->names->graph, !text))
        place.name = cl_names_of_text(subjects->names, text);
    cl_buffer_free(&name);
    return place;
}

/* The first interval directly inside `slot` from that time on that is no wait, or 0. */
static cl_vertex_slot next_call(cl_graph *graph, cl_vertex_slot slot, int64_t time)
{
    size_t first = (size_t)cl_point_at(graph, slot, time).slot + 1;
    for (size_t next = first; next < CL_MIN(first + MOST_WAITS_SKIPPED, graph->slot_count);
         next++) {
        const cl_vertex *vertex = cl_vertex_at(graph, (cl_vertex_slot)next);
        if (vertex->parent != slot)
            break;
        if (!cl_kind_is_wait(vertex->kind))
            return (cl_vertex_slot)next;
    }
    return 0;
}

cl_subject cl_place_of(cl_subjects *subjects, cl_vertex_slot slot, int64_t stop)
{
    cl_graph *graph = subjects->names->graph;
    cl_subject subject = cl_subject_of(subjects, slot);
    const cl_vertex *vertex = cl_vertex_at(graph, slot);
    bool is_thread = vertex->kind == CL_KIND_TASK && !vertex->parent && !subject.source;
    if (!is_thread && !cl_vertex_has_role(graph, slot, CL_TRAIT_ENTRY_POINT))
        return subject;
    cl_vertex_slot next = next_call(graph, slot, stop);
    return next ? cl_place_before(subjects, next) : subject;
}
