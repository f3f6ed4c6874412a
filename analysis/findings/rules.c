/* The kinds of finding: which steps each takes, and what it says. docs/findings.md lists them. */
#include <inttypes.h>

#include "analysis/findings/findings.h"
#include "analysis/path/activity.h"
#include "base/text.h"

enum { SLOW_CALL_NS = 1000000 };

/* Charges a whole step to the name of an interval. */
static bool charge_to(cl_inquiry *inquiry, const cl_seen_step *step, cl_vertex_slot slot,
                      cl_account *account)
{
    cl_stretch stretch = step->stretch;
    stretch.id = cl_vertex_at(inquiry->graph, slot)->id;
    cl_charge(inquiry, account, cl_names_of_vertex(&inquiry->names, slot),
              stretch.stop - stretch.start, stretch);
    return true;
}

static const char *first_name(const cl_inquiry *inquiry, const cl_account *account)
{
    return cl_names_text(&inquiry->names, account->entries.items[0].name);
}

/* Such as "Copies take 2 s of the critical path". */
static void say_cost(cl_verdict *verdict, const char *subject)
{
    cl_buffer_printf(&verdict->title, "%s %s of the critical path", subject,
                     cl_duration_text(verdict->cost).text);
}

static void say_cost_and_name(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict,
                              const char *subject)
{
    say_cost(verdict, subject);
    const cl_charged *first = &account->entries.items[0];
    if (first->time > account->time / 2)
        cl_buffer_printf(&verdict->title, ", %s in %s",
                         first->time == account->time ? "all" : "mostly",
                         first_name(inquiry, account));
}

static bool take_mapper_call(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    for (cl_vertex_slot slot = step->gap ? 0 : step->slot; slot;) {
        const cl_vertex *vertex = cl_vertex_at(inquiry->graph, slot);
        if (vertex->kind == CL_KIND_MAPPER_CALL)
            return vertex->stop - vertex->start >= SLOW_CALL_NS &&
                   charge_to(inquiry, step, slot, account);
        slot = vertex->parent;
    }
    return false;
}

static void judge_mapper(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    say_cost_and_name(inquiry, account, verdict, "Slow mapper calls take");
}

static void judge_allocations(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    (void)inquiry;
    (void)account;
    say_cost(verdict, "Allocations wait for room in a full memory for");
}

static bool take_network(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    return step->gap == CL_GAP_NETWORK && charge_to(inquiry, step, step->vertex.top, account);
}

static void judge_network(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    (void)inquiry;
    say_cost(verdict, "Messages between nodes take");
    cl_buffer_printf(&verdict->title, ", %s each on average",
                     cl_duration_text(account->time / account->count).text);
}

/* A transfer that is ready and does not run is in its channel's queue. */
static bool take_transfer(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    bool is_transfer = step->vertex.kind == CL_KIND_COPY || step->vertex.kind == CL_KIND_FILL;
    return is_transfer && (!step->gap || step->gap == CL_GAP_DISPATCH) &&
           charge_to(inquiry, step, step->slot, account);
}

static void judge_transfers(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    (void)inquiry;
    (void)account;
    say_cost(verdict, "Copies and fills take");
}

static bool take_partition(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    return !step->gap && step->vertex.kind == CL_KIND_PARTITION &&
           charge_to(inquiry, step, step->slot, account);
}

static void judge_partitions(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    say_cost_and_name(inquiry, account, verdict, "Dependent partitioning takes");
}

static bool take_late_start(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    return step->gap == CL_GAP_UNKNOWN && step->stretch.start == inquiry->start &&
           charge_to(inquiry, step, step->vertex.top, account);
}

static void judge_late_start(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    (void)inquiry;
    cl_buffer_printf(&verdict->title, "The critical path begins %s into the run, on node %" PRId64,
                     cl_duration_text(verdict->cost).text,
                     cl_id_node(account->entries.items[0].example.id));
}

static bool take_unknown(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    return step->gap == CL_GAP_UNKNOWN && charge_to(inquiry, step, step->vertex.top, account);
}

static void judge_unknown(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    (void)account;
    say_cost(verdict, "The logs give no cause for");
    const char *advice = cl_traits_get(&inquiry->graph->profile->traits, CL_TRAIT_LOGGING_ADVICE);
    if (advice)
        verdict->advice = advice;
}

/* Every gap that is left is the runtime's latency. */
static bool take_runtime(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    if (step->gap) {
        cl_charge(inquiry, account, cl_names_of_text(&inquiry->names, "gaps between steps"),
                  step->stretch.stop - step->stretch.start, step->stretch);
        return true;
    }
    bool is_call_of_task = !cl_vertex_at(inquiry->graph, step->vertex.top)->in_runtime;
    return step->vertex.in_runtime &&
           charge_to(inquiry, step, is_call_of_task ? step->slot : step->vertex.top, account);
}

