/* The work that is nearly on the critical path. */
#include <inttypes.h>
#include <stdio.h>

#include "analysis/path/slack.h"
#include "questions/questions.h"
#include "questions/text/scope.h"
#include "questions/text/table.h"

static json_t *answer(const cl_ask *ask, cl_error *error)
{
    return cl_slack(ask->reader, &ask->scope, ask->progress, error);
}

static int print(const cl_ask *ask, cl_error *error)
{
    static const cl_column columns[] = {
        {"time", CL_AS_LENGTH, "stop_ns"},
        {"slack", CL_AS_DURATION, "slack_ns"},
        {"at", CL_AS_MOMENT, "start_ns"},
        CL_PLACE_COLUMNS,
        {0},
    };
    const json_t *answer = ask->answer;
    cl_print("%s: slack is how much longer an interval could take without delaying the run.",
             ask->name);
    cl_print_scope("These are the intervals that ran", &ask->scope, ask->profile);
    printf("\n  Application intervals and ranges: %" PRId64 "\n",
           cl_member_integer(answer, "interval_count"));
    printf("  On the critical path, with no slack: %" PRId64 "\n",
           cl_member_integer(answer, "critical_count"));
    printf("  Nearly critical, with at most %s: %" PRId64 "\n",
           cl_duration_text(cl_member_integer(answer, "threshold_ns")).text,
           cl_member_integer(answer, "nearly_critical_count"));
    const json_t *rows = json_object_get(answer, "nearly_critical");
    if (json_array_size(rows))
        puts("\nThe longest of the nearly critical");
    return cl_print_rows(columns, rows, cl_ask_top(ask), error);
}

const cl_question cl_slack_question = {
    .summary = "list the work that is nearly on the critical path",
    .description = "Finds how much longer each application interval could have taken without "
                   "making the run longer, and lists the longest of those that have little to "
                   "spare, up to 100.",
    .options = CL_OPTIONS(CL_SCOPE_OPTIONS, &cl_top_option),
    .command = "slack",
    .examples = CL_EXAMPLES({"slack run.db", "see what would hold the run up next"},
                            {"slack prof_*.gz --json", "get the same for a script"}),
    .path = "/slack",
    .operation = "getSlack",
    .paging = CL_WHOLE_LISTS("nearly_critical"),
    .cost = CL_COST_SLOW,
    .pass = &cl_slack_pass,
    .gives = "{within: Scope?, interval_count critical_count nearly_critical_count threshold_ns: "
             "integer, nearly_critical: [{...Place, slack_ns: integer}], next: string?}",
    .notes = "The list has the 100 longest of the nearly critical.",
    .answer = answer,
    .print = print,
};
