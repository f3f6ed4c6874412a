/* Allocations that waited for room. The logs do not say what freed it, so the path has an unknown
 * gap there, which begins as the instance is asked for or ends as it is ready. */
#include "analysis/findings/findings.h"

static void list_deferred(cl_inquiry *inquiry)
{
    cl_graph *graph = inquiry->graph;
    sqlite3_stmt *row = cl_reader_statement(
        graph->reader,
        "SELECT i.id FROM lanes l CROSS JOIN tracks t ON t.id = l.track_id AND t.kind = 'memory'"
        " CROSS JOIN intervals i ON i.id BETWEEN l.first_id AND l.first_id + l.count - 1"
        " CROSS JOIN attributes a ON a.id = i.attributes_id"
        " WHERE json_extract(a.json, '$.deferred')",
        &graph->error);
    int found = -1;
    while (row && cl_graph_rest(graph) &&
           (found = cl_reader_step(graph->reader, row, &graph->error)) > 0) {
        cl_vertex_slot slot = cl_graph_slot(graph, sqlite3_column_int64(row, 0));
        const cl_vertex *instance = cl_vertex_at(graph, slot);
        if (slot)
            cl_graph_allocated(graph,
                               cl_map_put(&inquiry->deferred, (uint64_t)instance->created, slot) ||
                                   cl_map_put(&inquiry->deferred, (uint64_t)instance->start, slot));
    }
    graph->failed |= found < 0;
    inquiry->has_deferred = true;
}

bool cl_take_allocation(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    if (step->gap != CL_GAP_UNKNOWN)
        return false;
    if (!inquiry->has_deferred)
        list_deferred(inquiry);
    cl_vertex_slot slot = cl_map_get(&inquiry->deferred, (uint64_t)step->stretch.stop);
    if (!slot)
        slot = cl_map_get(&inquiry->deferred, (uint64_t)step->stretch.start);
    if (!slot)
        return false;
    const cl_vertex *instance = cl_vertex_at(inquiry->graph, slot);
    cl_stretch wait = {CL_MAX(step->stretch.start, instance->created),
                       CL_MIN(step->stretch.stop, instance->start), instance->id};
    cl_charge(inquiry, account, cl_names_of_vertex(&inquiry->names, slot), wait.stop - wait.start,
              wait);
    return wait.stop > wait.start;
}
