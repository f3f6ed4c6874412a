#include "analysis/what_if/what_if.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/part/carried.h"
#include "analysis/what_if/moving/first_come.h"
#include "analysis/what_if/moving/nested_tasks.h"
#include "analysis/what_if/moving/seats.h"
#include "analysis/what_if/reasons.h"
#include "analysis/what_if/serving/serving.h"
#include "analysis/what_if/shared_cores.h"
#include "analysis/what_if/typical.h"
#include "schema/messages.h"

typedef struct {
    cl_graph graph;
    cl_path_head path;
    cl_path_doubts doubts;
    cl_changes changes;
    cl_replay replay;
    cl_estimate end;     /* of the predicted run */
    cl_vertex_slot last; /* the top-level interval that ends it, or 0 */
    bool moves_work;
    int64_t saved_in_gaps; /* by the scales, on the recorded path */
    cl_range_widths widths;
    cl_steady steady;
    cl_estimate steady_change;
} prediction;

static cl_visit note_step(void *context, const cl_step *step)
{
    prediction *run = context;
    cl_spans *spans = step->gap == CL_GAP_STALL ? &run->doubts.stalls : &run->doubts.unexplained;
    if (cl_step_is_explained(step) || !cl_spans_add(spans, step->start, step->stop))
        return CL_CONTINUE;
    return cl_fail_memory(&run->graph.error);
}

static void read_path(prediction *run, int64_t end_id)
{
    cl_graph *graph = &run->graph;
    cl_path path;
    graph->failed = cl_path_open_of_graph(&path, graph, end_id);
    if (!graph->failed) {
        run->path = path.heads[CL_PATH_APPLICATION];
        run->doubts.shortest_stall = run->path.shortest_stall;
    }
    if (run->path.explained < run->path.time)
        graph->failed =
            cl_path_steps(&path, CL_PATH_APPLICATION, INT64_MIN, note_step, run, &graph->error);
    cl_path_close(&path);
    cl_graph_allocated(graph, cl_spans_seal(&run->doubts.stalls) ||
                                  cl_spans_seal(&run->doubts.unexplained));
}

static double explained_share(const cl_path_head *path)
{
    return path->time ? (double)path->explained / (double)path->time : 1;
}

/* The least and the greatest factor among the scales that apply to something, and 1. */
typedef struct {
    double least;
    double most;
} factors;

static factors factors_in_use(const prediction *run)
{
    factors found = {1, 1};
    for (cl_scale_number number = 1; number <= run->changes.targets.count; number++) {
        double factor =
            run->replay.matches[number] ? cl_factor_of(&run->changes.targets, number) : 1;
        found = (factors){fmin(found.least, factor), fmax(found.most, factor)};
    }
    return found;
}

static cl_estimate end_if_all_scaled(const cl_path_head *path, double factor)
{
    long double length = fminl((long double)factor * (path->stop - path->start), 4 * CL_MAX_TIME);
    return cl_estimate_shift((cl_estimate){0}, path->start + llroundl(length));
}

/* The unexplained time leaves the same doubt wherever the work runs. And what moving the work makes
 * of the run is only as sure as the path is. */
static void move_work(prediction *run, cl_gate *gate)
{
    factors used = factors_in_use(run);
    cl_moved_run moved;
    if (used.least == used.most ||
        !cl_move_work(&run->replay, gate, run->path.start, run->path.stop, &moved))
        return;
    cl_estimate unmoved = run->end;
    int64_t unsure =
        llround((double)(unmoved.likely - moved.end.likely) * (1 - explained_share(&run->path)));
    cl_estimate doubt = {unmoved.low - unmoved.likely + CL_MIN(unsure, 0), 0,
                         unmoved.high - unmoved.likely + CL_MAX(unsure, 0)};
    run->end = cl_estimate_add(moved.end, doubt);
    /* Only by luck would a scheduler do better or worse than if all the run were scaled alike. */
    run->end = cl_estimate_max(run->end, end_if_all_scaled(&run->path, used.least));
    run->end = cl_estimate_min(run->end, end_if_all_scaled(&run->path, used.most));
    run->last = moved.last;
    run->widths = (cl_range_widths){doubt.high - doubt.low, .moving = moved.widths};
    run->moves_work = true;
    for (size_t i = 0; i < CL_MARKS; i++) {
        cl_estimate *delay = &run->replay.marks[i].delay;
        *delay = cl_estimate_shift(*delay, cl_bounded_time(moved.mark_delays[i] - delay->likely));
    }
}

