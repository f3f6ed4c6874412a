#include "analysis/what_if/moving/first_come.h"

#include "analysis/what_if/moving/loops.h"

/* Another thread can start a block no sooner than the team last set off together. So it gains at
 * most the time since then, and no more than the block takes or than the scales change. */
int64_t cl_first_come_gain(cl_changes *changes)
{
    cl_graph *graph = changes->graph;
    if (!cl_traits_get(&graph->profile->traits, CL_TRAIT_MOVABLE))
        return 0;
    int64_t gain = 0;
    int64_t set_off = 0;
    int64_t change_since = 0;
    for (cl_vertex_slot slot = 1; slot + 1 < graph->slot_count && cl_graph_rest(graph); slot++) {
        cl_vertex vertex = *cl_vertex_at(graph, slot);
        if (!vertex.parent || cl_vertex_has_role(graph, slot, CL_TRAIT_SCHEDULING_POINT)) {
            set_off = cl_gate_time(&vertex);
            change_since = 0;
        } else if (vertex.kind == CL_KIND_CONSTRUCT &&
                   cl_vertex_has_role(graph, slot, CL_TRAIT_MOVABLE)) {
            int64_t length = cl_length_of(cl_work_until(changes, slot, vertex.stop), true);
            gain = cl_bounded_time(gain + CL_MIN(length, vertex.start - set_off + change_since));
        }
        const cl_vertex *next = cl_vertex_at(graph, slot + 1);
        if (next->parent) {
            int64_t change = cl_change_of_running(changes, (cl_point){next->start, slot}).likely;
            change_since = cl_bounded_time(change_since + change);
        }
    }
    return CL_MAX(CL_MIN(gain, changes->total), 0);
}
