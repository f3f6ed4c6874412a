/* The pass that finds a critical path and stores it as path.h reads it. */
#include <inttypes.h>

#include "analysis/graph/gates.h"
#include "analysis/path/path.h"
#include "base/text.h"
#include "base/workers.h"

enum { FACT_TIME_ON_PATH = 1 };

/* A step as it is stored. It lasts until the next one starts. */
typedef struct {
    int64_t start;
    int64_t about_id;
    uint32_t name;
    uint8_t kind;
    bool folded;
    bool inferred;
} stored_step;

typedef struct {
    cl_pass_run *run;
    cl_graph *graph;
    cl_walk walk;
    cl_names names;
    cl_totals totals[CL_PATH_SCOPES];
    CL_VEC(stored_step) steps; /* of both scopes, end to end */
    cl_lane lanes[CL_PATH_SCOPES];
    cl_summaries summaries[CL_PATH_SCOPES];
    CL_VEC(int64_t) time_on_path; /* by slot */
    int64_t unknown_gaps;
    int64_t unknown_time;
    int64_t unknown_start;
} finding;

/* An instance matters for when it was allocated, and an event for what it comes down to. */
static cl_point find_end(cl_graph *graph, int64_t subject)
{
    cl_vertex_slot slot = cl_graph_slot(graph, subject);
    if (!slot)
        return cl_point_of_run_end(graph);
    cl_vertex vertex = *cl_vertex_at(graph, slot);
    if (vertex.kind == CL_KIND_INSTANCE)
        return (cl_point){vertex.start, slot};
    if (vertex.kind != CL_KIND_EVENT)
        return cl_point_of_end(graph, slot);
    cl_origins origins;
    cl_origins_init(&origins, graph);
    cl_origin origin = cl_origin_of(&origins, (cl_input_edge){CL_NO_TIME, slot, CL_EDGE_ANY});
    cl_origins_free(&origins);
    return origin.slot ? cl_point_at(graph, origin.slot, origin.time)
                       : (cl_point){vertex.stop, slot};
}

static void note_step(finding *path, size_t number)
{
    const cl_walk_step *step = &path->walk.steps.items[number];
    int64_t stop = cl_walk_stop(&path->walk, number);
    for (cl_path_scope scope = 0; scope < CL_PATH_SCOPES; scope++)
        cl_totals_add(&path->totals[scope], step, stop);
    const cl_vertex *vertex = cl_vertex_at(path->graph, step->slot);
    stored_step stored = {step->start, vertex->id,       step->gap,
                          CL_KIND_GAP, step->in_runtime, step->inferred};
    if (!step->gap) {
        stored.name = cl_names_of_vertex(&path->names, step->slot);
        stored.kind = vertex->kind;
        for (cl_vertex_slot at = step->slot; at; at = cl_vertex_at(path->graph, at)->parent)
            path->time_on_path.items[at] += stop - step->start;
    } else if (step->gap == CL_GAP_UNKNOWN && number) {
        path->unknown_gaps++;
        path->unknown_time += stop - step->start;
    } else if (step->gap == CL_GAP_UNKNOWN) {
        path->unknown_start = stop - step->start;
    }
    path->steps.items[number] = stored;
}

/* Appends the application scope to the full one. */
static void fold_steps(finding *path)
{
    uint32_t name = cl_names_of_text(&path->names, cl_kind_name(CL_KIND_RUNTIME));
    int64_t longest = 0;
    for (size_t i = 0; i < path->walk.steps.count && !path->graph->failed; i++) {
        stored_step step = path->steps.items[i];
        bool continues = step.folded && i && path->steps.items[i - 1].folded &&
                         path->steps.items[i - 1].inferred == step.inferred;
        int64_t length = step.kind == CL_KIND_GAP ? 0 : cl_walk_stop(&path->walk, i) - step.start;
        if (continues && length > longest)
            cl_vec_last(&path->steps)->about_id = step.about_id;
        longest = continues ? CL_MAX(longest, length) : length;
        if (step.folded)
            step = (stored_step){step.start,      step.about_id, name,
                                 CL_KIND_RUNTIME, false,         step.inferred};
        if (!continues)
            cl_graph_allocated(path->graph, cl_vec_push(&path->steps, step));
    }
}

static void describe_steps(finding *path)
{
    cl_graph *graph = path->graph;
    size_t count = path->walk.steps.count;
    for (cl_gap_reason reason = CL_NO_GAP + 1; reason < CL_GAP_COUNT; reason++)
        cl_names_of_text(&path->names, cl_gap_reason_name(reason));
    cl_graph_allocated(graph, cl_vec_resize(&path->steps, count) ||
                                  cl_vec_resize(&path->time_on_path, graph->slot_count));
    for (size_t i = 0; i < count && cl_graph_rest(graph); i++)
        note_step(path, i);
    fold_steps(path);
    cl_vec_free(&path->walk.steps);

    /* Lanes are found by track, row and first interval alike, so they must be in one order. */
    const size_t counts[] = {
        [CL_PATH_APPLICATION] = path->steps.count - count, [CL_PATH_FULL] = count};
    int64_t first_id = 1;
    for (cl_path_scope scope = 0; scope < CL_PATH_SCOPES; scope++) {
        path->lanes[scope] =
            (cl_lane){CL_PATH_TRACK(scope), CL_PATH_TRACK(scope), first_id, (int64_t)counts[scope],
                      path->walk.start,     path->walk.stop,      0,        1};
        first_id += path->lanes[scope].count;
    }
}