static void allow_for_first_comers(prediction *run)
{
    int64_t gain = run->changes.total ? cl_first_come_gain(&run->changes) : 0;
    int64_t least = end_if_all_scaled(&run->path, factors_in_use(run).least).likely;
    int64_t low = CL_MIN(run->end.low, CL_MAX(run->end.low - gain, least));
    run->widths.moving.order += run->end.low - low;
    run->end.low = low;
}

static void allow_for_nested_tasks(prediction *run)
{
    int64_t moved = cl_end_if_nested_tasks_moved(&run->changes, run->path.stop, run->end.likely);
    int64_t least = end_if_all_scaled(&run->path, factors_in_use(run).least).likely;
    int64_t low = CL_MIN(run->end.low, CL_MAX(run->end.low - (run->end.likely - moved), least));
    run->widths.nested_tasks = run->end.low - low;
    run->end.low = low;
}

/* The range holds the run in its recorded order too. */
static cl_estimate with_correction(cl_estimate time, cl_estimate correction)
{
    correction.low = CL_MIN(correction.low, CL_MIN(correction.likely, 0));
    correction.high = CL_MAX(correction.high, CL_MAX(correction.likely, 0));
    return cl_estimate_add(time, correction);
}

static void serve_first_comers(prediction *run, const cl_served_run *served)
{
    int64_t width = run->end.high - run->end.low;
    run->end = with_correction(run->end, served->end);
    run->widths.senders = run->end.high - run->end.low - width;
    for (size_t i = 0; i < CL_MARKS; i++)
        run->replay.marks[i].delay = with_correction(run->replay.marks[i].delay, served->marks[i]);
}

static void doubt_shared_cores(prediction *run, cl_gate *gate, int64_t end_id)
{
    cl_estimate doubt = cl_doubt_of_shared_cores(&run->replay, gate, end_id);
    run->end = cl_estimate_add(run->end, doubt);
    run->widths.cores = doubt.high - doubt.low;
}

static cl_visit note_saving(void *context, const cl_step *step)
{
    prediction *run = context;
    const cl_targets *targets = &run->changes.targets;
    double factor = step->gap ? cl_factor_of(targets, targets->of_gap[step->gap]) : 1;
    if (factor < 1)
        run->saved_in_gaps += llroundl((1 - (long double)factor) * (step->stop - step->start));
    return CL_CONTINUE;
}

/* Shorter gaps off the path gain something only if they let work overtake other work in a queue.
 * The logs do not say whether it may: messages often have to keep their order. So the prediction
 * gains no more than the path's own gaps and the scaled work save, and the range allows the rest.
 */
static void doubt_overtaking(prediction *run, int64_t end_id)
{
    cl_graph *graph = &run->graph;
    const cl_targets *targets = &run->changes.targets;
    int64_t soonest = run->path.stop - run->changes.total;
    if (graph->failed || !targets->scales_gaps || targets->has_activities ||
        run->end.likely >= soonest)
        return;
    cl_path path;
    graph->failed = cl_path_open_of_graph(&path, graph, end_id) ||
                    cl_path_steps(&path, CL_PATH_FULL, INT64_MIN, note_saving, run, &graph->error);
    cl_path_close(&path);
    run->widths.overtaking = CL_MAX(soonest - run->saved_in_gaps - run->end.likely, 0);
    run->end.likely += run->widths.overtaking;
    run->end.high = CL_MAX(run->end.high, run->end.likely);
}

/* No assumption holds exactly, and a larger change leans on them harder. A third of real reruns
 * miss by more than this part of the change, so no range is narrower. */
static cl_estimate with_margin(cl_estimate change, int64_t length)
{
    enum { PARTS = 40 };
    int64_t margin = CL_MIN(llabs(change.likely), length) / PARTS;
    return (cl_estimate){CL_MIN(change.low, change.likely - margin), change.likely,
                         CL_MAX(change.high, change.likely + margin)};
}

static void conclude(prediction *run)
{
    cl_estimate change =
        run->last ? cl_estimate_shift(run->end, -run->path.stop) : (cl_estimate){0};
    run->steady_change =
        with_margin(cl_steady_change(&run->steady, &run->changes, run->replay.marks, change),
                    run->steady.stop - run->steady.start);
    run->end =
        cl_estimate_shift(with_margin(change, run->path.stop - run->path.start), run->path.stop);
}

