#include "analysis/graph/names.h"

#include <assert.h>
#include <string.h>

uint32_t cl_names_of_text(cl_names *names, const char *text)
{
    uint32_t number = cl_intern_add_text(&names->texts, text);
    cl_graph_allocated(names->graph, !number);
    return number;
}

uint32_t cl_names_of_index(cl_names *names, int64_t node, uint32_t index)
{
    cl_graph *graph = names->graph;
    uint64_t id = (uint64_t)cl_id(node, index);
    uint32_t number = cl_map_get(&names->numbers, id);
    if (number || graph->failed)
        return number;
    const char *text = cl_name_get(graph->reader, node, index, &graph->error);
    graph->failed = !text;
    number = text ? cl_names_of_text(names, text) : 0;
    if (number)
        cl_graph_allocated(graph, cl_map_put(&names->numbers, id, number));
    return number;
}

uint32_t cl_names_of_vertex(cl_names *names, cl_vertex_slot slot)
{
    const cl_vertex *vertex = cl_vertex_at(names->graph, slot);
    return cl_names_of_index(names, cl_id_node(vertex->id), vertex->name);
}

const char *cl_names_text(const cl_names *names, uint32_t number)
{
    assert(number <= cl_intern_count(&names->texts));
    return number ? cl_intern_get(&names->texts, number) : "";
}

json_t *cl_names_json(const cl_names *names, uint32_t number)
{
    return number ? cl_json_text(cl_names_text(names, number)) : json_null();
}

void cl_names_free(cl_names *names)
{
    cl_intern_free(&names->texts);
    cl_map_free(&names->numbers);
}

size_t cl_names_telling_length(cl_names *names, const char *name)
{
    cl_graph *graph = names->graph;
    size_t length = 0;
    int64_t id = 0;
    const char *other;
    int found;
    while ((found = cl_name_next(graph->reader, &id, &other, &graph->error)) > 0) {
        size_t shared = 0;
        while (name[shared] && name[shared] == other[shared])
            shared++;
        if (name[shared] != other[shared])
            length = CL_MAX(length, shared + (name[shared] != '\0'));
    }
    graph->failed |= found < 0;
    return length;
}

int cl_name_require(cl_reader *reader, const char *wanted, cl_error *error)
{
    cl_buffer shortest = {0};
    int64_t id = 0;
    const char *name;
    int found;
    while ((found = cl_name_next(reader, &id, &name, error)) > 0 && strcmp(name, wanted) != 0) {
        if (!strcasestr(name, wanted) || (shortest.size && strlen(name) >= shortest.size))
            continue;
        shortest.size = 0;
        cl_buffer_add_text(&shortest, name);
    }
    const char *hint = shortest.size ? cl_buffer_text(&shortest) : NULL;
    if (!found && hint)
        found =
            cl_fail_as(error, CL_BAD_PARAMETER,
                       "nothing in the run is named \"%s\"; did you mean \"%s\"?", wanted, hint);
    else if (!found)
        found = cl_fail_as(error, CL_BAD_PARAMETER, "nothing in the run is named \"%s\"", wanted);
    cl_buffer_free(&shortest);
    return found < 0 ? -1 : 0;
}
