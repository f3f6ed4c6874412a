#include <stdio.h>
#include <stdlib.h>

#include "analysis/sql/query.h"
#include "cli/command.h"
#include "cli/question.h"
#include "cli/table.h"
#include "cli/terminal/terminal.h"

#define DEFAULT_TIME_NS INT64_C(60000000000)

enum { DEFAULT_ROWS = 100000, DEFAULT_MEMORY = 1 << 30 };

static const cl_option csv_option = {.name = "csv", .help = "print the rows as CSV"};

static const cl_option limit_option = {
    .name = "limit",
    .type = CL_OPTION_INTEGER,
    .value = "N",
    .least = 1,
    .most = INT32_MAX,
    .help = "the most rows to print (default: 100000)",
};

static const cl_option timeout_option = {
    .name = "timeout",
    .type = CL_OPTION_DURATION,
    .value = "TIME",
    .help = "the longest that the query may run (default: 60s)",
};

static const cl_option memory_option = {
    .name = "query-memory",
    .type = CL_OPTION_SIZE,
    .value = "SIZE",
    .least = 8 << 20,
    .help = "the most memory that the query may take (default: 1G)",
};

static json_t *find_rows(const cl_question *question, cl_progress *progress, cl_error *error)
{
    return cl_query_run(question->input.profile, question->context, progress, error);
}

static void add_cell(cl_text_table *table, const json_t *cell)
{
    if (json_is_integer(cell))
        cl_table_cell(table, "%" JSON_INTEGER_FORMAT, json_integer_value(cell));
    else if (json_is_real(cell))
        cl_table_cell(table, "%.15g", json_real_value(cell));
    else
        cl_table_cell(table, "%s", json_is_string(cell) ? json_string_value(cell) : "NULL");
}

static int print_table(const json_t *answer, cl_error *error)
{
    const json_t *names = json_object_get(answer, "columns");
    const json_t *rows = json_object_get(answer, "rows");
    size_t count = CL_MIN(json_array_size(names), (size_t)CL_MAX_TABLE_COLUMNS);
    cl_column columns[CL_MAX_TABLE_COLUMNS + 1] = {0};
    cl_buffer headings[CL_MAX_TABLE_COLUMNS] = {0};
    cl_text_table table = {.columns = columns};
    for (size_t i = 0; i < count; i++) {
        cl_text_add_printable(&headings[i], cl_member_text(json_array_get(names, i), "name"));
        bool is_text = json_is_string(json_array_get(json_array_get(rows, 0), i));
        columns[i] = (cl_column){cl_buffer_text(&headings[i]), is_text ? CL_LEFT : CL_RIGHT};
        table.cells.failed |= !columns[i].heading;
    }
    for (size_t row = 0; row < json_array_size(rows); row++) {
        for (size_t i = 0; i < count; i++)
            add_cell(&table, json_array_get(json_array_get(rows, row), i));
    }
    int status = cl_table_end(&table, error);
    for (size_t i = 0; i < count; i++)
        cl_buffer_free(&headings[i]);
    if (!json_array_size(rows))
        cl_tell("no rows");
    return status;
}

static int print_csv(const json_t *answer, cl_error *error)
{
    cl_buffer csv = {0};
    cl_query_add_csv(&csv, answer);
    int status = csv.failed ? cl_fail_memory(error) : 0;
    if (!status)
        (void)fwrite(csv.bytes, 1, csv.size, stdout); /* a failure is reported at exit */
    cl_buffer_free(&csv);
    return status;
}

static int print_rows(const cl_question *question, cl_error *error)
{
    const json_t *answer = question->answer;
    bool is_csv = cl_option_given(question->arguments, &csv_option);
    if (is_csv ? print_csv(answer, error) : print_table(answer, error))
        return -1;
    const char *next = cl_member_text(answer, "next");
    if (*next)
        cl_tell("warning: only the first %s rows are shown: raise --limit or --query-memory", next);
    return 0;
}

static int run(const cl_arguments *arguments, cl_error *error)
{
    static const cl_answering how = {.find = find_rows, .print_report = print_rows};
    if (arguments->operands.count < 2)
        return cl_fail_usage(error, "give the SQL after the input");
    if (cl_option_given(arguments, &csv_option) && cl_option_given(arguments, &cl_json_option))
        return cl_fail_usage(error, "give either --csv or --json");
    cl_arguments inputs = *arguments;
    cl_query query = {
        .sql = inputs.operands.items[--inputs.operands.count],
        .limit = cl_option_number(arguments, &limit_option, DEFAULT_ROWS),
        .time_ns = cl_option_number(arguments, &timeout_option, DEFAULT_TIME_NS),
        .memory = cl_option_number(arguments, &memory_option, DEFAULT_MEMORY),
    };
    return cl_question_ask(&inputs, &how, &query, error);
}

static const cl_option *const options[] = {
    &csv_option, &limit_option, &timeout_option, &memory_option, CL_QUESTION_OPTIONS, NULL,
};

static const cl_example examples[] = {
    {"query run.db 'SELECT kind, count(*) FROM intervals GROUP BY 1'", "count each kind"},
    {"query run.db 'SELECT * FROM steps' --csv", "write the critical path for a spreadsheet"},
    {0},
};

const cl_command cl_query_command = {
    .name = "query",
    .usage = "INPUT... SQL [OPTION...]",
    .summary = "ask a profile a question in SQL",
    .description = "Runs one SELECT, in SQLite's dialect. The main tables are named_intervals, "
                   "metadata, steps (the critical path), dependencies and tracks. A pass runs "
                   "first if the SQL names its result, such as slack_ns. The INPUT is a profile, "
                   "or the logs of one run.",
    .options = options,
    .examples = examples,
    .needs_operand = true,
    .run = run,
};
