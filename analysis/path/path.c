#include "analysis/path/path.h"

#include "schema/segments.h"

int cl_path_open(cl_path *path, cl_reader *reader, int64_t end_id, cl_progress *progress,
                 cl_error *error)
{
    *path = (cl_path){.reader = reader};
    if (cl_results_open(cl_reader_profile(reader), "critical_path", &CL_WHOLE_RUN, end_id, progress,
                        &path->results, error))
        return -1;
    path->document = cl_results_document(&path->results, "critical_path", error);
    if (!path->document)
        return -1;
    json_int_t start;
    json_int_t stop;
    if (json_unpack(path->document, "{sIsI}", "start_ns", &start, "stop_ns", &stop) ||
        start < -2 * CL_MAX_TIME || stop < start || stop > 2 * CL_MAX_TIME)
        return cl_fail_damaged(error, path->results.file->path);
    path->start = start;
    path->stop = stop;
    return 0;
}

void cl_path_close(cl_path *path)
{
    json_decref(path->document);
    cl_results_close(&path->results);
    path->document = NULL;
}

typedef struct step_reading {
    cl_reader *reader; /* of the results */
    cl_visit (*take)(const struct step_reading *, const cl_step *, const cl_interval *stored);
    cl_step_visitor *visit;
    void *context;
    cl_error *error;
} step_reading;

static cl_visit read_step(void *context, const cl_segment *segment)
{
    const step_reading *reading = context;
    cl_interval stored;
    if (cl_interval_need(reading->reader, segment->interval, &stored, reading->error))
        return CL_FAILED;
    bool is_real = stored.kind != CL_KIND_GAP && stored.kind != CL_KIND_RUNTIME;
    cl_step step = {
        .start = segment->start,
        .stop = segment->stop,
        .kind = stored.kind,
        .name = cl_name_get(reading->reader, 0, stored.name, reading->error),
        .interval_id = is_real ? (int64_t)stored.operation : 0,
        .about_id = (int64_t)stored.operation,
        .count = CL_MAX(segment->count, 1),
        .inferred = stored.attributes & CL_PATH_INFERRED,
    };
    return step.name ? reading->take(reading, &step, &stored) : CL_FAILED;
}

static int read_steps(step_reading *reading, cl_path_scope scope, int64_t start, int64_t stop,
                      int64_t pixels)
{
    cl_lane lane;
    int found = cl_lane_get(reading->reader, CL_PATH_TRACK(scope), 0, &lane, reading->error);
    if (found <= 0 || start >= stop)
        return found < 0 ? -1 : 0;
    if (pixels)
        return cl_segments_summarised(reading->reader, &lane, start, stop, pixels, read_step,
                                      reading, reading->error);
    return cl_segments_exact(reading->reader, &lane, start, stop, read_step, reading,
                             reading->error);
}

static cl_visit hand_over(const step_reading *reading, const cl_step *step,
                          const cl_interval *stored)
{
    (void)stored;
    return reading->visit(reading->context, step);
}

int cl_path_steps(cl_path *path, cl_path_scope scope, int64_t start, int64_t stop, int64_t pixels,
                  cl_step_visitor *visit, void *context, cl_error *error)
{
    step_reading reading = {path->results.reader, hand_over, visit, context, error};
    return read_steps(&reading, scope, CL_MAX(start, path->start), CL_MIN(stop, path->stop),
                      pixels);
}

static cl_visit hand_over_whole(const step_reading *reading, const cl_step *step,
                                const cl_interval *stored)
{
    cl_step whole = *step;
    whole.start = stored->start;
    whole.stop = stored->stop;
    return reading->visit(reading->context, &whole);
}

int cl_path_step_at(cl_path *path, cl_path_scope scope, int64_t time, cl_step_visitor *visit,
                    void *context, cl_error *error)
{
    if (time < path->start || time >= path->stop)
        return 0;
    step_reading reading = {path->results.reader, hand_over_whole, visit, context, error};
    return read_steps(&reading, scope, time, time + 1, 0);
}

