#include "selection/output.h"

#include <stdlib.h>

#include "base/json.h"
#include "base/text.h"
#include "selection/refinement.h"
#include "selection/tokens.h"

typedef struct {
    cl_buffer *out;
    const cl_pipeline *pipeline;
    const cl_call_graph *graph;
    const cl_selection *selection;
} writing;

static int compare_names(const void *first, const void *second, void *graph)
{
    return strcmp(cl_function_name(graph, *(const cl_function *)first),
                  cl_function_name(graph, *(const cl_function *)second));
}

static int list_chosen(const writing *job, cl_functions *list)
{
    cl_set named = {0};
    const cl_set *chosen = &job->selection->chosen;
    int status = cl_set_init(&named, (size_t)cl_intern_count(&job->graph->names) + 1) ||
                 cl_array_reserve(list, cl_set_count(chosen) + 1);
    CL_EACH_MEMBER (function, chosen) {
        uint32_t name = job->graph->functions.items[function].name;
        if (!status && !cl_set_has(&named, name)) {
            cl_set_add(&named, name);
            list->items[list->count++] = function;
        }
    }
    if (list->count)
        qsort_r(list->items, list->count, sizeof *list->items, compare_names, (void *)job->graph);
    cl_set_free(&named);
    return status ? -1 : 0;
}

static const char *text_of(const writing *job, uint32_t number)
{
    return number ? cl_intern_get(&job->pipeline->texts, number) : "";
}

/* Score-P reads a name as a shell pattern, which ends at a space. */
static void add_pattern(cl_buffer *out, const char *name)
{
    static const char *const keywords[] = {"INCLUDE", "EXCLUDE", "MANGLED", "DEMANGLED", "SCOREP_"};
    for (size_t i = 0; i < CL_COUNT(keywords); i++) {
        if (!strncmp(name, keywords[i], strlen(keywords[i])))
            cl_buffer_add_text(out, "\\");
    }
    for (; *name; name++) {
        if (strchr(" #*?[]\\", *name))
            cl_buffer_add_text(out, "\\");
        cl_buffer_add(out, (unsigned char)*name < ' ' ? "?" : name, 1);
    }
}

static void add_call_sites(const writing *job, cl_function function)
{
    cl_neighbours callers = cl_neighbours_of(&job->graph->callers, function);
    for (size_t i = 0; i < callers.count; i++) {
        cl_buffer_add_text(job->out, i ? "\n" : "");
        add_pattern(job->out, cl_function_name(job->graph, callers.items[i]));
        cl_buffer_add_text(job->out, " -> ");
        add_pattern(job->out, cl_function_name(job->graph, function));
    }
}

static void add_configurations(const writing *job, cl_function function)
{
    static const char *const flags[] = {"", "\"begin_trigger\"", "\"end_trigger\""};
    const char *before = ":[";
    for (size_t i = 0; i < job->pipeline->outputs.count; i++) {
        const cl_pipeline_output *output = &job->pipeline->outputs.items[i];
        if (!cl_set_has(&job->selection->sets.items[output->step], function))
            continue;
        cl_buffer_printf(job->out, "%s{\"flags\":[%s],\"invocations\":[%s],\"path\":[]", before,
                         flags[output->role], text_of(job, output->invocations));
        cl_json_add_text(job->out, ",\"measurement_level\":", text_of(job, output->level));
        cl_buffer_add_text(job->out, "}");
        before = ",";
    }
    cl_buffer_add_text(job->out, "]");
}

int cl_selection_write(cl_buffer *out, const cl_pipeline *pipeline, const cl_call_graph *graph,
                       const cl_selection *selection, cl_selection_format format)
{
    static const struct {
        const char *head;
        const char *foot;
    } frames[] = {
        {"", ""},
        {"SCOREP_REGION_NAMES_BEGIN\nEXCLUDE *\nINCLUDE MANGLED\n", "SCOREP_REGION_NAMES_END\n"},
        {"{\"_format\":{\"name\":\"measurement_config\",\"version\":\"1.0\"},\"selection\":{\n",
         "}}\n"},
    };
    writing job = {out, pipeline, graph, selection};
    cl_functions list = {0};
    int status = list_chosen(&job, &list);
    cl_metric at_sites = cl_metric_find(graph, CL_CALL_SITE_METRIC);
    cl_buffer_add_text(out, frames[format].head);
    for (size_t i = 0; i < list.count; i++) {
        const char *name = cl_function_name(graph, list.items[i]);
        if (format == CL_AS_NAMES) {
            cl_text_add_printable(out, name);
        } else if (format == CL_AS_SCOREP && cl_metric_get(graph, at_sites, list.items[i]) > 0) {
            add_call_sites(&job, list.items[i]);
        } else if (format == CL_AS_SCOREP) {
            add_pattern(out, name);
        } else {
            cl_text_add_json(out, name);
            add_configurations(&job, list.items[i]);
            cl_buffer_add_text(out, i + 1 < list.count ? "," : "");
        }
        cl_buffer_add_text(out, "\n");
    }
    cl_buffer_add_text(out, frames[format].foot);
    cl_vec_free(&list);
    return status || out->failed ? -1 : 0;
}

