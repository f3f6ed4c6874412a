/* Calls that may hold a wait which the profile cannot show: for a rank that is not in it, or in an
 * operation that the log does not follow. */
#include "analysis/graph/absences.h"
#include "analysis/path/doubt/doubt.h"

void cl_mark_hidden_waits(cl_graph *graph, cl_walk *walk)
{
    cl_map absences = {0};
    cl_find_absences(graph, &absences);
    bool has_blind_calls = cl_traits_get(&graph->profile->traits, CL_TRAIT_BLIND) != NULL;
    for (size_t i = 0;
         (absences.count || has_blind_calls) && i < walk->steps.count && cl_graph_rest(graph);
         i++) {
        cl_walk_step *step = &walk->steps.items[i];
        if (step->gap || step->doubt)
            continue;
        if (cl_map_get(&absences, (uint64_t)cl_vertex_at(graph, step->slot)->id))
            step->doubt = CL_DOUBT_ABSENT;
        else if (cl_vertex_has_role(graph, step->slot, CL_TRAIT_BLIND))
            step->doubt = CL_DOUBT_BLIND;
    }
    cl_map_free(&absences);
}
