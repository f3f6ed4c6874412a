/* All that is known of one interval. The command joins the answers of the two routes. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/intervals/details.h"
#include "analysis/intervals/relatives.h"
#include "analysis/passes/facts.h"
#include "questions/questions.h"
#include "questions/text/table.h"

static const cl_option facts_option = {
    .name = "facts",
    .key = "facts",
    .type = CL_OPTION_TEXT,
    .value = "NAME,...",
    .help = "the passes' facts to add to the metadata, such as slack_ns, or none; their passes run "
            "if they have not (default: all)",
};

static int read_facts(const cl_ask *ask, cl_fact_set *facts, cl_error *error)
{
    return cl_facts_parse(cl_option_text(ask->arguments, &facts_option, "all"), facts, error);
}

/* A refusal takes no time either. */
static bool facts_are_stored(const cl_ask *ask)
{
    cl_fact_set facts;
    cl_error refusal;
    return read_facts(ask, &facts, &refusal) || cl_facts_are_stored(ask->profile, facts);
}

static json_t *find_details(const cl_ask *ask, cl_error *error)
{
    cl_fact_set facts;
    if (read_facts(ask, &facts, error))
        return NULL;
    json_t *details = cl_interval_details(ask->reader, ask->interval.id, cl_ask_page(ask), error);
    if (details && cl_facts_gather(ask->profile, facts, ask->interval.id,
                                   json_object_get(details, "metadata"), ask->progress, error)) {
        json_decref(details);
        return NULL;
    }
    return details;
}

static json_t *find_relatives(const cl_ask *ask, cl_error *error)
{
    return cl_relatives(ask->reader, ask->interval.id, cl_ask_page(ask), ask->progress, error);
}

static json_t *find_both(const cl_ask *ask, cl_error *error)
{
    json_t *details = find_details(ask, error);
    if (details && json_object_update_new(details, find_relatives(ask, error))) {
        json_decref(details);
        return NULL;
    }
    return details;
}

static const cl_column columns[] = {
    CL_LEFT("relation"),
    {"start", CL_AS_MOMENT, "start_ns"},
    {"length", CL_AS_LENGTH, "stop_ns"},
    {"id", CL_AS_INTEGER, "id"},
    {"kind", CL_AS_TEXT, "kind"},
    CL_LEFT("name"),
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

static void print_fact(const char *label, const char *text)
{
    cl_print("  %-18s %s", label, text);
}

static void print_lifecycle(const json_t *answer)
{
    const cl_json_member moments[] = {
        {"created", json_object_get(answer, "created_ns")},
        {"ready", json_object_get(answer, "ready_ns")},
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

/* A trace's own arguments may have these names too, and then they are no moments. */
static bool is_in_lifecycle(const json_t *answer, const char *key)
{
    return (strcmp(key, "created_ns") == 0 || strcmp(key, "ready_ns") == 0) &&
           json_is_integer(json_object_get(answer, key));
}

static int print_metadata(const json_t *answer, cl_error *error)
{
    json_t *metadata = json_object_get(answer, "metadata");
    for (void *at = json_object_iter(metadata); at; at = json_object_iter_next(metadata, at)) {
        const char *key = json_object_iter_key(at);
        const json_t *value = json_object_iter_value(at);
        if (is_in_lifecycle(answer, key))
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
    cl_table_cell(table, "%s", label);
    cl_table_members(table, interval);
    const char *source = cl_member_text(interval, "source");
    cl_table_cell(table, "%s%s%s", cl_member_text(interval, "name"), *source ? " at " : "", source);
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

static int print_report(const cl_ask *ask, cl_error *error)
{
    const json_t *answer = ask->answer;
    cl_print("%s: %s (%s %" PRId64 ", on node %" PRId64 ")", ask->name,
             cl_member_text(answer, "name"), cl_member_text(answer, "kind"),
             cl_member_integer(answer, "id"), cl_member_integer(answer, "node"));
    putchar('\n');
    if (*cl_member_text(answer, "source"))
        print_fact("source line", cl_member_text(answer, "source"));
    print_lifecycle(answer);
    print_findings(answer);
    if (print_metadata(answer, error))
        return -1;
    return print_relatives(answer, error);
}

const cl_question cl_show_question = {
    .summary = "show all that the logs know of one interval",
    .description =
        "Prints an interval's lifecycle, its metadata, its creator, its parent and child "
        "tasks, and its causes and effects. Its JSON joins the API's interval and its relatives.",
    .options = CL_OPTIONS(&cl_interval_option, &facts_option, CL_SCOPE_OPTIONS, &cl_top_option),
    .command = "show",
    .usage = "INPUT... ID|NAME [OPTION...]",
    .examples = CL_EXAMPLES({"show run.db consume", "see all that is known of a task"},
                            {"show run.db 42 --json", "ask about any interval, by its id"}),
    .answer = find_both,
    .print = print_report,
};

const cl_question cl_interval_question = {
    .summary = "give an interval, with its metadata, causes and effects",
    .options = CL_OPTIONS(&cl_interval_option, &facts_option),
    .path = "/intervals/{interval}",
    .operation = "getInterval",
    .paging = {1000, 10000, .lists = "causes/cause_count effects/effect_count"},
    .cost = CL_COST_SLOW,
    .is_stored = facts_are_stored,
    .is_quick_if_stored = true,
    .gives =
        "{...Interval {id node start_ns stop_ns: integer, parent_id track_id: integer?, "
        "kind name: string}, source: string?, row depth created_ns ready_ns: integer?, "
        "ancestors: [Interval], metadata: object, "
        "causes effects: [Edge {...Interval, interval_id from_id to_id at_ns: integer, "
        "dependency: string, source: string?}], cause_count effect_count: integer, next: string?}",
    .notes = "`row` and `depth` say where it is drawn, and are null for an `event`. `ancestors` "
             "come outermost first. `created_ns` and `ready_ns` are null where the log does not "
             "say. In `metadata`, keys that end in `_ns` are times or durations, unless they are a "
             "trace's own arguments. An "
             "edge is the interval at its other end, with its [kind](schema.md#dependencies) and "
             "the time at which it left the cause. With `facts=none` it runs no pass, and is never "
             "slow.",
    .answer = find_details,
};

const cl_question cl_relatives_question = {
    .summary = "find an interval's creator, parent, children and parts",
    .options = CL_OPTIONS(&cl_interval_option),
    .path = "/intervals/{interval}/relatives",
    .operation = "getRelatives",
    .paging = {1000, 10000, .lists = "children/child_count parts/part_count"},
    .cost = CL_COST_SLOW,
    .gives = "{creator task parent_task previous: Interval?, children parts: [Interval], "
             "child_count part_count running_ns blocked_ns waiting_ready_ns: integer, "
             "mapper: string?, bytes_per_s: number?, next: string?}",
    .notes =
        "`creator` launched or sent it, and `previous` last gave up its processor. `task` is "
        "the task of its operation, if that is another interval, and `parent_task` made the "
        "operation. `children` are the tasks that it made, on any node. `parts` are the other "
        "work, instances and mapper calls of its operation, on its node, and `mapper` made the "
        "first of those calls. The three times split its length by the waits inside it.",
    .answer = find_relatives,
};
