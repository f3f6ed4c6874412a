#include "analysis/path/path.h"

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "analysis/part/carried.h"
#include "analysis/sources/lines.h"
#include "base/sort.h"
#include "base/text.h"

static const cl_result_column head_columns[] = {
    {"scope", CL_PATH_SCOPE_AT(cl_path_head, scope)},
    {"start_ns", CL_TIME_AT(cl_path_head, start)},
    {"stop_ns", CL_TIME_AT(cl_path_head, stop)},
    {"end_interval_id", CL_ID_AT(cl_path_head, end_id)},
    {"step_count", CL_INTEGER_AT(cl_path_head, step_count)},
    {"path_ns", CL_TIME_AT(cl_path_head, time)},
    {"explained_ns", CL_TIME_AT(cl_path_head, explained)},
    {"inferred_ns", CL_TIME_AT(cl_path_head, inferred)},
    {"late_start_ns", CL_TIME_AT(cl_path_head, late_start)},
    {"unknown_cause_count", CL_INTEGER_AT(cl_path_head, unknown_cause_count)},
    {"unknown_cause_ns", CL_TIME_AT(cl_path_head, unknown_cause_time)},
    {"unknown_launch_count", CL_INTEGER_AT(cl_path_head, dead_ends)},
    {"cycle_count", CL_INTEGER_AT(cl_path_head, cycles)},
    {"blind_ns", CL_TIME_AT(cl_path_head, blind)},
    {"unsure_ns", CL_TIME_AT(cl_path_head, unsure)},
    {"stall_count", CL_INTEGER_AT(cl_path_head, stall_count)},
    {"stall_ns", CL_TIME_AT(cl_path_head, stalled)},
    {"stall_threshold_ns", CL_TIME_AT(cl_path_head, shortest_stall)},
    {"absent_ns", CL_TIME_AT(cl_path_head, absent)},
    {"whole_ns", CL_TIME_AT(cl_path_head, whole_length)},
    {"left_out_ns", CL_TIME_AT(cl_path_head, left_out)},
    {"carried", CL_FLAG_AT(cl_path_head, is_carried)},
    {"of_cut", CL_FLAG_AT(cl_path_head, is_of_cut)},
    {"goes_on", CL_FLAG_AT(cl_path_head, goes_on)},
    {0},
};

const cl_result_table cl_path_head_table = {
    "path", "the path's length in each scope, and how much of it is explained", head_columns,
    false};

static const cl_result_column warning_columns[] = {
    {"code", CL_TEXT_AT(cl_path_warning, code)},
    {"count", CL_INTEGER_AT(cl_path_warning, count)},
    {"message", CL_TEXT_AT(cl_path_warning, message)},
    {0},
};

const cl_result_table cl_path_warning_table = {
    "path_warnings", "where the logs leave the path in doubt", warning_columns, false};

int cl_path_open(cl_path *path, cl_reader *reader, const cl_scope *within, int64_t end_id,
                 cl_progress *progress, cl_error *error)
{
    const cl_profile *profile = cl_reader_profile(reader);
    *path = (cl_path){.reader = reader};
    if (cl_results_open(profile, "critical_path", within, end_id, progress, &path->results, error))
        return -1;
    for (cl_path_scope scope = 0; scope < CL_PATH_SCOPES; scope++) {
        cl_path_head *head = &path->heads[scope];
        int found = cl_results_row(&path->results, &cl_path_head_table, scope + 1, head, error);
        if (found < 0)
            return -1;
        if (!found || head->start < -2 * CL_MAX_TIME || head->stop < head->start ||
            head->stop > 2 * CL_MAX_TIME || head->step_count < 0 || head->step_count > UINT32_MAX)
            return cl_fail_forged_path(error, profile);
    }
    path->start = path->heads[CL_PATH_FULL].start;
    path->stop = path->heads[CL_PATH_FULL].stop;
    path->within = cl_scope_clamp(within, path->start, path->stop);
    return 0;
}

int cl_path_open_of_graph(cl_path *path, cl_graph *graph, int64_t end_id)
{
    if (!end_id && cl_profile_is_cut(graph->profile)) {
        cl_vertex_slot last = cl_point_of_run_end(graph).slot;
        end_id = cl_vertex_at(graph, cl_vertex_at(graph, last)->top)->id;
    }
    return cl_path_open(path, graph->reader, &CL_WHOLE_RUN, end_id, graph->progress, &graph->error);
}