static void add_step(const writing *job, size_t number)
{
    const cl_pipeline_step *step = &job->pipeline->steps.items[number];
    cl_buffer *out = job->out;
    cl_buffer_printf(out, "  %zu. %s%s%s", number + 1, text_of(job, step->label),
                     step->label && step->selector ? " = " : "",
                     step->selector ? step->selector->name : "");
    for (size_t i = 0; i < step->argument_count; i++) {
        const char *quote = step->arguments[i].type == CL_LITERAL_TEXT ? "\"" : "";
        cl_buffer_printf(out, "%s%s", i ? ", " : "(", quote);
        cl_text_add_printable(out, step->arguments[i].text);
        cl_buffer_printf(out, "%s%s", quote, i + 1 == step->argument_count ? ")" : "");
    }
    for (size_t i = 0; i < step->input_count; i++)
        cl_buffer_printf(out, "%s%zu", i ? " and " : " of ", step->inputs[i] + 1);
    cl_buffer_printf(out, ": %zu\n", cl_set_count(&job->selection->sets.items[number]));
}

static void add_reason(const writing *job, size_t number, cl_function function)
{
    const cl_pipeline_step *step = &job->pipeline->steps.items[number];
    cl_buffer_printf(job->out, "%zu. %s", number + 1,
                     step->selector ? step->selector->name : text_of(job, step->label));
    const char *key = cl_pipeline_step_metric(step);
    double value = key ? cl_metric_get(job->graph, cl_metric_find(job->graph, key), function) : NAN;
    if (!key || isnan(value))
        return;
    cl_buffer_add_text(job->out, " (");
    cl_text_add_printable(job->out, key);
    if (strstr(key, "_ns") && fabs(value) < 1e18)
        cl_buffer_printf(job->out, " %s)", cl_duration_text((int64_t)value).text);
    else
        cl_buffer_printf(job->out, " %.10g)", value);
}

/* Appends the steps that brought a function to an output, the last first. `leading` is scratch
 * space for a set of steps. */
static void add_reasons(const writing *job, cl_function function, cl_set *leading)
{
    const cl_pipeline *pipeline = job->pipeline;
    memset(leading->items, 0, leading->count * sizeof *leading->items);
    for (size_t i = 0; i < pipeline->outputs.count; i++)
        cl_set_add(leading, (uint32_t)pipeline->outputs.items[i].step);
    const char *before = "";
    for (uint32_t i = (uint32_t)pipeline->steps.count; i--;) {
        const cl_pipeline_step *step = &pipeline->steps.items[i];
        if (!cl_set_has(leading, i) || !cl_set_has(&job->selection->sets.items[i], function))
            continue;
        cl_buffer_add_text(job->out, before);
        before = ", ";
        add_reason(job, i, function);
        for (size_t j = 0; j < step->input_count; j++) {
            const cl_selector *earlier = pipeline->steps.items[step->inputs[j]].selector;
            if (!earlier || earlier->select != cl_select_all)
                cl_set_add(leading, (uint32_t)step->inputs[j]);
        }
    }
}

int cl_selection_reasons(cl_buffer *out, const cl_pipeline *pipeline, const cl_call_graph *graph,
                         const cl_selection *selection, cl_function function)
{
    cl_set leading = {0};
    if (cl_set_init(&leading, pipeline->steps.count))
        return -1;
    add_reasons(&(writing){out, pipeline, graph, selection}, function, &leading);
    cl_set_free(&leading);
    return out->failed ? -1 : 0;
}

bool cl_step_lacks_metric(const cl_pipeline *pipeline, size_t number, const cl_call_graph *graph,
                          cl_error *note)
{
    const cl_pipeline_step *step = &pipeline->steps.items[number];
    const char *key = cl_pipeline_step_metric(step);
    if (!step->is_used || !key || cl_metric_find(graph, key))
        return false;
    cl_suggestion near = {.wanted = key};
    for (uint32_t other = 1; other <= cl_intern_count(&graph->keys); other++)
        cl_suggestion_offer(&near, cl_intern_get(&graph->keys, other));
    if (near.best)
        cl_error_set(note, "nothing has the metric %s; did you mean %s?", key, near.best);
    else
        cl_error_set(note, "nothing has the metric %s", key);
    cl_pipeline_blame(pipeline, step->place, note);
    return true;
}

int cl_selection_explain(cl_buffer *out, const cl_pipeline *pipeline, const cl_call_graph *graph,
                         const cl_selection *selection)
{
    writing job = {out, pipeline, graph, selection};
    cl_buffer_add_text(out, "Steps, and how many names each gave\n");
    for (size_t i = 0; i < pipeline->steps.count; i++) {
        if (pipeline->steps.items[i].is_used)
            add_step(&job, i);
    }
    cl_functions list = {0};
    cl_set leading = {0};
    int status = cl_set_init(&leading, pipeline->steps.count) || list_chosen(&job, &list);
    cl_buffer_add_text(out, list.count ? "Chosen by\n" : "");
    for (size_t i = 0; i < list.count; i++) {
        cl_buffer_add_text(out, "  ");
        cl_text_add_printable(out, cl_function_name(graph, list.items[i]));
        cl_buffer_add_text(out, ": ");
        add_reasons(&job, list.items[i], &leading);
        cl_buffer_add_text(out, "\n");
    }
    cl_vec_free(&list);
    cl_set_free(&leading);
    return status || out->failed ? -1 : 0;
}