typedef struct {
    const cl_lane *lane;
    const stored_step *steps;
} lane_steps;

static void get_box(const void *context, size_t position, cl_box *box)
{
    const lane_steps *source = context;
    const stored_step *step = &source->steps[position];
    int64_t stop = (int64_t)position + 1 < source->lane->count ? step[1].start : source->lane->stop;
    uint32_t index = (uint32_t)source->lane->first_id + (uint32_t)position;
    *box = (cl_box){step->start, stop, index, 0, step->name, step->kind};
}

static int write_rows(cl_writer *writer, const lane_steps *source, cl_error *error)
{
    cl_batch *rows = cl_batch_begin(writer);
    for (size_t i = 0; i < (size_t)source->lane->count; i++) {
        cl_box box;
        get_box(source, i, &box);
        cl_interval interval = {
            .id = box.index,
            .start = box.start,
            .stop = box.stop,
            .created = CL_NO_TIME,
            .ready = CL_NO_TIME,
            .operation = (uint64_t)source->steps[i].about_id,
            .track = (uint32_t)source->lane->track_id,
            .name = box.name,
            .attributes = source->steps[i].folded * CL_PATH_FOLDED +
                          source->steps[i].inferred * CL_PATH_INFERRED,
            .kind = box.kind,
        };
        cl_batch_add_interval(rows, &interval);
    }
    if (cl_batch_end(rows, error))
        return -1;
    rows = cl_batch_begin(writer);
    cl_batch_add_lane(rows, source->lane);
    return cl_batch_end(rows, error);
}

static void write_facts(finding *path)
{
    const cl_graph *graph = path->graph;
    for (size_t i = 0; i < graph->profile->node_count; i++) {
        const cl_node *node = &graph->profile->nodes[i];
        const int64_t *times = path->time_on_path.items + graph->node_starts.items[i];
        for (uint32_t index = 1; index <= node->tracked_count; index++) {
            if (times[index])
                cl_pass_add_fact(path->run, cl_id(node->node, index), FACT_TIME_ON_PATH,
                                 times[index]);
        }
    }
}

/* Two jobs for each scope, its rows and its summaries, and then one for the facts. */
enum { JOBS_IN_SCOPE = 2, JOB_FACTS = JOBS_IN_SCOPE * CL_PATH_SCOPES };

static int write_part(void *context, size_t job, cl_error *error)
{
    finding *path = context;
    if (job == JOB_FACTS) {
        write_facts(path);
        return 0;
    }
    cl_path_scope scope = (cl_path_scope)(job / JOBS_IN_SCOPE);
    size_t first = scope == CL_PATH_FULL ? 0 : (size_t)path->lanes[CL_PATH_FULL].count;
    if (!path->steps.count)
        return 0;
    lane_steps source = {&path->lanes[scope], path->steps.items + first};
    if (job % JOBS_IN_SCOPE)
        return cl_summarise_lane(&path->summaries[scope], source.lane, get_box, &source, error);
    return write_rows(path->run->writer, &source, error);
}

static int write_steps(finding *path, cl_error *error)
{
    int status =
        cl_parallel_for(cl_shared_workers(), JOB_FACTS + 1, write_part, path, error) ||
        cl_writer_add_summaries(path->run->writer, 0, path->summaries, CL_PATH_SCOPES, error);
    cl_batch *rows = cl_batch_begin(path->run->writer);
    for (uint32_t number = 1; number <= cl_intern_count(&path->names.texts); number++)
        cl_batch_add_name(rows, number, cl_names_text(&path->names, number),
                          cl_intern_size(&path->names.texts, number));
    return status | cl_batch_end(rows, error) ? -1 : 0;
}

