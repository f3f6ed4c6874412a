#include "analysis/models/experiment.h"

#include <math.h>
#include <stdlib.h>

#include "base/sort.h"

enum { DEFAULT_REACH = 4 };

void cl_experiment_free(cl_experiment *experiment)
{
    cl_vec_free(&experiment->sizes);
    cl_intern_free(&experiment->names);
    cl_vec_free(&experiment->measurements);
}

bool cl_model_size_is_valid(double size)
{
    return size >= 1e-9 && size <= 1e18;
}

const char *cl_model_size_parse(const char *text, char end, double *size)
{
    char *rest;
    double value = strtod(text, &rest);
    if (*rest != end || !cl_model_size_is_valid(value))
        return NULL;
    *size = value;
    return end ? rest + 1 : rest;
}

int cl_run_metric_check(const char *metric, cl_error *error)
{
    if (!metric || !strcmp(metric, "self") || !strcmp(metric, "total") || !strcmp(metric, "count"))
        return 0;
    return cl_fail(error, "the metric of runs is self, total or count, not '%.64s'", metric);
}

static int note_size(cl_experiment *experiment, double size, cl_error *error)
{
    for (size_t i = 0; i < experiment->sizes.count; i++) {
        if (experiment->sizes.items[i] == size)
            return 0;
    }
    if (experiment->sizes.count == CL_MAX_MODEL_SIZES)
        return cl_fail(error, "there are more than %d different sizes", CL_MAX_MODEL_SIZES);
    return cl_vec_push(&experiment->sizes, size) ? cl_fail_memory(error) : 0;
}

int cl_experiment_add(cl_experiment *experiment, const char *name, double size, double value,
                      cl_error *error)
{
    uint32_t number = cl_intern_add_text(&experiment->names, name);
    if (!number || cl_vec_push(&experiment->measurements, (cl_measurement){number, size, value}))
        return cl_fail_memory(error);
    return note_size(experiment, size, error);
}

static int compare_measurements(const void *first, const void *second)
{
    const cl_measurement *a = first;
    const cl_measurement *b = second;
    return a->name != b->name ? CL_COMPARE(a->name, b->name) : CL_COMPARE(a->size, b->size);
}

/* A name that several kinds share is one measurement of its run, not repeats. */
static void join_kinds(cl_experiment *experiment, size_t first)
{
    cl_measurement *items = experiment->measurements.items;
    size_t count = experiment->measurements.count;
    if (first == count)
        return;
    qsort(items + first, count - first, sizeof *items, compare_measurements);
    size_t last = first;
    for (size_t i = first + 1; i < count; i++) {
        if (items[i].name == items[last].name)
            items[last].value += items[i].value;
        else
            items[++last] = items[i];
    }
    experiment->measurements.count = last + 1;
}

static int64_t metric_of(const cl_sums *sums, const char *metric)
{
    if (!strcmp(metric, "count"))
        return sums->count;
    return strcmp(metric, "total") ? sums->self : sums->total;
}

int cl_experiment_add_run(cl_experiment *experiment, const cl_profile *profile, double size,
                          cl_progress *progress, cl_error *error)
{
    if (cl_run_metric_check(experiment->metric, error))
        return -1;
    if (!experiment->metric)
        experiment->metric = "self";
    experiment->is_time = strcmp(experiment->metric, "count") != 0;
    double nodes = (double)CL_MAX(profile->node_count, 1);
    if (size == 0)
        size = nodes;
    size_t first = experiment->measurements.count;
    cl_statistics statistics;
    bool failed = cl_statistics_get(profile, progress, &statistics, error) ||
                  note_size(experiment, size, error);
    for (size_t i = 0; !failed && i < statistics.rows.count; i++) {
        const cl_statistic *row = &statistics.rows.items[i];
        double value = (double)metric_of(&row->sums, experiment->metric) / nodes;
        if (cl_kind_is_activity(row->kind))
            failed = cl_experiment_add(experiment, row->name, size, value, error);
    }
    cl_statistics_free(&statistics);
    join_kinds(experiment, first);
    return failed ? -1 : 0;
}

/* One name's repeats, gathered by size. */
typedef struct {
    size_t count;
    double sizes[CL_MAX_MODEL_SIZES];
    double means[CL_MAX_MODEL_SIZES];
    double least[CL_MAX_MODEL_SIZES];
    double most[CL_MAX_MODEL_SIZES];
} points;

