#include "selection/pipeline.h"

const char *cl_pipeline_step_metric(const cl_pipeline_step *step)
{
    if (!step->selector)
        return NULL;
    size_t place = 0;
    for (const char *letter = step->selector->arguments; *letter; letter++) {
        if (*letter == 'k' && place < step->argument_count)
            return step->arguments[place].text;
        place += *letter != '?';
    }
    return step->selector->metric;
}

static int run_step(const cl_pipeline_step *step, const cl_pipeline_context *context,
                    const cl_set *sets, cl_set *out, cl_error *error)
{
    if (!step->selector) {
        assert(context->predefined);
        cl_set_add_all(out, &context->predefined[step->predefined]);
        return 0;
    }
    cl_selector_call call = {
        .selector = step->selector,
        .graph = context->graph,
        .arguments = step->arguments,
        .argument_count = step->argument_count,
        .input_count = step->input_count,
        .progress = context->progress,
    };
    for (size_t i = 0; i < step->input_count; i++)
        call.inputs[i] = &sets[step->inputs[i]];
    return step->selector->select(&call, out, error);
}

int cl_pipeline_run(const cl_pipeline *pipeline, const cl_pipeline_context *context,
                    cl_selection *selection, cl_error *error)
{
    assert(context->graph->callers.starts.count && "the graph must be linked");
    *selection = (cl_selection){0};
    size_t count = cl_function_count(context->graph);
    if (cl_set_init(&selection->chosen, count) ||
        cl_vec_resize(&selection->sets, pipeline->steps.count))
        return cl_fail_memory(error);
    cl_set *sets = selection->sets.items;
    for (size_t i = 0; i < pipeline->steps.count; i++) {
        const cl_pipeline_step *step = &pipeline->steps.items[i];
        if (!step->is_used)
            continue;
        if (cl_set_init(&sets[i], count))
            return cl_fail_memory(error);
        if (run_step(step, context, sets, &sets[i], error))
            return cl_pipeline_blame(pipeline, step->place, error);
        if (cl_progress_check(context->progress, error))
            return -1;
    }
    for (size_t i = 0; i < pipeline->outputs.count; i++)
        cl_set_add_all(&selection->chosen, &sets[pipeline->outputs.items[i].step]);
    return 0;
}

void cl_selection_free(cl_selection *selection)
{
    for (size_t i = 0; i < selection->sets.count; i++)
        cl_set_free(&selection->sets.items[i]);
    cl_vec_free(&selection->sets);
    cl_set_free(&selection->chosen);
}