static int write_catalog(finding *path, cl_error *error)
{
    cl_writer *writer = path->run->writer;
    cl_batch *rows = cl_batch_begin(writer);
    for (int flags = 1; flags <= (CL_PATH_FOLDED | CL_PATH_INFERRED); flags++) {
        char json[64];
        int size = snprintf(json, sizeof json, "{\"folded\":%d,\"inferred\":%d}",
                            (flags & CL_PATH_FOLDED) != 0, (flags & CL_PATH_INFERRED) != 0);
        cl_batch_add_attributes(rows, flags, json, (size_t)size);
    }
    int64_t count = (int64_t)path->steps.count;
    cl_node_row node = {.start = path->walk.start,
                        .stop = path->walk.stop,
                        .interval_count = count,
                        .tracked_count = count};
    if (cl_batch_end(rows, error) || cl_pass_seal(path->run, error) ||
        cl_writer_add_node(writer, &node, error))
        return -1;
    for (cl_path_scope scope = 0; scope < CL_PATH_SCOPES; scope++) {
        cl_track_row track = {
            CL_PATH_TRACK(scope),      0,         "path",
            cl_path_scope_name(scope), .rows = 1, .count = path->lanes[scope].count};
        if (cl_writer_add_track(writer, &track, NULL, error))
            return -1;
    }
    return cl_writer_add_steps_view(writer, error);
}

/* Takes the message. */
static json_t *add_warning(json_t *list, const char *code, int64_t count, json_t *message)
{
    json_t *warning =
        json_pack("{sssIso}", "code", code, "count", (json_int_t)count, "message", message);
    if (warning && (!count || json_array_append(list, warning) == 0)) {
        json_decref(warning);
        return list;
    }
    json_decref(warning);
    json_decref(list);
    return NULL;
}

static json_t *list_warnings(const finding *path)
{
    json_t *list = add_warning(
        json_array(), "unknown_cause", path->unknown_gaps,
        json_sprintf("the logs do not say what the path waited for during %s, in %" PRId64
                     " %s; it goes on from the last cause that they do give",
                     cl_duration_text(path->unknown_time).text, path->unknown_gaps,
                     path->unknown_gaps == 1 ? "place" : "places"));
    list = add_warning(list, "unknown_start",
                       path->unknown_start > (path->walk.stop - path->walk.start) / 100,
                       json_sprintf("the path begins %s into the run; the logs do not say what "
                                    "held up its first step, which is often the run's start-up",
                                    cl_duration_text(path->unknown_start).text));
    int64_t inferred = path->totals[CL_PATH_FULL].inferred;
    list = add_warning(
        list, "inferred_cause", inferred > 0,
        json_sprintf("%s of the path is inferred, and not counted as explained: the logs do not "
                     "say what a task waited for, so the path takes the likeliest cause",
                     cl_duration_text(inferred).text));
    list = add_warning(list, "unknown_launch", path->walk.dead_ends,
                       json_string("nothing in the logs launched some steps; the path goes on from "
                                   "what ran before them on the same processor"));
    return add_warning(list, "cycle", path->walk.cycles,
                       json_string("some dependencies form a cycle, or come after their effect; "
                                   "the path leaves them out"));
}

static json_t *make_document(finding *path, cl_point end)
{
    int64_t end_id = path->run->subject;
    if (!end_id && end.slot)
        end_id = cl_vertex_at(path->graph, cl_vertex_at(path->graph, end.slot)->top)->id;
    const cl_json_member members[] = {
        {"start_ns", json_integer(path->walk.start)},
        {"stop_ns", json_integer(path->walk.stop)},
        {"end_id", end_id ? json_integer(end_id) : json_null()},
        {"warnings", list_warnings(path)},
        {cl_path_scope_name(CL_PATH_APPLICATION),
         cl_totals_json(&path->totals[CL_PATH_APPLICATION])},
        {cl_path_scope_name(CL_PATH_FULL), cl_totals_json(&path->totals[CL_PATH_FULL])},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

static int find_path(cl_pass_run *run, cl_error *error)
{
    cl_graph *graph = &run->graph;
    if (run->subject && !cl_graph_slot(graph, run->subject))
        return cl_fail(error, "%s: has no interval %" PRId64, graph->profile->path, run->subject);
    finding path = {.run = run, .graph = graph, .names = {.graph = graph}};
    for (cl_path_scope scope = 0; scope < CL_PATH_SCOPES; scope++)
        path.totals[scope] = (cl_totals){.names = &path.names, .scope = scope};
    cl_point end = find_end(graph, run->subject);
    cl_walk_to(graph, end, &path.walk);
    describe_steps(&path);
    int status = cl_pass_add_document(run, "critical_path", make_document(&path, end), error) ||
                 write_steps(&path, error) || write_catalog(&path, error);
    for (cl_path_scope scope = 0; scope < CL_PATH_SCOPES; scope++) {
        cl_totals_free(&path.totals[scope]);
        cl_summaries_free(&path.summaries[scope]);
    }
    cl_names_free(&path.names);
    cl_vec_free(&path.steps);
    cl_vec_free(&path.time_on_path);
    return status ? -1 : 0;
}

const cl_pass cl_path_pass = {
    .name = "critical-path",
    .summary = "the chain of causes that ends the run, and each interval's time on it",
    .stage = "Finding the critical path",
    .needs = "clock",
    .facts = "critical_path_ns",
    .documents = "critical_path",
    .revision = 5,
    .run = find_path,
};
