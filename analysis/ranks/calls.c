#include "analysis/ranks/calls.h"

void cl_calls_init(cl_calls *calls, cl_graph *graph)
{
    *calls = (cl_calls){graph, .are_known = !graph->failed && cl_has_messages(graph->reader)};
}

void cl_calls_free(cl_calls *calls)
{
    cl_map_free(&calls->read_nodes);
    cl_vec_free(&calls->deeds);
}

static cl_visit note_side(void *context, const cl_message_row *row)
{
    cl_calls *calls = context;
    calls->deeds.items[cl_graph_slot(calls->graph, row->interval_id)] |= CL_POSTS_SEND << row->sort;
    if (row->done_id)
        calls->deeds.items[cl_graph_slot(calls->graph, row->done_id)] |=
            CL_ENDS_SEND << row->sort | (row->absent ? CL_MISSES_RANK : 0);
    return CL_CONTINUE;
}

uint32_t cl_call_deeds(cl_calls *calls, cl_vertex_slot slot)
{
    cl_graph *graph = calls->graph;
    if (!calls->are_known || !slot || graph->failed)
        return 0;
    int64_t node = cl_id_node(cl_vertex_at(graph, slot)->id);
    if (!cl_map_get(&calls->read_nodes, (uint64_t)node) &&
        cl_graph_allocated(graph, cl_vec_resize(&calls->deeds, graph->slot_count) ||
                                      cl_map_put(&calls->read_nodes, (uint64_t)node, 1)))
        graph->failed = cl_messages_visit(graph->reader, cl_id(node, 1), cl_id(node, UINT32_MAX),
                                          note_side, calls, &graph->error) != 0;
    return graph->failed ? 0 : calls->deeds.items[slot];
}
