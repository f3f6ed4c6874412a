#include <inttypes.h>
#include <stdio.h>

#include "analysis/memory/memory.h"
#include "analysis/memory/traffic.h"
#include "cli/command.h"
#include "cli/duration.h"
#include "cli/region.h"
#include "cli/table.h"
#include "cli/terminal/terminal.h"

static const cl_option memory_option = {
    .name = "memory",
    .type = CL_OPTION_INTEGER,
    .value = "ID",
    .least = 1,
    .most = INT64_MAX,
    .help = "list what is alive in this memory, not in the fullest"};
static const cl_option at_option = {.name = "at",
                                    .type = CL_OPTION_DURATION,
                                    .value = "TIME",
                                    .help = "list what is alive at this time, not at the peak"};

static json_t *find_contents(const cl_question *question, cl_progress *progress, cl_error *error)
{
    int64_t id = cl_option_number(question->arguments, &memory_option, 0);
    int64_t at = cl_option_number(question->arguments, &at_option, CL_NO_TIME);
    json_t *memories = cl_memories(question->reader, id, error);
    const json_t *memory = json_array_get(memories, 0);
    json_t *contents = NULL;
    if (memory)
        contents = cl_memory_contents(question->reader, memory, at,
                                      (cl_page){.limit = (int64_t)cl_question_top(question)},
                                      progress, error);
    else if (memories && id)
        cl_error_set(error, "%s: track %" PRId64 " is no memory in use", question->input.name, id);
    else if (memories)
        contents = json_null();
    json_decref(memories);
    return contents;
}

