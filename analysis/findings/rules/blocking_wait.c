/* Waits that keep a runtime, or a GPU's queue, from working ahead. The path then leaves the awaited
 * work for the one who waited, and the processors stand idle until that one has launched more.
 * A step cannot tell that a wait lies ahead of it, so the application's steps are read first. */
#include "analysis/findings/loop/loop.h"
#include "analysis/graph/running.h"

/* From the end of some awaited work until the next work starts. */
typedef struct {
    int64_t start;
    int64_t stop;
    cl_vertex_slot awaited;
    cl_vertex_slot wait;
} bubble;

typedef struct {
    CL_VEC(bubble) bubbles; /* in order of time */
    size_t next;            /* the first that the offered steps have not passed */
    int64_t serial_time;    /* the part of the cost in which the one who waited ran */
} findings;

typedef struct {
    cl_inquiry *inquiry;
    findings *found;
    bool has_streams;
    cl_vertex_slot work; /* the path's latest, as a top-level interval */
    int64_t work_stop;
    bubble open; /* its `wait` is 0 if none is */
} reading;

typedef struct {
    cl_vertex_slot waiter;
    int64_t resumed;
    int64_t restart; /* when other work first started after that */
    int64_t time;    /* that other work ran until then */
} other_work;

static void add_other_work(void *context, cl_running running)
{
    other_work *sum = context;
    if (running.top == sum->waiter)
        return;
    if (running.start >= sum->resumed)
        sum->restart = CL_MIN(sum->restart, running.start);
    else
        sum->time += running.stop - running.start;
}

/* The next work need not be on the path, so this asks the awaited work's own processor. It ends the
 * bubble when that starts anything after the wait, and returns whether it was mostly idle. */
static bool fit_to_idle_time(cl_graph *graph, bubble *own)
{
    cl_vertex wait = *cl_vertex_at(graph, own->wait);
    int64_t id = cl_vertex_at(graph, own->awaited)->id;
    cl_interval interval;
    cl_lane lane;
    int found = cl_interval_need(graph->reader, id, &interval, &graph->error)
                    ? -1
                    : cl_lane_of(graph->reader, &interval, &lane, &graph->error);
    graph->failed |= found < 0;
    if (found <= 0 || own->stop <= own->start)
        return false;
    other_work other = {wait.top, wait.stop, own->stop, 0};
    cl_running_visitor visitor = {own->start, own->stop, false, add_other_work, &other};
    cl_running_visit(graph, &lane, &visitor);
    own->stop = other.restart;
    return other.time < (own->stop - own->start) / 2;
}

static void close_bubble(reading *job, int64_t time)
{
    cl_graph *graph = job->inquiry->graph;
    bubble own = job->open;
    job->open.wait = 0;
    own.stop = time;
    /* A task that has ended by now led to the next work by its result, not by launching it. */
    bool has_launched =
        job->has_streams || cl_vertex_at(graph, cl_vertex_at(graph, own.wait)->top)->stop > time;
    const cl_iterations *iterations = job->inquiry->loop->iterations;
    bool is_in_loop = iterations->first_index > 0 || own.start >= iterations->list.items[0].start;
    if (has_launched && is_in_loop && fit_to_idle_time(graph, &own))
        cl_graph_allocated(graph, cl_vec_push(&job->found->bubbles, own));
}

static void read_application_step(reading *job, const cl_seen_step *step)
{
    cl_graph *graph = job->inquiry->graph;
    cl_vertex_slot top = step->vertex.top;
    bool is_kernel = cl_vertex_at(graph, top)->kind == CL_KIND_KERNEL;
    bool is_work = is_kernel || !job->has_streams;
    if (job->open.wait) {
        if (!is_work || top == cl_vertex_at(graph, job->open.wait)->top)
            return;
        close_bubble(job, step->stretch.start);
    }
    cl_vertex_slot wait = job->work && job->work != top ? cl_wait_before_step(graph, step) : 0;
    if (wait && cl_vertex_at(graph, wait)->start < job->work_stop)
        job->open = (bubble){job->work_stop, 0, job->work, wait};
    job->work = is_work && !job->open.wait ? top : 0;
    job->work_stop = step->stretch.stop;
}

static cl_visit read_step(void *context, const cl_step *step)
{
    reading *job = context;
    cl_graph *graph = job->inquiry->graph;
    bool may_be_code = step->kind == CL_KIND_TASK || step->kind == CL_KIND_KERNEL ||
                       step->kind == CL_KIND_RANGE || step->kind == CL_KIND_RUNTIME_CALL;
    if (!step->gap && may_be_code) {
        cl_seen_step seen = cl_see_step(graph, step);
        if (!cl_vertex_at(graph, seen.vertex.top)->in_runtime)
            read_application_step(job, &seen);
    }
    bool is_over = step->start >= job->inquiry->window.stop && !job->open.wait;
    return cl_graph_rest(graph) && !is_over ? CL_CONTINUE : CL_STOP;
}

