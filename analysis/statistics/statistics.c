#include "analysis/statistics/statistics.h"

#include <stdio.h>
#include <stdlib.h>

#include "analysis/passes/results.h"
#include "analysis/statistics/tree.h"
#include "base/csv.h"
#include "base/sort.h"

static const struct {
    const char *name;
    const char *document;
} views[CL_VIEW_COUNT] = {
    {"names", "statistics"},
    {"top-down", "top_down"},
    {"bottom-up", "bottom_up"},
};

const char *cl_view_name(cl_statistics_view view)
{
    return views[view].name;
}

const char *cl_view_document(cl_statistics_view view)
{
    return views[view].document;
}

/* Takes both. NULL if either is, or if there is no memory. */
static json_t *append(json_t *array, json_t *item)
{
    if (!json_array_append_new(array, item))
        return array;
    json_decref(array);
    return NULL;
}

static json_t *integers_json(const int64_t *values, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        array = append(array, json_integer(values[i]));
    return array;
}

static json_t *label_json(cl_census *census, uint32_t label)
{
    cl_label_sums *sums = &census->sums.labels.items[label - 1];
    cl_distribution *durations = &sums->durations;
    cl_histogram histogram;
    cl_distribution_histogram(durations, &histogram);
    const cl_json_member members[] = {
        {"cut_count", json_integer(sums->cut_count)},
        {"mean_ns", json_integer(cl_distribution_mean(durations))},
        {"deviation_ns", json_integer(cl_distribution_deviation(durations))},
        {"min_ns", json_integer(durations->min)},
        {"p50_ns", json_integer(cl_distribution_percentile(durations, 50))},
        {"p90_ns", json_integer(cl_distribution_percentile(durations, 90))},
        {"p99_ns", json_integer(cl_distribution_percentile(durations, 99))},
        {"max_ns", json_integer(durations->max)},
        {"exact", json_boolean(cl_distribution_is_exact(durations))},
        {"bar_edges_ns", integers_json(histogram.edges, histogram.bar_count + 1)},
        {"bar_counts", integers_json(histogram.counts, histogram.bar_count)},
        {0},
    };
    return cl_json_extend(cl_sums_json(census, label, &sums->sums), members);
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

static json_t *label_rows(cl_census *census)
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
        rows = append(rows, label_json(census, order[i]));
    free(order);
    return rows;
}

json_t *cl_view_json(cl_census *census, cl_statistics_view view)
{
    json_t *rows =
        view == CL_BY_NAME ? label_rows(census) : cl_tree_rows(census, view == CL_BOTTOM_UP);
    return json_pack("{so}", "rows", rows);
}

/* A stored document is not trusted. */
static int64_t integer_of(const json_t *row, const char *key)
{
    return json_integer_value(json_object_get(row, key));
}

static const char *text_of(const json_t *row, const char *key)
{
    const char *text = json_string_value(json_object_get(row, key));
    return text ? text : "";
}

static cl_statistic read_row(const json_t *row)
{
    return (cl_statistic){
        .kind = cl_kind_named(text_of(row, "kind")),
        .name = text_of(row, "name"),
        .sums.count = integer_of(row, "count"),
        .sums.total = integer_of(row, "total_ns"),
        .sums.self = integer_of(row, "self_ns"),
        .sums.waiting = integer_of(row, "waiting_ns"),
        .mean = integer_of(row, "mean_ns"),
        .deviation = integer_of(row, "deviation_ns"),
        .min = integer_of(row, "min_ns"),
        .p50 = integer_of(row, "p50_ns"),
        .p90 = integer_of(row, "p90_ns"),
        .p99 = integer_of(row, "p99_ns"),
        .max = integer_of(row, "max_ns"),
    };
}

int cl_statistics_get(const cl_profile *profile, cl_progress *progress, cl_statistics *statistics,
                      cl_error *error)
{
    *statistics = (cl_statistics){
        .document = cl_document_get(profile, cl_view_document(CL_BY_NAME), progress, error)};
    if (!statistics->document)
        return -1;
    const json_t *rows = json_object_get(statistics->document, "rows");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        cl_statistic row = read_row(json_array_get(rows, i));
        if (row.kind != CL_KIND_COUNT && cl_vec_push(&statistics->rows, row))
            return cl_fail_memory(error);
    }
    return 0;
}

void cl_statistics_free(cl_statistics *statistics)
{
    cl_vec_free(&statistics->rows);
    json_decref(statistics->document);
    statistics->document = NULL;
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
            return cl_fail(error, "'%s' is no kind: try task, range, mapper_call, copy or all",
                           name);
        *kinds |= UINT64_C(1) << kind;
        at += length;
        if (!*at)
            break;
    }
    return 0;
}

static json_t *find_view(cl_reader *reader, const cl_statistics_query *query, cl_progress *progress,
                         cl_error *error)
{
    const cl_scope *region = &query->region;
    if (region->start == INT64_MIN && region->stop == INT64_MAX && !region->track_count &&
        !region->node_count)
        return cl_document_get(cl_reader_profile(reader), cl_view_document(query->view), progress,
                               error);
    cl_progress_stage(progress, cl_statistics_pass.stage);
    cl_census census;
    json_t *view = NULL;
    if (!cl_census_region(reader, region, progress, &census, error))
        view = cl_view_json(&census, query->view);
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
        cl_kind kind = cl_kind_named(text_of(row, "kind"));
        if (!integer_of(row, "depth"))
            keeping = kinds ? kinds >> kind & 1 : cl_kind_is_activity(kind);
        if (keeping)
            kept = append(kept, json_incref(row));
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
        answer = json_pack("{ssso}", "view", cl_view_name(query->view), "rows",
                           keep_kinds(rows, query->kinds));
    else if (json_is_null(rows))
        cl_error_set(error, "the tree has more than %d rows: choose a shorter time or fewer tracks",
                     CL_MAX_NESTINGS);
    else if (view)
        cl_error_set(error, "%s: its stored statistics are damaged",
                     cl_reader_profile(reader)->path);
    json_decref(view);
    if (!answer && !error->message[0])
        cl_error_set_memory(error);
    return answer;
}

void cl_statistics_add_csv(cl_buffer *out, cl_statistics_view view, const json_t *answer)
{
    static const char *const table_keys[] = {
        "kind",    "name",         "count",  "total_ns", "self_ns", "waiting_ns",
        "mean_ns", "deviation_ns", "min_ns", "p50_ns",   "p90_ns",  "p99_ns",
        "max_ns",  "cut_count",    "exact",  NULL,
    };
    static const char *const tree_keys[] = {
        "depth", "kind", "name", "count", "total_ns", "self_ns", "waiting_ns", NULL,
    };
    cl_csv_add_table(out, view == CL_BY_NAME ? table_keys : tree_keys,
                     json_object_get(answer, "rows"));
}
