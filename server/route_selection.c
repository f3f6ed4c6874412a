/* The names that a selection query chooses from a profile, with their figures and reasons. */
#include "server/route_selection.h"

#include <stdlib.h>

#include "selection/measured.h"
#include "selection/output.h"
#include "server/api/routes.h"
#include "server/http/json.h"

enum { DEFAULT_LIMIT = 100, MAX_LIMIT = 1000 };

typedef struct {
    const char *name; /* as the profile has it */
    cl_function function;
    double total_ns;
} chosen_name;

typedef struct {
    cl_pipeline pipeline;
    cl_call_graph graph;
    cl_measured_names names;
    cl_selection selection;
    CL_VEC(chosen_name) chosen;
} choosing;

static void choosing_free(choosing *job)
{
    cl_vec_free(&job->chosen);
    cl_selection_free(&job->selection);
    cl_measured_names_free(&job->names);
    cl_call_graph_free(&job->graph);
    cl_pipeline_free(&job->pipeline);
}

static double figure(const choosing *job, const char *key, cl_function function)
{
    double value = cl_metric_get(&job->graph, cl_metric_find(&job->graph, key), function);
    return value > 0 ? fmin(value, 0x1p62) : 0;
}

static int list_chosen(choosing *job)
{
    for (uint32_t i = 0; i < job->names.functions.count; i++) {
        cl_function function = job->names.functions.items[i];
        if (!cl_set_has(&job->selection.chosen, function))
            continue;
        chosen_name entry = {cl_intern_get(&job->names.texts, i + 1), function,
                             figure(job, "total_ns", function)};
        if (cl_vec_push(&job->chosen, entry))
            return -1;
    }
    return 0;
}

static int blame_query(cl_request *request)
{
    if (!cl_progress_cancelled(request->progress))
        request->error.code = CL_BAD_PARAMETER;
    return -1;
}

/* `more` lists results to load besides those that the query needs. */
static int choose(cl_request *request, const char *query, const char *more, choosing *job)
{
    /* A request must never make the server read a file. */
    const cl_pipeline_options options = {.may_import = false};
    cl_error *error = &request->error;
    if (cl_pipeline_parse(&job->pipeline, query, "query", &options, error))
        return blame_query(request);
    if (cl_call_graph_of_profile(&job->graph, request->reader, &job->pipeline, more, &job->names,
                                 request->progress, error))
        return -1;
    if (cl_call_graph_link(&job->graph))
        return cl_fail_memory(error);
    cl_pipeline_context context = {.graph = &job->graph, .progress = request->progress};
    if (cl_pipeline_run(&job->pipeline, &context, &job->selection, error))
        return blame_query(request);
    return list_chosen(job) ? cl_fail_memory(error) : 0;
}

int cl_request_select(cl_request *request, const char *query, cl_intern *names)
{
    choosing job = {0};
    int status = choose(request, query, NULL, &job);
    for (size_t i = 0; i < job.chosen.count && !status; i++) {
        if (!cl_intern_add_text(names, job.chosen.items[i].name))
            status = cl_fail_memory(&request->error);
    }
    choosing_free(&job);
    return status;
}

static int longest_first(const void *first, const void *second)
{
    const chosen_name *one = first;
    const chosen_name *other = second;
    if (one->total_ns != other->total_ns)
        return one->total_ns > other->total_ns ? -1 : 1;
    return strcmp(one->name, other->name);
}

static json_t *describe_name(const choosing *job, const chosen_name *entry)
{
    cl_function function = entry->function;
    cl_buffer why = {0};
    json_t *row = NULL;
    if (!cl_selection_reasons(&why, &job->pipeline, &job->graph, &job->selection, function) &&
        cl_buffer_text(&why))
        row = json_pack("{so sI sI sI so}", "name", cl_json_text(entry->name), "count",
                        (json_int_t)figure(job, "count", function), "total_ns",
                        (json_int_t)entry->total_ns, "self_ns",
                        (json_int_t)figure(job, "self_ns", function), "why",
                        cl_json_text(cl_buffer_text(&why)));
    cl_buffer_free(&why);
    return row;
}

static json_t *describe(choosing *job, size_t limit)
{
    if (job->chosen.count)
        qsort(job->chosen.items, job->chosen.count, sizeof *job->chosen.items, longest_first);
    json_t *names = json_array();
    json_t *warnings = json_array();
    int status = 0;
    for (size_t i = 0; i < CL_MIN(limit, job->chosen.count) && !status; i++)
        status = json_array_append_new(names, describe_name(job, &job->chosen.items[i]));
    for (size_t i = 0; i < job->pipeline.steps.count && !status; i++) {
        cl_error note;
        if (cl_step_lacks_metric(&job->pipeline, i, &job->graph, &note))
            status = json_array_append_new(warnings,
                                           json_pack("{sssiso}", "code", "unknown-metric", "count",
                                                     1, "message", cl_json_text(note.message)));
    }
    json_t *answer = status ? NULL
                            : json_pack("{sI sI sO sO}", "count", (json_int_t)job->chosen.count,
                                        "out_of", (json_int_t)job->names.functions.count, "names",
                                        names, "warnings", warnings);
    json_decref(names);
    json_decref(warnings);
    return answer;
}

int cl_get_selection(cl_request *request)
{
    const char *query = cl_request_text(request, "q");
    int64_t limit = DEFAULT_LIMIT;
    choosing job = {0};
    bool failed = cl_request_integer(request, "limit", 0, MAX_LIMIT, &limit) ||
                  choose(request, query ? query : "", "statistics", &job) ||
                  cl_json_answer(request, describe(&job, (size_t)limit));
    choosing_free(&job);
    return failed ? -1 : 0;
}
