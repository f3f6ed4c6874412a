/* Calls that may hold a wait which the profile cannot show: for a rank that is not in it, or in an
 * operation that the log does not follow. */
#include "analysis/path/doubt/doubt.h"
#include "schema/messages.h"

typedef struct {
    cl_graph *graph;
    cl_map calls; /* by id, those that complete something with an absent rank */
} absences;

static cl_visit note_absence(void *context, const cl_message_row *row)
{
    absences *found = context;
    int status =
        row->absent && row->done_id ? cl_map_put(&found->calls, (uint64_t)row->done_id, 1) : 0;
    return cl_graph_allocated(found->graph, status) ? CL_CONTINUE : CL_STOP;
}

void cl_mark_hidden_waits(cl_graph *graph, cl_walk *walk)
{
    absences found = {.graph = graph};
    if (!graph->failed && cl_absences_visit(graph->reader, note_absence, &found, &graph->error))
        graph->failed = true;
    bool has_blind_calls = cl_traits_get(&graph->profile->traits, CL_TRAIT_BLIND) != NULL;
    for (size_t i = 0;
         (found.calls.count || has_blind_calls) && i < walk->steps.count && cl_graph_rest(graph);
         i++) {
        cl_walk_step *step = &walk->steps.items[i];
        if (step->gap || step->doubt)
            continue;
        if (cl_map_get(&found.calls, (uint64_t)cl_vertex_at(graph, step->slot)->id))
            step->doubt = CL_DOUBT_ABSENT;
        else if (cl_vertex_has_role(graph, step->slot, CL_TRAIT_BLIND))
            step->doubt = CL_DOUBT_BLIND;
    }
    cl_map_free(&found.calls);
}
