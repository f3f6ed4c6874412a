#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/intervals/details.h"
#include "analysis/intervals/relatives.h"
#include "cli/command.h"
#include "cli/duration.h"
#include "cli/table.h"
#include "cli/target.h"
#include "cli/terminal/terminal.h"

static const cl_column columns[] = {
    {"relation", CL_LEFT},
    {"start", CL_RIGHT},
    {"length", CL_RIGHT},
    {"id", CL_RIGHT},
    {"kind", CL_LEFT},
    {"name", CL_LEFT},
    {0},
};

static const struct {
    const char *label;
    const char *key;
    const char *count_key; /* of a list that may be cut short */
} relations[] = {
    {"inside", "ancestors", NULL},
    {"creator", "creator", NULL},
    {"parent task", "parent_task", NULL},
    {"ran before", "previous", NULL},
    {"child task", "children", "child_count"},
    {"same operation", "parts", "part_count"},
    {"cause", "causes", "cause_count"},
    {"effect", "effects", "effect_count"},
};

static json_t *find(const cl_question *question, cl_progress *progress, cl_error *error)
{
    int64_t id = 0;
    int64_t limit = (int64_t)cl_question_top(question);
    if (cl_target_find(question, question->context, progress, &id, error))
        return NULL;
    json_t *answer = cl_interval_details(question->reader, id, (cl_page){.limit = limit}, error);
    if (answer &&
        json_object_update_new(answer, cl_relatives(question->reader, id, (cl_page){.limit = limit},
                                                    progress, error))) {
        json_decref(answer);
        return NULL;
    }
    return answer;
}

static void print_fact(const char *label, const char *text)
{
    cl_print("  %-18s %s", label, text);
}

static void print_lifecycle(const json_t *answer)
{
    const json_t *metadata = json_object_get(answer, "metadata");
    const cl_json_member moments[] = {
        {"created", json_object_get(metadata, "created_ns")},
        {"ready", json_object_get(metadata, "ready_ns")},
        {"start", json_object_get(answer, "start_ns")},
        {"stop", json_object_get(answer, "stop_ns")},
    };
    int64_t before = CL_NO_TIME;
    for (size_t i = 0; i < CL_COUNT(moments); i++) {
        if (!json_is_integer(moments[i].value))
            continue;
        int64_t time = json_integer_value(moments[i].value);
        printf("  %-18s %s", moments[i].key, cl_moment_text(time).text);
        if (before != CL_NO_TIME && time >= before)
            printf(", %s later", cl_duration_text(time - before).text);
        putchar('\n');
        before = time;
    }
}

static void print_findings(const json_t *answer)
{
    int64_t blocked = cl_member_integer(answer, "blocked_ns");
    int64_t ready = cl_member_integer(answer, "waiting_ready_ns");
    if (blocked || ready)
        printf("  %-18s %s running, %s blocked, %s ready\n", "time",
               cl_duration_text(cl_member_integer(answer, "running_ns")).text,
               cl_duration_text(blocked).text, cl_duration_text(ready).text);
    const json_t *rate = json_object_get(answer, "bytes_per_s");
    if (json_is_real(rate) && json_real_value(rate) >= 0 && json_real_value(rate) < 1e18)
        printf("  %-18s %s/s\n", "bandwidth", cl_size_text((int64_t)json_real_value(rate)).text);
    if (*cl_member_text(answer, "mapper") &&
        !json_object_get(json_object_get(answer, "metadata"), "mapper"))
        print_fact("mapper", cl_member_text(answer, "mapper"));
}

/* Text takes a line for each of its own, and anything else is printed as JSON. */
static int print_value(const char *label, const json_t *value, cl_error *error)
{
    if (!json_is_string(value)) {
        char *text = json_dumps(value, JSON_ENCODE_ANY);
        if (!text)
            return cl_fail_memory(error);
        print_fact(label, text);
        free(text);
        return 0;
    }
    for (const char *line = json_string_value(value); *line; label = "") {
        size_t length = strcspn(line, "\n");
        cl_print("  %-18s %.*s", label, (int)length, line);
        line += length + (line[length] == '\n');
    }
    return 0;
}

