#include "analysis/compare/loop_costs.h"

#include <stdlib.h>

#include "analysis/findings/loop/loop.h"

/* Stored results are not trusted, so a time is kept to what a profile can hold. */
static int64_t length_of(const cl_iteration *iteration)
{
    return CL_MAX(CL_MIN(iteration->stop - iteration->start, CL_MAX_TIME), 0);
}

/* The same iterations as the report judges, since the costs are the report's. */
static int choose_iterations(cl_loop_costs *loop, const cl_scope *scope)
{
    const cl_iteration *list = loop->iterations.list.items;
    for (size_t i = 0; i < loop->iterations.list.count; i++) {
        if (list[i].class == CL_WARM_UP || list[i].start < scope->start ||
            list[i].stop > scope->stop)
            continue;
        if (!loop->lengths.times.count)
            loop->first = loop->typical = (int64_t)i;
        if (cl_vec_push(&loop->lengths.times, length_of(&list[i])))
            return -1;
    }
    if (loop->lengths.times.count < 2)
        return 0;
    loop->lengths.count = (int64_t)loop->lengths.times.count;
    cl_timings_sum_up(&loop->lengths);
    int64_t median = loop->lengths.median;
    for (int64_t i = loop->first; i < loop->first + loop->lengths.count; i++) {
        if (llabs(length_of(&list[i]) - median) < llabs(length_of(&list[loop->typical]) - median))
            loop->typical = i;
    }
    return 0;
}

static int add_cost(cl_loop_costs *loop, const cl_iteration_cost *row)
{
    int64_t first = loop->iterations.first_index + loop->first;
    if (row->iteration < first || row->iteration >= first + loop->lengths.count || row->time <= 0)
        return 0;
    cl_loop_cost cost = {
        .iteration = row->iteration - loop->iterations.first_index,
        .time = CL_MIN(row->time, CL_MAX_TIME),
        .interval_id = row->interval_id,
    };
    cost.cause = cl_intern_add_text(&loop->texts, row->cause);
    cost.name = cl_intern_add_text(&loop->texts, row->name);
    cost.source = row->source ? cl_intern_add_text(&loop->texts, row->source) : 0;
    if (!cost.cause || !cost.name || (row->source && !cost.source))
        return -1;
    return cl_vec_push(&loop->costs, cost);
}

int cl_loop_costs_read(const cl_profile *profile, const cl_scope *scope, cl_progress *progress,
                       cl_loop_costs *loop, cl_error *error)
{
    *loop = (cl_loop_costs){0};
    if (cl_iterations_get(profile, scope, progress, &loop->iterations, error))
        return -1;
    if (choose_iterations(loop, scope))
        return cl_fail_memory(error);
    if (!loop->lengths.count)
        return 0;
    cl_results results = {0};
    int found = cl_results_open(profile, "findings", scope, 0, progress, &results, error) ? -1 : 1;
    for (int64_t number = 1; found > 0; number++) {
        cl_iteration_cost row;
        found = cl_results_row(&results, &cl_iteration_cost_table, number, &row, error);
        if (found > 0 && add_cost(loop, &row))
            found = cl_fail_memory(error);
    }
    cl_results_close(&results);
    return found;
}

void cl_loop_costs_free(cl_loop_costs *loop)
{
    cl_iterations_free(&loop->iterations);
    cl_vec_free(&loop->lengths.times);
    cl_intern_free(&loop->texts);
    cl_vec_free(&loop->costs);
}
