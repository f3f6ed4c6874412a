#include "analysis/what_if/moving/moving.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/what_if/moving/queues.h"
#include "analysis/what_if/moving/schedule.h"

/* Shares of the run, as its parts. A policy fits if with no change it comes as close as this. */
enum { CLOSE_FIT = 100, FAIR_FIT = 20 };

typedef struct {
    cl_plan plan;
    cl_queues queues; /* if its seats are processors */
    int64_t start;
    int64_t length; /* of the recorded run */
    cl_moved_run *moved;
} trials;

typedef struct {
    cl_finish finish;
    int64_t misfit; /* how far from the recorded end it is with no change */
    int64_t mark_delays[CL_MARKS];
} outcome;

/* A change to a play of that length, as the same share of the recorded run. */
static int64_t in_proportion(const trials *all, int64_t change, int64_t played)
{
    long double scaled = played > 0 ? (long double)change * all->length / played : change;
    return llroundl(fmaxl(fminl(scaled, 4 * CL_MAX_TIME), -4 * CL_MAX_TIME));
}

static outcome try_policy(trials *all, cl_policy policy)
{
    cl_finish unchanged = cl_plan_play(&all->plan, policy, false);
    int64_t played = unchanged.time - all->start;
    outcome found = {cl_plan_play(&all->plan, policy, true), .misfit = llabs(played - all->length)};
    int64_t change = in_proportion(all, found.finish.time - unchanged.time, played);
    found.finish.time = cl_bounded_time(all->start + all->length + change);
    for (size_t i = 0; i < CL_MARKS; i++)
        found.mark_delays[i] =
            in_proportion(all, found.finish.marks[i] - unchanged.marks[i], played);
    return found;
}

static void allow_for(cl_moved_run *moved, int64_t time, int64_t *width)
{
    moved->end.low = CL_MIN(moved->end.low, time);
    moved->end.high = CL_MAX(moved->end.high, time);
    *width = CL_MAX(*width, llabs(time - moved->end.likely));
}

/* A processor takes its ready tasks in any order. Whether another of its group could have taken
 * them is not logged, but it can be so only if that would have made no difference to the recorded
 * run. */
static void try_other_processors(trials *all)
{
    if (!all->queues.may_share)
        return;
    outcome shared = try_policy(all, (cl_policy){.taking = CL_TAKES_STOLEN});
    if (shared.misfit <= all->length / CLOSE_FIT)
        allow_for(all->moved, shared.finish.time, &all->moved->widths.processors);
}

static void try_other_threads(trials *all, cl_policy likely)
{
    const cl_plan *plan = &all->plan;
    cl_moved_run *moved = all->moved;
    cl_policy rigid = {CL_TAKES_EARLIEST, CL_LOCKS_AS_RECORDED, CL_SHARES_NO_LOOPS};
    allow_for(moved, try_policy(all, rigid).finish.time, &moved->widths.order);
    for (size_t i = 1; i < plan->loops.loops.count; i++) {
        if (plan->loops.loops.items[i].schedule == CL_LOOP_UNKNOWN)
            likely.sharing = CL_SHARES_ALL_LOOPS;
    }
    if (likely.sharing == CL_SHARES_ALL_LOOPS)
        allow_for(moved, try_policy(all, likely).finish.time, &moved->widths.schedule);
}

/* Threads steal tasks from the far end of each other's queues. For locks, the first way that fits
 * the recorded run is taken; their recorded order suits only tasks that run in about their own. */
static outcome try_likely_policy(trials *all, cl_policy *policy)
{
    bool of_processors = all->plan.seating.of_processors;
    *policy = (cl_policy){.taking = of_processors ? CL_TAKES_OWN : CL_TAKES_STOLEN};
    outcome found = try_policy(all, *policy);
    while (all->plan.locks.count > 1 && found.misfit > all->length / FAIR_FIT &&
           policy->locking != CL_LOCKS_AS_RECORDED) {
        if (++policy->locking == CL_LOCKS_AS_RECORDED)
            policy->taking = CL_TAKES_EARLIEST;
        found = try_policy(all, *policy);
    }
    return found;
}

/* Returns false if the plan is no better a guide than the replay. */
static bool try_policies(trials *all, int64_t unmoved_end)
{
    cl_moved_run *moved = all->moved;
    cl_policy policy;
    outcome likely = try_likely_policy(all, &policy);
    *moved = (cl_moved_run){cl_estimate_shift((cl_estimate){0}, likely.finish.time),
                            .last = likely.finish.top};
    memcpy(moved->mark_delays, likely.mark_delays, sizeof moved->mark_delays);
    moved->widths.of_processors = all->plan.seating.of_processors;
    /* If it does not fit, something that the plan lacks kept the work in its place, and may do so
     * again. And where a new order only does harm, the program may well keep the old one. */
    bool fits = likely.misfit <= all->length / FAIR_FIT;
    if (!fits || unmoved_end < likely.finish.time)
        allow_for(moved, unmoved_end, &moved->widths.order);
    if (all->plan.seating.of_processors)
        try_other_processors(all);
    else
        try_other_threads(all, policy);
    return fits || !all->plan.seating.of_processors;
}

bool cl_move_work(cl_replay *replay, cl_gate *gate, int64_t start, int64_t stop,
                  cl_moved_run *moved)
{
    cl_graph *graph = replay->changes->graph;
    trials all = {.start = start, .length = stop - start, .moved = moved};
    if (cl_run_reorders_tasks(graph->profile))
        all.queues = cl_queues_survey(replay, gate);
    cl_vec_free(&replay->gates);
    if (!all.queues.may_reorder && !all.queues.may_share && !cl_run_has_moving_work(graph))
        return false;
    cl_progress_stage(graph->progress, "Moving work to free processors");
    cl_progress_begin(graph->progress, graph->profile->interval_count);
    cl_plan_make(&all.plan, replay, gate);
    bool is_moved = !graph->failed && all.plan.ends.count && try_policies(&all, replay->end.likely);
    cl_plan_free(&all.plan);
    return is_moved && !graph->failed;
}
