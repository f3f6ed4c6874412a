#include "analysis/statistics/statistics.h"

#include <stdio.h>
#include <stdlib.h>

#include "analysis/statistics/tree.h"
#include "base/csv.h"
#include "base/sort.h"

static const struct {
    const char *name;
    const char *document; /* NULL if the pass does not store it */
} views[CL_VIEW_COUNT] = {
    {"names", "statistics"},
    {"top-down", "top_down"},
    {"bottom-up", "bottom_up"},
    {"lines", NULL},
};

static const cl_result_column statistic_columns[] = {
    CL_SUMS_COLUMNS(cl_statistic),
    {"cut_count", CL_INTEGER_AT(cl_statistic, cut_count)},
    {"mean_ns", CL_TIME_AT(cl_statistic, mean)},
    {"deviation_ns", CL_TIME_AT(cl_statistic, deviation)},
    {"min_ns", CL_TIME_AT(cl_statistic, min)},
    {"p50_ns", CL_TIME_AT(cl_statistic, p50)},
    {"p90_ns", CL_TIME_AT(cl_statistic, p90)},
    {"p99_ns", CL_TIME_AT(cl_statistic, p99)},
    {"max_ns", CL_TIME_AT(cl_statistic, max)},
    {"exact", CL_FLAG_AT(cl_statistic, is_exact)},
    {0},
};

static const cl_result_table statistic_table = {
    "statistics", "counts, times and percentiles for each kind and name", statistic_columns, false};

static json_t *integers_json(const int64_t *values, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        array = cl_json_append(array, json_integer(values[i]));
    return array;
}

static json_t *describe_label(cl_census *census, uint32_t label, cl_pass_run *run)
{
    cl_label_sums *sums = &census->sums.labels.items[label - 1];
    cl_distribution *durations = &sums->durations;
    cl_statistic row = {
        .kind = cl_label_kind(census, label),
        .name = cl_label_name(census, label),
        .sums = sums->sums,
        .cut_count = sums->cut_count,
        .mean = cl_distribution_mean(durations),
        .deviation = cl_distribution_deviation(durations),
        .min = durations->min,
        .p50 = cl_distribution_percentile(durations, 50),
        .p90 = cl_distribution_percentile(durations, 90),
        .p99 = cl_distribution_percentile(durations, 99),
        .max = durations->max,
        .is_exact = cl_distribution_is_exact(durations),
    };
    if (run)
        cl_pass_add_row(run, &statistic_table, &row);
    cl_histogram histogram;
    cl_distribution_histogram(durations, &histogram);
    const cl_json_member members[] = {
        {"bar_edges_ns", integers_json(histogram.edges, histogram.bar_count + 1)},
        {"bar_counts", integers_json(histogram.counts, histogram.bar_count)},
        {0},
    };
    json_t *described = cl_row_json(&statistic_table, &row);
    const char *line = cl_label_line(census, label);
    if (*line)
        described =
            cl_json_extend(described, (cl_json_member[]){{"source", cl_json_text(line)}, {0}});
    return cl_json_extend(described, members);
}

static int compare_labels(const void *first, const void *second, void *context)
{
    const cl_census *census = context;
    uint32_t a = *(const uint32_t *)first;
    uint32_t b = *(const uint32_t *)second;
    const cl_label_sums *labels = census->sums.labels.items;
    int by_total = CL_COMPARE(labels[b - 1].sums.total, labels[a - 1].sums.total);
    return by_total ? by_total : cl_label_compare(census, a, b);
}

static json_t *label_rows(cl_census *census, cl_pass_run *run)
{
    size_t count = census->sums.labels.count;
    uint32_t *order = calloc(count + 1, sizeof *order);
    if (!order)
        return NULL;
    for (uint32_t i = 0; i < count; i++)
        order[i] = i + 1;
    qsort_r(order, count, sizeof *order, compare_labels, census);
    json_t *rows = json_array();
    for (size_t i = 0; rows && i < count; i++)
        rows = cl_json_append(rows, describe_label(census, order[i], run));
    free(order);
    return rows;
}

/* An object whose "rows" are an array, or null for a tree that is too large. Unless `run` is NULL,
 * the rows go into its table too. */
static json_t *describe_view(cl_census *census, cl_statistics_view view, cl_pass_run *run)
{
    json_t *rows = cl_view_is_tree(view) ? cl_tree_rows(census, view == CL_BOTTOM_UP, run)
                                         : label_rows(census, run);
    return json_pack("{so}", "rows", rows);
}

static int find_statistics(cl_pass_run *run, cl_error *error)
{
    cl_census census;
    int status = cl_census_take(run->graph.reader, &run->scope, (cl_census_lines){0},
                                run->graph.progress, &census, error);
    for (cl_statistics_view view = 0; !status && views[view].document; view++)
        status = cl_pass_add_document(run, views[view].document, describe_view(&census, view, run),
                                      error);
    cl_census_free(&census);
    return status;
}

