#include "selection/measured.h"

#include <assert.h>
#include <stdio.h>

#include "analysis/statistics/calls.h"
#include "analysis/statistics/statistics.h"
#include "selection/signature.h"

enum { KEY_SIZE = 256 };

typedef enum { SUM, LEAST, MOST } merging;

static const struct {
    const char *key;
    merging how;
} statistics[] = {{"count", SUM},    {"total_ns", SUM}, {"self_ns", SUM}, {"waiting_ns", SUM},
                  {"min_ns", LEAST}, {"max_ns", MOST},  {"mean_ns", MOST}};

typedef struct {
    cl_call_graph *graph;
    cl_reader *reader;
    cl_progress *progress;
    cl_intern names; /* as the profile has them, and the demangled ones of the call graph */
    cl_functions functions;
    cl_intern loaded;
    cl_error *error;
} joining;

/* The result, or the key of the intervals' metadata, that a metric comes from. */
static void find_source(const char *key, char source[KEY_SIZE])
{
    (void)snprintf(source, KEY_SIZE, "%.*s", (int)strcspn(key, "."), key);
    for (size_t i = 0; i < CL_COUNT(statistics); i++) {
        if (!strcmp(key, statistics[i].key))
            (void)snprintf(source, KEY_SIZE, "statistics");
    }
}

int cl_pipeline_plan(const cl_pipeline *pipeline, cl_plan *plan, cl_error *error)
{
    for (size_t i = 0; i < pipeline->steps.count; i++) {
        const cl_pipeline_step *step = &pipeline->steps.items[i];
        if (!step->is_used || !step->selector)
            continue;
        const char *key = cl_pipeline_step_metric(step);
        char source[KEY_SIZE];
        find_source(key ? key : "", source);
        if (cl_plan_add(plan, cl_passes, step->selector->needs, error) ||
            (cl_pass_giving(cl_passes, source) && cl_plan_add(plan, cl_passes, source, error)))
            return -1;
    }
    return 0;
}

static int remember(joining *job, const char *name, cl_function function)
{
    uint32_t number = cl_intern_add_text(&job->names, name);
    if (!number || cl_array_resize(&job->functions, cl_intern_count(&job->names)))
        return -1;
    job->functions.items[number - 1] = function;
    return 0;
}

static cl_function recall(const joining *job, const char *name)
{
    uint32_t number = name ? cl_intern_find(&job->names, name, strlen(name)) : 0;
    return number ? job->functions.items[number - 1] : CL_NO_FUNCTION;
}

/* Without its parameters, an overloaded name joins nothing. */
static int remember_demangled(joining *job)
{
    cl_signature signature = {0};
    int status = 0;
    for (cl_function function = 0; function < cl_function_count(job->graph) && !status;
         function++) {
        status = cl_signature_read(&signature, cl_function_name(job->graph, function));
        if (status || !signature.demangled)
            continue;
        bool is_taken = cl_intern_find(&job->names, signature.name, strlen(signature.name));
        status = remember(job, signature.name, is_taken ? CL_NO_FUNCTION : function) ||
                 remember(job, signature.whole, function);
    }
    cl_signature_free(&signature);
    return status;
}

static int put(joining *job, const char *prefix, const char *suffix, cl_function function,
               double value, merging how)
{
    char key[KEY_SIZE];
    (void)snprintf(key, sizeof key, "%.120s%s%.120s", prefix, *suffix ? "." : "", suffix);
    cl_metric metric = cl_metric_named(job->graph, key);
    double old = cl_metric_get(job->graph, metric, function);
    if (how == SUM)
        value += isnan(old) ? 0 : old;
    else
        value = how == LEAST ? fmin(old, value) : fmax(old, value);
    return cl_metric_set(job->graph, metric, function, value) ? cl_fail_memory(job->error) : 0;
}

static int add_name(joining *job, const cl_called_name *row)
{
    const char *name = row->name;
    const char *symbol = row->symbol;
    cl_function function = cl_function_find(job->graph, symbol ? symbol : name);
    if (function == CL_NO_FUNCTION)
        function = symbol ? cl_function_find(job->graph, name) : recall(job, name);
    if (function == CL_NO_FUNCTION)
        function = cl_function_named(job->graph, symbol ? symbol : name);
    if (function == CL_NO_FUNCTION || remember(job, name, function) ||
        (row->file && cl_function_set_file(job->graph, function, row->file)))
        return -1;
    for (cl_kind kind = 0; kind < CL_KIND_COUNT; kind++) {
        if (row->kinds >> kind & 1 && put(job, "kind", cl_kind_name(kind), function, 1, MOST))
            return -1;
    }
    return put(job, "measured", "", function, 1, MOST);
}

