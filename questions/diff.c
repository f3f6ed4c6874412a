/* What changed between two runs. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/compare/diff.h"
#include "questions/core/iterations.h"
#include "questions/questions.h"
#include "questions/text/loop_diff.h"
#include "questions/text/table.h"

static int check_percentage(const char *text, cl_error *error)
{
    char *end;
    (void)strtod(text, &end);
    if (end != text && end == text + strspn(text, "0123456789.") && strcmp(end, "%") == 0)
        return 0;
    return cl_fail(error, "--fail-over takes a percentage, such as 5%% or 0.5%%, not '%s'", text);
}

static const cl_option fail_option = {
    .name = "fail-over",
    .type = CL_OPTION_TEXT,
    .value = "PERCENT%",
    .check = check_percentage,
    .help = "exit 3 if B's critical path is longer than A's by more than this share of A's",
};
static const cl_option to_option = {
    .key = "to",
    .type = CL_OPTION_TEXT,
    .required = true,
    .help = "the id of the profile B; this one is A",
};
static const cl_option whole_option = {
    .name = "whole",
    .help =
        "compare the runs as wholes, as those with no loop are, and not their typical iterations",
};
static const cl_option by_option = {
    .name = "by",
    .key = "by",
    .type = CL_OPTION_CHOICE,
    .value = "name|source", /* in the order of cl_diff_grouping */
    .help = "group every table this way (default: the typical iteration by source line, and the "
            "whole run by name)",
};
static const cl_option source_option = {
    .name = "source",
    .key = "source",
    .type = CL_OPTION_TEXT,
    .value = "FILE:LINE",
    .help = "compare only this source line",
};

static cl_diff_choice choice_of(const cl_arguments *arguments)
{
    const char *source = cl_option_text(arguments, &source_option, NULL);
    int64_t by = cl_option_number(arguments, &by_option, source ? CL_ALL_BY_LINE : CL_LOOP_BY_LINE);
    return (cl_diff_choice){(cl_diff_grouping)by, source};
}

static int check(const cl_arguments *arguments, cl_error *error)
{
    cl_diff_choice choice = choice_of(arguments);
    if (choice.source && choice.by == CL_ALL_BY_NAME)
        return cl_fail_usage(error, "one source line cannot be grouped by name");
    return 0;
}

static int require_lines(const cl_diff_run runs[2], cl_diff_choice choice, cl_error *error)
{
    if (choice.by != CL_ALL_BY_LINE)
        return 0;
    for (size_t run = 0; run < 2; run++) {
        if (!cl_diff_run_has_line(&runs[run], NULL))
            return cl_fail_as(error, CL_BAD_PARAMETER, "the logs of run %c give no source lines",
                              "AB"[run]);
    }
    if (cl_diff_run_has_line(&runs[0], choice.source) ||
        cl_diff_run_has_line(&runs[1], choice.source))
        return 0;
    return cl_fail_as(error, CL_NOT_FOUND, "nothing in either run comes from \"%.200s\"",
                      choice.source);
}

typedef struct {
    const cl_ask *ask;
    cl_diff_run *run;
    const char *label;
} reading;

static int read_run(void *context, cl_reader *reader, cl_progress *progress, cl_error *error)
{
    const reading *into = context;
    cl_ask own = *into->ask; /* the same iterations lie at other times in each run */
    own.profile = cl_reader_profile(reader);
    own.progress = progress;
    own.scope.start = INT64_MIN;
    own.scope.stop = INT64_MAX;
    for (size_t i = 0; i < own.scope.node_count; i++) {
        if (!cl_profile_node(own.profile, own.scope.nodes[i]))
            return cl_fail_as(error, CL_NOT_FOUND, "run %s has no node %" PRId64, into->label,
                              own.scope.nodes[i]);
    }
    cl_error cause;
    if (cl_ask_read_iterations(&own, &cause))
        return cl_fail_as(error, cause.code, "run %s: %.400s", into->label, cause.message);
    bool by_line = choice_of(into->ask->arguments).by == CL_ALL_BY_LINE;
    return cl_diff_run_read(reader, &own.scope, by_line, progress, into->run, error);
}

static json_t *compare(const cl_ask *ask, const char *a, const char *b, cl_error *error)
{
    cl_diff_run runs[2] = {0};
    cl_diff_choice choice = choice_of(ask->arguments);
    bool failed = cl_ask_run(ask, a, read_run, &(reading){ask, &runs[0], "A"}, error) ||
                  cl_ask_run(ask, b, read_run, &(reading){ask, &runs[1], "B"}, error) ||
                  require_lines(runs, choice, error);
    json_t *changes = failed ? NULL : cl_diff(runs, choice);
    cl_diff_run_free(&runs[0]);
    cl_diff_run_free(&runs[1]);
    return cl_json_extend(changes,
                          (cl_json_member[]){{"nodes", cl_scope_nodes_json(&ask->scope)}, {0}});
}

