/* How long the run would take if some of its work were faster or slower. */
#include <inttypes.h>
#include <stdio.h>

#include "analysis/path/what_if.h"
#include "questions/questions.h"
#include "questions/text/scope.h"
#include "questions/text/table.h"

static int check_scale(const char *text, cl_error *error)
{
    cl_scale scale;
    return cl_scale_parse(text, &scale, error);
}

static const cl_option scale_option = {
    .name = "scale",
    .key = "scale",
    .type = CL_OPTION_TEXT,
    .value = "NAME=FACTOR",
    .repeats = true,
    .most = 64,
    .check = check_scale,
    .help = "as NAME=FACTOR or kind:KIND=FACTOR, multiply the running time of all that has this "
            "name or kind; may be repeated",
};

static void warn_of_idle_scales(const json_t *answer)
{
    const json_t *scales = json_object_get(answer, "scales");
    bool has_scope = json_is_object(json_object_get(answer, "within"));
    for (size_t i = 0; i < json_array_size(scales); i++) {
        const json_t *scale = json_array_get(scales, i);
        if (!cl_member_integer(scale, "matches"))
            cl_tell(
                "warning: the scale for \"%s\" applies to nothing %sthat the run's end depends on",
                cl_member_text(scale, "target"), has_scope ? "in the scope " : "");
    }
}

static json_t *answer(const cl_ask *ask, cl_error *error)
{
    CL_VEC(cl_scale) scales = {0};
    int status = 0;
    size_t place = 0;
    const char *text;
    while (!status && (text = cl_option_next(ask->arguments, &scale_option, &place))) {
        cl_scale scale;
        if (cl_scale_parse(text, &scale, error))
            status = -1;
        else if (cl_vec_push(&scales, scale))
            status = cl_fail_memory(error);
    }
    json_t *prediction = status ? NULL
                                : cl_what_if(ask->reader, &ask->scope, scales.items, scales.count,
                                             ask->progress, error);
    cl_vec_free(&scales);
    if (ask->arguments->is_command)
        warn_of_idle_scales(prediction);
    return prediction;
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
        CL_RIGHT("factor"), CL_RIGHT("intervals"), CL_LEFT("scaled"), {0}};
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

static int print_report(const cl_ask *ask, cl_error *error)
{
    const json_t *answer = ask->answer;
    cl_print("%s: a prediction from the recorded dependencies, not a measurement.", ask->name);
    if (cl_print_scope("It scales only the work", &ask->scope, ask->profile))
        puts("Both lengths are those of the whole run.");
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

const cl_question cl_what_if_question = {
    .summary = "predict the run's time if some work were faster or slower",
    .description = "Replays the recorded dependencies with some running times scaled, and gives "
                   "the predicted length of the run with the assumptions behind it. A name that "
                   "the run lacks is refused. With a scope, only the work inside it is scaled, and "
                   "both lengths are still the whole run's.",
    .options = CL_OPTIONS(&scale_option, CL_SCOPE_OPTIONS),
    .command = "what-if",
    .usage = "INPUT... [--scale NAME=FACTOR]... [OPTION...]",
    .examples = CL_EXAMPLES(
        {"what-if run.db --scale stencil=0.5", "predict the gain from a task twice as fast"},
        {"what-if run.db --scale kind:copy=0 --scale kind:runtime=0.5",
         "free copies, and a faster runtime"}),
    .path = "/what-if",
    .operation = "getWhatIf",
    .cost = CL_COST_SLOW,
    .gives = "{prediction: boolean, within: Scope?, recorded_ns predicted_ns: integer, "
             "end_id: integer?, scales: [{target: string, factor: number, matches: integer}], "
             "assumptions: [string]}",
    .notes = "`end_id` is what would end the run. A name that the run lacks is a `bad_parameter`.",
    .answer = answer,
    .print = print_report,
};
