/* The pass that finds a critical path and stores it as path.h reads it. */
#include <inttypes.h>

#include "analysis/graph/gates.h"
#include "analysis/path/carried_path.h"
#include "analysis/path/descheduled.h"
#include "analysis/path/doubt/doubt.h"
#include "analysis/path/path.h"
#include "analysis/sources/subjects.h"
#include "base/workers.h"

/* A step of the full scope, in little memory. It lasts until the next one starts. */
typedef struct {
    int64_t start;
    int64_t about_id;
    uint32_t name; /* 0 for a gap */
    uint8_t kind;
    uint8_t gap;
    bool in_runtime;
    uint8_t doubt;
} short_step;

typedef struct {
    cl_pass_run *run;
    cl_graph *graph;
    cl_walk walk;
    cl_names names;
    cl_subjects subjects;
    cl_totals totals[CL_PATH_SCOPES];
    CL_VEC(short_step) steps;
    CL_VEC(uint32_t) sources;     /* by step; empty until one has a line */
    CL_VEC(int64_t) time_on_path; /* by slot */
} path_search;

/* A hole in a cut's path has the id 0. */
static bool is_in_scope(const path_search *path, int64_t id)
{
    const cl_scope *scope = &path->run->scope;
    return id && (!scope->node_count || cl_scope_holds_node(scope, cl_id_node(id)));
}

static uint32_t note_source(path_search *path, size_t number)
{
    uint32_t source = cl_source_of(&path->subjects, path->walk.steps.items[number].slot);
    if (source && cl_graph_allocated(path->graph, cl_vec_resize(&path->sources, path->steps.count)))
        path->sources.items[number] = source;
    return source;
}

static void note_step(path_search *path, size_t number)
{
    const cl_walk_step *step = &path->walk.steps.items[number];
    int64_t stop = cl_walk_stop(&path->walk, number);
    int64_t length = stop - step->start;
    const cl_vertex *vertex = cl_vertex_at(path->graph, step->slot);
    short_step *kept = &path->steps.items[number];
    *kept = (short_step){
        step->start, vertex->id,       0,          step->gap ? CL_KIND_GAP : vertex->kind,
        step->gap,   step->in_runtime, step->doubt};
    if (!is_in_scope(path, vertex->id))
        return;
    uint32_t source = note_source(path, number);
    for (cl_path_scope scope = 0; scope < CL_PATH_SCOPES; scope++)
        cl_totals_add(&path->totals[scope], step, stop, source);
    if (step->gap)
        return;
    kept->name = cl_names_of_vertex(&path->names, step->slot);
    for (cl_vertex_slot at = step->slot; at; at = cl_vertex_at(path->graph, at)->parent)
        path->time_on_path.items[at] += length;
}

/* This is the one sweep that needs the graph, which may not fit in memory. */
static void note_steps(path_search *path)
{
    cl_graph *graph = path->graph;
    size_t count = path->walk.steps.count;
    cl_graph_allocated(graph, cl_vec_resize(&path->steps, count) ||
                                  cl_vec_resize(&path->time_on_path, graph->slot_count));
    for (size_t i = 0; i < count && cl_graph_rest(graph); i++)
        note_step(path, i);
    cl_vec_free(&path->walk.steps);
    cl_subjects_free(&path->subjects);
}

static void write_facts(path_search *path)
{
    const cl_graph *graph = path->graph;
    for (size_t i = 0; i < graph->profile->node_count; i++) {
        const cl_node *node = &graph->profile->nodes[i];
        const int64_t *times = path->time_on_path.items + graph->node_starts.items[i];
        for (uint32_t index = 1; index <= node->tracked_count; index++) {
            if (times[index])
                cl_pass_add_fact(path->run, cl_id(node->node, index), times[index]);
        }
    }
}

static cl_step step_at(const path_search *path, cl_path_scope scope, size_t number)
{
    const short_step *step = &path->steps.items[number];
    int64_t stop = number + 1 < path->steps.count ? step[1].start : path->walk.stop;
    uint32_t source = path->sources.count ? path->sources.items[number] : 0;
    return (cl_step){
        .scope = scope,
        .start = step->start,
        .stop = stop,
        .duration = stop - step->start,
        .count = 1,
        .kind = step->kind,
        .name = step->gap ? cl_gap_reason_name(step->gap) : cl_names_text(&path->names, step->name),
        .interval_id = step->gap ? 0 : step->about_id,
        .about_id = step->about_id,
        .gap = step->gap,
        .in_runtime = step->in_runtime,
        .inferred = step->doubt == CL_DOUBT_INFERRED,
        .doubt = step->doubt,
        .source = source ? cl_names_text(&path->names, source) : NULL,
    };
}