static void predict(prediction *run, const cl_what_if_request *request)
{
    cl_graph *graph = &run->graph;
    cl_progress_stage(graph->progress, "Replaying the run");
    cl_progress_begin(graph->progress, graph->profile->interval_count);
    cl_changes_find(&run->changes, request->scales, request->count);
    if (request->end_id)
        run->replay.chosen_end = cl_point_of_subject(graph, request->end_id);
    cl_steady_place_marks(&run->steady, run->replay.marks);
    cl_gate gate;
    cl_gate_init(&gate, graph);
    cl_replay_run(&run->replay, &gate);
    cl_scale_number of_lost_time = run->changes.targets.of_gap[CL_GAP_DESCHEDULED];
    run->replay.matches[of_lost_time] += cl_lost_stretch_count(&run->changes.lost);
    run->end = run->replay.end;
    run->last = cl_vertex_at(graph, run->replay.last.slot)->top;
    run->widths.unexplained = run->end.high - run->end.low;
    cl_served_run served;
    cl_serve_first_comers(&run->replay, &gate, &served);
    move_work(run, &gate);
    serve_first_comers(run, &served);
    allow_for_first_comers(run);
    allow_for_nested_tasks(run);
    doubt_overtaking(run, request->end_id);
    doubt_shared_cores(run, &gate, request->end_id);
    cl_gate_free(&gate);
    conclude(run);
}

static json_t *describe_scale(const prediction *run, cl_scale_number number)
{
    const cl_scale *scale = &run->changes.targets.scales[number - 1];
    const cl_coverage *coverage = &run->changes.coverage;
    char *target = strndup(scale->target, scale->target_size);
    const cl_json_member members[] = {
        {"target", target ? cl_json_text(target) : NULL},
        {"factor", json_real(scale->factor)},
        {"matches", json_integer(run->replay.matches[number] + coverage->places[number])},
        {"awaited", json_integer(coverage->awaited[number])},
        {"not_awaited", json_integer(coverage->not_awaited[number])},
        {0},
    };
    free(target);
    return cl_json_extend(json_object(), members);
}

static const char *describe_placement(const prediction *run)
{
    if (!run->moves_work)
        return "Each processor runs the work that it ran, and the application's in the recorded "
               "order.";
    if (cl_run_reorders_tasks(run->graph.profile))
        return "Each processor runs the tasks that it ran. Of those that are ready, it takes the "
               "one "
               "that it took first.";
    return "Tasks, and the iterations of dynamic and guided loops, go to whichever thread of their "
           "team is free, and a lock to the first that asks. Other work stays on its thread.";
}

static const char *describe_dependencies(const prediction *run)
{
    if (cl_has_first_come(run->graph.reader))
        return "The same work runs. A rank that waits for any of several messages takes the first "
               "to come, and if it answers with work, that goes to the rank that asked.";
    return "The same work runs, with the same dependencies. A wait for any one of several "
           "things is ended by the same one.";
}

static json_t *list_assumptions(const prediction *run)
{
    return json_pack(
        "[ssss]", describe_dependencies(run), describe_placement(run),
        "Latencies stay as long as they were. So does time that the logs do not "
        "explain, though the range lets it follow the scaled work.",
        "Work does not get faster or slower by sharing cores, memory or the network. A "
        "wait that the logs cannot see, such as a spin on a flag, counts as work.");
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
    const cl_json_member members[] = {
        {"prediction", json_true()},
        {"recorded_ns", json_integer(path->stop - path->start)},
        {"predicted_ns", json_integer(length.likely)},
        {"low_ns", json_integer(length.low)},
        {"high_ns", json_integer(length.high)},
        {"explained_share", json_real(explained_share(path))},
        {"range_reasons",
         cl_range_reasons(path, cl_profile_is_cut(run->graph.profile), &run->widths)},
        {"end_id", run->last ? json_integer(cl_vertex_at(graph, run->last)->id) : json_null()},
        {"within", cl_scope_json(&run->changes.scope, graph->profile)},
        {"scales", scales},
        {"assumptions", list_assumptions(run)},
        {"typical", cl_steady_json(&run->steady, run->steady_change)},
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
    if (request->count && !request->end_id &&
        cl_steady_find(profile, &request->scope, progress, &run.steady, error))
        return NULL;
    json_t *answer = NULL;
    if (!cl_graph_open(&run.graph, reader, progress, error)) {
        read_path(&run, request->end_id);
        predict(&run, request);
        if (!cl_graph_check(&run.graph, error))
            answer = cl_graph_answer(&run.graph, make_answer(&run), error);
    }
    cl_replay_free(&run.replay);
    cl_changes_free(&run.changes);
    cl_spans_free(&run.doubts.stalls);
    cl_spans_free(&run.doubts.unexplained);
    cl_graph_close(&run.graph);
    return answer;
}
