#include "analysis/what_if/moving/nested_tasks.h"

#include <math.h>

/* The times in which a change may decide who takes a task: while one runs, and back from there to
 * the last wait of its thread. */
static void find_contests(cl_graph *graph, cl_spans *contests)
{
    int64_t busy_since = 0;
    for (cl_vertex_slot slot = 1; slot < graph->slot_count && cl_graph_rest(graph); slot++) {
        cl_vertex vertex = *cl_vertex_at(graph, slot);
        if (!vertex.parent || (cl_kind_is_wait(vertex.kind) && vertex.start < vertex.stop))
            busy_since = cl_gate_time(&vertex);
        else if (vertex.kind == CL_KIND_RANGE && cl_vertex_has_role(graph, slot, CL_TRAIT_MOVABLE))
            cl_graph_allocated(graph, cl_spans_add(contests, busy_since, vertex.stop));
    }
    cl_graph_allocated(graph, cl_spans_seal(contests));
}

static int64_t plus_part(int64_t sum, double part, int64_t time)
{
    return cl_bounded_time(sum + llroundl(fminl((long double)part * time, CL_MAX_TIME)));
}

/* Moving tasks can at most even out what the scales change during the contests. And the run gains
 * no more than the scaled work saves. */
int64_t cl_end_if_nested_tasks_moved(cl_changes *changes, int64_t recorded, int64_t unmoved)
{
    cl_graph *graph = changes->graph;
    if (!changes->total || !cl_traits_get(&graph->profile->traits, CL_TRAIT_MOVABLE))
        return unmoved;
    cl_spans contests = {0};
    find_contests(graph, &contests);
    int64_t uneven = 0;
    int64_t saved = 0;
    for (cl_scale_number number = 1; number <= changes->targets.count && !graph->failed; number++) {
        double factor = cl_factor_of(&changes->targets, number);
        const cl_pairs *running = &changes->running[number].list;
        for (size_t i = 0; i < running->count && contests.list.count; i++) {
            int64_t start = running->items[i].key;
            int64_t stop = running->items[i].value;
            uneven = plus_part(uneven, fabs(factor - 1), cl_spans_overlap(&contests, start, stop));
            saved = plus_part(saved, fmax(1 - factor, 0), stop - start);
        }
    }
    cl_spans_free(&contests);
    int64_t soonest = unmoved - uneven;
    if (!changes->targets.scales_gaps)
        soonest = CL_MAX(soonest, recorded - saved);
    return CL_MIN(soonest, unmoved);
}