static void prepare(cl_inquiry *inquiry, cl_account *account)
{
    cl_graph *graph = inquiry->graph;
    const cl_traits *traits = &graph->profile->traits;
    reading job = {inquiry, account->state,
                   .has_streams = cl_run_uses(traits, CL_USES_GPU_STREAMS)};
    if (!job.has_streams && !cl_run_uses(traits, CL_USES_MAPPED_TASKS))
        return;
    if (cl_path_steps(inquiry->path, CL_PATH_APPLICATION, INT64_MIN, read_step, &job,
                      &graph->error))
        graph->failed = true;
    if (job.open.wait)
        close_bubble(&job, job.has_streams ? job.open.start : inquiry->window.stop);
    /* A single wait is no habit of the loop. */
    if (job.found->bubbles.count < 2)
        job.found->bubbles.count = 0;
}

/* Copies would be made without the wait too, so they are left to their own rule. */
static bool take(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    findings *found = account->state;
    int64_t middle = step->stretch.start + (step->stretch.stop - step->stretch.start) / 2;
    while (found->next < found->bubbles.count && found->bubbles.items[found->next].stop <= middle)
        found->next++;
    if (found->next == found->bubbles.count || middle < found->bubbles.items[found->next].start ||
        step->vertex.kind == CL_KIND_COPY || step->vertex.kind == CL_KIND_FILL)
        return false;
    bubble own = found->bubbles.items[found->next];
    bool is_serial = !step->gap && !step->vertex.in_runtime;
    uint32_t name = cl_names_of_text(&inquiry->names, is_serial ? "serial work after the wait"
                                                                : "launching again after the wait");
    cl_stretch stretch = step->stretch;
    stretch.id = cl_vertex_at(inquiry->graph, own.wait)->id;
    int64_t before = account->time;
    cl_charge_subject(inquiry, account, name, cl_subject_of(&inquiry->subjects, own.awaited),
                      stretch);
    found->serial_time += is_serial ? account->time - before : 0;
    return true;
}

/* The outermost call that is mostly this wait, such as aten::item around a driver's call. */
static cl_vertex_slot call_of(cl_graph *graph, const cl_vertex *wait)
{
    cl_vertex_slot call = wait->parent;
    for (cl_vertex_slot outer; (outer = cl_vertex_at(graph, call)->parent); call = outer) {
        const cl_vertex *vertex = cl_vertex_at(graph, outer);
        if (!vertex->parent || vertex->stop - vertex->start > 2 * (wait->stop - wait->start))
            break;
    }
    return call;
}

static void judge(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    cl_graph *graph = inquiry->graph;
    const findings *found = account->state;
    bool has_streams = cl_run_uses(&graph->profile->traits, CL_USES_GPU_STREAMS);
    cl_vertex wait = *cl_vertex_at(graph, cl_graph_slot(graph, verdict->link.id));
    verdict->link = (cl_stretch){wait.start, CL_MAX(wait.stop, verdict->link.stop), wait.id};
    verdict->has_backtrace = !verdict->subject.source;
    cl_say_name(&verdict->title,
                cl_vertex_name(graph, has_streams ? call_of(graph, &wait) : wait.top));
    cl_buffer_add_text(&verdict->title, " waits for ");
    cl_say_subject(inquiry, &verdict->title, verdict->subject);
    cl_buffer_add_text(&verdict->title, ", so nothing is launched ahead: that costs ");
    cl_say_cost(inquiry, &verdict->title, account->time);
    if (!has_streams && found->serial_time > account->time / 2)
        cl_buffer_add_text(&verdict->own_advice,
                           "Launch the next work before this wait, or wait for the previous "
                           "iteration's result, so that the serial work overlaps the tasks.");
}

static void free_state(void *state)
{
    cl_vec_free(&((findings *)state)->bubbles);
}

const cl_finding_rule cl_blocking_wait_rule = {
    .code = "blocking_wait",
    .extent = CL_LOOP_ONLY,
    .least_percent = 5,
    .keeps_costs = true,
    .prepare = prepare,
    .take = take,
    .state_size = sizeof(findings),
    .free_state = free_state,
    .judge = judge,
    .advice = {{CL_USES_PYTORCH, "Keep the value on the GPU, or read it (.item(), .cpu(), a print) "
                                 "less often or a step later."},
               {CL_USES_MAPPED_TASKS, "Pass the future to the tasks that need it, or wait for it "
                                      "less often or an iteration later."},
               {NULL, "Synchronise less often, or only after the next work has been queued."}},
};
