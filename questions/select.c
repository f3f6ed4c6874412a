/* The names that a query in the selection language chooses. The command may read files and writes
 * a filter; the route reads none, and gives each name's figures. */
#include "questions/select.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/terminal.h"
#include "questions/questions.h"
#include "selection/measured.h"
#include "selection/metacg.h"
#include "selection/models.h"
#include "selection/output.h"

static const cl_option query_option = {
    .operand = CL_FIRST_OPERAND,
    .key = "q",
    .type = CL_OPTION_TEXT,
    .value = "QUERY",
    .required = true,
    .help = "a query in the selection language",
};
static const cl_option call_graph_option = {
    .name = "call-graph",
    .type = CL_OPTION_TEXT,
    .value = "FILE",
    .help = "a MetaCG call graph, of version 1, 2 or 4",
};
static const cl_option models_option = {
    .name = "models",
    .type = CL_OPTION_TEXT,
    .value = "FILE",
    .help = "the JSON that critline model printed",
};
static const cl_option format_option = {
    .name = "format",
    .type = CL_OPTION_CHOICE,
    .value = "simple|scorep|json", /* in the order of cl_selection_format */
    .help = "names, a Score-P filter or CaPI's JSON (default: simple)",
};
static const cl_option explain_option = {
    .name = "explain",
    .help = "tell on stderr what ran, and why each name was chosen",
};

typedef struct {
    const char *name; /* as the profile has it */
    cl_function function;
    double total_ns;
} chosen_name;

typedef struct {
    cl_pipeline pipeline;
    cl_call_graph graph;
    cl_measured_names names;
    cl_selection selection;
    CL_VEC(chosen_name) chosen;
} choosing;

static void choosing_free(choosing *job)
{
    cl_vec_free(&job->chosen);
    cl_selection_free(&job->selection);
    cl_measured_names_free(&job->names);
    cl_call_graph_free(&job->graph);
    cl_pipeline_free(&job->pipeline);
}

static double figure(const choosing *job, const char *key, cl_function function)
{
    double value = cl_metric_get(&job->graph, cl_metric_find(&job->graph, key), function);
    return value > 0 ? fmin(value, 0x1p62) : 0;
}

static int list_chosen(choosing *job)
{
    for (uint32_t i = 0; i < job->names.functions.count; i++) {
        cl_function function = job->names.functions.items[i];
        if (!cl_set_has(&job->selection.chosen, function))
            continue;
        chosen_name entry = {cl_intern_get(&job->names.texts, i + 1), function,
                             figure(job, "total_ns", function)};
        if (cl_vec_push(&job->chosen, entry))
            return -1;
    }
    return 0;
}

static int run_pipeline(const cl_ask *ask, choosing *job, cl_error *error)
{
    if (cl_call_graph_link(&job->graph))
        return cl_fail_memory(error);
    cl_pipeline_context context = {.graph = &job->graph, .progress = ask->progress};
    return cl_pipeline_run(&job->pipeline, &context, &job->selection, error);
}

/* `more` lists results to load besides those that the query needs. */
static int choose_from_profile(const cl_ask *ask, const char *query, const char *more,
                               choosing *job, cl_error *error)
{
    const cl_pipeline_options options = {.may_import = false};
    if (cl_pipeline_parse(&job->pipeline, query, "query", &options, error) ||
        cl_call_graph_of_profile(&job->graph, ask->reader, &job->pipeline, more, &job->names,
                                 ask->progress, error) ||
        run_pipeline(ask, job, error))
        return -1;
    return list_chosen(job) ? cl_fail_memory(error) : 0;
}

int cl_select_names(const cl_ask *ask, const char *query, cl_intern *names, cl_error *error)
{
    choosing job = {0};
    int status = choose_from_profile(ask, query, NULL, &job, error);
    for (size_t i = 0; i < job.chosen.count && !status; i++) {
        if (!cl_intern_add_text(names, job.chosen.items[i].name))
            status = cl_fail_memory(error);
    }
    choosing_free(&job);
    return status;
}

static int longest_first(const void *first, const void *second)
{
    const chosen_name *one = first;
    const chosen_name *other = second;
    if (one->total_ns != other->total_ns)
        return one->total_ns > other->total_ns ? -1 : 1;
    return strcmp(one->name, other->name);
}

static json_t *describe_name(const choosing *job, const chosen_name *entry)
{
    cl_function function = entry->function;
    cl_buffer why = {0};
    json_t *row = NULL;
    if (!cl_selection_reasons(&why, &job->pipeline, &job->graph, &job->selection, function) &&
        cl_buffer_text(&why))
        row = json_pack("{so sI sI sI so}", "name", cl_json_text(entry->name), "count",
                        (json_int_t)figure(job, "count", function), "total_ns",
                        (json_int_t)entry->total_ns, "self_ns",
                        (json_int_t)figure(job, "self_ns", function), "why",
                        cl_json_text(cl_buffer_text(&why)));
    cl_buffer_free(&why);
    return row;
}

