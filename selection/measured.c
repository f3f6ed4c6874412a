#include "selection/measured.h"

#include <stdio.h>

#include "analysis/passes/results.h"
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

static bool lists(const char *list, const char *wanted)
{
    char name[CL_RESULT_NAME_SIZE];
    while (cl_next_name(&list, name)) {
        if (!strcmp(name, wanted))
            return true;
    }
    return false;
}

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

static const char *text_of(const json_t *row, const char *key)
{
    return json_string_value(json_object_get(row, key));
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

static int add_name(joining *job, const json_t *row)
{
    const char *name = text_of(row, "name");
    const char *symbol = text_of(row, "symbol");
    const char *file = text_of(row, "file");
    if (!name)
        return 0;
    cl_function function = cl_function_find(job->graph, symbol ? symbol : name);
    if (function == CL_NO_FUNCTION)
        function = symbol ? cl_function_find(job->graph, name) : recall(job, name);
    if (function == CL_NO_FUNCTION)
        function = cl_function_named(job->graph, symbol ? symbol : name);
    if (function == CL_NO_FUNCTION || remember(job, name, function) ||
        (file && cl_function_set_file(job->graph, function, file)))
        return -1;
    uint64_t kinds = (uint64_t)json_integer_value(json_object_get(row, "kinds"));
    for (cl_kind kind = 0; kind < CL_KIND_COUNT; kind++) {
        if (kinds >> kind & 1 && put(job, "kind", cl_kind_name(kind), function, 1, MOST))
            return -1;
    }
    return put(job, "measured", "", function, 1, MOST);
}

static cl_function function_at(const joining *job, const json_t *names, const json_t *place)
{
    return recall(job, text_of(json_array_get(names, (size_t)json_integer_value(place)), "name"));
}

static int add_calls(joining *job, const json_t *document)
{
    const json_t *names = json_object_get(document, "names");
    const json_t *calls = json_object_get(document, "calls");
    int status = remember_demangled(job);
    for (size_t i = 0; i < json_array_size(names) && !status; i++)
        status = add_name(job, json_array_get(names, i));
    for (size_t i = 0; i < json_array_size(calls) && !status; i++) {
        cl_function from = function_at(job, names, json_array_get(json_array_get(calls, i), 0));
        cl_function to = function_at(job, names, json_array_get(json_array_get(calls, i), 1));
        if (from != CL_NO_FUNCTION && to != CL_NO_FUNCTION)
            status = cl_call_add(job->graph, from, to);
    }
    return status ? cl_fail_memory(job->error) : 0;
}

static int add_statistics(joining *job, cl_function function, const json_t *row)
{
    const char *kind_name = text_of(row, "kind");
    cl_kind kind = cl_kind_named(kind_name ? kind_name : "");
    if (cl_kind_is_wait(kind) || kind == CL_KIND_INSTANCE)
        return 0;
    for (size_t i = 0; i < CL_COUNT(statistics); i++) {
        double value = json_number_value(json_object_get(row, statistics[i].key));
        if (put(job, statistics[i].key, "", function, value, statistics[i].how))
            return -1;
    }
    cl_call_graph *graph = job->graph;
    double total = cl_metric_get(graph, cl_metric_find(graph, "total_ns"), function);
    double count = cl_metric_get(graph, cl_metric_find(graph, "count"), function);
    return cl_metric_set(graph, cl_metric_find(graph, "mean_ns"), function, total / count);
}

static int add_members(joining *job, const char *result, cl_function function, json_t *row)
{
    for (void *at = json_object_iter(row); at; at = json_object_iter_next(row, at)) {
        const json_t *value = json_object_iter_value(at);
        double number = json_is_true(value) ? 1 : json_number_value(value);
        if ((json_is_number(value) || json_is_boolean(value)) &&
            put(job, result, json_object_iter_key(at), function, number, MOST))
            return -1;
    }
    return 0;
}

static int load_document(joining *job, const char *result)
{
    json_t *document =
        cl_document_get(cl_reader_profile(job->reader), result, job->progress, job->error);
    int status = document ? 0 : -1;
    if (document && !strcmp(result, "calls"))
        status = add_calls(job, document);
    const json_t *rows = json_object_get(document, "rows");
    for (size_t i = 0; i < json_array_size(rows) && !status; i++) {
        json_t *row = json_array_get(rows, i);
        cl_function function = recall(job, text_of(row, "name"));
        if (function != CL_NO_FUNCTION)
            status = strcmp(result, "statistics") ? add_members(job, result, function, row)
                                                  : add_statistics(job, function, row);
    }
    json_decref(document);
    return status;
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

/* `sql` lists the intervals that have a value for the key. */
static int load_values(joining *job, cl_reader *from, const char *sql, const char *key)
{
    sqlite3_stmt *query = cl_reader_statement(from, sql, job->error);
    CL_VEC(tally) tallies = {0};
    if (!query)
        return -1;
    if (cl_array_resize(&tallies, (size_t)cl_function_count(job->graph) + 1))
        return cl_fail_memory(job->error);
    sqlite3_bind_text(query, 1, key, -1, SQLITE_TRANSIENT);
    int status = 0;
    while (!cl_progress_cancelled(job->progress) &&
           (status = cl_reader_step(from, query, job->error)) > 0) {
        int64_t id = sqlite3_column_int64(query, 0);
        double value = sqlite3_column_double(query, 1);
        cl_interval interval;
        const char *name =
            cl_interval_need(job->reader, id, &interval, job->error)
                ? NULL
                : cl_name_get(job->reader, cl_id_node(id), interval.name, job->error);
        if (!name)
            break;
        cl_function function = recall(job, name);
        if (function == CL_NO_FUNCTION)
            continue;
        tally *sums = &tallies.items[function];
        sums->least = sums->count > 0 ? fmin(sums->least, value) : value;
        sums->most = sums->count > 0 ? fmax(sums->most, value) : value;
        sums->sum += value;
        sums->count++;
    }
    if (cl_progress_check(job->progress, job->error))
        status = -1;
    for (cl_function function = 0; function < cl_function_count(job->graph) && !status; function++)
        status = store_tally(job, key, function, tallies.items[function]);
    cl_vec_free(&tallies);
    return status ? -1 : 0;
}

static int load_fact(joining *job, const char *key)
{
    cl_results results;
    int status = cl_results_open(cl_reader_profile(job->reader), key, &CL_WHOLE_RUN, 0,
                                 job->progress, &results, job->error) ||
                 load_values(job, results.reader,
                             "SELECT interval_id, value FROM named_facts WHERE key = ?", key);
    cl_results_close(&results);
    return status ? -1 : 0;
}

static int load(joining *job, const char *source)
{
    uint32_t count = cl_intern_count(&job->loaded);
    uint32_t number = cl_intern_add_text(&job->loaded, source);
    if (number <= count)
        return number ? 0 : cl_fail_memory(job->error);
    const cl_pass *pass = cl_pass_giving(cl_passes, source);
    if (pass)
        return lists(pass->facts, source) ? load_fact(job, source) : load_document(job, source);
    return load_values(job, job->reader,
                       "SELECT interval_id, value FROM typed_metadata"
                       " WHERE key = ? AND type IN ('integer', 'real')",
                       source);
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
