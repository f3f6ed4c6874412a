#include "analysis/models/experiment.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/compare/name_key.h"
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
    return cl_fail_usage(error, "the metric of runs is self, total or count, not '%.64s'", metric);
}

static int note_size(cl_experiment *experiment, double size, cl_error *error)
{
    for (size_t i = 0; i < experiment->sizes.count; i++) {
        if (experiment->sizes.items[i] == size)
            return 0;
    }
    if (experiment->sizes.count == CL_MAX_MODEL_SIZES)
        return cl_fail_as(error, CL_BAD_PARAMETER, "there are more than %d different sizes",
                          CL_MAX_MODEL_SIZES);
    return cl_vec_push(&experiment->sizes, size) ? cl_fail_memory(error) : 0;
}

static int add_to_repeat(cl_experiment *experiment, const char *name, double size, double value,
                         cl_error *error)
{
    cl_measurement item = {cl_intern_add_text(&experiment->names, name), size,
                           experiment->repeat_count, value};
    return !item.name || cl_vec_push(&experiment->measurements, item) ? cl_fail_memory(error) : 0;
}

int cl_experiment_add(cl_experiment *experiment, const char *name, double size, double value,
                      cl_error *error)
{
    experiment->repeat_count++;
    return note_size(experiment, size, error) ? -1
                                              : add_to_repeat(experiment, name, size, value, error);
}

static int compare_measurements(const void *first, const void *second)
{
    const cl_measurement *a = first;
    const cl_measurement *b = second;
    if (a->name != b->name)
        return CL_COMPARE(a->name, b->name);
    return a->size != b->size ? CL_COMPARE(a->size, b->size) : CL_COMPARE(a->repeat, b->repeat);
}

static void sort_measurements(cl_experiment *experiment)
{
    if (experiment->measurements.count)
        qsort(experiment->measurements.items, experiment->measurements.count,
              sizeof(cl_measurement), compare_measurements);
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
    experiment->has_runs = true;
    experiment->repeat_count++;
    cl_statistics statistics;
    bool failed = cl_statistics_get(profile, &CL_WHOLE_RUN, progress, &statistics, error) ||
                  note_size(experiment, size, error);
    for (size_t i = 0; !failed && i < statistics.rows.count; i++) {
        const cl_statistic *row = &statistics.rows.items[i];
        double value = (double)metric_of(&row->sums, experiment->metric) / nodes;
        if (cl_kind_is_activity(row->kind))
            failed = add_to_repeat(experiment, row->name, size, value, error);
    }
    cl_statistics_free(&statistics);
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
        double size = items[at].size;
        double sum = 0;
        double repeats = 0;
        double least = INFINITY;
        double most = -INFINITY;
        while (at < end && items[at].name == name && items[at].size == size) {
            const cl_measurement *first = &items[at];
            double value = 0;
            while (at < end && !compare_measurements(first, &items[at]))
                value += items[at++].value;
            sum += value;
            repeats++;
            least = fmin(least, value);
            most = fmax(most, value);
        }
        out->sizes[out->count] = size;
        out->means[out->count] = sum / repeats;
        out->least[out->count] = least;
        out->most[out->count] = most;
    }
    return at;
}

/* A name that is too rare for a model may hold an id or an address, so it takes its key's place. */
static int match_rare_names(cl_experiment *experiment, cl_error *error)
{
    sort_measurements(experiment);
    cl_measurement *items = experiment->measurements.items;
    cl_buffer key = {0};
    uint32_t number = 1;
    for (size_t next = 0; number && next < experiment->measurements.count;) {
        size_t first = next;
        points measured;
        next = gather(experiment, first, &measured);
        if (measured.count >= CL_MIN_MODEL_SIZES)
            continue;
        key.size = 0;
        cl_name_key(&key, cl_intern_get(&experiment->names, items[first].name));
        const char *text = cl_buffer_text(&key);
        number = text ? cl_intern_add_text(&experiment->names, text) : 0;
        for (size_t i = first; i < next; i++)
            items[i].name = number;
    }
    cl_buffer_free(&key);
    return number ? 0 : cl_fail_memory(error);
}

typedef struct {
    const char *name;
    size_t first; /* of its measurements */
    cl_model model;
    double predicted;
} prediction;

typedef struct {
    CL_VEC(prediction) ranked;
    json_int_t left_out;
} predictions;

static int compare_predictions(const void *first, const void *second)
{
    const prediction *a = first;
    const prediction *b = second;
    return a->predicted != b->predicted ? CL_COMPARE(b->predicted, a->predicted)
                                        : strcmp(a->name, b->name);
}

static int predict(cl_experiment *experiment, double at, predictions *out, cl_error *error)
{
    if (experiment->has_runs && match_rare_names(experiment, error))
        return -1;
    sort_measurements(experiment);
    for (size_t next = 0; next < experiment->measurements.count;) {
        uint32_t name = experiment->measurements.items[next].name;
        prediction row = {.name = cl_intern_get(&experiment->names, name), .first = next};
        points measured;
        next = gather(experiment, next, &measured);
        if (measured.count < CL_MIN_MODEL_SIZES) {
            out->left_out++;
            continue;
        }
        row.model = cl_model_fit(measured.sizes, measured.means, measured.count);
        row.predicted = fmax(cl_model_value(&row.model, at), 0);
        if (cl_vec_push(&out->ranked, row))
            return cl_fail_memory(error);
    }
    if (!out->ranked.count)
        return cl_fail_as(error, CL_BAD_PARAMETER,
                          "the runs have nothing in common: no name occurs at %d sizes",
                          CL_MIN_MODEL_SIZES);
    qsort(out->ranked.items, out->ranked.count, sizeof *out->ranked.items, compare_predictions);
    return 0;
}

static json_t *describe(const cl_experiment *experiment, const prediction *row, double total)
{
    points measured;
    gather(experiment, row->first, &measured);
    json_t *list = json_array();
    for (size_t i = 0; i < measured.count; i++)
        list = cl_json_append(list, json_pack("{sf sf sf sf}", "size", measured.sizes[i], "mean",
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
    for (size_t i = 0; i < rows->ranked.count; i++)
        total += rows->ranked.items[i].predicted;
    json_t *models = json_array();
    for (size_t i = 0; i < rows->ranked.count; i++)
        models = cl_json_append(models, describe(experiment, &rows->ranked.items[i], total));
    return json_pack("{so sb sf sI so}", "metric", cl_json_text(experiment->metric), "is_time",
                     experiment->is_time, "at", at, "left_out", rows->left_out, "models", models);
}

json_t *cl_experiment_answer(cl_experiment *experiment, double at, cl_error *error)
{
    if (experiment->sizes.count < CL_MIN_MODEL_SIZES) {
        (void)cl_fail_as(error, CL_BAD_PARAMETER,
                         "too few runs: a model needs %d different sizes, and these have %zu",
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
    cl_vec_free(&rows.ranked);
    return answer;
}