static int add_names(joining *job, cl_results *results)
{
    if (remember_demangled(job))
        return cl_fail_memory(job->error);
    for (int64_t number = 1;; number++) {
        cl_called_name name;
        int found = cl_results_row(results, &cl_called_name_table, number, &name, job->error);
        if (found <= 0)
            return found;
        if (add_name(job, &name))
            return cl_fail_memory(job->error);
    }
}

static int add_calls(joining *job, cl_results *results)
{
    for (int64_t number = 1;; number++) {
        cl_name_call call;
        int found = cl_results_row(results, &cl_name_call_table, number, &call, job->error);
        if (found <= 0)
            return found;
        cl_function from = recall(job, call.caller);
        cl_function to = recall(job, call.callee);
        if (from != CL_NO_FUNCTION && to != CL_NO_FUNCTION && cl_call_add(job->graph, from, to))
            return cl_fail_memory(job->error);
    }
}

static int add_statistic(joining *job, cl_function function, const cl_statistic *row)
{
    const int64_t values[CL_COUNT(statistics)] = {
        row->sums.count, row->sums.total, row->sums.self, row->sums.waiting,
        row->min,        row->max,        row->mean};
    for (size_t i = 0; i < CL_COUNT(statistics); i++) {
        if (put(job, statistics[i].key, "", function, (double)values[i], statistics[i].how))
            return -1;
    }
    cl_call_graph *graph = job->graph;
    double total = cl_metric_get(graph, cl_metric_find(graph, "total_ns"), function);
    double count = cl_metric_get(graph, cl_metric_find(graph, "count"), function);
    return cl_metric_set(graph, cl_metric_find(graph, "mean_ns"), function, total / count);
}

static int load_statistics(joining *job)
{
    cl_statistics all;
    int status = cl_statistics_get(cl_reader_profile(job->reader), &CL_WHOLE_RUN, job->progress,
                                   &all, job->error);
    for (size_t i = 0; i < all.rows.count && !status; i++) {
        const cl_statistic *row = &all.rows.items[i];
        cl_function function = recall(job, row->name);
        if (function != CL_NO_FUNCTION && cl_kind_is_activity(row->kind))
            status = add_statistic(job, function, row);
    }
    cl_statistics_free(&all);
    return status;
}

static int add_columns(joining *job, const cl_result_table *table, const cl_any_row *row)
{
    cl_function function = CL_NO_FUNCTION;
    for (const cl_result_column *column = table->columns; column->name; column++) {
        if (strcmp(column->name, "name") == 0)
            function = recall(job, cl_result_cell(column, row).text);
    }
    for (const cl_result_column *column = table->columns; column->name; column++) {
        cl_datum datum = cl_result_cell(column, row);
        if (function != CL_NO_FUNCTION && datum.type != CL_DATUM_NULL && !datum.text &&
            put(job, table->name, column->name, function, datum.real, MOST))
            return -1;
    }
    return 0;
}

static int add_table(joining *job, cl_results *results, const cl_result_table *table)
{
    assert(!table->is_keyed);
    for (int64_t number = 1;; number++) {
        cl_any_row row;
        int found = cl_results_row(results, table, number, &row, job->error);
        if (found <= 0)
            return found;
        if (add_columns(job, table, &row))
            return -1;
    }
}

typedef struct {
    double sum;
    double least;
    double most;
    double count;
} tally;

static int store_tally(joining *job, const char *key, cl_function function, tally sums)
{
    return sums.count > 0 && (put(job, key, "", function, sums.sum, SUM) ||
                              put(job, key, "min", function, sums.least, LEAST) ||
                              put(job, key, "max", function, sums.most, MOST) ||
                              put(job, key, "mean", function, sums.sum / sums.count, MOST));
}

/* The values of one key, by the function that each interval's name has joined. */
typedef struct {
    joining *job;
    CL_VEC(tally) tallies;
} tallying;

static cl_visit tally_value(tallying *values, int64_t id, double value)
{
    joining *job = values->job;
    cl_interval interval;
    if (cl_progress_check(job->progress, job->error) ||
        cl_interval_need(job->reader, id, &interval, job->error))
        return CL_FAILED;
    const char *name = cl_name_get(job->reader, cl_id_node(id), interval.name, job->error);
    if (!name)
        return CL_FAILED;
    cl_function function = recall(job, name);
    if (function == CL_NO_FUNCTION)
        return CL_CONTINUE;
    tally *sums = &values->tallies.items[function];
    sums->least = sums->count > 0 ? fmin(sums->least, value) : value;
    sums->most = sums->count > 0 ? fmax(sums->most, value) : value;
    sums->sum += value;
    sums->count++;
    return CL_CONTINUE;
}

