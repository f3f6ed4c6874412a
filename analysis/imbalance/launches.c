/* Each index launch, across its tasks. A launch is judged whole, wherever the window's edges fall.
 * Its gain is the tail of its straggler, and a window gets the part of that tail which lies in it.
 */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "analysis/imbalance/excess.h"
#include "base/sort.h"

enum { MOST_LISTED = 1000 };

typedef struct {
    cl_spread tasks;
    const cl_load *straggler;
    int64_t gain;
    int64_t path_gain;
    size_t last; /* its latest task, as a place among the loads, from 1 */
} launch;

typedef CL_VEC(launch) launch_list;

/* For each load, the task before it in its launch, as a place from 1. */
typedef CL_VEC(uint32_t) task_chain;

/* A launch's kernels are compared apart from the tasks that started them. */
static void group_tasks(const cl_loads *loads, launch_list *launches, task_chain *chain)
{
    cl_map places[2] = {0};
    cl_graph_allocated(loads->graph, cl_vec_resize(chain, loads->whole.count));
    for (size_t i = 0; i < loads->whole.count && cl_graph_rest(loads->graph); i++) {
        const cl_load *load = &loads->whole.items[i];
        if (!load->launch)
            continue;
        cl_map *known = &places[load->kind == CL_KIND_KERNEL];
        uint32_t place = cl_map_get(known, load->launch);
        if (!place) {
            place = (uint32_t)launches->count + 1;
            if (!cl_graph_allocated(loads->graph,
                                    cl_vec_push(launches, (launch){.straggler = load}) ||
                                        cl_map_put(known, load->launch, place)))
                break;
        }
        launch *own = &launches->items[place - 1];
        chain->items[i] = (uint32_t)own->last;
        own->last = i + 1;
        cl_spread_add(&own->tasks, load->running);
        if (load->running > own->straggler->running)
            own->straggler = load;
    }
    cl_map_free(&places[0]);
    cl_map_free(&places[1]);
}

/* With more tasks than processors, the others fill the time that a long one takes. */
static int64_t gain_of(const launch *own, int64_t processors)
{
    double waves = fmax((double)own->tasks.count / (double)CL_MAX(processors, 1), 1);
    double gain = (double)own->tasks.most - own->tasks.mean * waves;
    return gain > 0 && cl_spread_is_uneven(&own->tasks) ? llround(gain) : 0;
}

typedef CL_VEC(const cl_load *) task_list;

static int compare_workers(const void *left, const void *right)
{
    const cl_load *a = *(const cl_load *const *)left;
    const cl_load *b = *(const cl_load *const *)right;
    return a->worker != b->worker ? CL_COMPARE(a->worker, b->worker) : CL_COMPARE(a->id, b->id);
}

static bool list_tasks(const cl_loads *loads, const launch *own, const task_chain *chain,
                       task_list *tasks)
{
    tasks->count = 0;
    for (size_t place = own->last; place; place = chain->items[place - 1]) {
        if (!cl_graph_allocated(loads->graph, cl_vec_push(tasks, &loads->whole.items[place - 1])))
            return false;
    }
    if (tasks->count > 1)
        qsort((void *)tasks->items, tasks->count, sizeof(const cl_load *), compare_workers);
    return tasks->count > 1;
}

static void judge_launches(cl_excess *excess, launch_list *launches, const task_chain *chain)
{
    const cl_loads *loads = excess->loads;
    task_list tasks = {0};
    cl_map peers = {0}; /* how many workers there are of each sort */
    for (size_t i = 0; i < loads->workers.count; i++) {
        uint32_t sort = loads->workers.items[i].sort;
        cl_graph_allocated(loads->graph, cl_map_put(&peers, sort, cl_map_get(&peers, sort) + 1));
    }
    for (size_t i = 0; i < launches->count && cl_graph_rest(loads->graph); i++) {
        launch *own = &launches->items[i];
        uint32_t sort = loads->workers.items[own->straggler->worker].sort;
        int64_t stop = own->straggler->stop;
        int64_t tail = stop - gain_of(own, cl_map_get(&peers, sort));
        own->gain = cl_scope_overlap(loads->scope, tail, stop);
        if (list_tasks(loads, own, chain, &tasks))
            own->path_gain =
                cl_find_launch_excess(excess, tasks.items, tasks.count, cl_map_get(&peers, sort));
        own->gain = CL_MAX(own->gain, own->path_gain);
    }
    cl_vec_free(&tasks);
    cl_map_free(&peers);
}

