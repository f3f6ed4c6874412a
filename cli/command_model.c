#include <math.h>
#include <stdio.h>

#include "analysis/models/extrap_text.h"
#include "cli/command.h"
#include "cli/question.h"
#include "cli/table.h"
#include "cli/terminal/job.h"
#include "cli/terminal/terminal.h"

static const cl_option at_option = {
    .name = "at",
    .type = CL_OPTION_TEXT,
    .value = "SIZE",
    .help = "the size to predict (default: four times the largest)",
};

static const cl_option metric_option = {
    .name = "metric",
    .type = CL_OPTION_TEXT,
    .value = "NAME",
    .help = "self (the default), total or count; or a text's METRIC",
};

typedef struct {
    cl_experiment experiment;
    cl_input input; /* the run that is being added */
    double size;    /* its size, or 0 */
    bool has_default_size;
} modelling;

static int measure_run(void *context, cl_progress *progress, cl_error *error)
{
    modelling *job = context;
    return cl_experiment_add_run(&job->experiment, job->input.profile, job->size, progress, error);
}

static int add_operand(modelling *job, const cl_arguments *arguments, size_t place, cl_error *error)
{
    const char *operand = arguments->operands.items[place];
    job->size = 0;
    const char *path = cl_model_size_parse(operand, '=', &job->size);
    path = path ? path : operand;
    if (cl_is_extrap_text(path)) {
        if (arguments->operands.count > 1 || path != operand)
            return cl_fail_usage(error, "%s has its own sizes: name it alone", path);
        return cl_extrap_text_read(&job->experiment, path, error);
    }
    if (cl_run_metric_check(job->experiment.metric, error))
        return CL_EXIT_USAGE;
    job->has_default_size |= path == operand;
    cl_arguments one = *arguments;
    one.operands.items = &path;
    one.operands.count = 1;
    bool failed = cl_input_open(&one, &job->input, error) ||
                  cl_run_job(arguments, measure_run, job, NULL, error);
    cl_input_close(&job->input);
    return failed ? -1 : 0;
}

static double number_of(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static cl_short_text value_text(double value, bool is_time)
{
    if (is_time && value >= 1000 && value < 1e18)
        return cl_duration_text(llround(value));
    cl_short_text out;
    (void)snprintf(out.text, sizeof out.text, "%.4g%s", value, is_time ? " ns" : "");
    return out;
}

static void add_formula(cl_text_table *table, const json_t *model, bool is_time)
{
    double constant = number_of(model, "constant");
    double coefficient = number_of(model, "coefficient");
    char term[80] = "";
    char offset[48] = "";
    if (coefficient != 0)
        (void)snprintf(term, sizeof term, "%s%s * %s", coefficient < 0 ? "-" : "",
                       value_text(fabs(coefficient), is_time).text,
                       cl_member_text(model, "growth"));
    const char *plus = *term ? " + " : "";
    const char *minus = *term ? " - " : "-";
    if (constant != 0 || !*term)
        (void)snprintf(offset, sizeof offset, "%s%s", constant < 0 ? minus : plus,
                       value_text(fabs(constant), is_time).text);
    cl_table_cell(table, "%s%s", term, offset);
}

static int print_report(const json_t *answer, size_t top, cl_error *error)
{
    static const cl_column columns[] = {
        {"predicted", CL_RIGHT},
        {"share", CL_RIGHT},
        {"last measured", CL_RIGHT},
        {"error", CL_RIGHT},
        {"model", CL_LEFT},
        {"name", CL_LEFT},
        {0},
    };
    const json_t *models = json_object_get(answer, "models");
    bool is_time = json_is_true(json_object_get(answer, "is_time"));
    cl_print("What will dominate at size p = %.15g", number_of(answer, "at"));
    cl_text_table table = {.columns = columns};
    for (size_t i = 0; i < CL_MIN(json_array_size(models), top); i++) {
        const json_t *model = json_array_get(models, i);
        const json_t *points = json_object_get(model, "points");
        const json_t *last = json_array_get(points, json_array_size(points) - 1);
        cl_table_cell(&table, "%s", value_text(number_of(model, "predicted"), is_time).text);
        cl_table_cell(&table, "%.1f%%", 100 * number_of(model, "share"));
        cl_table_cell(&table, "%s", value_text(number_of(last, "mean"), is_time).text);
        cl_table_cell(&table, "%.1f%%", number_of(model, "error_percent"));
        add_formula(&table, model, is_time);
        cl_table_cell(&table, "%s", cl_member_text(model, "name"));
    }
    if (cl_table_end(&table, error))
        return -1;
    int64_t left_out = cl_member_integer(answer, "left_out");
    if (left_out)
        cl_print("Left out: %lld name%s found at fewer than %d sizes.", (long long)left_out,
                 cl_plural(left_out), CL_MIN_MODEL_SIZES);
    return 0;
}

static int print_models(modelling *job, const cl_arguments *arguments, double at, cl_error *error)
{
    json_t *answer = cl_experiment_answer(&job->experiment, at, error);
    if (!answer) {
        if (job->has_default_size && job->experiment.sizes.count < CL_MIN_MODEL_SIZES)
            cl_tell("a run's size is its number of nodes, unless it is named as SIZE=RUN");
        return -1;
    }
    cl_question question = {.arguments = arguments};
    int status = cl_option_given(arguments, &cl_json_option)
                     ? cl_print_json(answer, error)
                     : print_report(answer, cl_question_top(&question), error);
    json_decref(answer);
    return status;
}

static int run(const cl_arguments *arguments, cl_error *error)
{
    double at = 0;
    const char *at_text = cl_option_text(arguments, &at_option, NULL);
    if (at_text && !cl_model_size_parse(at_text, '\0', &at))
        return cl_fail_usage(error, "--at takes a number from 1e-9 to 1e18, not '%.64s'", at_text);
    modelling job = {.experiment.metric = cl_option_text(arguments, &metric_option, NULL)};
    int status = 0;
    for (size_t i = 0; i < arguments->operands.count && !status; i++)
        status = add_operand(&job, arguments, i, error);
    if (!status)
        status = print_models(&job, arguments, at, error);
    cl_experiment_free(&job.experiment);
    return status;
}

static const cl_option *const options[] = {&at_option, &metric_option, &cl_top_option,
                                           CL_QUESTION_OPTIONS, NULL};

static const cl_example examples[] = {
    {"model nodes-*.db --at 1024", "see what will dominate on 1,024 nodes"},
    {"model 1=a.db 2=b.db 4=c.db 8=d.db 16=e.db", "give each run's size"},
    {"model measurements.txt --json", "fit a file in Extra-P's text format"},
    {0},
};

const cl_command cl_model_command = {
    .name = "model",
    .usage = "[SIZE=]RUN... [OPTION...]",
    .summary = "predict what will dominate at a larger size",
    .description = "Fits how each name's time grows over runs of five or more sizes, and ranks "
                   "the names at a larger size. A RUN is a profile, a log or a folder of logs; "
                   "its SIZE is its number of nodes unless given. Runs of one size are repeats. "
                   "A file in Extra-P's text format may stand for all the runs.",
    .options = options,
    .examples = examples,
    .needs_operand = true,
    .run = run,
};
