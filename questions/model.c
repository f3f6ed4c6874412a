/* How each name grows over runs of several sizes. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "analysis/models/extrap_text.h"
#include "questions/questions.h"
#include "questions/text/table.h"

static int check_size(const char *text, cl_error *error)
{
    double size = 0;
    if (cl_model_size_parse(text, '\0', &size))
        return 0;
    return cl_fail(error, "a size must be a number from 1e-9 to 1e18, not '%.64s'", text);
}

static int check_run(const char *text, cl_error *error)
{
    double size = 0;
    if (!strchr(text, '=') || cl_model_size_parse(text, '=', &size))
        return 0;
    return cl_fail(error, "a run's size must be a number from 1e-9 to 1e18, not as in '%.64s'",
                   text);
}

static const cl_option at_option = {
    .name = "at",
    .key = "at",
    .type = CL_OPTION_TEXT,
    .value = "SIZE",
    .check = check_size,
    .help = "the size to predict (default: four times the largest)",
};
static const cl_option metric_option = {
    .name = "metric",
    .key = "metric",
    .type = CL_OPTION_TEXT,
    .value = "NAME",
    .help = "self (the default), total or count; for a file of Extra-P, one of its METRICs",
};
static const cl_option size_option = {
    .key = "size",
    .type = CL_OPTION_TEXT,
    .check = check_size,
    .help = "this run's size (default: its number of nodes)",
};
static const cl_option run_option = {
    .key = "run",
    .type = CL_OPTION_TEXT,
    .repeats = true,
    .most = CL_MAX_MODEL_SIZES - 1,
    .check = check_run,
    .help = "another run, as ID or SIZE=ID",
};

typedef struct {
    cl_experiment experiment;
    double size; /* of the run that is being added, or 0 for its number of nodes */
    bool has_default_size;
} modelling;

static int measure_run(void *context, cl_reader *reader, cl_progress *progress, cl_error *error)
{
    modelling *job = context;
    job->has_default_size |= job->size == 0;
    return cl_experiment_add_run(&job->experiment, cl_reader_profile(reader), job->size, progress,
                                 error);
}

/* `text` is "RUN" or "SIZE=RUN". */
static int add_run(const cl_ask *ask, modelling *job, const char *text, cl_error *error)
{
    job->size = 0;
    const char *run = cl_model_size_parse(text, '=', &job->size);
    run = run ? run : text;
    if (ask->arguments->is_command && cl_is_extrap_text(run)) {
        if (ask->arguments->operands.count > 1 || run != text)
            return cl_fail_usage(error, "%s has its own sizes: name it alone", run);
        return cl_extrap_text_read(&job->experiment, run, error);
    }
    if (cl_run_metric_check(job->experiment.metric, error))
        return -1;
    return cl_ask_run(ask, run, measure_run, job, error);
}

static double size_given(const cl_ask *ask, const cl_option *option)
{
    double size = 0;
    cl_model_size_parse(cl_option_text(ask->arguments, option, ""), '\0', &size);
    return size;
}

static int add_runs(const cl_ask *ask, modelling *job, cl_error *error)
{
    const cl_arguments *arguments = ask->arguments;
    int status = 0;
    if (ask->profile) {
        job->size = size_given(ask, &size_option);
        status = cl_run_metric_check(job->experiment.metric, error) ||
                 cl_ask_run(ask, NULL, measure_run, job, error);
    }
    const char *text;
    for (size_t place = 0; !status && (text = cl_option_next(arguments, &run_option, &place));)
        status = add_run(ask, job, text, error);
    for (size_t i = 0; i < arguments->operands.count && !status; i++)
        status = add_run(ask, job, arguments->operands.items[i], error);
    return status ? -1 : 0;
}

static json_t *answer(const cl_ask *ask, cl_error *error)
{
    modelling job = {.experiment.metric = cl_option_text(ask->arguments, &metric_option, NULL)};
    json_t *models = NULL;
    if (add_runs(ask, &job, error) == 0) {
        models = cl_experiment_answer(&job.experiment, size_given(ask, &at_option), error);
        bool lacks_sizes = job.has_default_size && job.experiment.sizes.count < CL_MIN_MODEL_SIZES;
        if (lacks_sizes && ask->arguments->is_command)
            cl_tell("a run's size is its number of nodes, unless it is named as SIZE=RUN");
    }
    cl_experiment_free(&job.experiment);
    return models;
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

static int print_report(const cl_ask *ask, cl_error *error)
{
    static const cl_column columns[] = {
        CL_RIGHT("predicted"),
        CL_RIGHT("share"),
        CL_RIGHT("last measured"),
        CL_RIGHT("error"),
        CL_LEFT("model"),
        CL_LEFT("name"),
        {0},
    };
    const json_t *answer = ask->answer;
    const json_t *models = json_object_get(answer, "models");
    bool is_time = json_is_true(json_object_get(answer, "is_time"));
    cl_print("What will dominate at size p = %.15g", number_of(answer, "at"));
    cl_text_table table = {.columns = columns};
    for (size_t i = 0; i < CL_MIN(json_array_size(models), cl_ask_top(ask)); i++) {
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

const cl_question cl_model_question = {
    .summary = "predict what will dominate at a larger size",
    .description = "Fits how each name's time grows over runs of five or more sizes, and ranks "
                   "the names at a larger size. A run's SIZE is its number of nodes unless given, "
                   "and runs of one size are repeats. On a command line, a file in Extra-P's text "
                   "format may stand for all the runs.",
    .options = CL_OPTIONS(&size_option, &run_option, &at_option, &metric_option, &cl_top_option),
    .command = "model",
    .usage = "[SIZE=]RUN... [OPTION...]",
    .examples =
        CL_EXAMPLES({"model nodes-*.db --at 1024", "see what will dominate on 1,024 nodes"},
                    {"model 1=a.db 2=b.db 4=c.db 8=d.db 16=e.db", "give each run's size"},
                    {"model measurements.txt --json", "fit a file in Extra-P's text format"}),
    .operands = CL_SEVERAL_RUNS,
    .path = "/models",
    .operation = "getModels",
    .paging = CL_WHOLE_LISTS("models"),
    .cost = CL_COST_SLOW,
    .gives =
        "{metric: string, is_time: boolean, at: number, left_out: integer, models: [{"
        "name growth: string, constant coefficient exponent error_percent predicted share: number, "
        "log_exponent: integer, points: [{size mean min max: number}]}], next: string?}",
    .notes = "[Models](models.md) come largest first. Values are nanoseconds if `is_time` is true. "
             "A share link must cover every run.",
    .answer = answer,
    .print = print_report,
};
