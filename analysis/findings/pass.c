/* The pass that reads the critical path for what made the run long. See docs/findings.md. */
#include "analysis/findings/audit.h"
#include "analysis/findings/loop/loop.h"
#include "analysis/idle/idle.h"
#include "base/workers.h"

enum { MOST_STEPS = 8, STEPS_PER_REPORT = 1024, CACHE_LINE = 128 };

/* The path is read in order of time, so old blocks of the graph are seldom needed again. */
#define MOST_KEPT_WHILE_READING ((size_t)16 << 20)

/* An audit and its reading of the path. Two threads must not write to one line of the cache. */
typedef struct {
    _Alignas(CACHE_LINE) cl_audit audit;
    cl_path path;
    cl_stretch span;       /* the window, with the whole of the steps that its two ends cut */
    cl_progress *progress; /* NULL if another reading reports it */
    int64_t step_count;
    int64_t reported; /* the time up to which progress has been added */
} reading;

/* The run and its loop are judged at the same time, so the loop has a reader and a graph of its
 * own. */
typedef struct {
    reading run;
    reading steady; /* open only if its inquiry has a loop */
    cl_reader *steady_reader;
    cl_graph steady_graph;
    cl_iterations iterations;
    cl_loop loop;
    cl_idle idle;
    json_t *idle_of_run;
    json_t *idle_of_loop;
} audits;

static cl_visit offer_step(void *context, const cl_step *step)
{
    reading *own = context;
    cl_graph *graph = own->audit.inquiry.graph;
    cl_seen_step seen = cl_see_step(graph, step);
    if (step->start == own->path.within.start)
        seen.stretch.start = own->span.start;
    if (step->stop == own->path.within.stop)
        seen.stretch.stop = own->span.stop;
    if (seen.slot)
        cl_audit_offer(&own->audit, &seen);
    if (++own->step_count % STEPS_PER_REPORT == 0) {
        cl_progress_add(own->progress, step->stop - own->reported);
        own->reported = step->stop;
    }
    return cl_graph_rest(graph) ? CL_CONTINUE : CL_STOP;
}

static int read_path(reading *own, cl_error *error)
{
    cl_inquiry *inquiry = &own->audit.inquiry;
    cl_graph *graph = inquiry->graph;
    const cl_scope *within = &own->path.within;
    cl_seen_step first;
    cl_seen_step last;
    cl_audit_open(&own->audit);
    own->span = (cl_stretch){.start = within->start, .stop = within->stop};
    if (cl_inquiry_step_at(inquiry, within->start, &first))
        own->span.start = first.stretch.start;
    if (cl_inquiry_step_at(inquiry, within->stop - 1, &last))
        own->span.stop = last.stretch.stop;
    own->reported = within->start;
    cl_progress_begin(own->progress, within->stop - within->start);
    size_t size_limit = graph->size_limit;
    graph->size_limit = CL_MIN(size_limit, MOST_KEPT_WHILE_READING);
    int status = cl_path_steps(&own->path, CL_PATH_FULL, INT64_MIN, offer_step, own, error);
    graph->size_limit = size_limit;
    return status ? -1 : cl_graph_check(graph, error);
}

static int account_for_idle_time(audits *pass, cl_error *error)
{
    const cl_inquiry *run = &pass->run.audit.inquiry;
    const cl_inquiry *steady = &pass->steady.audit.inquiry;
    cl_idle_read(&pass->idle, run->graph, run->asked, run->path);
    pass->idle_of_run = cl_idle_json(&pass->idle, &run->window, 1);
    if (steady->loop)
        pass->idle_of_loop = cl_idle_json(&pass->idle, &steady->window, steady->loop->count);
    return cl_graph_check(run->graph, error);
}

enum { JOB_RUN, JOB_LOOP, JOBS };

static int audit_part(void *context, size_t job, cl_error *error)
{
    audits *pass = context;
    if (job == JOB_LOOP)
        return pass->steady.audit.inquiry.loop ? read_path(&pass->steady, error) : 0;
    return read_path(&pass->run, error) ? -1 : account_for_idle_time(pass, error);
}