const cl_pass cl_statistics_pass = {
    .name = "statistics",
    .summary = "counts, times and percentiles for each kind and name, and how they nest",
    .stage = "Gathering statistics",
    .documents = "statistics top_down bottom_up",
    .tables = {&statistic_table, &cl_top_down_table, &cl_bottom_up_table},
    .follows = CL_FOLLOWS_NODES,
    .revision = 2,
    .run = find_statistics,
};

int cl_statistics_get(const cl_profile *profile, const cl_scope *scope, cl_progress *progress,
                      cl_statistics *statistics, cl_error *error)
{
    *statistics = (cl_statistics){0};
    cl_results *results = &statistics->results;
    if (cl_results_open(profile, "statistics", scope, 0, progress, results, error))
        return -1;
    for (int64_t number = 1;; number++) {
        cl_statistic row;
        int found = cl_results_row(results, &statistic_table, number, &row, error);
        if (found <= 0)
            return found;
        if (cl_vec_push(&statistics->rows, row))
            return cl_fail_memory(error);
    }
}

void cl_statistics_free(cl_statistics *statistics)
{
    cl_vec_free(&statistics->rows);
    cl_results_close(&statistics->results);
}

int cl_statistics_parse_kinds(const char *text, uint64_t *kinds, cl_error *error)
{
    *kinds = strcmp(text, "all") == 0 ? UINT64_MAX : 0;
    for (const char *at = text; *kinds != UINT64_MAX; at++) {
        char name[32];
        size_t length = strcspn(at, ",");
        (void)snprintf(name, sizeof name, "%.*s", (int)CL_MIN(length, sizeof name), at);
        cl_kind kind = cl_kind_named(name);
        if (kind == CL_KIND_COUNT)
            return cl_fail_as(error, CL_BAD_PARAMETER,
                              "'%s' is no kind: try task, range, mapper_call, copy or all", name);
        *kinds |= UINT64_C(1) << kind;
        at += length;
        if (!*at)
            break;
    }
    return 0;
}

static bool has_no_limits(const cl_scope *scope)
{
    return scope->start == INT64_MIN && scope->stop == INT64_MAX && !scope->track_count &&
           !scope->node_count;
}

/* A part's are not stored: a user drags out many windows, and seldom the same one twice. */
static json_t *find_view(cl_reader *reader, const cl_statistics_query *query, cl_progress *progress,
                         cl_error *error)
{
    const cl_scope *scope = &query->scope;
    if (has_no_limits(scope) && views[query->view].document && !query->source)
        return cl_document_get(cl_reader_profile(reader), views[query->view].document, progress,
                               error);
    cl_progress_stage(progress, cl_statistics_pass.stage);
    cl_census census;
    json_t *view = NULL;
    cl_census_lines lines = {query->view == CL_BY_LINE, query->source};
    if (!cl_census_take(reader, scope, lines, progress, &census, error))
        view = describe_view(&census, query->view, NULL);
    cl_census_free(&census);
    return view;
}

/* In a tree, a root's kind decides for all beneath it. */
static json_t *keep_kinds(const json_t *rows, uint64_t kinds)
{
    json_t *kept = json_array();
    bool keeping = false;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        const char *name = json_string_value(json_object_get(row, "kind"));
        cl_kind kind = cl_kind_named(name ? name : "");
        if (!json_integer_value(json_object_get(row, "depth")))
            keeping = kinds ? kinds >> kind & 1 : cl_kind_is_activity(kind);
        if (keeping)
            kept = cl_json_append(kept, json_incref(row));
    }
    return kept;
}

json_t *cl_statistics_answer(cl_reader *reader, const cl_statistics_query *query,
                             cl_progress *progress, cl_error *error)
{
    json_t *view = find_view(reader, query, progress, error);
    const json_t *rows = json_object_get(view, "rows");
    json_t *answer = NULL;
    if (json_is_array(rows))
        answer = json_pack("{ssso}", "view", views[query->view].name, "rows",
                           keep_kinds(rows, query->kinds));
    else if (json_is_null(rows))
        (void)cl_fail_as(error, CL_BAD_PARAMETER,
                         "the tree has more than %d rows: choose a shorter time or fewer tracks",
                         CL_MAX_NESTINGS);
    else if (view)
        (void)cl_fail_as(error, CL_DAMAGED, "%s: its stored statistics are damaged",
                         cl_reader_profile(reader)->path);
    json_decref(view);
    if (!answer && !error->message[0])
        cl_error_set_memory(error);
    return answer;
}

void cl_statistics_add_csv(cl_buffer *out, cl_statistics_view view, const json_t *answer)
{
    static const char *const line_keys[] = {
        "source",     "kind",    "name",         "count",  "total_ns", "self_ns",
        "waiting_ns", "mean_ns", "deviation_ns", "min_ns", "p50_ns",   "p90_ns",
        "p99_ns",     "max_ns",  "cut_count",    "exact",  NULL,
    };
    static const char *const tree_keys[] = {
        "depth", "kind", "name", "count", "total_ns", "self_ns", "waiting_ns", NULL,
    };
    const char *const *table_keys = view == CL_BY_LINE ? line_keys : line_keys + 1;
    cl_csv_add_table(out, cl_view_is_tree(view) ? tree_keys : table_keys,
                     json_object_get(answer, "rows"));
}
