#include "analysis/path/carried_path.h"

enum { DOUBT_SHIFT = 4, FIELD_MASK = 15, IN_RUNTIME = 1 << 8 };

_Static_assert(CL_GAP_DESCHEDULED == 7 && CL_DOUBT_ABSENT == 4,
               "cuts store these numbers, so new reasons and doubts go last");

int64_t cl_step_code(const cl_step *step)
{
    return step->gap | step->doubt << DOUBT_SHIFT | (step->in_runtime ? IN_RUNTIME : 0);
}

static int add_steps(cl_graph *graph, const cl_carried_numbers *numbers, cl_walk *walk,
                     cl_error *error)
{
    int64_t time = walk->start;
    for (size_t i = 0; i < numbers->count; i += 3) {
        int64_t length = numbers->items[i];
        int64_t id = numbers->items[i + 1];
        uint64_t code = (uint64_t)numbers->items[i + 2];
        cl_walk_step step = {time, id > 0 ? cl_graph_slot(graph, id) : 0, code & FIELD_MASK,
                             (code & IN_RUNTIME) != 0, code >> DOUBT_SHIFT & FIELD_MASK};
        if (length <= 0 || length > walk->stop - time || (id && !step.slot) ||
            step.gap >= CL_GAP_COUNT || step.doubt >= CL_DOUBT_COUNT ||
            (step.doubt && cl_gap_is_unexplained(step.gap)))
            return cl_fail_carried(error, graph->profile);
        if (cl_vec_push(&walk->steps, step))
            return cl_fail_memory(error);
        time += length;
    }
    return time == walk->stop ? 0 : cl_fail_carried(error, graph->profile);
}

static int add_unlinked(const cl_graph *graph, const cl_carried_numbers *numbers,
                        cl_unlinked_tracks *unlinked, cl_error *error)
{
    for (size_t i = 0; i < numbers->count; i += 2) {
        cl_unlinked_track track = {numbers->items[i], numbers->items[i + 1]};
        if (track.track_id <= 0 || !cl_carried_is_time(track.since))
            return cl_fail_carried(error, graph->profile);
        if (cl_vec_push(unlinked, track))
            return cl_fail_memory(error);
    }
    return 0;
}

int cl_carried_path_read(cl_graph *graph, const cl_carried *carried, cl_walk *walk,
                         cl_unlinked_tracks *unlinked, cl_error *error)
{
    *walk = (cl_walk){.start = carried->path_start,
                      .stop = carried->path_stop,
                      .cycles = carried->cycles,
                      .dead_ends = carried->dead_ends};
    cl_carried_numbers steps = {0};
    cl_carried_numbers tracks = {0};
    bool failed = cl_carried_list_get(graph->reader, CL_CARRIED_STEPS, &steps, error) ||
                  cl_carried_list_get(graph->reader, CL_CARRIED_UNLINKED, &tracks, error) ||
                  add_steps(graph, &steps, walk, error) ||
                  add_unlinked(graph, &tracks, unlinked, error);
    cl_vec_free(&steps);
    cl_vec_free(&tracks);
    return failed ? -1 : 0;
}
