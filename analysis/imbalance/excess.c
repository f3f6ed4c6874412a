#include "analysis/imbalance/excess.h"

#include <assert.h>
#include <stdlib.h>

#include "analysis/path/path.h"

enum { NOISE_PART = 10 }; /* of an even share */

const char *const cl_excess_shape_words[CL_SHAPE_COUNT] = {"long_point", "piled_points",
                                                           "late_thread", "late_rank"};

static const cl_result_column columns[] = {
    {"round", CL_INTEGER_AT(cl_excess_row, round)},
    {"shape", CL_WORD_AT(cl_excess_row, shape, cl_excess_shape_words, CL_SHAPE_COUNT)},
    {"interval_id", CL_ID_AT(cl_excess_row, interval_id)},
    {"start_ns", CL_TIME_AT(cl_excess_row, start)},
    {"stop_ns", CL_TIME_AT(cl_excess_row, stop)},
    {"track_id", CL_ID_AT(cl_excess_row, track_id)},
    {"load_ns", CL_TIME_AT(cl_excess_row, load)},
    {"even_share_ns", CL_TIME_AT(cl_excess_row, even_share)},
    {"part_count", CL_INTEGER_AT(cl_excess_row, part_count)},
    {"straggler_part_count", CL_INTEGER_AT(cl_excess_row, straggler_part_count)},
    {"worker_count", CL_INTEGER_AT(cl_excess_row, worker_count)},
    {"peer_count", CL_INTEGER_AT(cl_excess_row, peer_count)},
    {0},
};

const cl_result_table cl_excess_table = {
    "imbalance_on_path", "the stretches of the path that sharing work evenly would save", columns,
    false};

static cl_visit add_step(void *context, const cl_step *step)
{
    cl_excess *excess = context;
    if (step->doubt == CL_DOUBT_BLIND)
        excess->hidden += cl_scope_overlap(&excess->loads->window, step->start, step->stop);
    if (step->gap || step->in_runtime || !step->interval_id)
        return CL_CONTINUE;
    cl_work_step own = {step->start, step->stop, step->interval_id};
    int status = cl_vec_push(&excess->by_id, (cl_pair){own.id, (int64_t)excess->steps.count}) ||
                 cl_vec_push(&excess->steps, own);
    return cl_graph_allocated(excess->loads->graph, status) ? CL_CONTINUE : CL_STOP;
}

void cl_excess_init(cl_excess *excess, cl_loads *loads, cl_pass_run *run)
{
    cl_graph *graph = loads->graph;
    *excess = (cl_excess){loads, run, .busy = {loads}};
    if (graph->failed || !loads->whole.count)
        return;
    cl_path path;
    if (cl_path_open(&path, graph->reader, &CL_WHOLE_RUN, 0, graph->progress, &graph->error) ||
        cl_path_steps(&path, CL_PATH_APPLICATION, INT64_MIN, add_step, excess, &graph->error))
        graph->failed = true;
    cl_path_close(&path);
    size_t count = excess->by_id.count;
    if (!cl_graph_allocated(graph, cl_sort_pairs(excess->by_id.items, count) ||
                                       cl_vec_resize(&excess->sums, count + 1)))
        return;
    for (size_t i = 0; i < count; i++) {
        const cl_work_step *step = &excess->steps.items[excess->by_id.items[i].value];
        excess->sums.items[i + 1] = cl_add_times(
            excess->sums.items[i], cl_scope_overlap(&loads->window, step->start, step->stop));
    }
}

void cl_excess_free(cl_excess *excess)
{
    cl_busy_free(&excess->busy);
    cl_vec_free(&excess->steps);
    cl_vec_free(&excess->by_id);
    cl_vec_free(&excess->sums);
    cl_vec_free(&excess->of_name);
}

static size_t first_from(const cl_excess *excess, int64_t id)
{
    return cl_pairs_lower_bound(excess->by_id.items, excess->by_id.count, id);
}

int64_t cl_path_time_in(const cl_excess *excess, const cl_load *load)
{
    if (!excess->sums.count)
        return 0;
    return excess->sums.items[first_from(excess, load->id + load->inner_count + 1)] -
           excess->sums.items[first_from(excess, load->id)];
}

void cl_path_steps_in(const cl_excess *excess, const cl_load *load, cl_work_steps *steps)
{
    const cl_pairs *by_id = &excess->by_id;
    for (size_t i = first_from(excess, load->id);
         i < by_id->count && by_id->items[i].key <= load->id + load->inner_count; i++)
        cl_graph_allocated(excess->loads->graph,
                           cl_vec_push(steps, excess->steps.items[by_id->items[i].value]));
}

bool cl_exceeds_share(int64_t time, int64_t even_share)
{
    return time - even_share > even_share / NOISE_PART;
}

int64_t cl_excess_add(cl_excess *excess, cl_excess_row round, uint32_t name, cl_work_step step,
                      int64_t time)
{
    assert(time > 0);
    const cl_scope *window = &excess->loads->window;
    time = CL_MIN(time, step.stop - step.start);
    round.interval_id = step.id;
    round.start = CL_MAX(step.stop - time, window->start);
    round.stop = CL_MIN(step.stop, window->stop);
    size_t names = CL_MAX(excess->of_name.count, (size_t)name + 1);
    if (round.start < round.stop &&
        cl_graph_allocated(excess->loads->graph, cl_vec_resize(&excess->of_name, names))) {
        cl_pass_add_row(excess->run, &cl_excess_table, &round);
        excess->of_name.items[name] =
            cl_add_times(excess->of_name.items[name], round.stop - round.start);
    }
    return time;
}
