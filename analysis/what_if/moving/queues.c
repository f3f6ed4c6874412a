#include "analysis/what_if/moving/queues.h"

#include "analysis/graph/running.h"
#include "schema/tracks.h"

enum {
    NOTABLE_PARTS = 100,      /* queueing matters if it is this part of the run */
    TELLING_WAIT_NS = 100000, /* an idle processor would have taken a task by then */
    MOST_WAITS = 32,          /* these two bound the cost of looking for idle processors */
    MOST_PROCESSORS = 256,
};

typedef struct {
    cl_graph *graph;
    cl_lanes lanes; /* empty until they are needed */
    int64_t queued;
    int64_t queued_in_vain;
    int64_t counted_from; /* the path is visited backwards, and its waits may overlap */
    int waits;            /* in the recorded run, that were looked at */
    int tied_waits;       /* of those, the ones that no other processor would take over */
} survey;

static void note_running(void *was_busy, cl_running running)
{
    (void)running;
    *(bool *)was_busy = true;
}

static bool was_idle(survey *found, int64_t track_id, int64_t start, int64_t stop)
{
    bool was_busy = false;
    cl_running_visitor visitor = {start, stop, .with_runtime = true, note_running, &was_busy};
    if (!found->lanes.count)
        cl_lanes_list(found->graph, &found->lanes);
    cl_lanes lanes = cl_lanes_of_track(&found->lanes, track_id);
    for (size_t i = 0; i < lanes.count && !was_busy; i++)
        cl_running_visit(found->graph, &lanes.items[i], &visitor);
    return !was_busy;
}

/* Whether a task that became ready had to wait though another processor of its group stayed idle,
 * or because there is no other. */
static bool is_tied(survey *found, const cl_gate *gate)
{
    cl_graph *graph = found->graph;
    cl_interval task;
    cl_track_row track;
    graph->failed = graph->failed ||
                    cl_interval_need(graph->reader, gate->vertex.id, &task, &graph->error) ||
                    cl_track_require(graph->reader, cl_id(cl_id_node(task.id), task.track), &track,
                                     &graph->error);
    if (graph->failed)
        return true;
    int64_t own_id = track.id;
    int64_t group_id = track.parent_id;
    bool is_alone = true;
    for (int64_t id = group_id + 1; id <= group_id + MOST_PROCESSORS && !graph->failed; id++) {
        int exists = cl_track_get(graph->reader, id, &track, &graph->error);
        graph->failed = exists < 0;
        if (exists <= 0 || track.parent_id != group_id)
            break;
        if (id != own_id && was_idle(found, id, gate->ready, gate->ready + TELLING_WAIT_NS))
            return true;
        is_alone &= id == own_id;
    }
    return is_alone;
}

static void note_wait(void *context, const cl_gate *gate, cl_queue_wait wait)
{
    survey *found = context;
    if (!gate->keeps_order || cl_vertex_at(found->graph, gate->vertex.top)->kind != CL_KIND_TASK)
        return;
    int64_t stop = CL_MIN(wait.stop, found->counted_from);
    found->queued += CL_MAX(stop - wait.start, 0);
    /* A wait that was as long in the recorded run had reasons that a new order would not remove. */
    int64_t recorded = cl_gate_is_contended(gate) ? gate->deciding->arrival - gate->ready : 0;
    int64_t in_vain = CL_MIN(CL_MIN(wait.busy_since, stop), wait.stop - recorded) - wait.start;
    found->queued_in_vain += CL_MAX(in_vain, 0);
    found->counted_from = CL_MIN(found->counted_from, wait.start);
    if (found->waits < MOST_WAITS && !gate->vertex.parent && recorded >= TELLING_WAIT_NS) {
        found->waits++;
        found->tied_waits += is_tied(found, gate);
    }
}

cl_queues cl_queues_survey(const cl_replay *replay, cl_gate *gate)
{
    survey found = {.graph = replay->changes->graph, .counted_from = INT64_MAX};
    cl_replay_visit_queues(replay, gate, note_wait, &found);
    cl_vec_free(&found.lanes);
    int64_t notable = (replay->end.likely - found.graph->profile->start) / NOTABLE_PARTS;
    /* A processor that is idle for a moment may only have been slow to take the task. */
    bool are_tied = found.tied_waits * 4 > found.waits;
    return (cl_queues){found.queued_in_vain > notable, found.queued > notable && !are_tied};
}