static void judge_runtime(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    say_cost_and_name(inquiry, account, verdict, "The runtime's own work takes");
    if (account->entries.items[0].largest > account->time / 5)
        verdict->advice = "Much of it is one long step, not a cost for each task, so look at that "
                          "step first. One-time set-up, the profiler's own start, or more "
                          "threads than cores can each cause one.";
}

/* Waits of different tasks overlap, so only the worst task's are the cost. */
static void judge_waits(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    verdict->cost = account->entries.items[0].time;
    verdict->has_backtrace = true;
    cl_buffer_printf(&verdict->title, "%s is blocked for %s while no task on the path runs",
                     first_name(inquiry, account), cl_duration_text(verdict->cost).text);
}

static void judge_device_waits(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    verdict->cost = CL_MIN(account->time, inquiry->stop - inquiry->start);
    cl_buffer_printf(&verdict->title, "The host waits for devices for %s%s",
                     cl_duration_text(account->time).text,
                     account->count > 1 ? ", summed over its waits" : "");
}

/* Names run side by side and inside each other, so only the worst one's gain is the cost. */
static void judge_imbalance(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    verdict->cost = CL_MIN(account->entries.items[0].time, inquiry->stop - inquiry->start);
    cl_buffer_printf(&verdict->title, "Sharing %s evenly would save up to %s",
                     first_name(inquiry, account), cl_duration_text(verdict->cost).text);
}

static void judge_idleness(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    cl_buffer_printf(&verdict->title, "The average %s is idle or waits for %s of the run",
                     first_name(inquiry, account), cl_duration_text(verdict->cost).text);
}

static bool take_activity(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account,
                          cl_activity wanted)
{
    return cl_activity_of(&inquiry->names, step->slot, step->gap) == wanted &&
           charge_to(inquiry, step, step->slot, account);
}

static bool take_cpu(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    if (!step->gap || cl_activity_of(&inquiry->names, step->slot, step->gap) != CL_ACTIVITY_CPU)
        return take_activity(inquiry, step, account, CL_ACTIVITY_CPU);
    cl_charge(inquiry, account, cl_names_of_text(&inquiry->names, "code between operators"),
              step->stretch.stop - step->stretch.start, step->stretch);
    return true;
}

static void judge_cpu(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    say_cost_and_name(inquiry, account, verdict, "The CPU, not the GPU, takes");
}

static bool take_communication(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    return take_activity(inquiry, step, account, CL_ACTIVITY_COMMUNICATION);
}

static void judge_communication(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    say_cost_and_name(inquiry, account, verdict, "Communication takes");
}

static bool take_launch_delay(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    return take_activity(inquiry, step, account, CL_ACTIVITY_LAUNCH);
}

static void judge_launch_delay(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    (void)inquiry;
    (void)account;
    say_cost(verdict, "Delays before GPU work starts take");
}

