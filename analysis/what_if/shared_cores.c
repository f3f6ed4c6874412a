#include "analysis/what_if/shared_cores.h"

#include "analysis/path/path.h"

enum { NOTABLE_PARTS = 200 }; /* a smaller part of the run is not worth another replay */

typedef struct {
    cl_graph *graph;
    int64_t time;
} losses;

static cl_visit note_step(void *context, const cl_step *step)
{
    losses *lost = context;
    cl_graph *graph = lost->graph;
    if (step->gap != CL_GAP_DESCHEDULED || !cl_graph_rest(graph))
        return CL_CONTINUE;
    if (!cl_vertex_has_role(graph, cl_graph_slot(graph, step->about_id), CL_TRAIT_SET_UP))
        lost->time += step->stop - step->start;
    return CL_CONTINUE;
}

static int64_t lost_on_path(cl_graph *graph, int64_t end_id)
{
    losses lost = {.graph = graph};
    cl_path path;
    if (cl_path_open_of_graph(&path, graph, end_id) ||
        cl_path_steps(&path, CL_PATH_APPLICATION, INT64_MIN, note_step, &lost, &graph->error))
        graph->failed = true;
    cl_path_close(&path);
    return lost.time;
}

static int64_t gain_of_free_cores(const cl_replay *replay, cl_gate *gate)
{
    cl_replay freed = {replay->changes, .chosen_end = replay->chosen_end};
    for (size_t i = 0; i < CL_MARKS; i++)
        freed.marks[i].time = CL_NO_TIME;
    replay->changes->frees_cores = true;
    cl_replay_run(&freed, gate);
    replay->changes->frees_cores = false;
    int64_t gain = replay->end.likely - freed.end.likely;
    cl_replay_free(&freed);
    return CL_MAX(gain, 0);
}

cl_estimate cl_doubt_of_shared_cores(const cl_replay *replay, cl_gate *gate, int64_t end_id)
{
    const cl_changes *changes = replay->changes;
    cl_graph *graph = changes->graph;
    const cl_profile *profile = graph->profile;
    if (graph->failed || !changes->total || !changes->lost.threads.count ||
        changes->targets.of_gap[CL_GAP_DESCHEDULED] || !cl_run_uses(&profile->traits, CL_USES_MPI))
        return (cl_estimate){0};
    int64_t lost = lost_on_path(graph, end_id);
    if (lost <= (profile->stop - profile->start) / NOTABLE_PARTS)
        return (cl_estimate){0};
    int64_t gain = CL_MAX(gain_of_free_cores(replay, gate), lost);
    return (cl_estimate){-CL_MIN(gain, changes->total), 0, CL_MIN(lost, changes->total)};
}
