#include "analysis/path/caveats.h"

#include "analysis/path/doubt/doubt.h"

void cl_caveats_free(cl_caveats *caveats)
{
    cl_vec_free(&caveats->lanes);
    if (caveats->is_open)
        cl_path_close(&caveats->path);
}

static bool open_path(cl_caveats *caveats)
{
    cl_graph *graph = caveats->graph;
    if (!caveats->is_open && !graph->failed) {
        caveats->is_open = true;
        graph->failed = cl_path_open(&caveats->path, graph->reader, &CL_WHOLE_RUN, 0,
                                     graph->progress, &graph->error) != 0;
    }
    return !graph->failed;
}

/* The steps of the run's path in a stretch, as far as they are about one top-level interval. */
typedef struct {
    cl_graph *graph;
    cl_vertex_slot top;
    int64_t stop;
    bool has_gap;
    bool has_stall;
    cl_blind_time blind;
    int64_t most_blind; /* in any one step */
    cl_step whole;      /* the step at hand, with the parts that its doubts split it into */
    int64_t blind_in_whole;
} survey;

static void count_blind(survey *seen, const cl_step *step)
{
    if (step->about_id != seen->whole.about_id || step->gap != seen->whole.gap) {
        seen->whole = *step;
        seen->blind_in_whole = 0;
    }
    int64_t stop = CL_MIN(step->stop, seen->stop);
    if (step->doubt == CL_DOUBT_BLIND) {
        seen->blind.time += stop - step->start;
        seen->blind_in_whole += stop - step->start;
    }
    if (seen->blind_in_whole && seen->blind_in_whole >= seen->most_blind) {
        seen->most_blind = seen->blind_in_whole;
        seen->blind.start = seen->whole.start;
        seen->blind.stop = stop;
    }
}

static cl_visit survey_step(void *context, const cl_step *step)
{
    survey *seen = context;
    if (cl_vertex_at(seen->graph, cl_graph_slot(seen->graph, step->about_id))->top == seen->top) {
        seen->has_gap |= step->gap != CL_NO_GAP;
        seen->has_stall |= step->gap == CL_GAP_STALL;
        count_blind(seen, step);
    }
    return step->stop < seen->stop && cl_graph_rest(seen->graph) ? CL_CONTINUE : CL_STOP;
}

static survey survey_path(cl_caveats *caveats, cl_vertex_slot slot, int64_t start, int64_t stop)
{
    cl_graph *graph = caveats->graph;
    survey seen = {.graph = graph, .top = cl_vertex_at(graph, slot)->top, .stop = stop};
    if (start < stop && open_path(caveats) && stop > caveats->path.start)
        graph->failed |= cl_path_steps(&caveats->path, CL_PATH_FULL, start, survey_step, &seen,
                                       &graph->error) != 0;
    return seen;
}

bool cl_caveats_is_stall(cl_caveats *caveats, const cl_walk_step *gap, int64_t stop)
{
    assert(gap->gap && gap->start < stop);
    if (gap->gap == CL_GAP_UNKNOWN || stop - gap->start < CL_SHORTEST_STALL_NS)
        return false;
    if (!open_path(caveats))
        return false;
    cl_graph *graph = caveats->graph;
    bool is_long = cl_is_stall(graph, &caveats->lanes, gap, stop,
                               caveats->path.heads[CL_PATH_FULL].shortest_stall);
    if (!is_long && caveats->stalled_tops &&
        !cl_map_get(caveats->stalled_tops, cl_vertex_at(graph, gap->slot)->top))
        return false;
    survey seen = survey_path(caveats, gap->slot, gap->start, stop);
    return seen.has_gap ? seen.has_stall : is_long;
}

cl_blind_time cl_caveats_blind(cl_caveats *caveats, cl_vertex_slot slot, int64_t start,
                               int64_t stop)
{
    if (cl_shows_waits(&caveats->graph->profile->traits, CL_WAITS_FOR_ANYTHING))
        return (cl_blind_time){0};
    return survey_path(caveats, slot, start, stop).blind;
}

void cl_caveats_unlinked_lanes(cl_caveats *caveats, cl_vertex_slot slot, cl_lanes *lanes)
{
    assert(caveats->is_open);
    cl_graph *graph = caveats->graph;
    int64_t id = cl_vertex_at(graph, slot)->id;
    bool shows_ranks = cl_shows_waits(&graph->profile->traits, CL_WAITS_FOR_RANKS);
    if (!caveats->lanes.count)
        cl_lanes_list(graph, &caveats->lanes);
    for (int64_t number = 1; !graph->failed; number++) {
        cl_unlinked_track track;
        int found = cl_results_row(&caveats->path.results, &cl_unlinked_table, number, &track,
                                   &graph->error);
        graph->failed |= found < 0;
        if (found <= 0)
            break;
        if (shows_ranks && cl_id_node(track.track_id) != cl_id_node(id))
            continue;
        cl_lanes rows = cl_lanes_of_track(&caveats->lanes, track.track_id);
        for (size_t row = 0; row < rows.count; row++)
            cl_graph_allocated(graph, cl_vec_push(lanes, rows.items[row]));
    }
}