void cl_path_close(cl_path *path)
{
    cl_results_close(&path->results);
}

static cl_step_rows rows_of(const cl_path *path, cl_path_scope scope)
{
    int64_t before = scope == CL_PATH_FULL ? path->heads[CL_PATH_APPLICATION].step_count : 0;
    return (cl_step_rows){scope, before + 1, path->heads[scope].step_count};
}

typedef struct {
    int64_t start;
    int64_t stop;
    cl_step_visitor *visit;
    void *context;
    const char *source;
} clipping;

static cl_visit clip_step(void *context, const cl_step *step)
{
    clipping *window = context;
    cl_step clipped = cl_step_clip(step, window->start, window->stop);
    window->start = clipped.stop; /* so that the steps of a forged file cannot overlap */
    if (window->source &&
        !(step->source && cl_line_matches(step->source, window->source, strlen(window->source))))
        return CL_CONTINUE;
    return window->visit(window->context, &clipped);
}

int cl_path_steps(cl_path *path, cl_path_scope scope, int64_t from, cl_step_visitor *visit,
                  void *context, cl_error *error)
{
    clipping window = {CL_MAX(from, path->within.start), path->within.stop, visit, context,
                       path->source};
    cl_step_rows rows = rows_of(path, scope);
    return cl_steps_visit(&path->results, &rows, window.start, window.stop, clip_step, &window,
                          error);
}

int cl_path_merged_steps(cl_path *path, cl_path_scope scope, int64_t pixels, cl_step_visitor *visit,
                         void *context, cl_error *error)
{
    cl_step_rows rows = rows_of(path, scope);
    return cl_steps_visit_merged(&path->results, &rows, path->within.start, path->within.stop,
                                 pixels, visit, context, error);
}

int cl_path_step_at(cl_path *path, cl_path_scope scope, int64_t time, cl_step_visitor *visit,
                    void *context, cl_error *error)
{
    if (time < path->start || time >= path->stop)
        return 0;
    cl_step_rows rows = rows_of(path, scope);
    return cl_steps_visit(&path->results, &rows, time, time + 1, visit, context, error);
}

void cl_path_summary_fill(cl_path_summary *summary, cl_totals *totals)
{
    summary->head.step_count = totals->steps;
    summary->head.time = totals->time;
    summary->head.explained = totals->in_doubt[CL_NO_DOUBT] - totals->unknown - totals->stalled;
    summary->head.inferred = totals->in_doubt[CL_DOUBT_INFERRED];
    summary->head.blind = totals->in_doubt[CL_DOUBT_BLIND];
    summary->head.unsure = totals->in_doubt[CL_DOUBT_UNSURE];
    summary->head.absent = totals->in_doubt[CL_DOUBT_ABSENT];
    summary->head.stall_count = totals->stall_count;
    summary->head.stalled = totals->stalled;
    summary->head.unknown_cause_count = totals->unknown_cause_count;
    summary->head.unknown_cause_time = totals->unknown_cause_time;
    cl_totals_list(totals, &summary->totals);
}

static cl_visit add_to_totals(void *context, const cl_step *step)
{
    cl_totals *totals = context;
    cl_graph *graph = totals->names->graph;
    cl_walk_step counted = {step->start, cl_graph_slot(graph, step->about_id), (uint8_t)step->gap,
                            step->in_runtime, (uint8_t)step->doubt};
    uint32_t source = step->source ? cl_names_of_text(totals->names, step->source) : 0;
    cl_totals_add(totals, &counted, step->stop, source);
    cl_progress_add(graph->progress, step->duration);
    return cl_graph_rest(graph) ? CL_CONTINUE : CL_STOP;
}

static int total_window(cl_path *path, cl_path_scope scope, cl_progress *progress,
                        cl_path_summary *summary, cl_error *error)
{
    cl_graph graph;
    cl_names names = {.graph = &graph};
    cl_totals totals = {&names, scope, .begins = path->start + summary->head.late_start};
    if (path->within.start >= CL_MIN(totals.begins, path->within.stop))
        summary->head.late_start = 0;
    summary->head.start = path->within.start;
    summary->head.stop = path->within.stop;
    cl_progress_begin(progress, path->within.stop - path->within.start);
    bool failed = cl_graph_open(&graph, path->reader, progress, error) ||
                  cl_path_steps(path, CL_PATH_FULL, INT64_MIN, add_to_totals, &totals, error);
    if (!failed) {
        cl_path_summary_fill(summary, &totals);
        failed = cl_graph_check(&graph, error);
    }
    summary->names = names.texts;
    names.texts = (cl_intern){0};
    cl_totals_free(&totals);
    cl_names_free(&names);
    cl_graph_close(&graph);
    return failed ? -1 : 0;
}

