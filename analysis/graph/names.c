#include "analysis/graph/names.h"

uint32_t cl_names_of_text(cl_names *names, const char *text)
{
    uint32_t number = cl_intern_add_text(&names->texts, text);
    cl_graph_allocated(names->graph, !number);
    return number;
}

uint32_t cl_names_of_vertex(cl_names *names, cl_vertex_slot slot)
{
    const cl_vertex *vertex = cl_vertex_at(names->graph, slot);
    uint64_t id = (uint64_t)cl_id(cl_id_node(vertex->id), vertex->name);
    uint32_t number = cl_map_get(&names->numbers, id);
    if (number)
        return number;
    number = cl_names_of_text(names, cl_vertex_name(names->graph, slot));
    if (number)
        cl_graph_allocated(names->graph, cl_map_put(&names->numbers, id, number));
    return number;
}

const char *cl_names_text(const cl_names *names, uint32_t number)
{
    return number ? cl_intern_get(&names->texts, number) : "";
}

void cl_names_free(cl_names *names)
{
    cl_intern_free(&names->texts);
    cl_map_free(&names->numbers);
}
