#include "selection/rounds.h"

#include "selection/measured.h"
#include "selection/metacg.h"
#include "selection/output.h"
#include "selection/refinement.h"

enum { PREVIOUS, TRIED, PREDEFINED_COUNT };
static const char *const predefined[] = {"previous", "tried", NULL};
const cl_pipeline_options cl_round_options = {.predefined = predefined, .may_import = true};

static int carry_metric(const cl_call_graph *old, cl_metric metric, cl_call_graph *graph)
{
    cl_metric same = cl_metric_named(graph, cl_intern_get(&old->keys, metric));
    for (cl_function function = 0; function < cl_function_count(old); function++) {
        if (cl_metric_set(graph, same, function, cl_metric_get(old, metric, function)))
            return -1;
    }
    return 0;
}

/* Copies what earlier rounds learnt into a new graph. Each function keeps its number, because both
 * graphs begin with those of the MetaCG file, if there is one. */
static int carry_over(const cl_rounds *rounds, cl_call_graph *graph)
{
    const cl_call_graph *old = &rounds->graph;
    for (cl_function function = cl_function_count(graph); function < cl_function_count(old);
         function++) {
        uint32_t file = old->functions.items[function].file;
        if (cl_vec_push(&graph->functions, (cl_function_entry){0}) ||
            cl_function_set_name(graph, function, cl_function_name(old, function)) ||
            (file && cl_function_set_file(graph, function, cl_intern_get(&old->files, file))))
            return -1;
    }
    for (size_t i = graph->calls.count; i < old->calls.count; i++) {
        if (cl_vec_push(&graph->calls, old->calls.items[i]))
            return -1;
    }
    for (cl_metric metric = 1; metric <= cl_intern_count(&old->keys); metric++) {
        const char *key = cl_intern_get(&old->keys, metric);
        if (strncmp(key, CL_LASTING_METRICS, strlen(CL_LASTING_METRICS)) == 0 &&
            carry_metric(old, metric, graph))
            return -1;
    }
    return 0;
}

static int build_graph(const cl_rounds *rounds, const cl_profile *profile, cl_progress *progress,
                       cl_call_graph *graph, cl_error *error)
{
    if (rounds->call_graph && cl_metacg_read(graph, rounds->call_graph, error))
        return -1;
    if (carry_over(rounds, graph))
        return cl_fail_memory(error);
    cl_reader *reader = NULL;
    int status =
        profile && (cl_reader_open(profile, &reader, error) ||
                    cl_call_graph_measure(graph, reader, rounds->pipeline, progress, error));
    cl_reader_close(reader);
    if (status)
        return -1;
    return cl_call_graph_link(graph) ? cl_fail_memory(error) : 0;
}

static int define_sets(const cl_rounds *rounds, const cl_call_graph *graph, bool has_profile,
                       cl_set *sets)
{
    cl_function count = cl_function_count(graph);
    if (cl_set_init(&sets[PREVIOUS], count) || cl_set_init(&sets[TRIED], count))
        return -1;
    cl_set_add_all(&sets[PREVIOUS], &rounds->chosen);
    for (cl_function function = 0; function < count && has_profile && !rounds->has_chosen;
         function++)
        cl_set_add(&sets[PREVIOUS], function);
    cl_set_add_all(&sets[TRIED], &rounds->tried);
    cl_set_add_all(&sets[TRIED], &sets[PREVIOUS]);
    return 0;
}

int cl_rounds_choose(cl_rounds *rounds, const cl_profile *profile, cl_progress *progress,
                     cl_buffer *names, cl_error *error)
{
    cl_call_graph graph = {0};
    cl_set sets[PREDEFINED_COUNT] = {0};
    cl_selection selection = {0};
    cl_pipeline_context context = {&graph, sets, progress};
    int status = build_graph(rounds, profile, progress, &graph, error);
    if (!status && define_sets(rounds, &graph, profile != NULL, sets))
        status = cl_fail_memory(error);
    if (!status)
        status = cl_pipeline_run(rounds->pipeline, &context, &selection, error);
    if (!status && cl_selection_write(names, rounds->pipeline, &graph, &selection, CL_AS_NAMES))
        status = cl_fail_memory(error);
    cl_rounds_free(rounds);
    rounds->graph = graph;
    rounds->chosen = selection.chosen;
    rounds->tried = sets[TRIED];
    rounds->has_chosen = true;
    selection.chosen = (cl_set){0};
    cl_selection_free(&selection);
    cl_set_free(&sets[PREVIOUS]);
    return status;
}

void cl_rounds_free(cl_rounds *rounds)
{
    cl_call_graph_free(&rounds->graph);
    rounds->graph = (cl_call_graph){0};
    cl_set_free(&rounds->chosen);
    cl_set_free(&rounds->tried);
}
