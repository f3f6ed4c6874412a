#include <inttypes.h>
#include <stdio.h>

#include "analysis/statistics/statistics.h"
#include "cli/command.h"
#include "cli/input/trim.h"
#include "cli/region.h"
#include "cli/table.h"
#include "cli/terminal/terminal.h"

enum { MAX_INDENT = 32 };

static const cl_option view_option = {
    .name = "view",
    .type = CL_OPTION_CHOICE,
    .value = "names|top-down|bottom-up",
    .help = "a row for each kind and name (the default), or a tree of how they nest",
};

static const cl_option kind_option = {
    .name = "kind",
    .type = CL_OPTION_TEXT,
    .value = "KIND,KIND",
    .help = "list only these kinds, or `all` (default: all but waits and instances)",
};

static const cl_option csv_option = {.name = "csv", .help = "print every row as CSV"};

static json_t *find_statistics(const cl_question *question, cl_progress *progress, cl_error *error)
{
    int64_t tracks[CL_MAX_SCOPE_TRACKS];
    cl_statistics_query query = *(const cl_statistics_query *)question->context;
    if (cl_question_region(question, tracks, &query.region, error))
        return NULL;
    return cl_statistics_answer(question->reader, &query, progress, error);
}

static void add_row(cl_text_table *table, const json_t *row, size_t time_count)
{
    static const char *const times[] = {"total_ns",     "self_ns", "waiting_ns", "mean_ns",
                                        "deviation_ns", "p50_ns",  "p99_ns",     "max_ns"};
    int64_t depth = CL_MAX(CL_MIN(cl_member_integer(row, "depth"), MAX_INDENT), 0);
    cl_table_cell(table, "%" PRId64, cl_member_integer(row, "count"));
    for (size_t i = 0; i < time_count; i++)
        cl_table_duration(table, cl_member_integer(row, times[i]));
    cl_table_cell(table, "%s", cl_member_text(row, "kind"));
    cl_table_cell(table, "%*s%s", 2 * (int)depth, "", cl_member_text(row, "name"));
}

/* Prints the first `top` rows, each with the tree beneath it. */
static int print_rows(const json_t *rows, bool is_tree, size_t top, cl_error *error)
{
    static const cl_column table_columns[] = {
        {"count", CL_RIGHT}, {"total", CL_RIGHT},     {"self", CL_RIGHT},   {"waiting", CL_RIGHT},
        {"mean", CL_RIGHT},  {"deviation", CL_RIGHT}, {"median", CL_RIGHT}, {"p99", CL_RIGHT},
        {"max", CL_RIGHT},   {"kind", CL_LEFT},       {"name", CL_LEFT},    {0},
    };
    static const cl_column tree_columns[] = {
        {"count", CL_RIGHT},
        {"total", CL_RIGHT},
        {"self", CL_RIGHT},
        {"waiting", CL_RIGHT},
        {"kind", CL_LEFT},
        {"name", CL_LEFT},
        {0},
    };
    enum { OTHER_COLUMNS = 4 }; /* count, kind, name and the end */
    size_t time_count =
        (is_tree ? CL_COUNT(tree_columns) : CL_COUNT(table_columns)) - OTHER_COLUMNS;
    cl_text_table table = {.columns = is_tree ? tree_columns : table_columns};
    size_t roots = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        roots += !cl_member_integer(row, "depth");
        if (roots <= top)
            add_row(&table, row, time_count);
    }
    if (cl_table_end(&table, error))
        return -1;
    if (!roots)
        puts("  Nothing ran there.");
    if (roots > top)
        printf("\n%zu more: --top %zu lists them all.\n", roots - top, roots);
    return 0;
}

static int print_report(const cl_question *question, cl_error *error)
{
    static const char *const headings[CL_VIEW_COUNT] = {
        "each kind and name, by total time",
        "outermost intervals by total time, each above what ran inside it",
        "each name by self time, above what it ran inside",
    };
    const cl_statistics_query *query = question->context;
    const json_t *rows = json_object_get(question->answer, "rows");
    cl_print("%s: %s.", question->input.name, headings[query->view]);
    putchar('\n');
    if (print_rows(rows, query->view != CL_BY_NAME, cl_question_top(question), error))
        return -1;
    int64_t cut_count = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        cut_count += (uint32_t)cl_member_integer(json_array_get(rows, i), "cut_count");
    if (cut_count)
        printf("\nIntervals cut by the region's edges: %" PRId64 ". Total, self and waiting count "
               "their part inside it;\nthe other columns, their whole length.\n",
               cut_count);
    return 0;
}

static int print_csv(const cl_question *question, cl_error *error)
{
    const cl_statistics_query *query = question->context;
    cl_buffer csv = {0};
    cl_statistics_add_csv(&csv, query->view, question->answer);
    const char *text = cl_buffer_text(&csv);
    if (text)
        (void)fputs(text, stdout); /* a failure is reported at exit */
    int status = text ? 0 : cl_fail_memory(error);
    cl_buffer_free(&csv);
    return status;
}

static int run(const cl_arguments *arguments, cl_error *error)
{
    cl_statistics_query query = {
        .view = (cl_statistics_view)cl_option_number(arguments, &view_option, CL_BY_NAME)};
    const char *kinds = cl_option_text(arguments, &kind_option, NULL);
    bool is_csv = cl_option_given(arguments, &csv_option);
    if (is_csv && cl_option_given(arguments, &cl_json_option))
        return cl_fail_usage(error, "--csv does not go with --json");
    if (cl_region_check_options(arguments, error) || cl_trim_check(arguments, error) ||
        (kinds && cl_statistics_parse_kinds(kinds, &query.kinds, error)))
        return CL_EXIT_USAGE;
    cl_answering how = {.find = find_statistics, .print_report = is_csv ? print_csv : print_report};
    return cl_question_ask(arguments, &how, &query, error);
}

static const cl_option *const options[] = {
    &view_option, &kind_option,    CL_REGION_OPTIONS,   &cl_top_option,
    &csv_option,  CL_TRIM_OPTIONS, CL_QUESTION_OPTIONS, NULL,
};

static const cl_example examples[] = {
    {"stats run.db", "see what takes the most time"},
    {"stats run.db --kind task,range --start 1s --stop 2s --csv", "export one second's figures"},
    {"stats run.db --view bottom-up", "see where self time is spent, and inside what"},
    {0},
};

const cl_command cl_stats_command = {
    .name = "stats",
    .usage = "INPUT... [OPTION...]",
    .summary = "count and time each task, range and call",
    .description =
        "Prints the count, the total, self and waiting time, and the spread of durations "
        "for each kind and name, over the run or a region of it. The INPUT is a "
        "profile, or the logs of one run.",
    .options = options,
    .examples = examples,
    .needs_operand = true,
    .run = run,
};
