#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/compare/diff.h"
#include "cli/command.h"
#include "cli/question.h"
#include "cli/table.h"
#include "cli/terminal/terminal.h"

static const cl_option fail_option = {
    .name = "fail-over",
    .type = CL_OPTION_TEXT,
    .value = "PERCENT%",
    .help = "exit 3 if B's critical path is longer than A's by more than this share of A's",
};

typedef struct {
    cl_input inputs[2];
    cl_diff_run runs[2];
} comparison;

static int read_limit(const char *text, double *percent, cl_error *error)
{
    char *end;
    *percent = strtod(text, &end);
    if (end != text && end == text + strspn(text, "0123456789.") && strcmp(end, "%") == 0)
        return 0;
    return cl_fail(error, "--fail-over takes a percentage, such as 5%% or 0.5%%, not '%s'", text);
}

static int load_inputs(const cl_arguments *arguments, cl_input inputs[2], cl_error *error)
{
    if (cl_apply_limits(arguments, error))
        return -1;
    for (size_t i = 0; i < 2; i++) {
        if (cl_input_find(arguments, &arguments->operands.items[i], 1, &inputs[i], error))
            return -1;
    }
    for (size_t i = 0; i < 2; i++) {
        if (cl_input_load(arguments, &inputs[i], NULL, error) ||
            cl_print_warnings(inputs[i].profile, arguments->operands.items[i], error))
            return -1;
    }
    return 0;
}

static int read_runs(void *context, cl_progress *progress, cl_error *error)
{
    comparison *both = context;
    for (size_t i = 0; i < 2; i++) {
        const cl_profile *profile = both->inputs[i].profile;
        cl_reader *reader = NULL;
        bool failed = cl_reader_open(profile, &reader, error) ||
                      cl_diff_run_read(profile, reader, progress, &both->runs[i], error);
        cl_reader_close(reader);
        if (failed)
            return -1;
    }
    return 0;
}

/* One of the report's two tables. */
typedef struct {
    const char *title;
    const char *verdict; /* the members that it shows */
    const char *time;
    bool has_counts;
} ranking;

static void add_row(cl_text_table *table, const ranking *by, const json_t *row)
{
    const json_t *a = json_object_get(row, "a");
    const json_t *b = json_object_get(row, "b");
    int64_t before = cl_member_integer(a, by->time);
    int64_t after = cl_member_integer(b, by->time);
    cl_table_cell(table, "%c%s", after < before ? '-' : '+',
                  cl_duration_text(imaxabs(after - before)).text);
    cl_table_duration(table, before);
    cl_table_duration(table, after);
    if (by->has_counts) {
        cl_table_cell(table, "%" PRId64, cl_member_integer(a, "count"));
        cl_table_cell(table, "%" PRId64, cl_member_integer(b, "count"));
    }
    cl_table_cell(table, "%s", cl_member_text(row, by->verdict));
    cl_table_cell(table, "%s (%s)", cl_member_text(row, "name"), cl_member_text(row, "kind"));
}

static int print_ranking(const json_t *changes, const ranking *by, size_t top, cl_error *error)
{
    static const cl_column plain[] = {{"effect", CL_RIGHT}, {"A", CL_RIGHT},   {"B", CL_RIGHT},
                                      {"change", CL_LEFT},  {"name", CL_LEFT}, {0}};
    static const cl_column counted[] = {
        {"difference", CL_RIGHT}, {"A", CL_RIGHT},     {"B", CL_RIGHT},   {"count A", CL_RIGHT},
        {"count B", CL_RIGHT},    {"change", CL_LEFT}, {"name", CL_LEFT}, {0}};
    cl_text_table table = {.columns = by->has_counts ? counted : plain};
    size_t count = 0;
    printf("\n%s\n", by->title);
    for (size_t i = 0; i < json_array_size(changes); i++) {
        const json_t *row = json_array_get(changes, i);
        if (*cl_member_text(row, by->verdict) && count++ < top)
            add_row(&table, by, row);
    }
    if (cl_table_end(&table, error))
        return -1;
    if (!count)
        puts("  No change.");
    if (count > top)
        printf("  %zu more: --top %zu lists them.\n", count - top, count);
    return 0;
}