/* Reads the sorted measurements of the name at `at`, and returns where the next name's begin. */
static size_t gather(const cl_experiment *experiment, size_t at, points *out)
{
    const cl_measurement *items = experiment->measurements.items;
    size_t end = experiment->measurements.count;
    uint32_t name = items[at].name;
    for (out->count = 0; at < end && items[at].name == name; out->count++) {
        size_t first = at;
        double sum = 0;
        double least = INFINITY;
        double most = -INFINITY;
        for (; at < end && !compare_measurements(&items[first], &items[at]); at++) {
            sum += items[at].value;
            least = fmin(least, items[at].value);
            most = fmax(most, items[at].value);
        }
        out->sizes[out->count] = items[first].size;
        out->means[out->count] = sum / (double)(at - first);
        out->least[out->count] = least;
        out->most[out->count] = most;
    }
    return at;
}

typedef struct {
    const char *name;
    size_t first; /* of its measurements */
    cl_model model;
    double predicted;
} prediction;

typedef CL_VEC(prediction) predictions;

static int compare_predictions(const void *first, const void *second)
{
    const prediction *a = first;
    const prediction *b = second;
    return a->predicted != b->predicted ? CL_COMPARE(b->predicted, a->predicted)
                                        : strcmp(a->name, b->name);
}

static int predict(cl_experiment *experiment, double at, predictions *out, cl_error *error)
{
    size_t count = experiment->measurements.count;
    if (count)
        qsort(experiment->measurements.items, count, sizeof(cl_measurement), compare_measurements);
    for (size_t next = 0; next < count;) {
        uint32_t name = experiment->measurements.items[next].name;
        prediction row = {.name = cl_intern_get(&experiment->names, name), .first = next};
        points measured;
        next = gather(experiment, next, &measured);
        if (measured.count < CL_MIN_MODEL_SIZES)
            continue;
        row.model = cl_model_fit(measured.sizes, measured.means, measured.count);
        row.predicted = fmax(cl_model_value(&row.model, at), 0);
        if (cl_vec_push(out, row))
            return cl_fail_memory(error);
    }
    if (!out->count)
        return cl_fail(error, "the runs have nothing in common: no name occurs at %d sizes",
                       CL_MIN_MODEL_SIZES);
    qsort(out->items, out->count, sizeof *out->items, compare_predictions);
    return 0;
}

static json_t *append(json_t *list, json_t *item)
{
    if (!json_array_append_new(list, item))
        return list;
    json_decref(list);
    return NULL;
}

static json_t *describe(const cl_experiment *experiment, const prediction *row, double total)
{
    points measured;
    gather(experiment, row->first, &measured);
    json_t *list = json_array();
    for (size_t i = 0; i < measured.count; i++)
        list = append(list, json_pack("{sf sf sf sf}", "size", measured.sizes[i], "mean",
                                      measured.means[i], "min", measured.least[i], "max",
                                      measured.most[i]));
    const cl_model *model = &row->model;
    double exponent = (double)model->growth.numerator / model->growth.denominator;
    return json_pack("{so ss sf sf sf si sf sf sf so}", "name", cl_json_text(row->name), "growth",
                     cl_growth_text(model->growth).text, "constant", model->constant, "coefficient",
                     model->coefficient, "exponent", exponent, "log_exponent", model->growth.logs,
                     "error_percent", model->error, "predicted", row->predicted, "share",
                     total > 0 ? row->predicted / total : 0, "points", list);
}

static json_t *describe_all(const cl_experiment *experiment, const predictions *rows, double at)
{
    double total = 0;
    for (size_t i = 0; i < rows->count; i++)
        total += rows->items[i].predicted;
    json_t *models = json_array();
    for (size_t i = 0; i < rows->count; i++)
        models = append(models, describe(experiment, &rows->items[i], total));
    json_int_t left_out = (json_int_t)(cl_intern_count(&experiment->names) - rows->count);
    return json_pack("{so sb sf sI so}", "metric", cl_json_text(experiment->metric), "is_time",
                     experiment->is_time, "at", at, "left_out", left_out, "models", models);
}

json_t *cl_experiment_answer(cl_experiment *experiment, double at, cl_error *error)
{
    if (experiment->sizes.count < CL_MIN_MODEL_SIZES) {
        cl_error_set(error, "too few runs: a model needs %d different sizes, and these have %zu",
                     CL_MIN_MODEL_SIZES, experiment->sizes.count);
        return NULL;
    }
    double largest = 0;
    for (size_t i = 0; i < experiment->sizes.count; i++)
        largest = fmax(largest, experiment->sizes.items[i]);
    if (at == 0)
        at = DEFAULT_REACH * largest;
    predictions rows = {0};
    json_t *answer = NULL;
    if (!predict(experiment, at, &rows, error)) {
        answer = describe_all(experiment, &rows, at);
        if (!answer)
            cl_error_set_memory(error);
    }
    cl_vec_free(&rows);
    return answer;
}