static int read_totals(cl_path *path, cl_path_scope scope, cl_path_totals *totals, cl_error *error)
{
    for (int64_t number = 1;; number++) {
        cl_path_total total;
        int found = cl_results_row(&path->results, &cl_path_total_table, number, &total, error);
        if (found <= 0)
            return found;
        if (total.scope == scope && cl_vec_push(totals, total))
            return cl_fail_memory(error);
    }
}

static void CL_PRINTF(4, 5)
    warn(cl_path_warnings *warnings, const char *code, int64_t count, const char *format, ...)
{
    if (!count)
        return;
    assert(warnings->count < CL_MOST_PATH_WARNINGS);
    char *message = warnings->messages[warnings->count];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof *warnings->messages, format, arguments);
    va_end(arguments);
    warnings->items[warnings->count++] = (cl_path_warning){code, count, message};
}

void cl_path_warn(const cl_path_head *head, cl_path_warnings *warnings)
{
    warnings->count = 0;
    warn(warnings, "left_out", head->left_out > 0,
         "for %s the run's path is on nodes or tracks, or in calls, that this cut leaves out; the "
         "steps and the explained share are of the rest",
         cl_duration_text(head->left_out).text);
    warn(warnings, "path_of_cut", head->is_of_cut,
         "this path follows only the dependencies that the cut keeps, so the whole run's may "
         "differ and be better explained");
    warn(warnings, "unknown_cause", head->unknown_cause_count,
         "the logs do not say what the path waited for during %s, in %" PRId64
         " %s; it goes on from the last cause that they do give",
         cl_duration_text(head->unknown_cause_time).text, head->unknown_cause_count,
         head->unknown_cause_count == 1 ? "place" : "places");
    warn(warnings, "unknown_start", head->late_start > head->whole_length / 100,
         "the path begins %s into the run; the logs do not say what held up its first step, which "
         "is often the run's start-up",
         cl_duration_text(head->late_start).text);
    warn(warnings, "inferred_cause", head->inferred > 0,
         "%s of the path is inferred, and not counted as explained: the logs do not say what a "
         "task waited for, so the path takes the likeliest cause",
         cl_duration_text(head->inferred).text);
    warn(warnings, "stall", head->stall_count,
         "the path stalls for %s, in %" PRId64 " %s far longer than the run's usual ones; the logs "
         "say what came before, but not what took the time",
         cl_duration_text(head->stalled).text, head->stall_count,
         head->stall_count == 1 ? "gap" : "gaps");
    warn(warnings, "blind_stretch", head->blind > 0,
         "%s of the path is a guess: other threads or ranks were at work then, and the logs "
         "cannot show whether it waited for them",
         cl_duration_text(head->blind).text);
    warn(warnings, "absent_rank", head->absent > 0,
         "%s of the path is in messages or collectives with ranks that are not in the profile; "
         "it may be a wait for one of those, and is not counted as explained",
         cl_duration_text(head->absent).text);
    warn(warnings, "unsure_steps", head->unsure > 0,
         "%s of the path may not be critical: it leads up to a long wait with no logged cause, "
         "and other work ran beside it",
         cl_duration_text(head->unsure).text);

    /* The walk counts these two, but does not note where it met them. */
    const char *where =
        head->time < head->whole_length ? "in this part of the path or another, " : "";
    warn(warnings, "unknown_launch", head->dead_ends,
         "%snothing in the logs launched some steps; the path goes on from what ran before them on "
         "the same processor",
         where);
    warn(warnings, "cycle", head->cycles,
         "%ssome dependencies form a cycle, or come after their effect; the path leaves them out",
         where);
}

int cl_path_summary_get(cl_path *path, cl_path_scope scope, cl_progress *progress,
                        cl_path_summary *summary, cl_error *error)
{
    *summary = (cl_path_summary){.head = path->heads[scope]};
    bool has_all_time = path->within.start == path->start && path->within.stop == path->stop;
    if (has_all_time ? read_totals(path, scope, &summary->totals, error)
                     : total_window(path, scope, progress, summary, error))
        return -1;
    cl_path_warn(&summary->head, &summary->warnings);
    return 0;
}