static json_t *answer(const cl_ask *ask, cl_error *error)
{
    const cl_arguments *arguments = ask->arguments;
    if (!arguments->is_command)
        return compare(ask, NULL, cl_option_text(arguments, &to_option, ""), error);
    if (arguments->operands.count != 2) {
        (void)cl_fail_usage(error, "name two runs, each a profile, a log or a folder of logs");
        return NULL;
    }
    const char *const *runs = arguments->operands.items;
    json_t *changes = compare(ask, runs[0], runs[1], error);
    if (!changes || cl_member_integer(changes, "common_names"))
        return changes;
    cl_error_set(error, "%s and %s have nothing in common but, at most, names that any program has",
                 runs[0], runs[1]);
    json_decref(changes);
    return NULL;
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
    static const cl_column plain[] = {CL_RIGHT("effect"), CL_RIGHT("A"),   CL_RIGHT("B"),
                                      CL_LEFT("change"),  CL_LEFT("name"), {0}};
    static const cl_column counted[] = {
        CL_RIGHT("difference"), CL_RIGHT("A"),     CL_RIGHT("B"),   CL_RIGHT("count A"),
        CL_RIGHT("count B"),    CL_LEFT("change"), CL_LEFT("name"), {0}};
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

static int print(const cl_ask *ask, cl_error *error)
{
    static const ranking on_path = {"Time on the critical path", "path_change", "path_ns", false};
    static const ranking running = {"Running time by name, first those that changed the path",
                                    "change", "running_ns", true};
    static const ranking by_line = {"Self time by line, first those that changed the path",
                                    "change", "running_ns", true};
    const char *const *runs = ask->arguments->operands.items;
    int64_t before = cl_member_integer(ask->answer, "a_ns");
    int64_t after = cl_member_integer(ask->answer, "b_ns");
    int64_t change = imaxabs(after - before);
    const char *part =
        cl_option_given(ask->arguments, &cl_iterations_option) ? " for those iterations" : "";
    cl_print("A: %s took %s%s.", runs[0], cl_duration_text(before).text, part);
    cl_print("B: %s took %s%s.", runs[1], cl_duration_text(after).text, part);
    if (change && before)
        printf("B is %s %s, which is %.1f%% of A.\n", cl_duration_text(change).text,
               after > before ? "longer" : "shorter", 100 * (double)change / (double)before);
    if (ask->scope.node_count)
        cl_print("The changes below are only those on node%s %s.",
                 cl_plural((int64_t)ask->scope.node_count),
                 cl_option_text(ask->arguments, &cl_nodes_option, ""));

    const json_t *steady = json_object_get(ask->answer, "steady");
    if (json_is_object(steady) && !cl_option_given(ask->arguments, &whole_option))
        return cl_print_loop_diff(ask->answer, cl_ask_top(ask), error);
    const json_t *changes = json_object_get(ask->answer, "changes");
    bool is_by_line = choice_of(ask->arguments).by == CL_ALL_BY_LINE;
    if (!json_array_size(changes)) {
        printf("\nNo change by %s or on the critical path.\n", is_by_line ? "line" : "name");
        return 0;
    }
    print_headline(json_array_get(changes, 0));
    if (print_ranking(changes, &on_path, cl_ask_top(ask), error))
        return -1;
    return print_ranking(changes, is_by_line ? &by_line : &running, cl_ask_top(ask), error);
}

static bool is_regression(const cl_ask *ask, cl_error *why)
{
    const char *limit = cl_option_text(ask->arguments, &fail_option, NULL);
    double percent = limit ? strtod(limit, NULL) : 0;
    int64_t before = cl_member_integer(ask->answer, "a_ns");
    int64_t growth = cl_member_integer(ask->answer, "b_ns") - before;
    if (!limit || 100 * (double)growth <= percent * (double)before)
        return false;
    cl_error_set(why, "B is %s longer, which is over %g%% of A's %s", cl_duration_text(growth).text,
                 percent, cl_duration_text(before).text);
    return true;
}

const cl_question cl_diff_question = {
    .summary = "say what changed between two runs",
    .description = "Compares the typical iterations of runs A and B by source line, and says from "
                   "their spread whether a change is real. With no loop, it lists what joined, "
                   "left or changed on the critical path, "
                   "ranked by its effect on the run, and the names whose running time changed by "
                   "more than their own spread.",
    .options = CL_OPTIONS(&to_option, &cl_iterations_option, &cl_iteration_option, &cl_nodes_option,
                          &whole_option, &by_option, &source_option, &fail_option, &cl_top_option),
    .check = check,
    .command = "diff",
    .usage = "A B [--fail-over PERCENT%] [OPTION...]",
    .examples = CL_EXAMPLES(
        {"diff before.db after.db", "see what changed, and whether it matters"},
        {"diff baseline.db logs/ --fail-over 5%", "fail a build whose run is over 5% longer"}),
    .operands = CL_SEVERAL_RUNS,
    .path = "/diff",
    .operation = "getDiff",
    .paging = CL_WHOLE_LISTS("changes"),
    .cost = CL_COST_SLOW,
    .gives = "{a_ns b_ns common_names change_count: integer, nodes: [integer]?, changes: [object], "
             "steady: object?, next: string?}",
    .notes = "[Comparing two runs](compare.md#as-json) describes the changes.",
    .answer = answer,
    .print = print,
    .is_regression = is_regression,
};
