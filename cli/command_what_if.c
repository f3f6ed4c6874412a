#include <inttypes.h>
#include <stdio.h>

#include "analysis/path/what_if.h"
#include "cli/command.h"
#include "cli/question.h"
#include "cli/table.h"
#include "cli/terminal/terminal.h"

typedef CL_VEC(cl_scale) scale_list;

static const cl_option scale_option = {
    .name = "scale",
    .type = CL_OPTION_TEXT,
    .value = "NAME=FACTOR",
    .help = "multiply the running time of all that has this name or, as kind:KIND=FACTOR, this "
            "kind; may be repeated",
};

static void warn_of_idle_scales(const json_t *answer)
{
    const json_t *scales = json_object_get(answer, "scales");
    for (size_t i = 0; i < json_array_size(scales); i++) {
        const json_t *scale = json_array_get(scales, i);
        if (!cl_member_integer(scale, "matches"))
            cl_tell(
                "warning: the scale for \"%s\" applies to nothing that the run's end depends on",
                cl_member_text(scale, "target"));
    }
}

static json_t *predict(const cl_question *question, cl_progress *progress, cl_error *error)
{
    const scale_list *scales = question->context;
    for (size_t i = 0; i < scales->count; i++) {
        if (cl_scale_check(question->reader, &scales->items[i], error) <= 0)
            return NULL;
    }
    json_t *answer = cl_what_if(question->reader, scales->items, scales->count, progress, error);
    warn_of_idle_scales(answer);
    return answer;
}

static void print_times(int64_t recorded, int64_t predicted)
{
    int64_t change = imaxabs(predicted - recorded);
    printf("\n  Recorded   %s\n", cl_duration_text(recorded).text);
    printf("  Predicted  %s", cl_duration_text(predicted).text);
    if (change)
        printf(", which is %s (%s) %s\n", cl_duration_text(change).text,
               cl_share_text(change, recorded).text, predicted < recorded ? "shorter" : "longer");
    else
        puts(", no change");
}

static int print_scales(const json_t *scales, cl_error *error)
{
    static const cl_column columns[] = {
        {"factor", CL_RIGHT}, {"intervals", CL_RIGHT}, {"scaled", CL_LEFT}, {0}};
    cl_text_table table = {.columns = columns};
    puts(json_array_size(scales) ? "\nChanges" : "\nNothing was scaled: try --scale NAME=FACTOR.");
    for (size_t i = 0; i < json_array_size(scales); i++) {
        const json_t *scale = json_array_get(scales, i);
        cl_table_cell(&table, "%g", json_number_value(json_object_get(scale, "factor")));
        cl_table_cell(&table, "%" PRId64, cl_member_integer(scale, "matches"));
        cl_table_cell(&table, "%s", cl_member_text(scale, "target"));
    }
    return cl_table_end(&table, error);
}

static int print_report(const cl_question *question, cl_error *error)
{
    const json_t *answer = question->answer;
    cl_print("%s: a prediction from the recorded dependencies, not a measurement.",
             question->input.name);
    print_times(cl_member_integer(answer, "recorded_ns"),
                cl_member_integer(answer, "predicted_ns"));
    if (print_scales(json_object_get(answer, "scales"), error))
        return -1;
    puts("\nAssumptions");
    const json_t *assumptions = json_object_get(answer, "assumptions");
    for (size_t i = 0; i < json_array_size(assumptions); i++)
        cl_print("  %s", json_string_value(json_array_get(assumptions, i)));
    return 0;
}

static int read_scales(const cl_arguments *arguments, scale_list *scales, cl_error *error)
{
    for (size_t i = 0; i < arguments->settings.count; i++) {
        const cl_setting *setting = &arguments->settings.items[i];
        cl_scale scale;
        if (setting->option != &scale_option)
            continue;
        if (cl_scale_parse(setting->text, &scale, error))
            return CL_EXIT_USAGE;
        if (cl_vec_push(scales, scale))
            return cl_fail_memory(error);
    }
    return 0;
}

static int run(const cl_arguments *arguments, cl_error *error)
{
    static const cl_answering how = {.find = predict, .print_report = print_report};
    scale_list scales = {0};
    int status = read_scales(arguments, &scales, error);
    if (status == 0)
        status = cl_question_ask(arguments, &how, &scales, error);
    cl_vec_free(&scales);
    return status;
}

static const cl_option *const options[] = {&scale_option, CL_QUESTION_OPTIONS, NULL};

static const cl_example examples[] = {
    {"what-if run.db --scale stencil=0.5", "predict the gain from a task twice as fast"},
    {"what-if run.db --scale kind:copy=0 --scale kind:runtime=0.5",
     "free copies, and a faster runtime"},
    {0},
};

const cl_command cl_what_if_command = {
    .name = "what-if",
    .usage = "INPUT... [--scale NAME=FACTOR]... [OPTION...]",
    .summary = "predict the run's time if some work were faster or slower",
    .description = "Replays the recorded dependencies with some running times scaled, and prints "
                   "the predicted length of the run with the assumptions behind it. The INPUT is "
                   "a profile, or the logs of one run.",
    .options = options,
    .examples = examples,
    .needs_operand = true,
    .run = run,
};
