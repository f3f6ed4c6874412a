/* How often each kind and name ran, and for how long. */
#include <inttypes.h>
#include <stdio.h>

#include "analysis/passes/passes.h"
#include "analysis/statistics/statistics.h"
#include "questions/questions.h"
#include "questions/text/scope.h"
#include "questions/text/table.h"

enum { MAX_INDENT = 32 };

static int check_kinds(const char *text, cl_error *error)
{
    uint64_t kinds = 0;
    return cl_statistics_parse_kinds(text, &kinds, error);
}

static const cl_option view_option = {
    .name = "view",
    .key = "view",
    .type = CL_OPTION_CHOICE,
    .value = "names|top-down|bottom-up|lines", /* in the order of cl_statistics_view */
    .help =
        "a row for each kind and name (the default), a tree of how they nest, or a row for each "
        "source line of each name",
};
static const cl_option source_option = {
    .name = "source",
    .key = "source",
    .type = CL_OPTION_TEXT,
    .value = "FILE:LINE",
    .help = "count only the intervals of this source line",
};
static const cl_option kind_option = {
    .name = "kind",
    .key = "kind",
    .type = CL_OPTION_TEXT,
    .value = "KIND,KIND",
    .check = check_kinds,
    .help = "list only these kinds, or `all` (default: all but waits and instances)",
};

static cl_statistics_view view_of(const cl_ask *ask)
{
    return (cl_statistics_view)cl_option_number(ask->arguments, &view_option, CL_BY_NAME);
}

static json_t *answer(const cl_ask *ask, cl_error *error)
{
    cl_statistics_query query = {.scope = ask->scope, .view = view_of(ask)};
    query.source = cl_option_text(ask->arguments, &source_option, NULL);
    const char *kinds = cl_option_text(ask->arguments, &kind_option, NULL);
    if (kinds && cl_statistics_parse_kinds(kinds, &query.kinds, error))
        return NULL;
    return cl_scope_label(&ask->scope, ask->profile,
                          cl_statistics_answer(ask->reader, &query, ask->progress, error));
}

/* Whatever involves source lines is counted for each request. */
static bool is_stored(const cl_ask *ask)
{
    return !cl_ask_has_scope(ask) && view_of(ask) != CL_BY_LINE &&
           !cl_option_given(ask->arguments, &source_option) &&
           cl_results_are_stored(ask->profile, &cl_statistics_pass, &CL_WHOLE_RUN, 0);
}

static void add_csv(const cl_ask *ask, cl_buffer *out)
{
    cl_statistics_add_csv(out, view_of(ask), ask->answer);
}

#define SUM_COLUMNS                                                           \
    {"count", CL_AS_INTEGER, "count"}, {"total", CL_AS_DURATION, "total_ns"}, \
        {"self", CL_AS_DURATION, "self_ns"},                                  \
    {                                                                         \
        "waiting", CL_AS_DURATION, "waiting_ns"                               \
    }

static const cl_column tree_columns[] = {
    SUM_COLUMNS, {"kind", CL_AS_TEXT, "kind"}, CL_LEFT("name"), {0}};
static const cl_column name_columns[] = {
    SUM_COLUMNS,
    {"mean", CL_AS_DURATION, "mean_ns"},
    {"deviation", CL_AS_DURATION, "deviation_ns"},
    {"median", CL_AS_DURATION, "p50_ns"},
    {"p99", CL_AS_DURATION, "p99_ns"},
    {"max", CL_AS_DURATION, "max_ns"},
    {"kind", CL_AS_TEXT, "kind"},
    CL_LEFT("name"),
    {0},
};

/* Prints the first `top` rows, each with the tree beneath it. */
static int print_rows(const json_t *rows, const cl_column *columns, size_t top, cl_error *error)
{
    cl_text_table table = {.columns = columns};
    size_t roots = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        int depth = (int)CL_MAX(CL_MIN(cl_member_integer(row, "depth"), MAX_INDENT), 0);
        roots += depth == 0;
        if (roots > top)
            continue;
        cl_table_members(&table, row);
        const char *source = cl_member_text(row, "source");
        cl_table_cell(&table, "%*s%s%s%s", 2 * depth, "", source, *source ? "  " : "",
                      cl_member_text(row, "name"));
    }
    if (cl_table_end(&table, error))
        return -1;
    if (!roots)
        puts("  Nothing ran there.");
    if (roots > top)
        printf("\n%zu more: --top %zu lists them all.\n", roots - top, roots);
    return 0;
}

static int print(const cl_ask *ask, cl_error *error)
{
    static const char *const headings[CL_VIEW_COUNT] = {
        "each kind and name, by total time",
        "outermost intervals by total time, each above what ran inside it",
        "each name by self time, above what it ran inside",
        "each source line of each kind and name, by total time",
    };
    cl_statistics_view view = view_of(ask);
    const json_t *rows = json_object_get(ask->answer, "rows");
    cl_print("%s: %s.", ask->name, headings[view]);
    cl_print_scope("This counts only what ran", &ask->scope, ask->profile);
    const char *source = cl_option_text(ask->arguments, &source_option, NULL);
    if (source)
        cl_print("This counts only what comes from %s.", source);
    putchar('\n');
    if (view == CL_BY_LINE && !json_array_size(rows)) {
        puts("  Nothing that has a source line was found.");
        return 0;
    }
    if (print_rows(rows, cl_view_is_tree(view) ? tree_columns : name_columns, cl_ask_top(ask),
                   error))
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

const cl_question cl_stats_question = {
    .summary = "count and time each task, range and call",
    .description = "Gives the count, the total, self and waiting time, and the spread of durations "
                   "for each kind and name, over the run or a part of it.",
    .options = CL_OPTIONS(&view_option, &kind_option, &source_option, CL_SCOPE_OPTIONS,
                          &cl_tracks_option, &cl_top_option, CL_CSV_OPTIONS),
    .command = "stats",
    .examples = CL_EXAMPLES(
        {"stats run.db", "see what takes the most time"},
        {"stats run.db --kind task,range --start 1s --stop 2s --csv",
         "export one second's figures"},
        {"stats run.db --view bottom-up", "see where self time is spent, and inside what"}),
    .path = "/statistics",
    .operation = "getStatistics",
    .paging = CL_WHOLE_LISTS("rows"),
    .cost = CL_COST_SLOW,
    .is_stored = is_stored,
    .gives = "{within: Scope?, view: string, rows: [{kind name: string, count total_ns self_ns "
             "waiting_ns: integer, depth? cut_count? mean_ns? deviation_ns? min_ns? p50_ns? "
             "p90_ns? p99_ns? max_ns?: "
             "integer, source?: string, exact?: boolean, bar_edges_ns? bar_counts?: [integer]}], "
             "next: string?}",
    .notes = "[Statistics](statistics.md) describes the rows.",
    .answer = answer,
    .print = print,
    .add_csv = add_csv,
};
