#include "analysis/ranks/places.h"

#include <string.h>

#include "analysis/graph/points.h"
#include "base/text.h"

enum { MOST_WAITS_SKIPPED = 16 };

cl_subject cl_place_before(cl_subjects *subjects, cl_vertex_slot slot)
{
    cl_graph *graph = subjects->names->graph;
    cl_subject call = cl_subject_of(subjects, slot);
    uint32_t name = cl_map_get(&subjects->places, call.name);
    if (name)
        return (cl_subject){name, call.source};
    cl_buffer words = {0};
    cl_buffer_printf(&words, CL_PLACE_PREFIX "%s", cl_names_text(subjects->names, call.name));
    const char *text = cl_buffer_text(&words);
    name = cl_graph_allocated(graph, !text) ? cl_names_of_text(subjects->names, text) : 0;
    cl_graph_allocated(graph, name && call.name && cl_map_put(&subjects->places, call.name, name));
    cl_buffer_free(&words);
    return (cl_subject){name, call.source};
}

bool cl_is_place(const cl_names *names, cl_subject subject)
{
    const char *name = cl_names_text(names, subject.name);
    return strncmp(name, CL_PLACE_PREFIX, strlen(CL_PLACE_PREFIX)) == 0;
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

cl_vertex_slot cl_call_after(cl_subjects *subjects, cl_vertex_slot slot, int64_t stop)
{
    cl_graph *graph = subjects->names->graph;
    const cl_vertex *vertex = cl_vertex_at(graph, slot);
    bool is_thread =
        vertex->kind == CL_KIND_TASK && !vertex->parent && !cl_source_of(subjects, slot);
    if (!is_thread && !cl_vertex_has_role(graph, slot, CL_TRAIT_ENTRY_POINT))
        return 0;
    return next_call(graph, slot, stop);
}

cl_subject cl_place_of(cl_subjects *subjects, cl_vertex_slot slot, int64_t stop)
{
    cl_vertex_slot next = cl_call_after(subjects, slot, stop);
    return next ? cl_place_before(subjects, next) : cl_subject_of(subjects, slot);
}