static json_t *find(const cl_question *question, cl_progress *progress, cl_error *error)
{
    int64_t start = cl_option_number(question->arguments, &cl_start_option, INT64_MIN);
    int64_t stop = cl_option_number(question->arguments, &cl_stop_option, INT64_MAX);
    json_t *contents = find_contents(question, progress, error);
    if (!contents)
        return NULL;
    const cl_json_member members[] = {
        {"memories", cl_memories(question->reader, 0, error)},
        {"contents", contents},
        {"traffic", cl_traffic(question->reader, start, stop, progress, error)},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

static void add_integer(cl_text_table *table, const json_t *row, const char *key)
{
    cl_table_cell(table, "%" PRId64, cl_member_integer(row, key));
}

static void add_size(cl_text_table *table, const json_t *row, const char *key)
{
    cl_table_cell(table, "%s", cl_size_text(cl_member_integer(row, key)).text);
}

static void add_moment(cl_text_table *table, const json_t *row, const char *key)
{
    cl_table_cell(table, "%s", cl_moment_text(cl_member_integer(row, key)).text);
}

static const cl_column memory_columns[] = {
    {"peak", CL_RIGHT}, {"capacity", CL_RIGHT}, {"full", CL_RIGHT},  {"at", CL_RIGHT},
    {"node", CL_RIGHT}, {"id", CL_RIGHT},       {"memory", CL_LEFT}, {0},
};

static void add_memory(cl_text_table *table, const json_t *row)
{
    int64_t capacity = cl_member_integer(row, "capacity");
    add_size(table, row, "peak");
    if (capacity > 0) {
        add_size(table, row, "capacity");
        cl_table_share(table, cl_member_integer(row, "peak"), capacity);
    } else {
        cl_table_cell(table, "unknown");
        cl_table_cell(table, "-");
    }
    add_moment(table, row, "peak_ns");
    add_integer(table, row, "node");
    add_integer(table, row, "track_id");
}

static const cl_column instance_columns[] = {
    {"size", CL_RIGHT}, {"from", CL_RIGHT},    {"until", CL_RIGHT},
    {"id", CL_RIGHT},   {"instance", CL_LEFT}, {0},
};

static void add_instance(cl_text_table *table, const json_t *row)
{
    add_size(table, row, "size");
    add_moment(table, row, "start_ns");
    add_moment(table, row, "stop_ns");
    add_integer(table, row, "id");
}

static const cl_column flow_columns[] = {
    {"moved", CL_RIGHT}, {"transfers", CL_RIGHT}, {"time", CL_RIGHT}, {"channel", CL_LEFT}, {0},
};

static void add_flow(cl_text_table *table, const json_t *row)
{
    add_size(table, row, "bytes");
    add_integer(table, row, "transfers");
    cl_table_duration(table, cl_member_integer(row, "time_ns"));
}

/* Each table's last column is the name. */
static int print_rows(const cl_question *question, const json_t *rows, size_t count,
                      const cl_column *columns, void (*add)(cl_text_table *, const json_t *),
                      cl_error *error)
{
    cl_text_table table = {.columns = columns};
    size_t shown = CL_MIN(json_array_size(rows), cl_question_top(question));
    for (size_t i = 0; i < shown; i++) {
        add(&table, json_array_get(rows, i));
        cl_table_cell(&table, "%s", cl_member_text(json_array_get(rows, i), "name"));
    }
    if (cl_table_end(&table, error))
        return -1;
    if (shown < count)
        printf("  and %zu more\n", count - shown);
    return 0;
}

static int print_contents(const cl_question *question, const json_t *contents, cl_error *error)
{
    int64_t count = cl_member_integer(contents, "live_count");
    putchar('\n');
    cl_print("At %s, %s of node %" PRId64 " holds %s in %" PRId64 " instance%s.",
             cl_moment_text(cl_member_integer(contents, "at_ns")).text,
             cl_member_text(contents, "name"), cl_member_integer(contents, "node"),
             cl_size_text(cl_member_integer(contents, "live_bytes")).text, count, cl_plural(count));
    return print_rows(question, json_object_get(contents, "instances"), (size_t)count,
                      instance_columns, add_instance, error);
}

static int print_report(const cl_question *question, cl_error *error)
{
    const json_t *memories = json_object_get(question->answer, "memories");
    const json_t *contents = json_object_get(question->answer, "contents");
    const json_t *traffic = json_object_get(question->answer, "traffic");
    const json_t *flows = json_object_get(traffic, "flows");
    size_t count = json_array_size(memories);
    cl_print("%s: %zu %s in use.", question->input.name, count, count == 1 ? "memory" : "memories");
    if (print_rows(question, memories, count, memory_columns, add_memory, error) ||
        (json_is_object(contents) && print_contents(question, contents, error)))
        return -1;
    int64_t transfers = cl_member_integer(traffic, "transfers");
    printf("\n%" PRId64 " transfer%s moved %s.\n", transfers, cl_plural(transfers),
           cl_size_text(cl_member_integer(traffic, "bytes")).text);
    return print_rows(question, flows, json_array_size(flows), flow_columns, add_flow, error);
}

static int run(const cl_arguments *arguments, cl_error *error)
{
    static const cl_answering how = {.find = find, .print_report = print_report};
    if (cl_region_check_options(arguments, error))
        return CL_EXIT_USAGE;
    return cl_question_ask(arguments, &how, NULL, error);
}

static const cl_option *const options[] = {
    &memory_option,      &at_option, &cl_start_option, &cl_stop_option, &cl_top_option,
    CL_QUESTION_OPTIONS, NULL};

static const cl_example examples[] = {
    {"memory run.db", "see how full each memory got, and what moved between them"},
    {"memory run.db --memory 10 --at 1.5s", "list what one memory held at one time"},
    {0},
};

const cl_command cl_memory_command = {
    .name = "memory",
    .usage = "INPUT... [OPTION...]",
    .summary = "show how full memories got, and the bytes moved between them",
    .description = "Ranks the memories by how near their capacity they came, lists the instances "
                   "alive in the fullest at its peak, and ranks the channels by the bytes that "
                   "they moved. The INPUT is a profile, or the logs of one run.",
    .options = options,
    .examples = examples,
    .needs_operand = true,
    .run = run,
};
