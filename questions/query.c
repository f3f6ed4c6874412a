/* A user's SQL, and the tables that it can read. */

#include "analysis/sql/worker.h"
#include "questions/questions.h"
#include "questions/text/table.h"

enum { NS_PER_MS = 1000000 };

/* A server is shared, so its limits are lower than a command's. */
enum { COMMAND_ROWS = 100000, COMMAND_MS = 60000, COMMAND_MEMORY = 1 << 30 };
enum { REQUEST_MS = 10000, REQUEST_MEMORY = 256 << 20 };

static const cl_option sql_option = {
    .operand = CL_LAST_OPERAND,
    .operand_noun = "the SQL",
    .type = CL_OPTION_TEXT,
    .value = "SQL",
};
static const cl_option limit_option = {
    .name = "limit",
    .type = CL_OPTION_INTEGER,
    .value = "N",
    .least = 1,
    .most = INT32_MAX,
    .help = "the most rows to print (default: 100000, and all as CSV)",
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
static const cl_option timeout_ms_option = {
    .key = "timeout_ms",
    .type = CL_OPTION_INTEGER,
    .least = 1,
    .most = COMMAND_MS,
    .help = "the longest that the query may run (default: 10000)",
};

static cl_query query_of(const cl_ask *ask)
{
    const cl_arguments *arguments = ask->arguments;
    cl_query query = {.sql = cl_option_text(arguments, &sql_option, ""),
                      .hides_paths = ask->hides_paths};
    if (arguments->is_command) {
        query.limit = cl_option_number(arguments, &limit_option, COMMAND_ROWS);
        query.time_ns =
            cl_option_number(arguments, &timeout_option, (int64_t)COMMAND_MS * NS_PER_MS);
        query.memory = cl_option_number(arguments, &memory_option, COMMAND_MEMORY);
    } else {
        query.skip = cl_ask_page(ask).skip;
        query.limit = cl_ask_page(ask).limit;
        query.time_ns = cl_option_number(arguments, &timeout_ms_option, REQUEST_MS) * NS_PER_MS;
        query.memory = REQUEST_MEMORY;
    }
    return query;
}

static json_t *answer(const cl_ask *ask, cl_error *error)
{
    cl_query query = query_of(ask);
    cl_buffer text = {0};
    json_t *rows = NULL;
    if (!cl_query_run_apart(ask->profile, &query, ask->progress, &text, error))
        rows = json_loadb((const char *)text.bytes, text.size, 0, NULL);
    cl_buffer_free(&text);
    const char *next = cl_member_text(rows, "next");
    if (*next && ask->arguments->is_command)
        cl_tell("warning: only the first %s rows are shown: raise --limit or --query-memory", next);
    return rows;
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

static int print(const cl_ask *ask, cl_error *error)
{
    const json_t *names = json_object_get(ask->answer, "columns");
    const json_t *rows = json_object_get(ask->answer, "rows");
    size_t count = CL_MIN(json_array_size(names), (size_t)CL_MAX_TABLE_COLUMNS);
    cl_column columns[CL_MAX_TABLE_COLUMNS + 1] = {0};
    cl_buffer headings[CL_MAX_TABLE_COLUMNS] = {0};
    cl_text_table table = {.columns = columns};
    for (size_t i = 0; i < count; i++) {
        cl_text_add_printable(&headings[i], cl_member_text(json_array_get(names, i), "name"));
        bool is_text = json_is_string(json_array_get(json_array_get(rows, 0), i));
        columns[i].heading = cl_buffer_text(&headings[i]);
        columns[i].form = is_text ? CL_AS_TEXT : CL_AS_INTEGER;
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

static int write_csv(const cl_ask *ask, cl_buffer *out, cl_error *error)
{
    cl_query query = query_of(ask);
    if (query.skip || cl_option_given(ask->arguments, &cl_limit_option))
        return cl_fail_usage(error, "CSV has every row, so it takes no limit or cursor: "
                                    "write LIMIT in the query");
    bool is_limited = cl_option_given(ask->arguments, &limit_option);
    query.form = is_limited ? CL_QUERY_AS_FIRST_CSV : CL_QUERY_AS_CSV;
    return cl_query_run_apart(ask->profile, &query, ask->progress, out, error);
}

static json_t *list_tables(const cl_ask *ask, cl_error *error)
{
    return cl_query_schema(ask->profile, error);
}

const cl_question cl_query_question = {
    .summary = "ask a profile a question in SQL",
    .description = "Runs one SELECT, in SQLite's dialect. The main tables are named_intervals, "
                   "metadata, steps (the critical path), dependencies and tracks. A pass runs "
                   "first if the SQL needs its results. A query that is wrong, refused or over its "
                   "time or memory gives status 1.",
    .options = CL_OPTIONS(&sql_option, CL_CSV_OPTIONS, &limit_option, &timeout_option,
                          &memory_option, &timeout_ms_option),
    .command = "query",
    .usage = "INPUT... SQL [OPTION...]",
    .examples = CL_EXAMPLES(
        {"query run.db 'SELECT kind, count(*) FROM intervals GROUP BY 1'", "count each kind"},
        {"query run.db 'SELECT * FROM steps' --csv", "write the critical path for a spreadsheet"}),
    .path = "/query",
    .operation = "query",
    .body_key = "sql",
    .body_option = &sql_option,
    .paging = {1000, 100000, CL_BY_OFFSET, .least = 1},
    .cost = CL_COST_SLOW,
    .gives = "{columns: [{name: string, is_interval: boolean}], rows: [[any]], next: string?}",
    .notes = "[SQL](sql.md) describes the tables and the limits.",
    .answer = answer,
    .print = print,
    .write_csv = write_csv,
};

const cl_question cl_schema_question = {
    .summary = "list the tables that a query can read",
    .path = "/schema",
    .operation = "getSchema",
    .paging = CL_WHOLE_LISTS("tables"),
    .cost = CL_COST_BULK,
    .gives = "{tables: [{name summary: string, columns: [string]}], next: string?}",
    .answer = list_tables,
};