static void print_headline(const json_t *first)
{
    static const char *const phrases[][2] = {
        {"joined", "has joined"},
        {"left", "has left"},
        {"longer", "takes more of"},
        {"shorter", "takes less of"},
    };
    for (size_t i = 0; i < CL_COUNT(phrases); i++) {
        if (strcmp(cl_member_text(first, "path_change"), phrases[i][0]) == 0)
            cl_print("The largest effect: %s %s the critical path.", cl_member_text(first, "name"),
                     phrases[i][1]);
    }
}

static int print_report(const cl_arguments *arguments, const json_t *answer, cl_error *error)
{
    static const ranking on_path = {"Time on the critical path", "path_change", "path_ns", false};
    static const ranking by_name = {"Running time by name, first those that changed the path",
                                    "change", "running_ns", true};
    int64_t before = cl_member_integer(answer, "a_ns");
    int64_t after = cl_member_integer(answer, "b_ns");
    int64_t change = imaxabs(after - before);
    cl_print("A: %s took %s.", arguments->operands.items[0], cl_duration_text(before).text);
    cl_print("B: %s took %s.", arguments->operands.items[1], cl_duration_text(after).text);
    if (change && before)
        printf("B is %s %s, which is %.1f%% of A.\n", cl_duration_text(change).text,
               after > before ? "longer" : "shorter", 100 * (double)change / (double)before);
    const json_t *changes = json_object_get(answer, "changes");
    if (!json_array_size(changes)) {
        puts("\nNo change by name or on the critical path.");
        return 0;
    }
    print_headline(json_array_get(changes, 0));
    size_t top = cl_question_top(&(cl_question){.arguments = arguments});
    if (print_ranking(changes, &on_path, top, error))
        return -1;
    return print_ranking(changes, &by_name, top, error);
}

static int print_answer(const cl_arguments *arguments, const json_t *answer, cl_error *error)
{
    if (!answer)
        return cl_fail_memory(error);
    if (!cl_member_integer(answer, "common_names"))
        return cl_fail(error, "%s and %s have nothing in common: no task or range is in both",
                       arguments->operands.items[0], arguments->operands.items[1]);
    if (cl_option_given(arguments, &cl_json_option))
        return cl_print_json(answer, error);
    return print_report(arguments, answer, error);
}

static int judge(const json_t *answer, double percent)
{
    int64_t before = cl_member_integer(answer, "a_ns");
    int64_t growth = cl_member_integer(answer, "b_ns") - before;
    if (100 * (double)growth <= percent * (double)before)
        return 0;
    (void)fflush(stdout); /* a failure is reported at exit */
    cl_tell("regression: B is %s longer, which is over %g%% of A's %s",
            cl_duration_text(growth).text, percent, cl_duration_text(before).text);
    return CL_EXIT_REGRESSION;
}

static int run(const cl_arguments *arguments, cl_error *error)
{
    const char *limit = cl_option_text(arguments, &fail_option, NULL);
    double percent = 0;
    if (limit && read_limit(limit, &percent, error))
        return CL_EXIT_USAGE;
    if (arguments->operands.count != 2)
        return cl_fail_usage(error, "name two runs, each a profile, a log or a folder of logs");

    comparison both = {0};
    json_t *answer = NULL;
    int status = -1;
    if (!load_inputs(arguments, both.inputs, error) &&
        !cl_run_job(arguments, read_runs, &both, NULL, error)) {
        answer = cl_diff(both.runs);
        status = print_answer(arguments, answer, error);
    }
    if (status == 0 && limit)
        status = judge(answer, percent);
    json_decref(answer);
    for (size_t i = 0; i < 2; i++) {
        cl_diff_run_free(&both.runs[i]);
        cl_input_close(&both.inputs[i]);
    }
    return status;
}

static const cl_option *const options[] = {&fail_option, &cl_top_option, CL_QUESTION_OPTIONS, NULL};

static const cl_example examples[] = {
    {"diff before.db after.db", "see what changed, and whether it matters"},
    {"diff baseline.db logs/ --fail-over 5%", "fail a build whose run is over 5% longer"},
    {0},
};

const cl_command cl_diff_command = {
    .name = "diff",
    .usage = "A B [--fail-over PERCENT%] [OPTION...]",
    .summary = "say what changed between two runs",
    .description = "Lists what joined, left or changed on the critical path from run A to run B, "
                   "ranked by its effect on the run, and the names whose running time changed by "
                   "more than their own spread. Each run is a profile, a log or a folder of logs.",
    .options = options,
    .examples = examples,
    .needs_operand = true,
    .run = run,
};
