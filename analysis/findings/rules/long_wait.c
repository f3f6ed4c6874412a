/* Waits that the path comes back through. Waiting for other tasks is how a program should spend
 * its time, so a wait costs only the part in which the path ran no application code. */
#include "analysis/findings/findings.h"
#include "analysis/findings/outlasting.h"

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

static void charge_wait(cl_inquiry *inquiry, cl_vertex_slot slot, cl_account *account)
{
    cl_graph *graph = inquiry->graph;
    cl_vertex_slot top = cl_vertex_at(graph, slot)->top;
    if (!slot || cl_vertex_at(graph, top)->kind != CL_KIND_TASK || !cl_vertex_is_goal(graph, top))
        return;
    const cl_vertex *vertex = cl_vertex_at(graph, slot);
    cl_stretch wait = {vertex->start, vertex->stop, vertex->id};
    if (wait.stop - wait.start < SHORTEST_WAIT_NS)
        return;

    /* Tasks of one name may wait at the same time, which counts once. */
    uint32_t name = cl_names_of_vertex(&inquiry->names, top);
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
    cl_kind top = cl_vertex_at(inquiry->graph, step->vertex.top)->kind;
    if (!step->gap && top == CL_KIND_TASK &&
        cl_scope_holds_node(&inquiry->window, cl_id_node(step->vertex.id)))
        charge_wait(inquiry, cl_wait_before_step(inquiry->graph, step), account);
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

/* A wait that outlasts the window is resumed by a step that was not watched. */
static void survey(cl_inquiry *inquiry, cl_account *account)
{
    cl_wait_slots waits = {0};
    cl_list_outlasting_waits(inquiry->graph, inquiry->path, &inquiry->window, &waits);
    for (size_t i = 0; i < waits.count && cl_graph_rest(inquiry->graph); i++)
        charge_wait(inquiry, waits.items[i], account);
    cl_vec_free(&waits);
}

static void free_state(void *state)
{
    cl_vec_free((useful_steps *)state);
}

/* Waits of different tasks overlap, so only the worst task's are the cost. */
static void judge(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    /* In a hole of a cut's path a task may well have run. */
    verdict->cost =
        inquiry->path->heads[CL_PATH_FULL].left_out ? 0 : account->entries.items[0].time;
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
