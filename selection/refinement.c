#include "selection/refinement.h"

int cl_reach_from_main(const cl_selector_call *call, cl_function *main_function, cl_set *reached,
                       cl_error *error)
{
    *main_function = cl_function_find(call->graph, "main");
    if (*main_function == CL_NO_FUNCTION)
        return cl_fail_as(error, CL_BAD_PARAMETER,
                          "%s starts from main, and the graph has no such function",
                          call->selector->name);
    if (cl_set_init(reached, cl_function_count(call->graph)))
        return cl_fail_memory(error);
    cl_set_add(reached, *main_function);
    return cl_set_spread(reached, &call->graph->callees, 0) ? cl_fail_memory(error) : 0;
}

int cl_choose_word(const cl_selector_call *call, size_t argument, const char *const *words,
                   cl_error *error)
{
    if (argument >= call->argument_count)
        return 0;
    const char *given = call->arguments[argument].text;
    for (int i = 0; words[i]; i++) {
        if (strcmp(given, words[i]) == 0)
            return i;
    }
    cl_buffer list = {0};
    for (int i = 0; words[i]; i++)
        cl_buffer_printf(&list, "%s\"%s\"", i ? ", " : "", words[i]);
    const char *text = cl_buffer_text(&list);
    int status = cl_fail_as(error, CL_BAD_PARAMETER, "%s does not know \"%s\"; use one of %s",
                            call->selector->name, given, text ? text : "");
    cl_buffer_free(&list);
    return status;
}

void cl_keep_input(const cl_selector_call *call, cl_set *out)
{
    for (size_t i = 0; i < out->count; i++)
        out->items[i] &= call->inputs[0]->items[i];
}