static int print_metadata(json_t *metadata, cl_error *error)
{
    for (void *at = json_object_iter(metadata); at; at = json_object_iter_next(metadata, at)) {
        const char *key = json_object_iter_key(at);
        const json_t *value = json_object_iter_value(at);
        if (strcmp(key, "created_ns") == 0 || strcmp(key, "ready_ns") == 0)
            continue;
        bool is_table = json_is_object(json_array_get(value, 0));
        if (!is_table && print_value(key, value, error))
            return -1;
        for (size_t i = 0; is_table && i < json_array_size(value); i++) {
            if (print_value(i ? "" : key, json_array_get(value, i), error))
                return -1;
        }
    }
    return 0;
}

static void add_relative(cl_text_table *table, const char *label, const json_t *interval)
{
    int64_t start = cl_member_integer(interval, "start_ns");
    cl_table_cell(table, "%s", label);
    cl_table_cell(table, "%s", cl_moment_text(start).text);
    cl_table_duration(table, cl_member_integer(interval, "stop_ns") - start);
    cl_table_cell(table, "%" PRId64, cl_member_integer(interval, "id"));
    cl_table_cell(table, "%s", cl_member_text(interval, "kind"));
    cl_table_cell(table, "%s", cl_member_text(interval, "name"));
}

static int print_relatives(const json_t *answer, cl_error *error)
{
    cl_text_table table = {.columns = columns};
    int64_t more = 0;
    for (size_t i = 0; i < CL_COUNT(relations); i++) {
        const json_t *value = json_object_get(answer, relations[i].key);
        if (json_is_object(value))
            add_relative(&table, relations[i].label, value);
        for (size_t j = 0; j < json_array_size(value); j++)
            add_relative(&table, relations[i].label, json_array_get(value, j));
        if (relations[i].count_key)
            more +=
                cl_member_integer(answer, relations[i].count_key) - (int64_t)json_array_size(value);
    }
    putchar('\n');
    if (cl_table_end(&table, error))
        return -1;
    if (more)
        printf("  and %" PRId64 " more\n", more);
    return 0;
}

static int print_report(const cl_question *question, cl_error *error)
{
    const json_t *answer = question->answer;
    cl_print("%s: %s (%s %" PRId64 ", on node %" PRId64 ")", question->input.name,
             cl_member_text(answer, "name"), cl_member_text(answer, "kind"),
             cl_member_integer(answer, "id"), cl_member_integer(answer, "node"));
    putchar('\n');
    print_lifecycle(answer);
    print_findings(answer);
    if (print_metadata(json_object_get(answer, "metadata"), error))
        return -1;
    return print_relatives(answer, error);
}

static int run(const cl_arguments *arguments, cl_error *error)
{
    static const cl_answering how = {.find = find, .print_report = print_report};
    return cl_target_ask(arguments, &how, error);
}

static const cl_option *const options[] = {&cl_top_option, CL_QUESTION_OPTIONS, NULL};

static const cl_example examples[] = {
    {"show run.db consume", "see all that is known of a task"},
    {"show run.db 42 --json", "ask about any interval, by its id"},
    {0},
};

const cl_command cl_show_command = {
    .name = "show",
    .usage = "INPUT... ID|NAME [OPTION...]",
    .summary = "show all that the logs know of one interval",
    .description =
        "Prints an interval's lifecycle, its metadata, its creator, its parent and child "
        "tasks, and its causes and effects. A NAME stands for the last interval that has "
        "it. The INPUT is a profile, or the logs of one run.",
    .options = options,
    .examples = examples,
    .needs_operand = true,
    .run = run,
};
