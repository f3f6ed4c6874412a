/* Selection by inclusive time, and PGIS's step of runtime refinement. */
#include "selection/refinement.h"

static const double STATEMENT_SHARE = 0.3;

typedef struct {
    const cl_call_graph *graph;
    cl_metric time;
    cl_metric statements;
    double least_time;
    cl_set dominant; /* main, and the slowest callee of each function that is refined */
    cl_set *out;
} descent;

static double longest_time(const cl_call_graph *graph, cl_metric time, const cl_set *among)
{
    double longest = 0;
    CL_EACH_MEMBER (function, among)
        longest = fmax(longest, cl_metric_or_zero(graph, time, function));
    return longest;
}

int cl_select_time_share(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    (void)error;
    const cl_call_graph *graph = call->graph;
    cl_metric time = cl_metric_find(graph, "total_ns");
    double longest = 0;
    for (cl_function function = 0; function < cl_function_count(graph); function++)
        longest = fmax(longest, cl_metric_or_zero(graph, time, function));
    CL_EACH_MEMBER (function, call->inputs[0]) {
        double share = cl_metric_get(graph, time, function) / fmax(longest, 1);
        if (cl_compare(share, call->arguments[0].text, call->arguments[1].number))
            cl_set_add(out, function);
    }
    return 0;
}

static double statement_bound(const descent *step, cl_neighbours callees)
{
    double most = 0;
    size_t count = 0;
    for (size_t i = 0; i < callees.count; i++) {
        double statements = cl_metric_get(step->graph, step->statements, callees.items[i]);
        count += statements > 0;
        most = fmax(most, statements);
    }
    return count ? floor(STATEMENT_SHARE * floor(most / (double)count)) : 1;
}

static cl_function slowest_callee(const descent *step, cl_function caller, cl_neighbours callees)
{
    cl_function slowest = CL_NO_FUNCTION;
    double longest = 0;
    for (size_t i = 0; i < callees.count; i++) {
        double time = cl_metric_get(step->graph, step->time, callees.items[i]);
        if (callees.items[i] != caller && time >= step->least_time && time > longest) {
            slowest = callees.items[i];
            longest = time;
        }
    }
    return slowest;
}

static void refine_at(descent *step, cl_function function)
{
    cl_neighbours callees = cl_neighbours_of(&step->graph->callees, function);
    double bound = statement_bound(step, callees);
    cl_set_add(step->out, function);
    if (bound < 1)
        return;
    cl_function slowest = slowest_callee(step, function, callees);
    if (slowest != CL_NO_FUNCTION) {
        cl_set_add(step->out, slowest);
        cl_set_add(&step->dominant, slowest);
        return;
    }
    for (size_t i = 0; i < callees.count && cl_set_has(&step->dominant, function); i++) {
        if (cl_metric_get(step->graph, step->statements, callees.items[i]) > bound)
            cl_set_add(step->out, callees.items[i]);
    }
}

/* Callers come first, because what is chosen at a function depends on whether it is dominant. */
static int descend(descent *step, cl_function main_function)
{
    if (cl_set_init(&step->dominant, cl_function_count(step->graph)))
        return -1;
    cl_set_add(&step->dominant, main_function);
    cl_set_add(step->out, main_function);
    cl_reached_list reached = {0};
    cl_breadth_first_rules from_main = {.starts = &step->dominant, .edges = &step->graph->callees};
    int status = cl_breadth_first(&from_main, &reached);
    for (size_t i = 0; i < reached.count; i++) {
        if (cl_metric_get(step->graph, step->time, reached.items[i].function) >= step->least_time)
            refine_at(step, reached.items[i].function);
    }
    cl_vec_free(&reached);
    cl_set_free(&step->dominant);
    return status;
}

/* With nothing measured yet it starts as PIRA does, from the static selection. */
int cl_select_runtime_step(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    descent step = {call->graph, cl_metric_find(call->graph, "total_ns"), .out = out};
    cl_function main_function;
    cl_set reached = {0};
    int status = cl_reach_from_main(call, &main_function, &reached, error);
    step.least_time = longest_time(call->graph, step.time, &reached) / 2;
    cl_set_free(&reached);
    if (status)
        return -1;
    if (step.least_time == 0)
        return cl_select_aggregated(call, out, error);
    step.statements = cl_aggregate_statements(call, error);
    if (!step.statements)
        return -1;
    if (descend(&step, main_function))
        return cl_fail_memory(error);
    cl_keep_input(call, out);
    return 0;
}
