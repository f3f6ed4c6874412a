#include "analysis/graph/absences.h"

#include "schema/messages.h"

typedef struct {
    cl_graph *graph;
    cl_map *calls;
} absences;

static cl_visit note_absence(void *context, const cl_message_row *row)
{
    absences *found = context;
    int status =
        row->absent && row->done_id ? cl_map_put(found->calls, (uint64_t)row->done_id, 1) : 0;
    return cl_graph_allocated(found->graph, status) ? CL_CONTINUE : CL_STOP;
}

void cl_find_absences(cl_graph *graph, cl_map *calls)
{
    absences found = {graph, calls};
    if (!graph->failed && cl_absences_visit(graph->reader, note_absence, &found, &graph->error))
        graph->failed = true;
}
