#include <stdio.h>

#include "cli/command.h"
#include "cli/input/input.h"
#include "cli/terminal/job.h"
#include "cli/terminal/terminal.h"
#include "selection/measured.h"
#include "selection/metacg.h"
#include "selection/models.h"
#include "selection/output.h"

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
    .value = "simple|scorep|json",
    .help = "names, a Score-P filter or CaPI's JSON (default: simple)",
};

static const cl_option explain_option = {
    .name = "explain",
    .help = "tell on stderr what ran, and why each name was chosen",
};

typedef struct {
    const cl_arguments *arguments;
    cl_pipeline pipeline;
    cl_plan plan;
    cl_input input;
    cl_reader *reader; /* NULL without a profile */
    cl_call_graph graph;
    cl_selection selection;
} selecting;

static int open_profile(selecting *job, cl_error *error)
{
    cl_arguments rest = *job->arguments;
    rest.operands.items++;
    rest.operands.count--;
    if (rest.operands.count && cl_plan_add(&job->plan, cl_passes, "calls", error))
        return -1;
    if (cl_pipeline_plan(&job->pipeline, &job->plan, error))
        return -1;
    if (rest.operands.count)
        return cl_input_open(&rest, &job->input, error)
                   ? -1
                   : cl_reader_open(job->input.profile, &job->reader, error);
    if (job->plan.count)
        return cl_fail(error, "the query needs measurements (%s): name a profile after it",
                       job->plan.passes[0]->name);
    return 0;
}

static int find_selection(void *context, cl_progress *progress, cl_error *error)
{
    selecting *job = context;
    const char *path = cl_option_text(job->arguments, &call_graph_option, NULL);
    if (path && cl_metacg_read(&job->graph, path, error))
        return -1;
    if (job->reader &&
        cl_call_graph_measure(&job->graph, job->reader, &job->pipeline, progress, error))
        return -1;
    const char *models = cl_option_text(job->arguments, &models_option, NULL);
    if (models && cl_models_read(&job->graph, models, error))
        return -1;
    if (cl_call_graph_link(&job->graph))
        return cl_fail_memory(error);
    cl_pipeline_context where = {.graph = &job->graph, .progress = progress};
    return cl_pipeline_run(&job->pipeline, &where, &job->selection, error);
}

static void warn_of_missing_metrics(const selecting *job)
{
    for (size_t i = 0; i < job->pipeline.steps.count; i++) {
        cl_error note;
        if (cl_step_lacks_metric(&job->pipeline, i, &job->graph, &note))
            cl_tell("warning: %s", note.message);
    }
}

static int explain(const selecting *job, cl_buffer *text)
{
    cl_buffer_add_text(text, job->plan.count ? "Passes:" : "Passes: none");
    for (size_t i = 0; i < job->plan.count; i++)
        cl_buffer_printf(text, "%s %s", i ? "," : "", job->plan.passes[i]->name);
    cl_buffer_add_text(text, "\n");
    if (cl_selection_explain(text, &job->pipeline, &job->graph, &job->selection))
        return -1;
    (void)fwrite(text->bytes, 1, text->size, stderr);
    text->size = 0;
    return 0;
}

static int print_selection(const selecting *job, cl_error *error)
{
    warn_of_missing_metrics(job);
    cl_buffer text = {0};
    int64_t format = cl_option_number(job->arguments, &format_option, CL_AS_NAMES);
    int status = (cl_option_given(job->arguments, &explain_option) && explain(job, &text)) ||
                 cl_selection_write(&text, &job->pipeline, &job->graph, &job->selection,
                                    (cl_selection_format)format);
    if (!status && text.size)
        (void)fwrite(text.bytes, 1, text.size, stdout);
    cl_buffer_free(&text);
    return status ? cl_fail_memory(error) : 0;
}

static int run(const cl_arguments *arguments, cl_error *error)
{
    if (arguments->operands.count < 2 && !cl_option_given(arguments, &call_graph_option) &&
        !cl_option_given(arguments, &models_option))
        return cl_fail_usage(
            error, "after the query, name a profile, or --call-graph FILE, or --models FILE");
    selecting job = {.arguments = arguments};
    cl_pipeline_options how = {.may_import = true};
    bool failed = cl_pipeline_read(&job.pipeline, arguments->operands.items[0], &how, error) ||
                  open_profile(&job, error) ||
                  cl_run_job(arguments, find_selection, &job, NULL, error) ||
                  print_selection(&job, error);
    cl_selection_free(&job.selection);
    cl_call_graph_free(&job.graph);
    cl_reader_close(job.reader);
    if (job.input.profile || job.input.logs)
        cl_input_close(&job.input);
    cl_pipeline_free(&job.pipeline);
    return failed ? -1 : 0;
}

static const cl_option *const options[] = {&call_graph_option, &models_option,   &format_option,
                                           &explain_option,    CL_INPUT_OPTIONS, NULL};

static const cl_example examples[] = {
    {"select 'top(5) |> on_call_path_to' run.db", "list the longest names and their callers"},
    {"select mpi.capi --call-graph app.mcg --format scorep", "write a filter for Score-P"},
    {0},
};

const cl_command cl_select_command = {
    .name = "select",
    .usage = "QUERY [INPUT...] [OPTION...]",
    .summary = "choose functions and tasks by their calls and measurements",
    .description = "Runs a query in CaPI's language over the names of a run, over a static call "
                   "graph, or over both, and prints the names that it chooses. The QUERY is the "
                   "text or a file. The INPUT is a profile, or the logs of one run.",
    .options = options,
    .examples = examples,
    .needs_operand = true,
    .run = run,
};
