#include "selection/selectors.h"

int cl_select_all(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    (void)error;
    for (cl_function function = 0; function < cl_function_count(call->graph); function++)
        cl_set_add(out, function);
    return 0;
}

int cl_select_union(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    (void)error;
    for (size_t i = 0; i < out->count; i++)
        out->items[i] = call->inputs[0]->items[i] | call->inputs[1]->items[i];
    return 0;
}

int cl_select_intersection(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    (void)error;
    for (size_t i = 0; i < out->count; i++)
        out->items[i] = call->inputs[0]->items[i] & call->inputs[1]->items[i];
    return 0;
}

int cl_select_difference(const cl_selector_call *call, cl_set *out, cl_error *error)
{
    (void)error;
    for (size_t i = 0; i < out->count; i++)
        out->items[i] = call->inputs[0]->items[i] & ~call->inputs[1]->items[i];
    return 0;
}
