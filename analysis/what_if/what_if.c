#include "analysis/what_if/what_if.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/what_if/reasons.h"
#include "analysis/what_if/replay.h"

typedef struct {
    cl_graph graph;
    cl_path_head path;
    cl_path_doubts doubts;
    cl_changes changes;
    cl_replay replay;
    cl_estimate end; /* of the predicted run */
    cl_range_widths widths;
} prediction;

static cl_visit note_step(void *context, const cl_step *step)
{
    prediction *run = context;
    if (cl_step_is_explained(step) ||
        !cl_spans_add(&run->doubts.unexplained, step->start, step->stop))
        return CL_CONTINUE;
    return cl_fail_memory(&run->graph.error);
}

static void read_path(prediction *run, int64_t end_id)
{
    cl_graph *graph = &run->graph;
    cl_path path;
    graph->failed =
        cl_path_open(&path, graph->reader, &CL_WHOLE_RUN, end_id, graph->progress, &graph->error);
    if (!graph->failed) {
        run->path = path.heads[CL_PATH_APPLICATION];
        run->doubts.shortest_stall = run->path.shortest_stall;
    }
    if (run->path.explained < run->path.time)
        graph->failed =
            cl_path_steps(&path, CL_PATH_APPLICATION, INT64_MIN, note_step, run, &graph->error);
    cl_path_close(&path);
    cl_graph_allocated(graph, cl_spans_seal(&run->doubts.unexplained));
}

static void predict(prediction *run, const cl_what_if_request *request)
{
    cl_graph *graph = &run->graph;
    cl_progress_stage(graph->progress, "Replaying the run");
    cl_progress_begin(graph->progress, graph->profile->interval_count);
    cl_changes_find(&run->changes, request->scales, request->count);
    if (request->end_id)
        run->replay.chosen_end = cl_point_of_subject(graph, request->end_id);
    cl_gate gate;
    cl_gate_init(&gate, graph);
    cl_replay_run(&run->replay, &gate);
    run->end = run->replay.end;
    run->widths.unexplained = run->end.high - run->end.low;
    cl_gate_free(&gate);
    if (!run->replay.last)
        run->end = cl_estimate_shift((cl_estimate){0}, run->path.stop);
}

static json_t *describe_scale(const prediction *run, cl_scale_number number)
{
    const cl_scale *scale = &run->changes.targets.scales[number - 1];
    const cl_coverage *coverage = &run->changes.coverage;
    char *target = strndup(scale->target, scale->target_size);
    const cl_json_member members[] = {
        {"target", target ? cl_json_text(target) : NULL},
        {"factor", json_real(scale->factor)},
        {"matches", json_integer(run->replay.matches[number])},
        {"awaited", json_integer(coverage->awaited[number])},
        {"not_awaited", json_integer(coverage->not_awaited[number])},
        {0},
    };
    free(target);
    return cl_json_extend(json_object(), members);
}

static json_t *list_assumptions(void)
{
    return json_pack("[ssss]",
                     "The same work runs, on the same processors, with the same dependencies. A "
                     "wait for any one of several things is ended by the same one.",
                     "Each processor runs the application's tasks in the recorded order.",
                     "Latencies stay as long as they were. So does time that the logs do not "
                     "explain, though the range lets it follow the scaled work.",
                     "Work does not get faster or slower by sharing cores, memory or the network.");
}

static json_t *make_answer(prediction *run)
{
    cl_graph *graph = &run->graph;
    const cl_path_head *path = &run->path;
    cl_estimate length =
        cl_estimate_max(cl_estimate_shift(run->end, -path->start), (cl_estimate){0});
    json_t *scales = json_array();
    for (cl_scale_number number = 1; number <= run->changes.targets.count; number++)
        scales = cl_json_append(scales, describe_scale(run, number));
    cl_vertex_slot last = run->replay.last;
    const cl_json_member members[] = {
        {"prediction", json_true()},
        {"recorded_ns", json_integer(path->stop - path->start)},
        {"predicted_ns", json_integer(length.likely)},
        {"low_ns", json_integer(length.low)},
        {"high_ns", json_integer(length.high)},
        {"explained_share",
         json_real(path->time ? (double)path->explained / (double)path->time : 1)},
        {"range_reasons", cl_range_reasons(path, &run->widths)},
        {"end_id", last ? json_integer(cl_vertex_at(graph, last)->id) : json_null()},
        {"within", cl_scope_json(&run->changes.scope, graph->profile)},
        {"scales", scales},
        {"assumptions", list_assumptions()},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

json_t *cl_what_if(cl_reader *reader, const cl_what_if_request *request, cl_progress *progress,
                   cl_error *error)
{
    const cl_profile *profile = cl_reader_profile(reader);
    if (cl_scope_check(&request->scope, profile, error))
        return NULL;
    prediction run = {.changes = {.graph = &run.graph, .doubts = &run.doubts},
                      .replay = {.changes = &run.changes}};
    run.changes.scope = cl_scope_is_whole(&request->scope, profile) ? CL_WHOLE_RUN : request->scope;
    json_t *answer = NULL;
    if (!cl_graph_open(&run.graph, reader, progress, error)) {
        read_path(&run, request->end_id);
        predict(&run, request);
        if (!cl_graph_check(&run.graph, error))
            answer = cl_graph_answer(&run.graph, make_answer(&run), error);
    }
    cl_replay_free(&run.replay);
    cl_changes_free(&run.changes);
    cl_spans_free(&run.doubts.unexplained);
    cl_graph_close(&run.graph);
    return answer;
}