static int compare_ends(const void *left, const void *right)
{
    const cl_load *a = ((const launch *)left)->straggler;
    const cl_load *b = ((const launch *)right)->straggler;
    return a->stop != b->stop ? CL_COMPARE(b->stop, a->stop) : CL_COMPARE(a->id, b->id);
}

/* Tails that overlap, as those of shards do, can be saved only once. So they are joined, from the
 * last to the first. */
static void sum_by_name(const cl_scope *scope, launch_list *launches, cl_launch_sum *sums)
{
    qsort(launches->items, launches->count, sizeof(launch), compare_ends);
    for (size_t i = 0; i < launches->count; i++) {
        const launch *own = &launches->items[i];
        const cl_load *straggler = own->straggler;
        cl_launch_sum *sum = &sums[straggler->name];
        sum->count +=
            own->tasks.count > 1 && cl_scope_holds_time(scope, straggler->start, straggler->stop);
        if (!own->gain)
            continue;
        int64_t stop = CL_MIN(straggler->stop, scope->stop);
        if (!sum->uneven_count++)
            sum->counted_from = stop;
        int64_t tail = stop - own->gain;
        sum->gain += CL_MAX(CL_MIN(sum->counted_from, stop) - tail, 0);
        sum->counted_from = CL_MIN(sum->counted_from, tail);
        if (own->gain > sum->worst_gain) {
            sum->worst_gain = own->gain;
            sum->straggler = straggler;
        }
    }
}

static int compare_ids(const void *left, const void *right)
{
    return CL_COMPARE(((const launch *)left)->straggler->id,
                      ((const launch *)right)->straggler->id);
}

static int compare_gains(const void *left, const void *right)
{
    const launch *a = left;
    const launch *b = right;
    return a->gain != b->gain ? CL_COMPARE(b->gain, a->gain) : compare_ids(a, b);
}

static json_t *describe_launch(const cl_loads *loads, const launch *own)
{
    const cl_load *straggler = own->straggler;
    return json_pack("{sosssososIsIso}", "name",
                     cl_json_text(cl_names_text(&loads->names, straggler->name)), "kind",
                     cl_kind_name(straggler->kind), "operation",
                     json_sprintf("%" PRIu64, straggler->launch), "tasks",
                     cl_spread_json(&own->tasks), "gain_ns", (json_int_t)own->gain, "path_gain_ns",
                     (json_int_t)own->path_gain, "straggler", cl_load_json(loads, straggler));
}

json_t *cl_launches_json(cl_excess *excess, cl_launch_sum *sums)
{
    const cl_loads *loads = excess->loads;
    task_chain chain = {0};
    json_t *list = json_array();
    launch_list launches = {0};
    group_tasks(loads, &launches, &chain);
    if (launches.count) {
        judge_launches(excess, &launches, &chain);
        sum_by_name(loads->scope, &launches, sums);
        qsort(launches.items, launches.count, sizeof(launch), compare_ids);
        for (const launch *own = launches.items; own < launches.items + launches.count; own++) {
            if (own->gain)
                cl_pass_add_fact(excess->run, own->straggler->id, own->gain);
        }
        qsort(launches.items, launches.count, sizeof(launch), compare_gains);
    }
    for (size_t i = 0; i < CL_MIN(launches.count, MOST_LISTED) && launches.items[i].gain; i++)
        cl_graph_allocated(loads->graph,
                           json_array_append_new(list, describe_launch(loads, &launches.items[i])));
    cl_vec_free(&chain);
    cl_vec_free(&launches);
    return list;
}
