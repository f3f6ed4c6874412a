/* The pass that reads the critical path for what made the run long. See docs/findings.md. */
#include "analysis/findings/audit.h"
#include "analysis/findings/loop/loop.h"
#include "analysis/idle/idle.h"

enum { MOST_STEPS = 8 };

/* One reading of the path serves both audits. */
typedef struct {
    cl_audit run;
    cl_audit steady; /* open only if its inquiry has a loop */
    cl_iterations iterations;
    cl_loop loop;
    cl_idle idle;
    int64_t first_start; /* of the whole steps that the window's two ends cut */
    int64_t last_stop;
} audits;

static cl_visit offer_step(void *context, const cl_step *step)
{
    audits *pass = context;
    cl_inquiry *inquiry = &pass->run.inquiry;
    cl_seen_step seen = cl_see_step(inquiry->graph, step);
    if (step->start == inquiry->window.start)
        seen.stretch.start = pass->first_start;
    if (step->stop == inquiry->window.stop)
        seen.stretch.stop = pass->last_stop;
    if (seen.slot)
        cl_audit_offer(&pass->run, &seen);
    if (seen.slot && pass->steady.inquiry.loop)
        cl_audit_offer(&pass->steady, &seen);
    cl_progress_add(inquiry->graph->progress, step->stop - step->start);
    return cl_graph_rest(inquiry->graph) ? CL_CONTINUE : CL_STOP;
}

static int read_path(audits *pass, cl_error *error)
{
    cl_inquiry *inquiry = &pass->run.inquiry;
    cl_seen_step first;
    cl_seen_step last;
    if (!cl_inquiry_step_at(inquiry, inquiry->window.start, &first) ||
        !cl_inquiry_step_at(inquiry, inquiry->window.stop - 1, &last))
        return 0;
    pass->first_start = first.stretch.start;
    pass->last_stop = last.stretch.stop;
    cl_progress_begin(inquiry->graph->progress, cl_window_length(inquiry));
    return cl_path_steps(inquiry->path, CL_PATH_FULL, INT64_MIN, offer_step, pass, error);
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
        if (!cl_name_number("unknown_cause stall blind_stretch", all->items[i].code))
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

static json_t *describe_steady(cl_audit *steady, cl_idle *idle)
{
    if (!steady->inquiry.loop)
        return json_null();
    double explained = steady->offered ? (double)steady->explained / (double)steady->offered : 1;
    steady->inquiry.loop->busiest = busiest_time(idle, &steady->inquiry);
    const cl_json_member findings[] = {
        {"findings", cl_audit_list(steady)},
        {"idle", cl_idle_json(idle, &steady->inquiry.window, steady->inquiry.loop->count)},
        {0},
    };
    return cl_json_extend(cl_loop_json(&steady->inquiry, explained), findings);
}

static json_t *make_document(audits *pass, const cl_path_summary *path)
{
    cl_inquiry *inquiry = &pass->run.inquiry;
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
        {"findings", cl_audit_list(&pass->run)},
        {"idle", cl_idle_json(&pass->idle, &inquiry->window, 1)},
        {"steady", describe_steady(&pass->steady, &pass->idle)},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

static void open_audits(audits *pass, cl_inquiry inquiry)
{
    pass->run.inquiry = inquiry;
    cl_audit_open(&pass->run);
    if (!cl_loop_init(&pass->loop, inquiry.graph, &pass->iterations, inquiry.window))
        return;
    const cl_iteration *first = &pass->iterations.list.items[pass->loop.first];
    inquiry.loop = &pass->loop;
    inquiry.window.start = first->start;
    inquiry.window.stop = first[pass->loop.count - 1].stop;
    pass->steady.inquiry = inquiry;
    cl_audit_open(&pass->steady);
}

static int find_findings(cl_pass_run *run, cl_error *error)
{
    cl_graph *graph = &run->graph;
    const cl_scope *scope = &run->scope;

    /* The totals are of the scope's nodes, but a symptom there may have its cause anywhere. */
    cl_scope on_all_nodes = {.start = scope->start, .stop = scope->stop};
    cl_path own_part;
    cl_path path = {0};
    cl_path_summary summary = {0};
    audits pass = {0};
    int status =
        cl_path_open(&own_part, graph->reader, scope, 0, NULL, error) ||
        cl_path_summary_get(&own_part, CL_PATH_APPLICATION, graph->progress, &summary, error) ||
        cl_path_open(&path, graph->reader, &on_all_nodes, 0, graph->progress, error) ||
        cl_iterations_get(graph->profile, scope, graph->progress, &pass.iterations, error);
    if (!status) {
        open_audits(&pass,
                    (cl_inquiry){graph, .asked = scope, .window = own_part.within, .path = &path});
        cl_idle_read(&pass.idle, graph, scope, &path);
        status = cl_graph_check(graph, error) || read_path(&pass, error) ||
                 cl_pass_add_document(run, "findings", make_document(&pass, &summary), error);
    }
    if (!status && pass.steady.inquiry.loop)
        cl_loop_write(&pass.steady.inquiry, run);
    cl_audit_close(&pass.steady);
    cl_audit_close(&pass.run);
    cl_idle_free(&pass.idle);
    cl_loop_free(&pass.loop);
    cl_iterations_free(&pass.iterations);
    cl_path_summary_free(&summary);
    cl_path_close(&path);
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
    .revision = 47,
    .run = find_findings,
};
