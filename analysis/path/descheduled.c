#include "analysis/path/descheduled.h"

#include "analysis/graph/lost_time.h"

/* Nothing says that what an unknown gap held up could have run any sooner. Nor need a call that
 * may only have been waiting have ended sooner with a core. */
static int64_t lost_in_step(cl_lost_time *lost, const cl_walk_step *step, int64_t stop)
{
    if (step->doubt == CL_DOUBT_ABSENT || step->doubt == CL_DOUBT_BLIND)
        return 0;
    if (!step->gap)
        return cl_lost_in_running(lost, step->slot, step->start, stop);
    return step->gap == CL_GAP_UNKNOWN ? 0 : cl_lost_in_gap(lost, step->slot, step->start, stop);
}

static void add_part(cl_graph *graph, cl_walk *split, cl_walk_step part, int64_t stop)
{
    const cl_walk_step *last = split->steps.count ? cl_vec_last(&split->steps) : NULL;
    bool continues =
        last && last->slot == part.slot && last->gap == part.gap && last->doubt == part.doubt;
    if (part.start >= stop || continues)
        return;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a vector with room has items
    cl_graph_allocated(graph, cl_vec_push(&split->steps, part));
}

static void split_steps(cl_lost_time *lost, cl_walk *walk)
{
    cl_walk split = {0};
    for (size_t i = 0; i < walk->steps.count && cl_graph_rest(lost->graph); i++) {
        cl_walk_step step = walk->steps.items[i];
        int64_t stop = cl_walk_stop(walk, i);
        cl_walk_step off_core = {.start = stop - lost_in_step(lost, &step, stop),
                                 .slot = step.slot,
                                 .gap = CL_GAP_DESCHEDULED,
                                 .doubt = step.doubt};
        add_part(lost->graph, &split, step, off_core.start);
        add_part(lost->graph, &split, off_core, stop);
    }
    cl_vec_free(&walk->steps);
    walk->steps = split.steps;
}

void cl_mark_descheduled(cl_graph *graph, cl_walk *walk)
{
    cl_lost_time lost;
    cl_lost_time_read(&lost, graph, walk->start, walk->stop);
    if (lost.threads.count)
        split_steps(&lost, walk);
    cl_lost_time_free(&lost);
}
