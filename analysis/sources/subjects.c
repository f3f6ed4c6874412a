#include "analysis/sources/subjects.h"

#include "schema/metadata.h"

void cl_subjects_free(cl_subjects *subjects)
{
    cl_map_free(&subjects->places);
    cl_vec_free(&subjects->described);
}

static uint32_t text_of(cl_subjects *subjects, int64_t attributes_id, const char *key)
{
    cl_graph *graph = subjects->names->graph;
    cl_datum datum;
    int found = cl_attribute_get(graph->reader, attributes_id, key, &datum, &graph->error);
    graph->failed |= found < 0;
    return found > 0 && datum.type == CL_DATUM_TEXT ? cl_names_of_text(subjects->names, datum.text)
                                                    : 0;
}

/* What an operation's attributes say. */
static cl_subject describe(cl_subjects *subjects, int64_t attributes_id)
{
    uint32_t place = cl_map_get(&subjects->places, (uint64_t)attributes_id);
    if (place)
        return subjects->described.items[place - 1];
    cl_subject subject = {text_of(subjects, attributes_id, "launches"),
                          text_of(subjects, attributes_id, "provenance")};
    if (!subject.name)
        subject.name = text_of(subjects, attributes_id, "operation_kind");
    cl_graph_allocated(subjects->names->graph,
                       cl_vec_push(&subjects->described, subject) ||
                           cl_map_put(&subjects->places, (uint64_t)attributes_id,
                                      (uint32_t)subjects->described.count));
    return subject;
}

static cl_subject subject_of_operation(cl_subjects *subjects, const cl_vertex *vertex)
{
    cl_graph *graph = subjects->names->graph;
    cl_operation_row row;
    int found = cl_operation_get(graph->reader, cl_id_node(vertex->id), vertex->operation, &row,
                                 &graph->error);
    graph->failed |= found < 0;
    if (found <= 0)
        return (cl_subject){0};
    cl_subject subject =
        row.attributes_id ? describe(subjects, row.attributes_id) : (cl_subject){0};
    cl_vertex_slot task = cl_graph_slot(graph, row.interval_id);
    if (task)
        subject.name = cl_names_of_vertex(subjects->names, task);
    return subject;
}

cl_subject cl_subject_of(cl_subjects *subjects, cl_vertex_slot slot)
{
    cl_graph *graph = subjects->names->graph;
    const cl_vertex *vertex = cl_vertex_at(graph, slot);
    while (vertex->parent && cl_kind_is_wait(vertex->kind))
        vertex = cl_vertex_at(graph, slot = vertex->parent);
    bool serves =
        vertex->in_runtime || vertex->kind == CL_KIND_COPY || vertex->kind == CL_KIND_FILL;
    while (vertex->parent && !vertex->operation)
        vertex = cl_vertex_at(graph, vertex->parent);
    cl_subject subject =
        vertex->operation ? subject_of_operation(subjects, vertex) : (cl_subject){0};
    if (!serves || !subject.name)
        subject.name = cl_names_of_vertex(subjects->names, slot);
    return subject;
}
