/* Waits that the path comes back through. Waiting for other tasks is how a program should spend
 * its time, so a wait costs only the part in which the path ran no application code. */
#include "analysis/findings/findings.h"
#include "analysis/scope/scan.h"
#include "base/sort.h"

enum { SHORTEST_WAIT_NS = 1000000 };

/* A step that is application code, or an unexplained gap, which may be. A thread's lack of a core
 * counts too, since no change to the wait would mend that. */
typedef struct {
    int64_t start;
    int64_t stop;
    int64_t before; /* the time of all such steps before it */
} useful_step;

typedef CL_VEC(useful_step) useful_steps;

static int64_t useful_time_before(const useful_steps *useful, int64_t time)
{
    size_t low = 0;
    size_t high = useful->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (useful->items[middle].start < time)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low)
        return 0;
    const useful_step *step = &useful->items[low - 1];
    return step->before + CL_MIN(step->stop, time) - step->start;
}

/* Charges the wait from which a step resumes, if there is one. */
static void charge_wait(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    cl_graph *graph = inquiry->graph;
    if (step->gap || cl_vertex_at(graph, step->vertex.top)->kind != CL_KIND_TASK ||
        !cl_scope_holds_node(&inquiry->window, cl_id_node(step->vertex.id)))
        return;
    cl_vertex_slot slot = cl_wait_before_step(graph, step);
    if (!slot || !cl_vertex_is_goal(graph, step->vertex.top))
        return;
    const cl_vertex *vertex = cl_vertex_at(graph, slot);
    cl_stretch wait = {vertex->start, vertex->stop, vertex->id};
    if (wait.stop - wait.start < SHORTEST_WAIT_NS)
        return;

    /* Tasks of one name may wait at the same time, which counts once. */
    uint32_t name = cl_names_of_vertex(&inquiry->names, step->vertex.top);
    const cl_charged *earlier = cl_account_entry(account, name);
    cl_stretch counted = cl_stretch_clip(inquiry, wait);
    if (earlier)
        counted.start = CL_MAX(counted.start, earlier->last.stop);
    int64_t useful = useful_time_before(account->state, counted.stop) -
                     useful_time_before(account->state, counted.start);
    if (counted.start < counted.stop)
        cl_charge(inquiry, account, name, counted.stop - counted.start - useful, wait);
}

static void watch(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    charge_wait(inquiry, step, account);
    cl_kind top = cl_vertex_at(inquiry->graph, step->vertex.top)->kind;
    bool is_code = !step->vertex.in_runtime &&
                   (top == CL_KIND_TASK || top == CL_KIND_KERNEL || top == CL_KIND_TARGET_TASK);
    bool is_excused = cl_gap_is_unexplained(step->gap) || step->gap == CL_GAP_DESCHEDULED;
    if (step->gap ? !is_excused : !is_code)
        return;
    useful_steps *useful = account->state;
    useful_step added = {step->stretch.start, step->stretch.stop, 0};
    if (useful->count)
        added.before =
            cl_vec_last(useful)->before + cl_vec_last(useful)->stop - cl_vec_last(useful)->start;
    cl_graph_allocated(inquiry->graph, cl_vec_push(useful, added));
}

static cl_visit note_wait(const cl_scanner *scanner, cl_scanned *scanned)
{
    cl_pairs *waits = scanner->context;
    const cl_interval *interval = &scanned->interval;
    if (cl_kind_is_wait(interval->kind) &&
        cl_vec_push(waits, (cl_pair){interval->stop, interval->id}))
        return cl_fail_memory(scanner->error);
    return CL_CONTINUE;
}

/* A wait that outlasts the window is resumed by a step that was not watched. So this looks up the
 * step at the end of each wait that is going on as the window stops. */
static void survey(cl_inquiry *inquiry, cl_account *account)
{
    cl_graph *graph = inquiry->graph;
    if (inquiry->window.stop == inquiry->path->stop)
        return;
    cl_scope last_instant = inquiry->window;
    last_instant.start = last_instant.stop - 1;
    cl_pairs waits = {0}; /* (when its task ran again, id) */
    cl_scan_visitor visitor = {.enter = note_wait, .contexts = {&waits}};
    if (cl_scan_in_order(graph->reader, &last_instant, &visitor, graph->progress, &graph->error))
        graph->failed = true;
    for (size_t i = 0; i < waits.count && cl_graph_rest(graph); i++) {
        const cl_vertex *next = cl_vertex_at(graph, cl_graph_slot(graph, waits.items[i].value) + 1);
        if (next->kind == CL_KIND_READY && next->start == waits.items[i].key)
            waits.items[i].key = next->stop;
    }
    cl_graph_allocated(graph, waits.count && cl_sort_pairs(waits.items, waits.count));
    for (size_t i = 0; i < waits.count && cl_graph_rest(graph); i++) {
        cl_seen_step step;
        if (cl_inquiry_step_at(inquiry, waits.items[i].key, &step))
            charge_wait(inquiry, &step, account);
    }
    cl_vec_free(&waits);
}

static void free_state(void *state)
{
    cl_vec_free((useful_steps *)state);
}

/* Waits of different tasks overlap, so only the worst task's are the cost. */
static void judge(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    verdict->cost = account->entries.items[0].time;
    verdict->has_backtrace = true;
    cl_buffer_printf(&verdict->title, "%s is blocked for %s while no task on the path runs",
                     cl_largest_name(inquiry, account), cl_duration_text(verdict->cost).text);
}

const cl_finding_rule cl_long_wait_rule = {
    .code = "long_wait",
    .extent = CL_RUN_ONLY,
    .least_percent = 10,
    .watch = watch,
    .survey = survey,
    .state_size = sizeof(useful_steps),
    .free_state = free_state,
    .judge = judge,
    .advice =
        {{CL_USES_MAPPED_TASKS, "Pass futures to the tasks that need them, and wait later or less "
                                "often, so that the runtime can work ahead."},
         {CL_USES_MPI,
          "Post receives early and wait for them late, and use fewer collectives and barriers."},
         {CL_USES_OPENMP, "Wait later or less often: use `nowait` and `depend` in place of "
                          "barriers and taskwaits."},
         {NULL, "Wait later or less often, so that other work can go on meanwhile."}},
};
