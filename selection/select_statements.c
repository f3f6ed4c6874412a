/* PGIS's static selection, by the statements that a function reaches. */
#include <stdlib.h>

#include "base/sort.h"
#include "selection/components.h"
#include "selection/refinement.h"

/* A component: a cycle, or a function that is in none. Most totals need no search. A callee that
 * nothing else calls, and that shares no callee itself, is folded into `own`. If just one other
 * callee is left, its total is added. */
typedef struct {
    double own; /* its statements, and those of the callees that are folded in */
    double total;
    uint32_t caller;     /* the one part that calls it, plus 1; 0 for none; or SEVERAL */
    uint32_t seen_from;  /* the last part whose search met it, plus 1 */
    size_t first_shared; /* where the callees that are not folded in start, in `shared` */
    size_t shared_count;
} part;

#define SEVERAL UINT32_MAX

typedef struct {
    const cl_call_graph *graph;
    cl_components components;
    CL_VEC(part) parts;
    cl_functions shared;
    cl_functions open;
} aggregation;

static void note_callers(aggregation *all)
{
    cl_metric statements = cl_metric_find(all->graph, "numStatements");
    for (cl_function function = 0; function < cl_function_count(all->graph); function++) {
        uint32_t number = all->components.of.items[function];
        all->parts.items[number].own += cl_metric_or_zero(all->graph, statements, function);
        cl_neighbours callees = cl_neighbours_of(&all->graph->callees, function);
        for (size_t i = 0; i < callees.count; i++) {
            uint32_t other = all->components.of.items[callees.items[i]];
            part *callee = &all->parts.items[other];
            if (other != number)
                callee->caller =
                    !callee->caller || callee->caller == number + 1 ? number + 1 : SEVERAL;
        }
    }
}

static int take_callees(aggregation *all, uint32_t number, cl_function function)
{
    part *caller = &all->parts.items[number];
    cl_neighbours callees = cl_neighbours_of(&all->graph->callees, function);
    for (size_t i = 0; i < callees.count; i++) {
        uint32_t other = all->components.of.items[callees.items[i]];
        part *callee = &all->parts.items[other];
        if (other == number || callee->seen_from == number + 1)
            continue;
        callee->seen_from = number + 1;
        if (callee->caller != SEVERAL && !callee->shared_count)
            caller->own += callee->own;
        else if (cl_vec_push(&all->shared, other))
            return -1;
    }
    caller->shared_count = all->shared.count - caller->first_shared;
    return 0;
}

/* Adds up all that a part reaches. take_callees has already marked its direct callees as seen. */
static double search_from(aggregation *all, uint32_t number)
{
    const part *first = &all->parts.items[number];
    double total = first->own;
    for (size_t i = 0; i < first->shared_count; i++)
        all->open.items[all->open.count++] = all->shared.items[first->first_shared + i];
    while (all->open.count) {
        const part *at = &all->parts.items[all->open.items[--all->open.count]];
        total += at->own;
        for (size_t i = 0; i < at->shared_count; i++) {
            uint32_t other = all->shared.items[at->first_shared + i];
            if (all->parts.items[other].seen_from != number + 1)
                all->open.items[all->open.count++] = other;
            all->parts.items[other].seen_from = number + 1;
        }
    }
    return total;
}

static int add_up(aggregation *all, cl_progress *progress, cl_error *error)
{
    const cl_functions *order = &all->components.order;
    size_t at = 0;
    for (uint32_t number = 0; number < all->components.count; number++) {
        if (cl_progress_check(progress, error))
            return -1;
        part *own = &all->parts.items[number];
        own->first_shared = all->shared.count;
        for (; at < order->count && all->components.of.items[order->items[at]] == number; at++) {
            if (take_callees(all, number, order->items[at]))
                return cl_fail_memory(error);
        }
        if (own->shared_count == 1)
            own->total = own->own + all->parts.items[*cl_vec_last(&all->shared)].total;
        else
            own->total = search_from(all, number);
    }
    return 0;
}