static cl_visit add_to_totals(const step_reading *reading, const cl_step *step,
                              const cl_interval *stored)
{
    cl_totals *totals = reading->context;
    cl_graph *graph = totals->names->graph;
    cl_walk_step counted = {step->start, cl_graph_slot(graph, step->about_id), CL_NO_GAP,
                            stored->attributes & CL_PATH_FOLDED, step->inferred};
    /* The reasons are the first names. */
    if (step->kind == CL_KIND_GAP)
        counted.gap = (uint8_t)CL_MIN(stored->name, CL_GAP_UNKNOWN);
    cl_totals_add(totals, &counted, step->stop);
    cl_progress_add(graph->progress, step->stop - step->start);
    return cl_graph_rest(graph) ? CL_CONTINUE : CL_STOP;
}

static json_t *total_window(cl_path *path, cl_path_scope scope, int64_t start, int64_t stop,
                            cl_progress *progress, cl_error *error)
{
    cl_graph graph;
    cl_names names = {.graph = &graph};
    cl_totals totals = {.names = &names, .scope = scope};
    step_reading reading = {path->results.reader, add_to_totals, NULL, &totals, error};
    json_t *tree = NULL;
    cl_progress_begin(progress, stop - start);
    if (!cl_graph_open(&graph, path->reader, progress, error) &&
        !read_steps(&reading, CL_PATH_FULL, start, stop, 0) && !cl_graph_check(&graph, error)) {
        tree = cl_totals_json(&totals);
        if (!tree)
            cl_error_set_memory(error);
    }
    cl_totals_free(&totals);
    cl_names_free(&names);
    cl_graph_close(&graph);
    return tree;
}

json_t *cl_path_summary(cl_path *path, cl_path_scope scope, int64_t start, int64_t stop,
                        cl_progress *progress, cl_error *error)
{
    start = CL_MIN(CL_MAX(start, path->start), path->stop);
    stop = CL_MAX(CL_MIN(stop, path->stop), start);
    json_t *totals;
    if (start == path->start && stop == path->stop)
        totals = json_incref(json_object_get(path->document, cl_path_scope_name(scope)));
    else if (!(totals = total_window(path, scope, start, stop, progress, error)))
        return NULL;
    json_t *summary =
        json_pack("{sssIsIsOsO}", "scope", cl_path_scope_name(scope), "start_ns", (json_int_t)start,
                  "stop_ns", (json_int_t)stop, "end_id", json_object_get(path->document, "end_id"),
                  "warnings", json_object_get(path->document, "warnings"));
    if (json_object_update_new(summary, totals)) {
        json_decref(summary);
        (void)cl_fail_damaged(error, path->results.file->path);
        return NULL;
    }
    return summary;
}

void cl_step_add_json(cl_buffer *out, const cl_step *step)
{
    cl_json_add_integer(out, "{\"start_ns\":", step->start);
    cl_json_add_integer(out, ",\"stop_ns\":", step->stop);
    cl_json_add_text(out, ",\"kind\":", cl_kind_name(step->kind));
    cl_json_add_text(out, ",\"name\":", step->name);
    if (step->interval_id) {
        cl_json_add_integer(out, ",\"interval_id\":", step->interval_id);
    } else {
        cl_buffer_add_text(out, ",\"interval_id\":null");
        cl_json_add_integer(out, ",\"about_id\":", step->about_id);
    }
    if (step->kind == CL_KIND_GAP)
        cl_json_add_text(out, ",\"reason\":", step->name);
    cl_json_add_integer(out, ",\"node\":", cl_id_node(step->about_id));
    if (step->inferred)
        cl_buffer_add_text(out, ",\"inferred\":true");
    if (step->count > 1)
        cl_json_add_integer(out, ",\"count\":", step->count);
}