static json_t *describe(choosing *job, cl_page page)
{
    if (job->chosen.count)
        qsort(job->chosen.items, job->chosen.count, sizeof *job->chosen.items, longest_first);
    json_t *names = json_array();
    for (size_t i = 0; i < job->chosen.count; i++) {
        if (cl_page_holds(page, (int64_t)i))
            names = cl_json_append(names, describe_name(job, &job->chosen.items[i]));
    }
    json_t *warnings = json_array();
    for (size_t i = 0; i < job->pipeline.steps.count; i++) {
        cl_error note;
        if (cl_step_lacks_metric(&job->pipeline, i, &job->graph, &note))
            warnings =
                cl_json_append(warnings, json_pack("{sssiso}", "code", "unknown-metric", "count", 1,
                                                   "message", cl_json_text(note.message)));
    }
    return json_pack("{sI sI so so}", "count", (json_int_t)job->chosen.count, "out_of",
                     (json_int_t)job->names.functions.count, "names", names, "warnings", warnings);
}

static json_t *answer(const cl_ask *ask, cl_error *error)
{
    const char *query = cl_option_text(ask->arguments, &query_option, "");
    choosing job = {0};
    json_t *chosen = choose_from_profile(ask, query, "statistics", &job, error)
                         ? NULL
                         : describe(&job, cl_ask_page(ask));
    choosing_free(&job);
    return chosen;
}

static int choose_from_files(const cl_ask *ask, choosing *job, cl_plan *plan, cl_error *error)
{
    const char *query = cl_option_text(ask->arguments, &query_option, "");
    const char *call_graph = cl_option_text(ask->arguments, &call_graph_option, NULL);
    const char *models = cl_option_text(ask->arguments, &models_option, NULL);
    if (!ask->reader && !call_graph && !models)
        return cl_fail_usage(error, "after the query, name a profile, or --call-graph FILE, or "
                                    "--models FILE");

    const cl_pipeline_options options = {.may_import = true};
    if (cl_pipeline_read(&job->pipeline, query, &options, error) ||
        (ask->reader && cl_plan_add(plan, cl_passes, "calls", error)) ||
        cl_pipeline_plan(&job->pipeline, plan, error))
        return -1;
    if (!ask->reader && plan->count)
        return cl_fail(error, "the query needs measurements (%s): name a profile after it",
                       plan->passes[0]->name);

    if ((call_graph && cl_metacg_read(&job->graph, call_graph, error)) ||
        (ask->reader &&
         cl_call_graph_measure(&job->graph, ask->reader, &job->pipeline, ask->progress, error)) ||
        (models && cl_models_read(&job->graph, models, error)))
        return -1;
    return run_pipeline(ask, job, error);
}

static int explain(const choosing *job, const cl_plan *plan)
{
    cl_buffer text = {0};
    cl_buffer_add_text(&text, plan->count ? "Passes:" : "Passes: none");
    for (size_t i = 0; i < plan->count; i++)
        cl_buffer_printf(&text, "%s %s", i ? "," : "", plan->passes[i]->name);
    cl_buffer_add_text(&text, "\n");
    int status = cl_selection_explain(&text, &job->pipeline, &job->graph, &job->selection);
    if (!status) {
        cl_bar_erase();
        (void)fwrite(text.bytes, 1, text.size, stderr);
    }
    cl_buffer_free(&text);
    return status;
}

static int write_filter(const cl_ask *ask, cl_buffer *out, cl_error *error)
{
    choosing job = {0};
    cl_plan plan = {0};
    int status = choose_from_files(ask, &job, &plan, error);
    for (size_t i = 0; i < job.pipeline.steps.count && !status; i++) {
        cl_error note;
        if (cl_step_lacks_metric(&job.pipeline, i, &job.graph, &note))
            cl_tell("warning: %s", note.message);
    }
    cl_selection_format format =
        (cl_selection_format)cl_option_number(ask->arguments, &format_option, CL_AS_NAMES);
    if (!status && ((cl_option_given(ask->arguments, &explain_option) && explain(&job, &plan)) ||
                    cl_selection_write(out, &job.pipeline, &job.graph, &job.selection, format)))
        status = cl_fail_memory(error);
    choosing_free(&job);
    return status;
}

const cl_question cl_select_question = {
    .summary = "choose functions and tasks by their calls and measurements",
    .description = "Runs a query in CaPI's language over the names of a run, over a static call "
                   "graph, or over both, and prints the names that it chooses. The QUERY is the "
                   "text or a file.",
    .options = CL_OPTIONS(&query_option, &call_graph_option, &models_option, &format_option,
                          &explain_option),
    .command = "select",
    .usage = "QUERY [INPUT...] [OPTION...]",
    .examples = CL_EXAMPLES(
        {"select 'top(5) |> on_call_path_to' run.db", "list the longest names and their callers"},
        {"select mpi.capi --call-graph app.mcg --format scorep", "write a filter for Score-P"}),
    .operands = CL_MAYBE_A_RUN,
    .write = write_filter,
};

const cl_question cl_selection_question = {
    .summary = "list the names that a selection query chooses, the longest first, and say why",
    .options = CL_OPTIONS(&query_option),
    .path = "/selection",
    .operation = "getSelection",
    .paging = {100, 1000, .lists = "names/count"},
    .cost = CL_COST_SLOW,
    .gives =
        "{count out_of: integer, names: [{name why: string, count total_ns self_ns: integer}], "
        "warnings: [Warning], next: string?}",
    .answer = answer,
};
