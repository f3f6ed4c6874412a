/* inclusive_statement_count. An exact sum for every function would take quadratic time. A lower and
 * an upper bound settle most comparisons, and the search for the rest stops once it has enough. */
#include "selection/components.h"
#include "selection/selectors.h"

typedef struct {
    double own;
    double heaviest_below; /* the heaviest single chain of calls, which is a lower bound */
    double all_below;      /* every chain, so shared callees repeat; an upper bound */
} bounds;

typedef struct {
    const cl_call_graph *graph;
    cl_metric metric;
    cl_components components;
    CL_VEC(bounds) sums; /* by component */
    cl_functions queue;
    cl_functions seen_from; /* by function: the start of the last search that met it, plus 1 */
} counting;

static double statements_of(const counting *job, cl_function function)
{
    return fmax(cl_metric_get(job->graph, job->metric, function), 0);
}

static void find_bounds(counting *job)
{
    const uint32_t *component = job->components.of.items;
    for (size_t at = 0; at < job->components.order.count; at++) {
        cl_function function = job->components.order.items[at];
        bounds *sums = &job->sums.items[component[function]];
        sums->own += statements_of(job, function);
        cl_neighbours callees = cl_neighbours_of(&job->graph->callees, function);
        for (size_t i = 0; i < callees.count; i++) {
            const bounds *below = &job->sums.items[component[callees.items[i]]];
            if (below == sums)
                continue;
            sums->heaviest_below = fmax(sums->heaviest_below, below->own + below->heaviest_below);
            sums->all_below += below->own + below->all_below;
        }
    }
}

static double count_up_to(counting *job, cl_function first, double enough)
{
    double sum = 0;
    size_t count = 1;
    job->queue.items[0] = first;
    job->seen_from.items[first] = first + 1;
    for (size_t at = 0; at < count && sum <= enough; at++) {
        sum += statements_of(job, job->queue.items[at]);
        cl_neighbours callees = cl_neighbours_of(&job->graph->callees, job->queue.items[at]);
        for (size_t i = 0; i < callees.count; i++) {
            if (job->seen_from.items[callees.items[i]] != first + 1)
                job->queue.items[count++] = callees.items[i];
            job->seen_from.items[callees.items[i]] = first + 1;
        }
    }
    return sum;
}

int cl_select_inclusive_statements(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    counting job = {.graph = call->graph, .metric = cl_metric_find(call->graph, "numStatements")};
    size_t room = (size_t)cl_function_count(call->graph) + 1;
    double bound = call->arguments[1].number;
    bool repeats = call->argument_count > 2 && call->arguments[2].number != 0;
    int status = cl_components_find(call->graph, &job.components) ||
                 cl_array_resize(&job.sums, room) || cl_array_resize(&job.queue, room) ||
                 cl_array_resize(&job.seen_from, room);
    if (!status)
        find_bounds(&job);
    CL_EACH_MEMBER (function, call->inputs[0]) {
        if (status || !job.metric || cl_progress_cancelled(call->progress))
            break;
        const bounds *sums = &job.sums.items[job.components.of.items[function]];
        double least = sums->own + sums->heaviest_below;
        double count = sums->own + sums->all_below;
        if (!repeats && least < count && least <= bound && bound <= count)
            count = count_up_to(&job, function, bound);
        if (cl_compare(count, call->arguments[0].text, bound))
            cl_set_add(out, function);
    }
    cl_components_free(&job.components);
    cl_vec_free(&job.sums);
    cl_vec_free(&job.queue);
    cl_vec_free(&job.seen_from);
    return status ? cl_fail_memory(error) : 0;
}