cl_metric cl_aggregate_statements(const cl_selector_call *call, cl_error *error)
{
    aggregation all = {.graph = call->graph};
    cl_metric metric = cl_metric_named(call->graph, CL_AGGREGATED_METRIC);
    int status = 0;
    if (!metric || cl_components_find(all.graph, &all.components) ||
        cl_array_resize(&all.parts, all.components.count + (size_t)1) ||
        cl_array_reserve(&all.open, all.components.count + (size_t)1))
        status = cl_fail_memory(error);
    if (!status) {
        note_callers(&all);
        status = add_up(&all, call->progress, error);
    }
    for (cl_function function = 0; function < cl_function_count(all.graph) && !status; function++) {
        double total = all.parts.items[all.components.of.items[function]].total;
        if (cl_metric_set(call->graph, metric, function, total))
            status = cl_fail_memory(error);
    }
    cl_components_free(&all.components);
    cl_vec_free(&all.parts);
    cl_vec_free(&all.shared);
    cl_vec_free(&all.open);
    return status ? 0 : metric;
}

enum { UNIQUE_MEDIAN, MEDIAN, HALF_OF_MAX, FIXED };
static const char *const rules[] = {"unique_median", "median", "max", "fixed", NULL};

static int compare_numbers(const void *left, const void *right)
{
    return CL_COMPARE(*(const double *)left, *(const double *)right);
}

static int find_threshold(const cl_call_graph *graph, cl_metric metric, const cl_set *reached,
                          int rule, double *threshold)
{
    CL_VEC(double) totals = {0};
    if (cl_array_reserve(&totals, cl_set_count(reached) + 1))
        return -1;
    CL_EACH_MEMBER (function, reached)
        totals.items[totals.count++] = cl_metric_get(graph, metric, function);
    qsort(totals.items, totals.count, sizeof(double), compare_numbers);
    size_t kept = 1;
    for (size_t i = 1; i < totals.count; i++) {
        if (rule != UNIQUE_MEDIAN || totals.items[i] > totals.items[kept - 1])
            totals.items[kept++] = totals.items[i];
    }
    *threshold = rule == HALF_OF_MAX ? floor(totals.items[kept - 1] / 2) : totals.items[kept / 2];
    cl_vec_free(&totals);
    return 0;
}

int cl_select_aggregated(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    int rule = cl_choose_word(call, 0, rules, error);
    if (rule < 0)
        return -1;
    if ((rule == FIXED) != (call->argument_count == 2))
        return cl_fail_as(error, CL_BAD_PARAMETER,
                          "a threshold goes with \"fixed\" alone, as in %s(\"fixed\", 200)",
                          call->selector->name);
    if (!cl_metric_find(call->graph, "numStatements"))
        return cl_fail_as(error, CL_BAD_PARAMETER, "%s needs a call graph that has numStatements",
                          call->selector->name);
    double threshold = rule == FIXED ? call->arguments[1].number : 0;
    cl_function main_function;
    cl_set reached = {0};
    int status = cl_reach_from_main(call, &main_function, &reached, error);
    cl_metric metric = status ? 0 : cl_aggregate_statements(call, error);
    status = metric ? 0 : -1;
    if (!status && rule != FIXED && find_threshold(call->graph, metric, &reached, rule, &threshold))
        status = cl_fail_memory(error);
    CL_EACH_MEMBER (function, &reached) {
        if (!status && cl_metric_get(call->graph, metric, function) >= threshold)
            cl_set_add(out, function);
    }
    cl_keep_input(call, out);
    cl_set_free(&reached);
    return status;
}

int cl_select_call_sites(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    cl_call_graph *graph = call->graph;
    cl_metric has_body = cl_metric_find(graph, "hasBody");
    cl_metric mark = cl_metric_named(graph, CL_CALL_SITE_METRIC);
    cl_function main_function;
    cl_set reached = {0};
    int status = cl_reach_from_main(call, &main_function, &reached, error);
    CL_EACH_MEMBER (function, &reached) {
        if (!cl_set_has(call->inputs[0], function) || cl_metric_get(graph, has_body, function) != 0)
            continue;
        cl_set_add(out, function);
        if (!status && cl_metric_set(graph, mark, function, 1))
            status = cl_fail_memory(error);
    }
    cl_set_free(&reached);
    return status;
}
