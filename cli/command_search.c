#include <inttypes.h>
#include <stdio.h>

#include "analysis/search/search.h"
#include "cli/command.h"
#include "cli/duration.h"
#include "cli/region.h"
#include "cli/table.h"
#include "cli/terminal/terminal.h"

enum { DEFAULT_LIMIT = 20 };

static const cl_option sort_option = {
    .name = "sort",
    .type = CL_OPTION_CHOICE,
    .value = "start|duration|name",
    .help = "the order of the list; by duration, the longest first (default: start)",
};

static const cl_option reverse_option = {.name = "reverse", .help = "turn that order around"};

static const cl_option limit_option = {
    .name = "limit",
    .type = CL_OPTION_INTEGER,
    .value = "N",
    .least = 0,
    .most = CL_MAX_SEARCH_LIMIT,
    .help = "the most matches to list (default: 20)",
};

static const cl_option after_option = {
    .name = "after",
    .type = CL_OPTION_INTEGER,
    .value = "ID",
    .least = 1,
    .most = INT64_C(1) << 53,
    .help = "begin the list after this interval",
};

static int chosen_order(const cl_arguments *arguments)
{
    int order = cl_search_order_named(cl_option_text(arguments, &sort_option, "start"));
    bool longest_first = order == cl_search_order_named("duration");
    bool descends = longest_first != cl_option_given(arguments, &reverse_option);
    return descends ? order + 1 : order;
}

static json_t *find_matches(const cl_question *question, cl_progress *progress, cl_error *error)
{
    const cl_arguments *arguments = question->arguments;
    int64_t tracks[CL_MAX_SCOPE_TRACKS];
    cl_search search = {
        .filter = question->context,
        .order = chosen_order(arguments),
        .cursor = cl_option_number(arguments, &after_option, 0),
        .limit = (size_t)cl_option_number(arguments, &limit_option, DEFAULT_LIMIT),
    };
    if (cl_question_region(question, tracks, &search.region, error))
        return NULL;
    return cl_search_run(question->reader, &search, progress, error);
}

static int print_matches(const json_t *rows, cl_error *error)
{
    static const cl_column columns[] = {
        {"at", CL_RIGHT},
        {"time", CL_RIGHT},
        {"node", CL_RIGHT},
        {"id", CL_RIGHT},
        {"kind", CL_LEFT},
        {"name", CL_LEFT},
        {0},
    };
    cl_text_table table = {.columns = columns};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        int64_t start = cl_member_integer(row, "start_ns");
        cl_table_cell(&table, "%s", cl_moment_text(start).text);
        cl_table_duration(&table, cl_member_integer(row, "stop_ns") - start);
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
    int64_t count = cl_member_integer(answer, "count");
    cl_print("%s: %" PRId64 " %s, %s in all", question->input.name, count,
             count == 1 ? "match" : "matches",
             cl_duration_text(cl_member_integer(answer, "total_ns")).text);
    const json_t *rows = json_object_get(answer, "matches");
    if (json_array_size(rows))
        putchar('\n');
    if (print_matches(rows, error))
        return -1;
    const char *next = cl_member_text(answer, "next");
    if (*next)
        printf("\n%" PRId64 " more: add --after %s\n",
               count - cl_member_integer(answer, "offset") - (int64_t)json_array_size(rows), next);
    return 0;
}

static int run(const cl_arguments *arguments, cl_error *error)
{
    static const cl_answering how = {.find = find_matches, .print_report = print_report};
    if (arguments->operands.count < 2)
        return cl_fail_usage(error, "give a query after the input");
    if (cl_region_check_options(arguments, error))
        return CL_EXIT_USAGE;
    cl_arguments inputs = *arguments;
    const char *query = inputs.operands.items[--inputs.operands.count];
    cl_filter *filter;
    int status = cl_filter_parse(query, &filter, error)
                     ? CL_EXIT_USAGE
                     : cl_question_ask(&inputs, &how, filter, error);
    cl_filter_free(filter);
    return status;
}

static const cl_option *const options[] = {
    &sort_option,      &reverse_option,     &limit_option, &after_option,
    CL_REGION_OPTIONS, CL_QUESTION_OPTIONS, NULL,
};

static const cl_example examples[] = {
    {"search run.db 'kind:task duration>1ms'", "list the tasks that took over a millisecond"},
    {"search run.db 'size>1MiB' --sort duration", "find the slowest of the large transfers"},
    {0},
};

const cl_command cl_search_command = {
    .name = "search",
    .usage = "INPUT... QUERY [OPTION...]",
    .summary = "find intervals by name, kind, duration or metadata",
    .description = "Counts and lists the intervals that fit every term of the QUERY, which is one "
                   "argument. A term is a part of the name, a /regex/, name=\"whole name\", "
                   "kind:task, node:3, duration>=1ms, or metadata as key:part, key=value, "
                   "key>number or any:part. A - before a term negates it; put -- before a query "
                   "that begins with one. The INPUT is a profile, or the logs of one run.",
    .options = options,
    .examples = examples,
    .needs_operand = true,
    .run = run,
};
