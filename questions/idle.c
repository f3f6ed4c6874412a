/* What the processors waited for while they were idle. */
#include "analysis/idle/idle.h"

#include <inttypes.h>
#include <stdio.h>

#include "questions/questions.h"
#include "questions/text/scope.h"
#include "questions/text/table.h"

enum { LEAST_PART_LISTED = 100 }; /* of the idle time, for a subject */

static json_t *answer(const cl_ask *ask, cl_error *error)
{
    cl_graph graph;
    cl_path path = {0};
    json_t *found = NULL;
    if (!cl_graph_open(&graph, ask->reader, ask->progress, error) &&
        !cl_scope_check(&ask->scope, ask->profile, error) &&
        !cl_path_open(&path, ask->reader, &ask->scope, 0, ask->progress, error)) {
        cl_idle idle;
        cl_idle_read(&idle, &graph, &ask->scope, &path);
        found = json_pack("{sosIso}", "within", cl_scope_json(&ask->scope, ask->profile),
                          "window_ns", (json_int_t)(path.within.stop - path.within.start), "idle",
                          cl_idle_json(&idle, &path.within, 1));
        cl_idle_free(&idle);
        found = cl_graph_answer(&graph, found, error);
    }
    cl_path_close(&path);
    cl_graph_close(&graph);
    return found;
}

static void add_subjects(cl_text_table *table, const json_t *subjects, int64_t idle, int64_t window)
{
    for (size_t i = 0; i < json_array_size(subjects); i++) {
        const json_t *subject = json_array_get(subjects, i);
        const char *source = cl_member_text(subject, "source");
        if (cl_member_integer(subject, "ns") <= idle / LEAST_PART_LISTED)
            return;
        cl_table_duration(table, cl_member_integer(subject, "ns"));
        cl_table_share(table, cl_member_integer(subject, "ns"), window);
        cl_table_cell(table, "%" PRId64,
                      cl_member_integer(json_object_get(subject, "link"), "interval_id"));
        cl_table_cell(table, "  %s%s%s", cl_member_text(subject, "name"), *source ? " at " : "",
                      source);
    }
}

static int print_kind(const json_t *kind, int64_t window, cl_error *error)
{
    static const cl_column columns[] = {
        CL_RIGHT("time"), CL_RIGHT("share"), CL_RIGHT("id"), CL_LEFT("why"), {0}};
    int64_t idle = cl_member_integer(kind, "ns");
    putchar('\n');
    cl_print("%s (%" PRId64 "): idle for %s (%s) on average.%s", cl_member_text(kind, "name"),
             cl_member_integer(kind, "count"), cl_duration_text(idle).text,
             cl_share_text(idle, window).text,
             json_is_true(json_object_get(kind, "sampled")) ? " The causes are from a sample."
                                                            : "");
    const json_t *causes = json_object_get(kind, "causes");
    cl_text_table table = {.columns = columns};
    for (size_t i = 0; i < json_array_size(causes); i++) {
        const json_t *cause = json_array_get(causes, i);
        cl_table_duration(&table, cl_member_integer(cause, "ns"));
        cl_table_share(&table, cl_member_integer(cause, "ns"), window);
        cl_table_cell(&table, "%s", "");
        cl_table_cell(&table, "%s", cl_member_text(cause, "text"));
        add_subjects(&table, json_object_get(cause, "subjects"), idle, window);
    }
    return cl_table_end(&table, error);
}

static int print(const cl_ask *ask, cl_error *error)
{
    const json_t *kinds = json_object_get(ask->answer, "idle");
    int64_t window = cl_member_integer(ask->answer, "window_ns");
    cl_print("%s: what the next task on each idle processor waited for, over %s.", ask->name,
             cl_duration_text(window).text);
    cl_print_scope("This is the idle time", &ask->scope, ask->profile);
    if (!json_array_size(kinds))
        puts("No processor whose idle time the logs show ran anything there.");
    for (size_t i = 0; i < json_array_size(kinds); i++) {
        if (print_kind(json_array_get(kinds, i), window, error))
            return -1;
    }
    return 0;
}

const cl_question cl_idle_question = {
    .summary = "say what the processors waited for while they were idle",
    .description = "Charges each idle stretch of a CPU or GPU to what the next task there waited "
                   "for: other work, a copy, the runtime, the mapper, a message, or the task that "
                   "launches it.",
    .options = CL_OPTIONS(CL_SCOPE_OPTIONS),
    .command = "idle",
    .examples =
        CL_EXAMPLES({"idle run.db", "see why the processors were not busy"},
                    {"idle run.db --nodes 3 --json", "get one node's account for a script"}),
    .path = "/idle",
    .operation = "getIdle",
    .paging = CL_WHOLE_LISTS("idle"),
    .cost = CL_COST_SLOW,
    .gives = "{within: Scope?, window_ns: integer, idle: [object], next: string?}",
    .notes = "[Idle time](idle.md#json) describes the members.",
    .answer = answer,
    .print = print,
};