static cl_visit tally_datum(void *context, int64_t id, const cl_datum *datum)
{
    bool is_number = datum->type == CL_DATUM_INTEGER || datum->type == CL_DATUM_REAL;
    return is_number ? tally_value(context, id, datum->real) : CL_CONTINUE;
}

static int tally_facts(tallying *values, cl_results *results)
{
    for (cl_fact fact = {0};;) {
        int found = cl_results_row(results, &cl_fact_table, fact.interval_id + 1, &fact,
                                   values->job->error);
        if (found <= 0)
            return found;
        if (tally_value(values, fact.interval_id, (double)fact.value) == CL_FAILED)
            return -1;
    }
}

/* From a pass's facts or, without results, from the intervals' metadata. */
static int load_values(joining *job, cl_results *results, const char *key)
{
    tallying values = {.job = job};
    if (cl_array_resize(&values.tallies, (size_t)cl_function_count(job->graph) + 1))
        return cl_fail_memory(job->error);
    int status = results
                     ? tally_facts(&values, results)
                     : cl_metadata_visit_key(job->reader, key, tally_datum, &values, job->error);
    for (cl_function function = 0; function < cl_function_count(job->graph) && !status; function++)
        status = store_tally(job, key, function, values.tallies.items[function]);
    cl_vec_free(&values.tallies);
    return status ? -1 : 0;
}

static int add_results(joining *job, const cl_pass *pass, cl_results *results, const char *source)
{
    if (pass == &cl_calls_pass)
        return add_names(job, results) ? -1 : add_calls(job, results);
    if (cl_pass_of_fact(source))
        return load_values(job, results, source);
    for (size_t i = 0; i < CL_MAX_PASS_TABLES && pass->tables[i]; i++) {
        if (strcmp(pass->tables[i]->name, source) == 0)
            return add_table(job, results, pass->tables[i]);
    }
    return 0;
}

static int load(joining *job, const char *source)
{
    uint32_t count = cl_intern_count(&job->loaded);
    uint32_t number = cl_intern_add_text(&job->loaded, source);
    if (number <= count)
        return number ? 0 : cl_fail_memory(job->error);
    const cl_pass *pass = cl_pass_giving(cl_passes, source);
    if (!pass)
        return load_values(job, NULL, source);
    if (strcmp(source, "statistics") == 0)
        return load_statistics(job);
    cl_results results;
    bool failed = cl_results_open(cl_reader_profile(job->reader), source, &CL_WHOLE_RUN, 0,
                                  job->progress, &results, job->error) ||
                  add_results(job, pass, &results, source);
    cl_results_close(&results);
    return failed ? -1 : 0;
}

static int load_each(joining *job, const char *list)
{
    char source[KEY_SIZE];
    while (cl_next_name(&list, source)) {
        if (load(job, source))
            return -1;
    }
    return 0;
}

static int load_for_step(joining *job, const cl_pipeline_step *step)
{
    char source[KEY_SIZE];
    if (load_each(job, step->selector->needs))
        return -1;
    const char *key = cl_pipeline_step_metric(step);
    if (!key)
        return 0;
    find_source(key, source);
    bool is_users_own = key != step->selector->metric && !cl_metric_find(job->graph, key);
    return is_users_own || cl_pass_giving(cl_passes, source) ? load(job, source) : 0;
}

int cl_call_graph_of_profile(cl_call_graph *graph, cl_reader *reader, const cl_pipeline *pipeline,
                             const char *more, cl_measured_names *names, cl_progress *progress,
                             cl_error *error)
{
    joining job = {.graph = graph, .reader = reader, .progress = progress, .error = error};
    int status = load(&job, "calls");
    for (size_t i = 0; i < pipeline->steps.count && !status; i++) {
        const cl_pipeline_step *step = &pipeline->steps.items[i];
        if (step->is_used && step->selector)
            status = load_for_step(&job, step);
    }
    if (!status)
        status = load_each(&job, more);
    *names = (cl_measured_names){job.names, job.functions};
    cl_intern_free(&job.loaded);
    return status;
}

void cl_measured_names_free(cl_measured_names *names)
{
    cl_intern_free(&names->texts);
    cl_vec_free(&names->functions);
}

int cl_call_graph_measure(cl_call_graph *graph, cl_reader *reader, const cl_pipeline *pipeline,
                          cl_progress *progress, cl_error *error)
{
    cl_measured_names names;
    int status = cl_call_graph_of_profile(graph, reader, pipeline, NULL, &names, progress, error);
    cl_measured_names_free(&names);
    return status;
}