/* The application's names that ran for longest on the path. */
static json_t *list_biggest(cl_graph *graph, const cl_path_totals *totals)
{
    const cl_path_total *biggest[MOST_STEPS + 1];
    size_t count = 0;
    for (size_t i = 0; i < totals->count; i++) {
        const cl_path_total *total = &totals->items[i];
        if (total->by != CL_GROUP_NAME || !total->name || total->kind == CL_KIND_RUNTIME ||
            !total->time)
            continue;
        size_t place = count;
        for (; place && biggest[place - 1]->time < total->time; place--)
            biggest[place] = biggest[place - 1];
        biggest[place] = total;
        count = CL_MIN(count + 1, (size_t)MOST_STEPS);
    }
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        cl_graph_allocated(graph, json_array_append_new(list, cl_path_total_json(biggest[i])));
    return list;
}

/* Leaves out the warnings that the explained share and the findings repeat. */
static json_t *list_warnings(const cl_path_warnings *all)
{
    cl_path_warnings kept = {0};
    for (size_t i = 0; i < all->count; i++) {
        if (!cl_name_number("unknown_cause stall blind_stretch absent_rank", all->items[i].code))
            kept.items[kept.count++] = all->items[i];
    }
    return cl_path_warnings_json(&kept);
}

/* One with fewer spells than iterations is left out: it runs the loop, and not the loop's work. */
static int64_t busiest_time(const cl_idle *idle, const cl_inquiry *inquiry)
{
    int64_t most = 0;
    for (size_t i = 0; i < idle->spells.count; i++) {
        const cl_spells *spells = &idle->spells.items[i];
        int64_t busy = 0;
        int64_t count = 0;
        int64_t done = inquiry->window.start;
        for (size_t j = 0; j < spells->count; j++) {
            const cl_spell *own = &spells->items[j];
            int64_t time = cl_scope_overlap(&inquiry->window, CL_MAX(own->start, done), own->stop);
            done = CL_MAX(done, own->stop);
            busy += time;
            count += time > 0;
        }
        most = count >= inquiry->loop->count ? CL_MAX(most, busy) : most;
    }
    return most;
}

static json_t *describe_steady(audits *pass)
{
    cl_audit *steady = &pass->steady.audit;
    bool is_of_other_job =
        !steady->offered &&
        cl_profile_warning(pass->run.audit.inquiry.graph->profile, "several_jobs");
    if (!steady->inquiry.loop || is_of_other_job)
        return json_null();
    double explained = steady->offered ? (double)steady->explained / (double)steady->offered : 1;
    steady->inquiry.loop->busiest = busiest_time(&pass->idle, &steady->inquiry);
    const cl_json_member findings[] = {
        {"path_ns", json_integer(steady->offered)},
        {"findings", cl_audit_list(steady)},
        {"idle", json_incref(pass->idle_of_loop)},
        {0},
    };
    return cl_json_extend(cl_loop_json(&steady->inquiry, explained), findings);
}

