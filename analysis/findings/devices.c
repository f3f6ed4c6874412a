/* The host's waits for devices, on the path or not. The importer marks them `for_device`. */
#include "analysis/findings/findings.h"

void cl_survey_device_waits(cl_inquiry *inquiry, cl_account *account)
{
    cl_graph *graph = inquiry->graph;
    if (!cl_is_openmp_run(inquiry))
        return;
    sqlite3_stmt *row = cl_reader_statement(
        graph->reader,
        "WITH marked AS MATERIALIZED (SELECT id, json_extract(json, '$.other_tasks_ns') AS lent"
        " FROM attributes WHERE json_extract(json, '$.for_device'))"
        " SELECT i.id, m.lent FROM (SELECT 1 FROM marked LIMIT 1) CROSS JOIN intervals i"
        " CROSS JOIN marked m ON m.id = i.attributes_id",
        &graph->error);
    int found = -1;
    while (row && cl_graph_rest(graph) &&
           (found = cl_reader_step(graph->reader, row, &graph->error)) > 0) {
        cl_vertex_slot slot = cl_graph_slot(graph, sqlite3_column_int64(row, 0));
        const cl_vertex *vertex = cl_vertex_at(graph, slot);
        cl_stretch wait = {vertex->start, vertex->stop, vertex->id};
        if (cl_vertex_at(graph, vertex->parent)->kind == CL_KIND_TARGET_TASK)
            slot = vertex->parent;
        int64_t length = wait.stop - wait.start;
        int64_t lent = CL_MIN(CL_MAX(sqlite3_column_int64(row, 1), 0), length);
        cl_charge(inquiry, account, cl_names_of_vertex(&inquiry->names, slot), length - lent, wait);
    }
    graph->failed |= found < 0;
}
