#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "analysis/path/why.h"
#include "cli/command.h"
#include "cli/duration.h"
#include "cli/table.h"
#include "cli/target.h"
#include "cli/terminal/terminal.h"

static const struct {
    const char *key;
    const char *label;
    const char *verdict;
} causes[] = {
    {"launched_by", "launched by", "Its launch came last."},
    {"waited_for", "waited for", "What it waited for came last."},
    {"held_by", "held up by", "It was ready, but what it runs on was taken."},
};

static const cl_column columns[] = {
    {"at", CL_RIGHT},
    {"what", CL_LEFT},
    {"node", CL_RIGHT},
    {"id", CL_RIGHT},
    {"kind", CL_LEFT},
    {"name", CL_LEFT},
    {0},
};

static json_t *explain(const cl_question *question, cl_progress *progress, cl_error *error)
{
    int64_t id = 0;
    if (cl_target_find(question, question->context, progress, &id, error))
        return NULL;
    return cl_why_late(question->reader, id, error);
}

static void add_interval(cl_text_table *table, const char *label, const json_t *interval)
{
    const json_t *outer = json_object_get(interval, "within");
    cl_table_cell(table, "%s", cl_moment_text(cl_member_integer(interval, "at_ns")).text);
    cl_table_cell(table, "%s", label);
    cl_table_cell(table, "%" PRId64, cl_member_integer(interval, "node"));
    cl_table_cell(table, "%" PRId64, cl_member_integer(interval, "interval_id"));
    cl_table_cell(table, "%s", cl_member_text(interval, "kind"));
    cl_table_cell(table, "%s%s%s", cl_member_text(interval, "name"),
                  json_is_object(outer) ? ", in " : "", cl_member_text(outer, "name"));
}

static void print_times(const json_t *answer)
{
    int64_t created = cl_member_integer(answer, "created_ns");
    int64_t ready = cl_member_integer(answer, "ready_ns");
    int64_t running = cl_member_integer(answer, "running_ns");
    bool has_creation = json_is_integer(json_object_get(answer, "created_ns"));
    putchar('\n');
    if (has_creation)
        printf("  Created at %s\n", cl_moment_text(created).text);
    printf("  Ready at   %s", cl_moment_text(ready).text);
    if (has_creation)
        printf(", %s later", cl_duration_text(ready - created).text);
    printf("\n  Running at %s, %s later\n", cl_moment_text(running).text,
           cl_duration_text(running - ready).text);
}

static int print_causes(const json_t *answer, cl_error *error)
{
    const char *decider = cl_member_text(answer, "decided_by");
    const char *verdict =
        *decider ? "It followed on from its own earlier work." : "The logs give no cause for it.";
    cl_text_table table = {.columns = columns};
    for (size_t i = 0; i < CL_COUNT(causes); i++) {
        const json_t *cause = json_object_get(answer, causes[i].key);
        if (json_is_object(cause))
            add_interval(&table, causes[i].label, cause);
        if (strcmp(decider, causes[i].key) == 0)
            verdict = causes[i].verdict;
    }
    printf("\n%s\n", verdict);
    if (*decider && json_is_true(json_object_get(answer, "uncertain")))
        puts("Something that the logs do not explain may have come later still.");
    return cl_table_end(&table, error);
}

static int print_neighbours(const cl_question *question, const char *title, const char *key,
                            const char *more_key, cl_error *error)
{
    const json_t *rows = json_object_get(question->answer, key);
    size_t shown = CL_MIN(json_array_size(rows), cl_question_top(question));
    cl_text_table table = {.columns = columns};
    if (shown)
        printf("\n%s\n", title);
    for (size_t i = 0; i < shown; i++) {
        const json_t *row = json_array_get(rows, i);
        add_interval(&table, cl_member_text(row, "dependency"), row);
    }
    if (cl_table_end(&table, error))
        return -1;
    if (shown < json_array_size(rows) || json_is_true(json_object_get(question->answer, more_key)))
        puts("  and more");
    return 0;
}

static int print_report(const cl_question *question, cl_error *error)
{
    const json_t *answer = question->answer;
    int64_t start = cl_member_integer(answer, "start_ns");
    cl_print("%s: %s (%s %" PRId64 ", on node %" PRId64 ") lasted %s from %s.",
             question->input.name, cl_member_text(answer, "name"), cl_member_text(answer, "kind"),
             cl_member_integer(answer, "interval_id"), cl_member_integer(answer, "node"),
             cl_duration_text(cl_member_integer(answer, "stop_ns") - start).text,
             cl_moment_text(start).text);
    print_times(answer);
    bool failed =
        print_causes(answer, error) ||
        print_neighbours(question, "It depends on", "causes", "more_causes", error) ||
        print_neighbours(question, "These depend on it", "effects", "more_effects", error);
    return failed ? -1 : 0;
}

static int run(const cl_arguments *arguments, cl_error *error)
{
    static const cl_answering how = {.find = explain, .print_report = print_report};
    return cl_target_ask(arguments, &how, error);
}

static const cl_option *const options[] = {&cl_top_option, CL_QUESTION_OPTIONS, NULL};

static const cl_example examples[] = {
    {"why run.db consume", "see why a task started as late as it did"},
    {"why run.db 4294967472 --json", "ask about any interval, by its id"},
    {0},
};

const cl_command cl_why_command = {
    .name = "why",
    .usage = "INPUT... ID|NAME [OPTION...]",
    .summary = "say why one interval started, or one wait ended, when it did",
    .description = "Shows what launched an interval, what it waited for and what held its "
                   "processor, and which of those came last. A NAME stands for the last interval "
                   "that has it. The INPUT is a profile, or the logs of one run.",
    .options = options,
    .examples = examples,
    .needs_operand = true,
    .run = run,
};