static json_t *make_document(audits *pass, const cl_path_summary *path)
{
    cl_inquiry *inquiry = &pass->run.audit.inquiry;
    const cl_json_member members[] = {
        {"within", cl_scope_json(inquiry->asked, inquiry->graph->profile)},
        {"window_ns", json_integer(cl_window_length(inquiry))},
        {"path_ns", json_integer(path->head.time)},
        {"explained_ns", json_integer(path->head.explained)},
        {"unexplained", cl_path_unexplained_json(&path->head)},
        {"tail_ns", json_integer(CL_MAX(inquiry->graph->profile->stop - inquiry->path->stop, 0))},
        {"path_warnings", list_warnings(&path->warnings)},
        {"by_activity", cl_path_totals_json(&path->totals, CL_GROUP_ACTIVITY)},
        {"by_kind", cl_path_totals_json(&path->totals, CL_GROUP_KIND)},
        {"biggest", list_biggest(inquiry->graph, &path->totals)},
        {"findings", cl_audit_list(&pass->run.audit)},
        {"idle", json_incref(pass->idle_of_run)},
        {"iteration_count", json_integer(pass->iterations.run_count)},
        {"why_no_iterations", cl_json_text(cl_why_no_iterations(&pass->iterations))},
        {"iterations_found_by", cl_json_text(pass->iterations.found_by)},
        {"steady", describe_steady(pass)},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

/* The totals are of the scope's nodes, but a symptom there may have its cause anywhere. */
static int open_reading(reading *own, cl_inquiry inquiry, cl_error *error)
{
    cl_scope on_all_nodes = {.start = inquiry.asked->start, .stop = inquiry.asked->stop};
    inquiry.path = &own->path;
    own->audit.inquiry = inquiry;
    return cl_path_open(&own->path, inquiry.graph->reader, &on_all_nodes, 0,
                        inquiry.graph->progress, error);
}

static int open_readings(audits *pass, cl_inquiry inquiry, cl_error *error)
{
    cl_graph *graph = inquiry.graph;
    pass->run.progress = graph->progress;
    if (open_reading(&pass->run, inquiry, error))
        return -1;
    if (!cl_loop_init(&pass->loop, graph, &pass->iterations, inquiry.window))
        return 0;
    const cl_iteration *first = &pass->iterations.list.items[pass->loop.first];
    inquiry.graph = &pass->steady_graph;
    inquiry.loop = &pass->loop;
    inquiry.window.start = first->start;
    inquiry.window.stop = first[pass->loop.count - 1].stop;
    if (cl_reader_open(graph->profile, &pass->steady_reader, error) ||
        cl_graph_open(inquiry.graph, pass->steady_reader, graph->progress, error))
        return -1;
    return open_reading(&pass->steady, inquiry, error);
}

static int write_findings(audits *pass, cl_pass_run *run, const cl_path_summary *summary,
                          cl_error *error)
{
    if (cl_pass_add_document(run, "findings", make_document(pass, summary), error))
        return -1;
    if (pass->steady.audit.inquiry.loop)
        cl_loop_write(&pass->steady.audit.inquiry, run);
    return cl_graph_check(&pass->steady_graph, error);
}

static void close_audits(audits *pass)
{
    cl_audit_close(&pass->steady.audit);
    cl_audit_close(&pass->run.audit);
    cl_path_close(&pass->steady.path);
    cl_path_close(&pass->run.path);
    json_decref(pass->idle_of_loop);
    json_decref(pass->idle_of_run);
    cl_idle_free(&pass->idle);
    cl_loop_free(&pass->loop);
    cl_iterations_free(&pass->iterations);
    cl_graph_close(&pass->steady_graph);
    cl_reader_close(pass->steady_reader);
}

static int find_findings(cl_pass_run *run, cl_error *error)
{
    cl_graph *graph = &run->graph;
    const cl_scope *scope = &run->scope;
    cl_path own_part;
    cl_path_summary summary = {0};
    audits pass = {0};
    int status =
        cl_path_open(&own_part, graph->reader, scope, 0, NULL, error) ||
        cl_path_summary_get(&own_part, CL_PATH_APPLICATION, graph->progress, &summary, error) ||
        cl_iterations_get(graph->profile, scope, graph->progress, &pass.iterations, error) ||
        open_readings(&pass, (cl_inquiry){graph, .asked = scope, .window = own_part.within},
                      error) ||
        cl_parallel_for(cl_shared_workers(), JOBS, audit_part, &pass, error) ||
        write_findings(&pass, run, &summary, error);
    close_audits(&pass);
    cl_path_summary_free(&summary);
    cl_path_close(&own_part);
    return status ? -1 : 0;
}

const cl_pass cl_findings_pass = {
    .name = "findings",
    .summary = "what made the run long, ranked by its cost on the critical path",
    .stage = "Looking for causes",
    .needs = "iterations critical_path imbalance",
    .documents = "findings",
    .tables = {&cl_iteration_cost_table},
    .follows = CL_FOLLOWS_WINDOW | CL_FOLLOWS_NODES | CL_FOLLOWS_ITERATION,
    .revision = 63,
    .run = find_findings,
};
