#include "analysis/code/line_costs.h"

#include <stdlib.h>

#include "analysis/findings/loop/loop.h"
#include "base/intern.h"
#include "base/sort.h"

typedef struct {
    uint32_t source;
    int64_t time;
    int64_t longest; /* the time of its costliest row */
    uint32_t name;   /* of that row, as is the interval */
    int64_t interval_id;
} line_sum;

typedef struct {
    cl_intern sources; /* those that the report lists come first, and have no sum */
    uint32_t listed_count;
    cl_intern names;
    CL_VEC(line_sum) sums;
} tally;

static int add_row(tally *all, const cl_iteration_cost *row)
{
    uint32_t source = cl_intern_add_text(&all->sources, row->source);
    if (source <= all->listed_count)
        return source ? 0 : -1;
    size_t place = source - all->listed_count - 1;
    if (place == all->sums.count && cl_vec_push(&all->sums, (line_sum){.source = source}))
        return -1;
    line_sum *sum = &all->sums.items[place];
    int64_t time = CL_MIN(row->time, CL_MAX_TIME);
    sum->time = CL_MIN(sum->time + time, CL_MAX_TIME);
    if (time <= sum->longest)
        return 0;
    *sum = (line_sum){source, sum->time, time, cl_intern_add_text(&all->names, row->name),
                      row->interval_id};
    return sum->name ? 0 : -1;
}

static int64_t count_iterations(const json_t *steady)
{
    return json_integer_value(json_object_get(steady, "iterations"));
}

static int read_rows(tally *all, cl_results *results, const json_t *steady, cl_error *error)
{
    int64_t first = CL_MAX(json_integer_value(json_object_get(steady, "first_index")), 0);
    int64_t count = count_iterations(steady);
    for (int64_t number = 1;; number++) {
        cl_iteration_cost row;
        int found = cl_results_row(results, &cl_iteration_cost_table, number, &row, error);
        if (found <= 0)
            return found;
        bool is_judged = row.iteration >= first && row.iteration - first < count;
        if (is_judged && row.source && row.time > 0 && add_row(all, &row))
            return cl_fail_memory(error);
    }
}

static int compare_sums(const void *left, const void *right)
{
    const line_sum *a = left;
    const line_sum *b = right;
    return a->time != b->time ? CL_COMPARE(b->time, a->time) : CL_COMPARE(a->source, b->source);
}

static json_t *link_to(cl_reader *reader, int64_t id, cl_error *error)
{
    cl_interval interval;
    int found = cl_interval_get(reader, id, &interval, error);
    if (found <= 0)
        return found ? NULL : json_null();
    int64_t offset = cl_profile_offset(cl_reader_profile(reader), id);
    return json_pack("{sIsIsI}", "interval_id", (json_int_t)id, "start_ns",
                     (json_int_t)interval.start + offset, "stop_ns",
                     (json_int_t)interval.stop + offset);
}

static json_t *append_sums(json_t *lines, tally *all, int64_t iterations, cl_reader *reader,
                           cl_error *error)
{
    if (all->sums.count)
        qsort(all->sums.items, all->sums.count, sizeof(line_sum), compare_sums);
    for (size_t i = 0; lines && i < all->sums.count; i++) {
        const line_sum *sum = &all->sums.items[i];
        const cl_json_member members[] = {
            {"source", cl_json_text(cl_intern_get(&all->sources, sum->source))},
            {"name", cl_json_text(cl_intern_get(&all->names, sum->name))},
            {"ns", json_integer(sum->time / iterations)},
            {"link", link_to(reader, sum->interval_id, error)},
            {0},
        };
        lines = cl_json_append(lines, cl_json_extend(json_object(), members));
    }
    return lines;
}

json_t *cl_loop_line_costs(cl_reader *reader, const cl_scope *scope, const json_t *steady,
                           cl_progress *progress, cl_error *error)
{
    const json_t *listed = json_object_get(steady, "by_source");
    if (json_array_size(listed) < CL_MOST_REPORTED_LINES)
        return json_deep_copy(listed);
    tally all = {0};
    int status = 0;
    for (size_t i = 0; i < json_array_size(listed) && !status; i++) {
        const char *source =
            json_string_value(json_object_get(json_array_get(listed, i), "source"));
        if (source && !cl_intern_add_text(&all.sources, source))
            status = cl_fail_memory(error);
    }
    all.listed_count = cl_intern_count(&all.sources);
    cl_results results = {0};
    json_t *lines = NULL;
    if (!status &&
        !cl_results_open(cl_reader_profile(reader), "findings", scope, 0, progress, &results,
                         error) &&
        !read_rows(&all, &results, steady, error))
        lines = append_sums(json_deep_copy(listed), &all, count_iterations(steady), reader, error);
    cl_results_close(&results);
    cl_intern_free(&all.sources);
    cl_intern_free(&all.names);
    cl_vec_free(&all.sums);
    return lines;
}