/* Makes one step of the stretch of the runtime's work that begins with `step`, which is step
 * `*number`. Leaves that number at the stretch's last step. */
static void fold(const path_search *path, size_t *number, cl_step *step)
{
    int64_t longest = step->gap ? 0 : step->duration;
    for (; *number + 1 < path->steps.count; ++*number) {
        cl_step next = step_at(path, step->scope, *number + 1);
        if (!next.in_runtime || next.doubt != step->doubt || !is_in_scope(path, next.about_id))
            break;
        if (!next.gap && next.duration > longest) {
            longest = next.duration;
            step->about_id = next.about_id;
            step->source = next.source;
        }
        step->stop = next.stop;
    }
    step->duration = step->stop - step->start;
    step->kind = CL_KIND_RUNTIME;
    step->name = cl_kind_name(CL_KIND_RUNTIME);
    step->interval_id = 0;
    step->gap = CL_NO_GAP;
}

static int64_t write_steps(path_search *path, cl_path_scope scope, int64_t first_row)
{
    cl_step_writer writer = {path->run, .rows = {scope, first_row, 0}};
    for (size_t i = 0; i < path->steps.count && cl_graph_rest(path->graph); i++) {
        cl_step step = step_at(path, scope, i);
        if (!is_in_scope(path, step.about_id))
            continue;
        if (scope == CL_PATH_APPLICATION && step.in_runtime)
            fold(path, &i, &step);
        cl_step_writer_add(&writer, &step);
    }
    cl_step_writer_end(&writer);
    return writer.rows.count;
}

enum { JOB_STEPS, JOB_FACTS, JOBS };

/* A failure is left in the graph or in the writer. */
static int write_large_table(void *context, size_t job, cl_error *error)
{
    (void)error;
    path_search *path = context;
    if (job == JOB_FACTS) {
        write_facts(path);
        return 0;
    }
    int64_t next_row = 1;
    for (cl_path_scope scope = 0; scope < CL_PATH_SCOPES; scope++)
        next_row += write_steps(path, scope, next_row);
    return 0;
}

/* Writes one scope's sums, and returns its part of the document. */
static json_t *write_summary(path_search *path, cl_path_scope scope, cl_path_head *head)
{
    cl_path_summary summary = {.head = *head};
    summary.head.scope = scope;
    cl_path_summary_fill(&summary, &path->totals[scope]);
    *head = summary.head;
    cl_pass_add_row(path->run, &cl_path_head_table, head);
    for (size_t i = 0; i < summary.totals.count; i++)
        cl_pass_add_row(path->run, &cl_path_total_table, &summary.totals.items[i]);
    json_t *totals = cl_path_summary_extend(json_object(), &summary);
    cl_path_summary_free(&summary);
    return totals;
}

static json_t *write_small_tables(path_search *path, cl_path_head head)
{
    json_t *application = write_summary(path, CL_PATH_APPLICATION, &head);
    json_t *full = write_summary(path, CL_PATH_FULL, &head);
    cl_path_warnings warnings;
    cl_path_warn(&head, &warnings);
    for (size_t i = 0; i < warnings.count; i++)
        cl_pass_add_row(path->run, &cl_path_warning_table, &warnings.items[i]);
    const cl_json_member members[] = {
        {cl_path_scope_name(CL_PATH_APPLICATION), application},
        {cl_path_scope_name(CL_PATH_FULL), full},
        {0},
    };
    return cl_json_extend(cl_path_head_extend(json_object(), &head, &warnings), members);
}

/* All of the head that does not come from the totals. */
static cl_path_head begin_head(const path_search *path, int64_t end_id)
{
    const cl_walk *walk = &path->walk;
    cl_path_head head = {.start = walk->start,
                         .stop = walk->stop,
                         .end_id = end_id,
                         .dead_ends = walk->dead_ends,
                         .cycles = walk->cycles,
                         .whole_length = walk->stop - walk->start};
    const cl_walk_step *first = walk->steps.items;
    if (walk->steps.count && first->gap == CL_GAP_UNKNOWN &&
        is_in_scope(path, cl_vertex_at(path->graph, first->slot)->id))
        head.late_start = cl_walk_stop(walk, 0) - first->start;
    return head;
}

