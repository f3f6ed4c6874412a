#include "selection/components.h"
#include "selection/selectors.h"

static int spread(const cl_selector_call *call, const cl_adjacency *edges, cl_set *out,
                  cl_error *error)
{
    cl_set_add_all(out, call->inputs[0]);
    size_t steps = call->argument_count ? (size_t)call->arguments[0].number : 0;
    return cl_set_spread(out, edges, steps) ? cl_fail_memory(error) : 0;
}

int cl_select_callers(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    return spread(call, &call->graph->callers, out, error);
}

int cl_select_callees(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    return spread(call, &call->graph->callees, out, error);
}

static bool has_any(const cl_set *set, cl_neighbours others)
{
    for (size_t i = 0; i < others.count; i++) {
        if (cl_set_has(set, others.items[i]))
            return true;
    }
    return false;
}

int cl_select_call_depth(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    const cl_call_graph *graph = call->graph;
    const cl_set *input = call->inputs[0];
    cl_functions queue = {0};
    CL_VEC(uint32_t) depths = {0}; /* plus 1 */
    size_t room = (size_t)cl_function_count(graph) + 1;
    int status = cl_array_reserve(&queue, room) || cl_array_resize(&depths, room);
    CL_EACH_MEMBER (function, input) {
        if (!status && !has_any(input, cl_neighbours_of(&graph->callers, function))) {
            queue.items[queue.count++] = function;
            depths.items[function] = 1;
        }
    }
    for (size_t at = 0; at < queue.count && !status; at++) {
        cl_function function = queue.items[at];
        uint32_t depth = depths.items[function];
        if (cl_compare(depth - 1, call->arguments[0].text, call->arguments[1].number))
            cl_set_add(out, function);
        cl_neighbours callees = cl_neighbours_of(&graph->callees, function);
        for (size_t i = 0; i < callees.count; i++) {
            cl_function callee = callees.items[i];
            if (cl_set_has(input, callee) && !depths.items[callee]) {
                depths.items[callee] = depth + 1;
                queue.items[queue.count++] = callee;
            }
        }
    }
    cl_vec_free(&queue);
    cl_vec_free(&depths);
    return status ? cl_fail_memory(error) : 0;
}

/* A function with one caller is in a later place than that caller, whatever the order of search. */
int cl_select_coarse(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    const cl_call_graph *graph = call->graph;
    cl_function count = cl_function_count(graph);
    cl_functions queue = {0};
    cl_set seen = {0};
    int status = cl_array_reserve(&queue, (size_t)count + 1) || cl_set_init(&seen, count);
    for (cl_function function = 0; function < count && !status; function++) {
        if (!cl_neighbours_of(&graph->callers, function).count)
            queue.items[queue.count++] = function;
    }
    for (size_t at = 0; at < queue.count; at++) {
        cl_function function = queue.items[at];
        cl_neighbours callers = cl_neighbours_of(&graph->callers, function);
        bool is_implied =
            callers.count == 1 && (cl_set_has(out, callers.items[0]) ||
                                   cl_neighbours_of(&graph->callers, callers.items[0]).count == 1);
        bool is_spared = call->input_count > 1 && cl_set_has(call->inputs[1], function);
        if (cl_set_has(call->inputs[0], function) && (!is_implied || is_spared))
            cl_set_add(out, function);
        cl_neighbours callees = cl_neighbours_of(&graph->callees, function);
        for (size_t i = 0; i < callees.count; i++) {
            if (!cl_set_has(&seen, callees.items[i]))
                queue.items[queue.count++] = callees.items[i];
            cl_set_add(&seen, callees.items[i]);
        }
    }
    cl_vec_free(&queue);
    cl_set_free(&seen);
    return status ? cl_fail_memory(error) : 0;
}

/* The components, and how many members of the input each has. */
typedef struct {
    cl_components components;
    CL_VEC(uint32_t) members;
} census;

static int take_census(const cl_selector_call *call, census *found)
{
    if (cl_components_find(call->graph, &found->components) ||
        cl_array_resize(&found->members, (size_t)found->components.count + 1))
        return -1;
    CL_EACH_MEMBER (function, call->inputs[0])
        found->members.items[found->components.of.items[function]]++;
    return 0;
}

static int end_census(census *found, int status, cl_error *error)
{
    cl_components_free(&found->components);
    cl_vec_free(&found->members);
    return status ? cl_fail_memory(error) : 0;
}

int cl_select_cycles(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    census found = {0};
    int status = take_census(call, &found);
    for (cl_function function = 0; function < cl_function_count(call->graph) && !status;
         function++) {
        if (found.members.items[found.components.of.items[function]])
            cl_set_add(out, function);
    }
    return end_census(&found, status, error);
}

/* From callers down, a component that a member reaches counts as having several. */
int cl_select_roots(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    census found = {0};
    int status = take_census(call, &found);
    const uint32_t *component = found.components.of.items;
    for (size_t at = found.components.order.count; at && !status; at--) {
        cl_function function = found.components.order.items[at - 1];
        uint32_t members = found.members.items[component[function]];
        if (members == 1 && cl_set_has(call->inputs[0], function))
            cl_set_add(out, function);
        cl_neighbours callees = cl_neighbours_of(&call->graph->callees, function);
        for (size_t i = 0; i < callees.count && members; i++) {
            if (component[callees.items[i]] != component[function])
                found.members.items[component[callees.items[i]]] = 2;
        }
    }
    return end_census(&found, status, error);
}
