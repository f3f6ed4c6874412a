#include "analysis/graph/describe.h"

json_t *cl_vertex_json(cl_graph *graph, cl_vertex_slot slot)
{
    const cl_vertex *vertex = cl_vertex_at(graph, slot);
    cl_interval interval;
    cl_lane lane;
    int is_drawn = -1;
    if (!graph->failed && !cl_interval_need(graph->reader, vertex->id, &interval, &graph->error))
        is_drawn = cl_lane_of(graph->reader, &interval, &lane, &graph->error);
    if (is_drawn < 0) {
        graph->failed = true;
        return NULL;
    }
    const cl_json_member members[] = {
        {"interval_id", json_integer(vertex->id)},
        {"node", json_integer(cl_id_node(vertex->id))},
        {"track_id", is_drawn ? json_integer(lane.track_id) : json_null()},
        {"row", is_drawn ? json_integer(lane.row) : json_null()},
        {"kind", json_string(cl_kind_name(vertex->kind))},
        {"name", cl_json_text(cl_vertex_name(graph, slot))},
        {"start_ns", json_integer(vertex->start)},
        {"stop_ns", json_integer(vertex->stop)},
        {0},
    };
    return cl_json_extend(json_object(), members);
}