/* Walks back from the subject, and marks what the logs do not explain. */
static cl_path_head walk_graph(path_search *path, cl_unlinked_tracks *unlinked)
{
    cl_graph *graph = path->graph;
    int64_t end_id = path->run->subject;
    cl_point end = cl_point_of_subject(graph, end_id);
    if (!end_id && end.slot)
        end_id = cl_vertex_at(graph, cl_vertex_at(graph, end.slot)->top)->id;
    cl_walk_to(graph, end, &path->walk);
    cl_mark_hidden_waits(graph, &path->walk);
    cl_mark_descheduled(graph, &path->walk);
    int64_t shortest_stall = cl_mark_stalls(graph, &path->walk);
    cl_find_unlinked(graph, end, unlinked);
    cl_mark_blind(graph, &path->walk, unlinked);
    cl_mark_unsure(graph, &path->walk, shortest_stall);
    cl_path_head head = begin_head(path, end_id);
    head.shortest_stall = shortest_stall;
    head.is_of_cut = cl_profile_is_cut(graph->profile);
    return head;
}

static cl_path_head head_of_carried(const path_search *path, const cl_carried *carried)
{
    const cl_walk *walk = &path->walk;
    cl_path_head head = begin_head(path, 0);
    cl_vertex_slot last = 0;
    for (size_t i = 0; i < walk->steps.count; i++) {
        const cl_walk_step *step = &walk->steps.items[i];
        head.left_out += step->slot ? 0 : cl_walk_stop(walk, i) - step->start;
        last = step->slot && !step->gap ? step->slot : last;
    }
    head.end_id = cl_vertex_at(path->graph, cl_vertex_at(path->graph, last)->top)->id;
    head.late_start = CL_MIN(head.late_start, carried->late_start);
    head.shortest_stall = carried->shortest_stall;
    head.whole_length = carried->path_length;
    head.is_carried = true;
    head.goes_on = carried->goes_on;
    return head;
}

/* Fills in the walk. A cut takes its run's, unless it is asked for the path to an interval. */
static int find_steps(path_search *path, cl_path_head *head, cl_error *error)
{
    cl_carried carried;
    cl_unlinked_tracks unlinked = {0};
    int found = path->run->subject ? 0 : cl_carried_get(path->graph->reader, &carried, error);
    if (found > 0 && cl_carried_path_read(path->graph, &carried, &path->walk, &unlinked, error))
        found = -1;
    if (found >= 0)
        *head = found ? head_of_carried(path, &carried) : walk_graph(path, &unlinked);
    for (size_t i = 0; i < unlinked.count; i++)
        cl_pass_add_row(path->run, &cl_unlinked_table, &unlinked.items[i]);
    cl_vec_free(&unlinked);
    return found < 0 ? -1 : 0;
}

static int find_path(cl_pass_run *run, cl_error *error)
{
    cl_graph *graph = &run->graph;
    int64_t end_id = run->subject;
    if (end_id && !cl_graph_slot(graph, end_id))
        return cl_fail_as(error, CL_NOT_FOUND, "%s: has no interval %" PRId64, graph->profile->path,
                          end_id);
    path_search path = {.run = run, .graph = graph, .names = {.graph = graph}};
    path.subjects.names = &path.names;
    cl_path_head head;
    if (find_steps(&path, &head, error)) {
        cl_vec_free(&path.walk.steps);
        return -1;
    }
    for (cl_path_scope scope = 0; scope < CL_PATH_SCOPES; scope++)
        path.totals[scope] =
            (cl_totals){&path.names, scope, .begins = head.start + head.late_start};
    note_steps(&path);
    int status = cl_graph_check(graph, error) ||
                 cl_parallel_for(cl_shared_workers(), JOBS, write_large_table, &path, error) ||
                 cl_pass_add_document(run, "critical_path", write_small_tables(&path, head), error);
    for (cl_path_scope scope = 0; scope < CL_PATH_SCOPES; scope++)
        cl_totals_free(&path.totals[scope]);
    cl_names_free(&path.names);
    cl_vec_free(&path.steps);
    cl_vec_free(&path.sources);
    cl_vec_free(&path.time_on_path);
    return status ? -1 : 0;
}

const cl_pass cl_path_pass = {
    .name = "critical-path",
    .summary = "the chain of causes that ends the run, and each interval's time on it",
    .stage = "Finding the critical path",
    .needs = "clock",
    .fact = "critical_path_ns",
    .documents = "critical_path",
    .tables = {&cl_step_table, &cl_path_total_table, &cl_path_head_table, &cl_path_warning_table,
               &cl_unlinked_table, &cl_step_block_table},
    .follows = CL_FOLLOWS_NODES,
    .revision = 34,
    .run = find_path,
};
