/* The excess of an index launch, whose points may differ in length or be piled on few workers. */
#include <assert.h>
#include <stdlib.h>

#include "analysis/imbalance/excess.h"

/* How a launch's points lie on the workers. */
typedef struct {
    cl_excess_row round;
    uint32_t busiest;
    int64_t total;
    int64_t start;
    int64_t stop;
} placement;

static placement place_points(const cl_load *const *tasks, size_t count)
{
    placement all = {.round.part_count = (int64_t)count, .start = INT64_MAX, .stop = INT64_MIN};
    for (size_t first = 0, end = 0; first < count; first = end) {
        int64_t load = 0;
        for (; end < count && tasks[end]->worker == tasks[first]->worker; end++) {
            load = cl_add_times(load, tasks[end]->running);
            all.start = CL_MIN(all.start, tasks[end]->start);
            all.stop = CL_MAX(all.stop, tasks[end]->stop);
        }
        all.total = cl_add_times(all.total, load);
        all.round.worker_count++;
        if (load > all.round.load) {
            all.round.load = load;
            all.round.straggler_part_count = (int64_t)(end - first);
            all.busiest = tasks[first]->worker;
        }
    }
    return all;
}

/* An even share is what a worker would have if the points were alike and spread as well as whole
 * points can be. So five points on four workers are not uneven. */
static void judge_placement(cl_excess_row *round, int64_t total, int64_t peers)
{
    round->peer_count = CL_MAX(peers, round->worker_count);
    int64_t fair_count = (round->part_count + round->peer_count - 1) / round->peer_count;
    int64_t mean = total / round->part_count;
    round->even_share = mean * fair_count;
    int64_t of_extra_points = mean * (round->straggler_part_count - fair_count);
    bool is_piled = of_extra_points > (round->load - round->even_share) / 2;
    round->shape = is_piled ? CL_SHAPE_PILED_POINTS : CL_SHAPE_LONG_POINT;
}

static int compare_steps(const void *left, const void *right)
{
    return CL_COMPARE(((const cl_work_step *)right)->start, ((const cl_work_step *)left)->start);
}

/* Takes `time` from the end of the path's steps in the launch. Returns the part in the window. */
static int64_t take_from_end(cl_excess *excess, cl_excess_row round, uint32_t name,
                             cl_work_steps *steps, int64_t time)
{
    int64_t in_window = 0;
    round.round = ++excess->round_count;
    qsort(steps->items, steps->count, sizeof(cl_work_step), compare_steps);
    for (size_t i = 0; i < steps->count && time > 0; i++) {
        cl_work_step step = steps->items[i];
        int64_t taken = cl_excess_add(excess, round, name, step, time);
        in_window += cl_scope_overlap(&excess->loads->window, step.stop - taken, step.stop);
        time -= taken;
    }
    return in_window;
}

int64_t cl_find_launch_excess(cl_excess *excess, const cl_load *const *tasks, size_t count,
                              int64_t peers)
{
    assert(count > 0);
    placement all = place_points(tasks, count);
    cl_excess_row *round = &all.round;
    judge_placement(round, all.total, peers);
    if (!cl_exceeds_share(round->load, round->even_share))
        return 0;
    round->track_id = excess->loads->workers.items[all.busiest].track_id;
    cl_work_steps steps = {0};
    for (size_t i = 0; i < count; i++)
        cl_path_steps_in(excess, tasks[i], &steps);
    int64_t on_path = 0;
    for (size_t i = 0; i < steps.count; i++)
        on_path = cl_add_times(on_path, steps.items[i].stop - steps.items[i].start);
    on_path = CL_MIN(on_path, round->load);
    int64_t in_window = 0;
    if (steps.count && cl_exceeds_share(on_path, round->even_share)) {
        /* Work can only move to workers that had nothing else to do meanwhile. */
        int64_t room = cl_mean_idle_time(&excess->busy, all.busiest, all.start, all.stop);
        in_window = take_from_end(excess, *round, tasks[0]->name, &steps,
                                  CL_MIN(on_path - round->even_share, room));
    }
    cl_vec_free(&steps);
    return in_window;
}
