/* Kosaraju's method: a search of callers gives an order in which a search of callees, started at
 * each function that is still free, finds just one component. */
#include "selection/components.h"

typedef struct {
    cl_function function;
    uint32_t next; /* of its callers */
} frame;

static int list_by_finish(const cl_call_graph *graph, cl_functions *finished)
{
    cl_function count = cl_function_count(graph);
    CL_VEC(frame) stack = {0};
    cl_set seen = {0};
    int status = cl_array_reserve(&stack, (size_t)count + 1) || cl_set_init(&seen, count) ||
                 cl_array_reserve(finished, (size_t)count + 1);
    for (cl_function first = 0; first < count && !status; first++) {
        if (!cl_set_has(&seen, first))
            stack.items[stack.count++] = (frame){first, 0};
        while (stack.count) {
            frame *top = cl_vec_last(&stack);
            cl_set_add(&seen, top->function);
            cl_neighbours callers = cl_neighbours_of(&graph->callers, top->function);
            if (top->next == callers.count)
                finished->items[finished->count++] = stack.items[--stack.count].function;
            else if (!cl_set_has(&seen, callers.items[top->next++]))
                stack.items[stack.count++] = (frame){callers.items[top->next - 1], 0};
        }
    }
    cl_vec_free(&stack);
    cl_set_free(&seen);
    return status ? -1 : 0;
}

static void gather(const cl_call_graph *graph, cl_function first, cl_set *placed,
                   cl_components *components)
{
    cl_functions *order = &components->order;
    size_t at = order->count;
    order->items[order->count++] = first;
    cl_set_add(placed, first);
    for (; at < order->count; at++) {
        components->of.items[order->items[at]] = components->count;
        cl_neighbours callees = cl_neighbours_of(&graph->callees, order->items[at]);
        for (size_t i = 0; i < callees.count; i++) {
            if (!cl_set_has(placed, callees.items[i]))
                order->items[order->count++] = callees.items[i];
            cl_set_add(placed, callees.items[i]);
        }
    }
    components->count++;
}

int cl_components_find(const cl_call_graph *graph, cl_components *components)
{
    *components = (cl_components){0};
    size_t count = cl_function_count(graph);
    cl_functions finished = {0};
    cl_set placed = {0};
    int status = list_by_finish(graph, &finished) || cl_set_init(&placed, count) ||
                 cl_array_resize(&components->of, count + 1) ||
                 cl_array_reserve(&components->order, count + 1);
    for (size_t i = finished.count; i && !status; i--) {
        if (!cl_set_has(&placed, finished.items[i - 1]))
            gather(graph, finished.items[i - 1], &placed, components);
    }
    cl_vec_free(&finished);
    cl_set_free(&placed);
    return status ? -1 : 0;
}

void cl_components_free(cl_components *components)
{
    cl_vec_free(&components->of);
    cl_vec_free(&components->order);
}
