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

/* Walks down from those of `within` that nothing in it calls. NULL stands for every function. */
static int walk_from_top(const cl_call_graph *graph, const cl_set *within, cl_reached_list *reached)
{
    cl_set top = {0};
    if (cl_set_init(&top, cl_function_count(graph)))
        return -1;
    for (cl_function function = 0; function < cl_function_count(graph); function++) {
        cl_neighbours callers = cl_neighbours_of(&graph->callers, function);
        if (within ? cl_set_has(within, function) && !has_any(within, callers) : !callers.count)
            cl_set_add(&top, function);
    }
    int status =
        cl_breadth_first(&(cl_breadth_first_rules){&top, &graph->callees, within, 0}, reached);
    cl_set_free(&top);
    return status;
}

int cl_select_call_depth(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    cl_reached_list reached = {0};
    int status = walk_from_top(call->graph, call->inputs[0], &reached);
    for (size_t i = 0; i < reached.count; i++) {
        if (cl_compare(reached.items[i].steps, call->arguments[0].text, call->arguments[1].number))
            cl_set_add(out, reached.items[i].function);
    }
    cl_vec_free(&reached);
    return status ? cl_fail_memory(error) : 0;
}

/* A function with one caller is visited after that caller, so the caller has been decided. */
int cl_select_coarse(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    const cl_call_graph *graph = call->graph;
    cl_reached_list reached = {0};
    int status = walk_from_top(graph, NULL, &reached);
    for (size_t i = 0; i < reached.count; i++) {
        cl_function function = reached.items[i].function;
        cl_neighbours callers = cl_neighbours_of(&graph->callers, function);
        bool is_implied =
            callers.count == 1 && (cl_set_has(out, callers.items[0]) ||
                                   cl_neighbours_of(&graph->callers, callers.items[0]).count == 1);
        bool is_spared = call->input_count > 1 && cl_set_has(call->inputs[1], function);
        if (cl_set_has(call->inputs[0], function) && (!is_implied || is_spared))
            cl_set_add(out, function);
    }
    cl_vec_free(&reached);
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

/* A root is its component's only member, and no member reaches it. The loop goes from callers to
 * callees, and rules out each component that is reached by giving it a count of 2. */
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
