/* How iterations are stored and read again, and what is asked of a list of them. */
#include "analysis/iterations/iterations.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/passes/results.h"
#include "base/sort.h"

const char *const cl_iteration_class_words[CL_ITERATION_CLASSES] = {"warm-up", "steady", "slow"};

static const cl_result_column iteration_columns[] = {
    {"iteration", CL_INTEGER_AT(cl_iteration, index)},
    {"start_ns", CL_TIME_AT(cl_iteration, start)},
    {"stop_ns", CL_TIME_AT(cl_iteration, stop)},
    {"class", CL_WORD_AT(cl_iteration, class, cl_iteration_class_words, CL_ITERATION_CLASSES)},
    {0},
};

const cl_result_table cl_iteration_table = {
    "iterations", "the turns of the main loop, from 0, each with its class", iteration_columns,
    false};

typedef struct {
    const char *found_by;
    int64_t median;
    int64_t mean;
    int64_t slow_period;
    bool drifts;
    int64_t first_index;
    int64_t run_count;
    bool are_unknown;
} loop_row;

static const cl_result_column loop_columns[] = {
    {"found_by", CL_OPTIONAL_TEXT_AT(loop_row, found_by)},
    {"median_ns", CL_TIME_AT(loop_row, median)},
    {"mean_ns", CL_TIME_AT(loop_row, mean)},
    {"slow_period", CL_ID_AT(loop_row, slow_period)},
    {"drifts", CL_FLAG_AT(loop_row, drifts)},
    {"first_index", CL_TIME_AT(loop_row, first_index)},
    {"run_count", CL_TIME_AT(loop_row, run_count)},
    {"unknown", CL_FLAG_AT(loop_row, are_unknown)},
    {0},
};

const cl_result_table cl_loop_table = {"loop", NULL, loop_columns, false};

void cl_iterations_write(const cl_iterations *iterations, const char *found_by, cl_pass_run *run)
{
    for (size_t i = 0; i < iterations->list.count; i++)
        cl_pass_add_row(run, &cl_iteration_table, &iterations->list.items[i]);
    cl_pass_add_row(run, &cl_loop_table,
                    &(loop_row){found_by, iterations->median, iterations->mean,
                                iterations->slow_period, iterations->drifts,
                                iterations->first_index, iterations->run_count,
                                iterations->are_unknown});
}

/* Callers count on what the header promises, so a stored file is held to it. */
static bool follows(const cl_iterations *iterations, const cl_iteration *next)
{
    const cl_iteration *last = iterations->list.count ? cl_vec_last(&iterations->list) : NULL;
    return next->index == iterations->first_index + (int64_t)iterations->list.count &&
           next->start <= next->stop &&
           (!last || (next->start == last->stop &&
                      (next->class != CL_WARM_UP || last->class == CL_WARM_UP)));
}

static int read_rows(cl_results *results, const cl_profile *profile, cl_iterations *iterations,
                     cl_error *error)
{
    loop_row loop;
    int found = cl_results_row(results, &cl_loop_table, 1, &loop, error);
    if (found <= 0)
        return found;
    *iterations = (cl_iterations){.first_index = loop.first_index,
                                  .run_count = loop.run_count,
                                  .are_unknown = loop.are_unknown,
                                  .found_by = loop.found_by ? strdup(loop.found_by) : NULL,
                                  .drifts = loop.drifts,
                                  .median = loop.median,
                                  .mean = loop.mean,
                                  .slow_period = loop.slow_period};
    if (loop.found_by && !iterations->found_by)
        return cl_fail_memory(error);
    cl_iteration row;
    for (int64_t key = 1;
         (found = cl_results_row(results, &cl_iteration_table, key, &row, error)) > 0 &&
         follows(iterations, &row);
         key++) {
        if (cl_vec_push(&iterations->list, row))
            return cl_fail_memory(error);
    }
    if (found < 0)
        return -1;
    int64_t count = (int64_t)iterations->list.count;
    if (found || !count != !loop.found_by || loop.first_index < 0 ||
        loop.first_index + count > loop.run_count)
        return cl_fail_as(error, CL_DAMAGED, "%s: its stored iterations are damaged",
                          profile->path);
    return 0;
}

int cl_iterations_get(const cl_profile *profile, const cl_scope *scope, cl_progress *progress,
                      cl_iterations *iterations, cl_error *error)
{
    *iterations = (cl_iterations){0};
    cl_results results;
    int status = cl_results_open(profile, "iterations", scope, 0, progress, &results, error) ||
                 read_rows(&results, profile, iterations, error);
    cl_results_close(&results);
    return status ? -1 : 0;
}

const cl_iteration *cl_iteration_numbered(const cl_iterations *iterations, int64_t index)
{
    bool is_listed = index >= iterations->first_index &&
                     index - iterations->first_index < (int64_t)iterations->list.count;
    return is_listed ? &iterations->list.items[index - iterations->first_index] : NULL;
}

const char *cl_why_no_iterations(const cl_iterations *iterations)
{
    if (iterations->are_unknown)
        return "this cut does not know its run's iterations, since it is old, was edited or is "
               "read with other clocks";
    return iterations->run_count && !iterations->list.count
               ? "no iteration of the run's loop lies wholly in this cut"
               : NULL;
}

const cl_iteration *cl_iterations_within(const cl_iterations *iterations, const cl_scope *scope,
                                         size_t *count)
{
    const cl_iteration *first = NULL;
    *count = 0;
    for (size_t i = 0; i < iterations->list.count; i++) {
        const cl_iteration *own = &iterations->list.items[i];
        if (cl_scope_holds_time(scope, own->start, own->stop) && !(*count)++)
            first = own;
    }
    return first;
}

int cl_find_typical(const cl_iterations *iterations, size_t first, size_t count,
                    cl_typical *typical)
{
    assert(count && first + count <= iterations->list.count);
    const cl_iteration *list = iterations->list.items + first;
    bool skips_slow = false;
    for (size_t i = 0; i < count && iterations->slow_period == 2; i++)
        skips_slow |= list[i].class != CL_SLOW;
    cl_pairs lengths = {0};
    int status = 0;
    for (size_t i = 0; i < count && !status; i++) {
        if (!skips_slow || list[i].class != CL_SLOW)
            status = cl_vec_push(&lengths, (cl_pair){list[i].stop - list[i].start, list[i].index});
    }
    status = status || cl_sort_pairs(lengths.items, lengths.count) ? -1 : 0;
    if (!status) {
        assert(lengths.items);
        size_t middle = (lengths.count - 1) / 2;
        typical->median = (lengths.items[middle].key + lengths.items[lengths.count / 2].key) / 2;

        /* The last one may hold the program's winding up. */
        bool is_last = lengths.items[middle].value == list[count - 1].index;
        typical->index = lengths.items[middle + (is_last && lengths.count > 1)].value;
    }
    cl_vec_free(&lengths);
    return status;
}

const cl_iteration *cl_longest_slowdown(const cl_iteration *first, size_t count, size_t *length)
{
    const cl_iteration *longest = NULL;
    size_t in_a_row = 0;
    *length = 0;
    for (size_t i = 0; i < count; i++) {
        in_a_row = first[i].class == CL_SLOW ? in_a_row + 1 : 0;
        if (in_a_row >= CL_LEAST_SLOWDOWN && in_a_row > *length) {
            *length = in_a_row;
            longest = &first[i + 1 - in_a_row];
        }
    }
    return longest;
}

void cl_iterations_free(cl_iterations *iterations)
{
    cl_vec_free(&iterations->list);
    free(iterations->found_by);
    iterations->found_by = NULL;
}