void cl_path_summary_free(cl_path_summary *summary)
{
    cl_vec_free(&summary->totals);
    cl_intern_free(&summary->names);
}

json_t *cl_path_warnings_json(const cl_path_warnings *warnings)
{
    json_t *list = json_array();
    for (size_t i = 0; i < warnings->count; i++)
        list = cl_json_append(list, cl_row_json(&cl_path_warning_table, &warnings->items[i]));
    return list;
}

json_t *cl_path_unexplained_json(const cl_path_head *head)
{
    int64_t in_doubt = head->inferred + head->blind + head->unsure + head->absent;
    const char *const reasons[] = {
        cl_gap_reason_name(CL_GAP_UNKNOWN), cl_gap_reason_name(CL_GAP_STALL),
        cl_doubt_words[CL_DOUBT_INFERRED],  cl_doubt_words[CL_DOUBT_BLIND],
        cl_doubt_words[CL_DOUBT_UNSURE],    cl_doubt_words[CL_DOUBT_ABSENT],
    };
    const int64_t times[CL_COUNT(reasons)] = {
        head->time - head->explained - head->stalled - in_doubt,
        head->stalled,
        head->inferred,
        head->blind,
        head->unsure,
        head->absent,
    };
    cl_pair order[CL_COUNT(reasons)];
    for (size_t i = 0; i < CL_COUNT(reasons); i++)
        order[i] = (cl_pair){-times[i], (int64_t)i};
    json_t *list = cl_sort_pairs(order, CL_COUNT(order)) ? NULL : json_array();
    for (size_t i = 0; i < CL_COUNT(order) && order[i].key < 0; i++)
        list = cl_json_append(list, json_pack("{sssI}", "reason", reasons[order[i].value], "ns",
                                              (json_int_t)-order[i].key));
    return list;
}

json_t *cl_path_head_extend(json_t *object, const cl_path_head *head,
                            const cl_path_warnings *warnings)
{
    const cl_json_member members[] = {
        {"start_ns", json_integer(head->start)},
        {"stop_ns", json_integer(head->stop)},
        {"end_id", head->end_id ? json_integer(head->end_id) : json_null()},
        {"warnings", cl_path_warnings_json(warnings)},
        {0},
    };
    return cl_json_extend(object, members);
}

json_t *cl_path_summary_extend(json_t *object, const cl_path_summary *summary)
{
    const cl_path_head *head = &summary->head;
    double share = head->time ? (double)head->explained / (double)head->time : 1;
    const cl_json_member members[] = {
        {"step_count", json_integer(head->step_count)},
        {"path_ns", json_integer(head->time)},
        {"explained_ns", json_integer(head->explained)},
        {"inferred_ns", json_integer(head->inferred)},
        {"blind_ns", json_integer(head->blind)},
        {"unsure_ns", json_integer(head->unsure)},
        {"absent_ns", json_integer(head->absent)},
        {"stall_ns", json_integer(head->stalled)},
        {"stall_threshold_ns", json_integer(head->shortest_stall)},
        {"explained_share", json_real(share)},
        {"by_activity", cl_path_totals_json(&summary->totals, CL_GROUP_ACTIVITY)},
        {"by_kind", cl_path_totals_json(&summary->totals, CL_GROUP_KIND)},
        {"by_gap", cl_path_totals_json(&summary->totals, CL_GROUP_GAP)},
        {"by_name", cl_path_totals_json(&summary->totals, CL_GROUP_NAME)},
        {"by_range", cl_path_totals_json(&summary->totals, CL_GROUP_RANGE)},
        {"by_node", cl_path_totals_json(&summary->totals, CL_GROUP_NODE)},
        {"by_source", cl_path_totals_json(&summary->totals, CL_GROUP_SOURCE)},
        {0},
    };
    return cl_json_extend(object, members);
}

json_t *cl_path_summary_json(cl_path *path, cl_path_scope scope, cl_progress *progress,
                             cl_error *error)
{
    cl_path_summary summary;
    json_t *tree = NULL;
    if (!cl_path_summary_get(path, scope, progress, &summary, error)) {
        tree = json_pack("{ss}", "scope", cl_path_scope_name(scope));
        tree = cl_path_head_extend(tree, &summary.head, &summary.warnings);
        tree = cl_path_summary_extend(tree, &summary);
        if (!tree)
            cl_error_set_memory(error);
    }
    cl_path_summary_free(&summary);
    return tree;
}
