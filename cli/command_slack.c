#include <inttypes.h>
#include <stdio.h>

#include "analysis/passes/results.h"
#include "cli/command.h"
#include "cli/duration.h"
#include "cli/question.h"
#include "cli/table.h"
#include "cli/terminal/terminal.h"

static json_t *find_slack(const cl_question *question, cl_progress *progress, cl_error *error)
{
    return cl_document_get(question->input.profile, "slack", progress, error);
}

static int print_intervals(const json_t *rows, size_t count, cl_error *error)
{
    static const cl_column columns[] = {
        {"time", CL_RIGHT}, {"slack", CL_RIGHT}, {"at", CL_RIGHT},  {"node", CL_RIGHT},
        {"id", CL_RIGHT},   {"kind", CL_LEFT},   {"name", CL_LEFT}, {0},
    };
    cl_text_table table = {.columns = columns};
    for (size_t i = 0; i < count; i++) {
        const json_t *row = json_array_get(rows, i);
        int64_t start = cl_member_integer(row, "start_ns");
        cl_table_duration(&table, cl_member_integer(row, "stop_ns") - start);
        cl_table_duration(&table, cl_member_integer(row, "slack_ns"));
        cl_table_cell(&table, "%s", cl_moment_text(start).text);
        cl_table_cell(&table, "%" PRId64, cl_member_integer(row, "node"));
        cl_table_cell(&table, "%" PRId64, cl_member_integer(row, "interval_id"));
        cl_table_cell(&table, "%s", cl_member_text(row, "kind"));
        cl_table_cell(&table, "%s", cl_member_text(row, "name"));
    }
    return cl_table_end(&table, error);
}

static int print_report(const cl_question *question, cl_error *error)
{
    const json_t *answer = question->answer;
    cl_print("%s: slack is how much longer an interval could take without delaying the run.",
             question->input.name);
    printf("\n  Application intervals and ranges: %" PRId64 "\n",
           cl_member_integer(answer, "interval_count"));
    printf("  On the critical path, with no slack: %" PRId64 "\n",
           cl_member_integer(answer, "critical_count"));
    printf("  Nearly critical, with at most %s: %" PRId64 "\n",
           cl_duration_text(cl_member_integer(answer, "threshold_ns")).text,
           cl_member_integer(answer, "nearly_critical_count"));
    const json_t *rows = json_object_get(answer, "nearly_critical");
    size_t shown = CL_MIN(json_array_size(rows), cl_question_top(question));
    if (shown)
        puts("\nThe longest of the nearly critical");
    return print_intervals(rows, shown, error);
}

static int run(const cl_arguments *arguments, cl_error *error)
{
    static const cl_answering how = {.find = find_slack, .print_report = print_report};
    return cl_question_ask(arguments, &how, NULL, error);
}

static const cl_option *const options[] = {&cl_top_option, CL_QUESTION_OPTIONS, NULL};

static const cl_example examples[] = {
    {"slack run.db", "see what would hold the run up next"},
    {"slack prof_*.gz --json", "get the same for a script"},
    {0},
};

const cl_command cl_slack_command = {
    .name = "slack",
    .usage = "INPUT... [OPTION...]",
    .summary = "list the work that is nearly on the critical path",
    .description = "Finds how much longer each application interval could have taken without "
                   "making the run longer, and lists the longest of those that have little to "
                   "spare, up to 100. The INPUT is a profile, or the logs of one run.",
    .options = options,
    .examples = examples,
    .needs_operand = true,
    .run = run,
};
