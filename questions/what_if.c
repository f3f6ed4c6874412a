/* How long the run would take if some of its work were faster or slower. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "analysis/what_if/what_if.h"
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
    .most = CL_MOST_SCALES,
    .check = check_scale,
    .help = "as NAME=FACTOR or kind:KIND=FACTOR, multiply the running time of all that has this "
            "name or kind; source:FILE:LINE, kind:network, and any label in the path's tables, "
            "will do too; may be "
            "repeated",
};
static const cl_option end_option = {
    .name = "end",
    .key = "end",
    .type = CL_OPTION_INTERVAL,
    .value = "ID|NAME",
    .least = 1,
    .help = "predict the time until this interval ends (default: until the run does)",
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
    cl_what_if_request request = {scales.items, scales.count, ask->scope, ask->interval.id};
    json_t *prediction = status ? NULL : cl_what_if(ask->reader, &request, ask->progress, error);
    cl_vec_free(&scales);
    if (ask->arguments->is_command)
        warn_of_idle_scales(prediction);
    return prediction;
}

/* Such as "60.0 ms (3.6%) shorter". */
static void print_change(int64_t recorded, int64_t predicted)
{
    int64_t change = imaxabs(predicted - recorded);
    if (change)
        printf("%s (%s) %s", cl_duration_text(change).text, cl_share_text(change, recorded).text,
               predicted < recorded ? "shorter" : "longer");
    else
        printf("no change");
}

static void print_recorded(const cl_ask *ask, int64_t recorded)
{
    int64_t span = ask->profile->stop - ask->profile->start;
    printf("  Recorded   %s", cl_duration_text(recorded).text);
    if (ask->interval.id)
        printf(", until interval %" PRId64 " ends", ask->interval.id);
    else if (span - recorded > span / 100)
        printf(", until the application's last work ends; the logs go on for %s",
               cl_duration_text(span - recorded).text);
    putchar('\n');
}

static void print_typical(const json_t *typical)
{
    if (!json_is_object(typical)) {
        putchar('\n');
        return;
    }
    int64_t recorded = cl_member_integer(typical, "recorded_ns");
    int64_t predicted = cl_member_integer(typical, "predicted_ns");
    int64_t low = cl_member_integer(typical, "low_ns");
    int64_t high = cl_member_integer(typical, "high_ns");
    if (predicted == recorded) {
        printf("\nA typical iteration stays at %s", cl_duration_text(recorded).text);
    } else {
        printf("\nA typical iteration goes from %s to %s, which is ",
               cl_duration_text(recorded).text, cl_duration_text(predicted).text);
        print_change(recorded, predicted);
    }
    if (high - low > recorded / 100)
        printf("; its range is %s to %s", cl_duration_text(low).text, cl_duration_text(high).text);
    puts(".\n\nThe whole run");
}

static void print_times(const cl_ask *ask)
{
    enum { SHARE_PARTS = 1000000 };
    int64_t recorded = cl_member_integer(ask->answer, "recorded_ns");
    int64_t predicted = cl_member_integer(ask->answer, "predicted_ns");
    int64_t low = cl_member_integer(ask->answer, "low_ns");
    int64_t high = cl_member_integer(ask->answer, "high_ns");
    print_recorded(ask, recorded);
    printf("  Predicted  %s, %s", cl_duration_text(predicted).text,
           predicted == recorded ? "" : "which is ");
    print_change(recorded, predicted);
    printf("\n  Range      %s", cl_duration_text(low).text);
    if (strcmp(cl_duration_text(low).text, cl_duration_text(high).text) != 0)
        printf(" to %s", cl_duration_text(high).text);
    if (high - low > recorded / 100) {
        printf(": from ");
        print_change(recorded, low);
        printf(" to ");
        print_change(recorded, high);
    }
    double share = json_number_value(json_object_get(ask->answer, "explained_share"));
    int64_t parts = (int64_t)(share < 0.5 ? ceil(share * SHARE_PARTS) : share * SHARE_PARTS);
    printf("\n  Explained  %s of the critical path\n", cl_share_text(parts, SHARE_PARTS).text);
}