const cl_finding_rule cl_finding_rules[] = {
    {"cpu_bound", CL_USES_GPU_STREAMS, .least_percent = 20, .take = take_cpu, .judge = judge_cpu,
     .advice = {{CL_USES_PYTORCH,
                 "Profile after the warm-up. Then give each launch more work, with larger batches, "
                 "torch.compile or CUDA graphs, load data in workers, and synchronise less often."},
                {NULL, "Give each launch more work, and synchronise less often."}}},
    {"communication", CL_USES_GPU_STREAMS, .least_percent = 5, .take = take_communication,
     .judge = judge_communication,
     .advice = {{NULL, "Overlap collectives with computation, or send less. A collective also "
                       "lasts until its slowest rank arrives, so compare the ranks."}}},
    {"launch_delay", CL_USES_GPU_STREAMS, .least_percent = 5, .take = take_launch_delay,
     .judge = judge_launch_delay,
     .advice = {{NULL,
                 "Launch fewer and longer kernels: fuse them, or replay them as a CUDA graph."}}},
    {"slow_mapper_call", .least_percent = 1, .take = take_mapper_call, .judge = judge_mapper,
     .advice = {{CL_USES_MAPPED_TASKS,
                 "Cache what the mapper works out, such as its queries of the machine and its "
                 "instances. Mark ranges inside the call to see which part is slow."},
                {NULL, "Cache what these calls work out."}}},
    {"deferred_allocation", .least_percent = 1, .take = cl_take_allocation,
     .judge = judge_allocations,
     .advice = {{CL_USES_MAPPED_TASKS, "Give that memory more room (-ll:csize, -ll:fsize), or have "
                                       "the mapper reuse instances and release them sooner."},
                {NULL, "Give that memory more room, or release what it holds sooner."}}},
    {"late_messages", .least_percent = 5, .take = take_network, .judge = judge_network,
     .advice = {{NULL,
                 "Keep dependent work on one node, and check that the network's threads have cores "
                 "of their own. Any skew left between the clocks is part of this figure."}}},
    {"copies", .least_percent = 5, .take = take_transfer, .judge = judge_transfers,
     .advice = {{CL_USES_MAPPED_TASKS,
                 "Map tasks where their data already is, ask only for the fields that they use, "
                 "and discard contents that they overwrite."},
                {CL_USES_PYTORCH, "Keep tensors on the device. Copy from pinned memory, with "
                                  "non_blocking=True, on a stream of its own."},
                {CL_USES_OPENMP, "Keep data on the device between regions with `target data`, and "
                                 "map `to` or `from` alone where one is enough."},
                {NULL,
                 "Move less data, or start each transfer early enough to overlap other work."}}},
    {"partitioning", .least_percent = 5, .take = take_partition, .judge = judge_partitions,
     .advice = {{CL_USES_MAPPED_TASKS,
                 "Compute each partition once and reuse it. Where the pieces are regular, an equal "
                 "or restricted partition reads no field."},
                {NULL, "Compute each partition once and reuse it."}}},
    {"late_start", .least_percent = 10, .take = take_late_start, .judge = judge_late_start,
     .advice = {{CL_USES_WORKERS,
                 "Nothing is logged before that step. Look at how the job is launched, and at what "
                 "the program does before it starts the runtime."},
                {NULL, "Nothing in the trace leads to that step. Look at what ran before it on "
                       "other threads, or before tracing began."}}},
    {"unexplained_time", .least_percent = 10, .take = take_unknown, .judge = judge_unknown,
     .advice =
         {{NULL,
           "Look at the import's warnings: a log that is cut short leaves waits with no cause."}}},
    {"runtime_overhead", CL_USES_WORKERS, .least_percent = 10, .take = take_runtime,
     .judge = judge_runtime,
     .advice = {{CL_USES_MAPPED_TASKS, "Launch fewer and longer tasks, use index launches, trace "
                                       "loops that repeat, or add utility processors (-ll:util)."},
                {CL_USES_OPENMP, "Make fewer and longer tasks and parallel regions, and run no "
                                 "more threads than there are cores."},
                {NULL, "Hand over the work in fewer and longer pieces, and run no more threads "
                       "than there are cores."}}},
    {"long_wait", .is_symptom = true, .least_percent = 10, .take = cl_take_wait,
     .judge = judge_waits,
     .advice =
         {{CL_USES_MAPPED_TASKS, "Pass futures to the tasks that need them, and wait later or less "
                                 "often, so that the runtime can work ahead."},
          {CL_USES_MPI,
           "Post receives early and wait for them late, and use fewer collectives and barriers."},
          {CL_USES_OPENMP, "Wait later or less often: use `nowait` and `depend` in place of "
                           "barriers and taskwaits."},
          {NULL, "Wait later or less often, so that other work can go on meanwhile."}}},
    {"device_wait", CL_USES_OPENMP, .is_symptom = true, .least_percent = 1,
     .survey = cl_survey_device_waits, .judge = judge_device_waits,
     .advice = {{NULL, "Give the host work to do meanwhile, with `nowait` and `depend`, and move "
                       "less data. Device times are as the host saw them."}}},
    {"load_imbalance", CL_USES_WORKERS, .is_symptom = true, .least_percent = 5,
     .survey = cl_survey_imbalance, .judge = judge_imbalance,
     .advice = {{CL_USES_MPI, "Share the work more evenly among ranks and threads. `critline "
                              "imbalance` lists the stragglers."},
                {CL_USES_OPENMP,
                 "Hand out the work in smaller pieces, the longest first, as with "
                 "`schedule(dynamic)` or tasks. `critline imbalance` lists the stragglers."},
                {NULL, "Cut the data by the work that each piece takes, or into more pieces than "
                       "there are processors. `critline imbalance` lists the stragglers."}}},
    {"idle_processors", CL_USES_WORKERS, .is_symptom = true, .least_percent = 50,
     .survey = cl_survey_idleness, .judge = judge_idleness,
     .advice = {{NULL, "Shorten or split the path's longest steps, so that more work is ready at "
                       "once, or run on fewer processors."}}},
    {0},
};
