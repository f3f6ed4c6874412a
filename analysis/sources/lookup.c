#include "analysis/sources/lookup.h"

#include <assert.h>

/* Several scanners may each have a graph, and each mostly needs only its latest blocks. */
#define MOST_KEPT ((size_t)16 << 20)

int cl_line_look_up(cl_line_lookup *lookup, cl_reader *reader, int64_t id, uint32_t *line,
                    cl_error *error)
{
    cl_graph *graph = &lookup->graph;
    if (!graph->reader) {
        graph->failed = cl_graph_open(graph, reader, NULL, &graph->error);
        graph->size_limit = CL_MIN(graph->size_limit, MOST_KEPT);
        lookup->names.graph = graph;
        lookup->subjects.names = &lookup->names;
    }
    assert(graph->reader == reader);
    cl_vertex_slot slot = cl_graph_rest(graph) ? cl_graph_slot(graph, id) : 0;
    *line = slot ? cl_source_of(&lookup->subjects, slot) : 0;
    return cl_graph_check(graph, error);
}

json_t *cl_line_json(cl_line_lookup *lookup, cl_reader *reader, int64_t id, cl_error *error)
{
    uint32_t line;
    if (cl_line_look_up(lookup, reader, id, &line, error))
        return NULL;
    return line ? cl_json_text(cl_line_text(lookup, line)) : json_null();
}

void cl_line_lookup_free(cl_line_lookup *lookup)
{
    cl_subjects_free(&lookup->subjects);
    cl_names_free(&lookup->names);
    cl_graph_close(&lookup->graph);
}