/* That the logs know little is said before the numbers, and the other reasons after them. */
static void print_reasons(const json_t *answer, bool before_numbers)
{
    const json_t *reasons = json_object_get(answer, "range_reasons");
    const char *heading = "\nWhy the range is wide";
    for (size_t i = 0; i < json_array_size(reasons); i++) {
        const json_t *reason = json_array_get(reasons, i);
        bool is_warning = strcmp(cl_member_text(reason, "code"), "little_known") == 0;
        if (is_warning != before_numbers)
            continue;
        if (is_warning || heading)
            puts(is_warning ? "" : heading);
        heading = NULL;
        cl_print("%s%s", is_warning ? "WARNING: " : "  ", cl_member_text(reason, "message"));
    }
}

static void print_started_work(const json_t *scale)
{
    const char *target = cl_member_text(scale, "target");
    int64_t awaited = cl_member_integer(scale, "awaited");
    int64_t not_awaited = cl_member_integer(scale, "not_awaited");
    if (awaited)
        cl_print("  Also scaled: %" PRId64 " interval%s that \"%s\" starts and waits for.", awaited,
                 cl_plural(awaited), target);
    if (not_awaited)
        cl_print("  Not scaled: %" PRId64 " interval%s that \"%s\" starts and does not wait for.",
                 not_awaited, cl_plural(not_awaited), target);
}

static int print_scales(const json_t *scales, cl_error *error)
{
    static const cl_column columns[] = {
        CL_RIGHT("factor"), CL_RIGHT("matches"), CL_LEFT("scaled"), {0}};
    cl_text_table table = {.columns = columns};
    puts(json_array_size(scales) ? "\nChanges" : "\nNothing was scaled: try --scale NAME=FACTOR.");
    for (size_t i = 0; i < json_array_size(scales); i++) {
        const json_t *scale = json_array_get(scales, i);
        cl_table_cell(&table, "%g", json_number_value(json_object_get(scale, "factor")));
        cl_table_cell(&table, "%" PRId64, cl_member_integer(scale, "matches"));
        cl_table_cell(&table, "%s", cl_member_text(scale, "target"));
    }
    if (cl_table_end(&table, error))
        return -1;
    for (size_t i = 0; i < json_array_size(scales); i++)
        print_started_work(json_array_get(scales, i));
    return 0;
}

static int print_report(const cl_ask *ask, cl_error *error)
{
    const json_t *answer = ask->answer;
    cl_print("%s: a prediction from the recorded dependencies, not a measurement.", ask->name);
    if (cl_print_scope("It scales only the work", &ask->scope, ask->profile))
        puts("The lengths still count from the start of the run.");
    print_reasons(answer, true);
    print_typical(json_object_get(answer, "typical"));
    print_times(ask);
    print_reasons(answer, false);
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
                   "the predicted length of the run, the range that it should lie in, and the "
                   "assumptions behind both. A name that the run lacks is refused. With a scope, "
                   "only the work inside it is scaled, and the lengths are still the whole run's. "
                   "For a run with a loop it also predicts the typical iteration.",
    .options = CL_OPTIONS(&scale_option, &end_option, CL_SCOPE_OPTIONS),
    .command = "what-if",
    .usage = "INPUT... [--scale NAME=FACTOR]... [OPTION...]",
    .examples = CL_EXAMPLES(
        {"what-if run.db --scale stencil=0.5", "predict the gain from a task twice as fast"},
        {"what-if run.db --scale kind:copy=0 --scale kind:runtime=0.5",
         "free copies, and a faster runtime"}),
    .path = "/what-if",
    .operation = "getWhatIf",
    .cost = CL_COST_SLOW,
    .gives = "{prediction: boolean, within: Scope?, "
             "recorded_ns predicted_ns low_ns high_ns: integer, explained_share: number, "
             "range_reasons: [{code message: string}], end_id: integer?, "
             "scales: [{target: string, factor: number, matches awaited not_awaited: integer}], "
             "assumptions: [string], typical: {recorded_ns predicted_ns low_ns high_ns first_index "
             "iterations: integer}?}",
    .notes = "`end_id` is what would end the run. A name that the run lacks is a `bad_parameter`.",
    .answer = answer,
    .print = print_report,
};
