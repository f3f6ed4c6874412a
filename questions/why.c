/* Why one interval started, or one wait ended, as late as it did. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "analysis/path/why.h"
#include "questions/questions.h"
#include "questions/text/table.h"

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
    {"at", CL_AS_MOMENT, "at_ns"},
    CL_LEFT("what"),
    {"node", CL_AS_INTEGER, "node"},
    {"id", CL_AS_INTEGER, "interval_id"},
    {"kind", CL_AS_TEXT, "kind"},
    CL_LEFT("name"),
    {0},
};

enum { USUAL_NEIGHBOURS = 64 };

static json_t *answer(const cl_ask *ask, cl_error *error)
{
    if (ask->arguments->is_command) {
        size_t wanted = CL_MAX(cl_ask_top(ask), (size_t)USUAL_NEIGHBOURS);
        return cl_why_late(ask->reader, ask->interval.id, wanted, ask->progress, error);
    }

    /* One item past the page shows whether another page follows. */
    size_t end = (size_t)cl_ask_page(ask).skip + (size_t)cl_ask_page(ask).limit;
    json_t *why = cl_why_late(ask->reader, ask->interval.id, end + 1, ask->progress, error);
    const cl_json_member more[] = {
        {"more_causes", json_boolean(json_array_size(json_object_get(why, "causes")) > end)},
        {"more_effects", json_boolean(json_array_size(json_object_get(why, "effects")) > end)},
        {0},
    };
    return cl_json_extend(why, more);
}

static void add_interval(cl_text_table *table, const char *label, const json_t *interval)
{
    const json_t *outer = json_object_get(interval, "within");
    cl_table_members(table, interval);
    cl_table_cell(table, "%s", label);
    cl_table_members(table, interval);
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

static int print_neighbours(const cl_ask *ask, const char *title, const char *key,
                            const char *more_key, cl_error *error)
{
    const json_t *rows = json_object_get(ask->answer, key);
    size_t shown = CL_MIN(json_array_size(rows), cl_ask_top(ask));
    cl_text_table table = {.columns = columns};
    if (shown)
        printf("\n%s\n", title);
    for (size_t i = 0; i < shown; i++) {
        const json_t *row = json_array_get(rows, i);
        add_interval(&table, cl_member_text(row, "dependency"), row);
    }
    if (cl_table_end(&table, error))
        return -1;
    if (shown < json_array_size(rows) || json_is_true(json_object_get(ask->answer, more_key)))
        puts("  and more");
    return 0;
}

static int print_report(const cl_ask *ask, cl_error *error)
{
    const json_t *answer = ask->answer;
    int64_t start = cl_member_integer(answer, "start_ns");
    cl_print("%s: %s (%s %" PRId64 ", on node %" PRId64 ") lasted %s from %s.", ask->name,
             cl_member_text(answer, "name"), cl_member_text(answer, "kind"),
             cl_member_integer(answer, "interval_id"), cl_member_integer(answer, "node"),
             cl_duration_text(cl_member_integer(answer, "stop_ns") - start).text,
             cl_moment_text(start).text);
    print_times(answer);
    bool failed = print_causes(answer, error) ||
                  print_neighbours(ask, "It depends on", "causes", "more_causes", error) ||
                  print_neighbours(ask, "These depend on it", "effects", "more_effects", error);
    return failed ? -1 : 0;
}

const cl_question cl_why_question = {
    .summary = "say why one interval started, or one wait ended, when it did",
    .description = "Shows what launched an interval, what it waited for and what held its "
                   "processor, and which of those came last.",
    .options = CL_OPTIONS(&cl_interval_option, &cl_top_option),
    .command = "why",
    .usage = "INPUT... ID|NAME [OPTION...]",
    .examples = CL_EXAMPLES({"why run.db consume", "see why a task started as late as it did"},
                            {"why run.db 4294967472 --json", "ask about any interval, by its id"}),
    .path = "/intervals/{interval}/why",
    .operation = "getWhy",
    .paging = {USUAL_NEIGHBOURS, 10000, .lists = "causes effects"},
    .cost = CL_COST_SLOW,
    .gives =
        "{...Place {interval_id node start_ns stop_ns: integer, track_id row: integer?, "
        "kind name: string}, created_ns ready_ns: integer?, running_ns: integer, "
        "launched_by waited_for held_by: Origin {...Place, at_ns?: integer?, within?: Place?}?, "
        "ready_by decided_by: string?, uncertain more_causes more_effects: boolean, "
        "causes effects: [{...Place, dependency: string, at_ns own_ns: integer?}], "
        "next: string?}",
    .notes = "[The critical path](critical-path.md#json) describes the members.",
    .answer = answer,
    .print = print_report,
};
