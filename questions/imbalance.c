/* The work that is shared unevenly. */
#include <inttypes.h>
#include <stdio.h>

#include "base/sort.h"
#include "questions/core/lookup.h"
#include "questions/questions.h"
#include "questions/text/paragraph.h"
#include "questions/text/scope.h"
#include "questions/text/table.h"

static json_t *answer(const cl_ask *ask, cl_error *error)
{
    return cl_lookup_document(ask, "imbalance", error);
}

static void add_spread(cl_text_table *table, const json_t *spread)
{
    cl_table_duration(table, cl_member_integer(spread, "max_ns"));
    cl_table_duration(table, cl_member_integer(spread, "mean_ns"));
    cl_table_cell(table, "%.0f%%", 100 * json_number_value(json_object_get(spread, "percentage")));
}

static void add_straggler(cl_text_table *table, const json_t *row)
{
    const json_t *straggler = json_object_get(row, "straggler");
    cl_table_cell(table, "node %" PRId64 " %s", cl_member_integer(straggler, "node"),
                  cl_member_text(straggler, "track"));
    cl_table_cell(table, "%" PRId64, cl_member_integer(straggler, "interval_id"));
}

static void add_name(cl_text_table *table, const json_t *row)
{
    /* A kernel's name may run to thousands of characters. */
    cl_clipped_name clipped = cl_clip_name(cl_member_text(row, "name"), CL_SCREEN_WIDTH);
    const char *name = clipped.text;
    int64_t launches = cl_member_integer(row, "imbalanced_launch_count");
    if (*cl_member_text(row, "because_of"))
        cl_table_cell(table, "%s (because of %s)", name, cl_member_text(row, "because_of"));
    else if (launches)
        cl_table_cell(table, "%s (in %" PRId64 " of %" PRId64 " launches)", name, launches,
                      cl_member_integer(row, "launch_count"));
    else
        cl_table_cell(table, "%s", name);
}

static void add_gains(cl_text_table *table, const json_t *row)
{
    int64_t on_path = cl_member_integer(row, "path_gain_ns");
    int64_t most = cl_member_integer(row, "most_path_gain_ns");
    /* Where the path is blind, it may have missed the straggler. */
    if (most - on_path > cl_member_integer(row, "gain_ns") / 10)
        cl_table_cell(table, "up to %s", cl_duration_text(most).text);
    else if (on_path)
        cl_table_duration(table, on_path);
    else
        cl_table_cell(table, "nothing");
    cl_table_duration(table, cl_member_integer(row, "gain_ns"));
}

static bool is_by_arrival(const json_t *row)
{
    return json_is_true(json_object_get(row, "by_arrival"));
}

/* Returns how many collectives have a late rank. */
static size_t count_arrivals(const json_t *rows)
{
    size_t count = 0;
    for (size_t i = 0; cl_member_integer(json_array_get(rows, i), "gain_ns"); i++)
        count += is_by_arrival(json_array_get(rows, i));
    return count;
}

static int print_arrivals(const json_t *rows, size_t most, cl_error *error)
{
    static const cl_column columns[] = {
        CL_RIGHT("late by"), CL_LEFT("arrives last"), CL_RIGHT("id"), CL_LEFT("name"), {0},
    };
    cl_text_table table = {.columns = columns};
    for (size_t i = 0; most && cl_member_integer(json_array_get(rows, i), "gain_ns"); i++) {
        const json_t *row = json_array_get(rows, i);
        if (!is_by_arrival(row))
            continue;
        cl_table_duration(&table, cl_member_integer(json_object_get(row, "workers"), "max_ns"));
        add_straggler(&table, row);
        add_name(&table, row);
        most--;
    }
    return cl_table_end(&table, error);
}

/* The rows of uneven work, those that lengthen the path most first. NULL if there is no memory. */
static json_t *rank_rows(const json_t *rows)
{
    cl_pairs order = {0};
    int status = 0;
    for (size_t i = 0; !status && cl_member_integer(json_array_get(rows, i), "gain_ns"); i++) {
        int64_t on_path = cl_member_integer(json_array_get(rows, i), "path_gain_ns");
        if (!is_by_arrival(json_array_get(rows, i)))
            status = cl_vec_push(&order, (cl_pair){-on_path, (int64_t)i});
    }
    json_t *ranked = status || cl_sort_pairs(order.items, order.count) ? NULL : json_array();
    for (size_t i = 0; i < order.count; i++)
        ranked =
            cl_json_append(ranked, json_incref(json_array_get(rows, (size_t)order.items[i].value)));
    cl_vec_free(&order);
    return ranked;
}

static int print_names(const json_t *rows, size_t count, cl_error *error)
{
    static const cl_column columns[] = {
        CL_RIGHT("saves"),
        CL_RIGHT("excess"),
        CL_RIGHT("across"),
        CL_RIGHT("idle"),
        CL_RIGHT("max"),
        CL_RIGHT("mean"),
        CL_RIGHT("imbalance"),
        CL_LEFT("straggler"),
        CL_RIGHT("id"),
        CL_LEFT("name"),
        {0},
    };
    cl_text_table table = {.columns = columns};
    for (size_t i = 0; i < count; i++) {
        const json_t *row = json_array_get(rows, i);
        const char *across = cl_member_text(row, "across");
        const json_t *spread = json_object_get(row, across);
        add_gains(&table, row);
        cl_table_cell(&table, "%" PRId64 " %s", cl_member_integer(spread, "count"), across);
        cl_table_cell(&table, "%" PRId64, cl_member_integer(row, "idle_count"));
        add_spread(&table, spread);
        add_straggler(&table, row);
        add_name(&table, row);
    }
    return cl_table_end(&table, error);
}

static int print_launches(const json_t *rows, size_t count, cl_error *error)
{
    static const cl_column columns[] = {
        CL_RIGHT("saves"),    CL_RIGHT("excess"),
        CL_RIGHT("tasks"),    CL_RIGHT("max"),
        CL_RIGHT("mean"),     CL_RIGHT("imbalance"),
        CL_LEFT("straggler"), CL_RIGHT("id"),
        CL_LEFT("name"),      {0},
    };
    cl_text_table table = {.columns = columns};
    for (size_t i = 0; i < count; i++) {
        const json_t *row = json_array_get(rows, i);
        const json_t *spread = json_object_get(row, "tasks");
        add_gains(&table, row);
        cl_table_cell(&table, "%" PRId64, cl_member_integer(spread, "count"));
        add_spread(&table, spread);
        add_straggler(&table, row);
        cl_table_cell(&table, "%s", cl_member_text(row, "name"));
    }
    return cl_table_end(&table, error);
}

static int print_ranked(const cl_ask *ask, const json_t *names, const json_t *launches,
                        cl_error *error)
{
    size_t top = cl_ask_top(ask);
    const json_t *rows = json_object_get(ask->answer, "rows");
    size_t arrivals = count_arrivals(rows);
    size_t flagged = json_array_size(names) + arrivals;
    cl_print("%s: of the names that workers share, %zu of %zu %s imbalanced.", ask->name, flagged,
             json_array_size(rows), flagged == 1 ? "is" : "are");
    cl_print_scope("This compares only the work", &ask->scope, ask->profile);
    if (arrivals)
        puts("\nCollectives. Their last rank is late by so much in all, against their first");
    if (print_arrivals(rows, top, error))
        return -1;
    if (json_array_size(names))
        puts("\nNames. Sharing one evenly saves only the part of its excess that is on the "
             "critical path");
    if (print_names(names, CL_MIN(json_array_size(names), top), error))
        return -1;
    if (json_array_size(launches))
        puts("\nIndex launches");
    return print_launches(launches, CL_MIN(json_array_size(launches), top), error);
}

static int print_report(const cl_ask *ask, cl_error *error)
{
    json_t *names = rank_rows(json_object_get(ask->answer, "rows"));
    json_t *launches = rank_rows(json_object_get(ask->answer, "launches"));
    int status =
        names && launches ? print_ranked(ask, names, launches, error) : cl_fail_memory(error);
    json_decref(names);
    json_decref(launches);
    return status;
}

const cl_question cl_imbalance_question = {
    .summary = "list the work that is shared unevenly, and its stragglers",
    .description = "Compares each name's running time across processors, threads and ranks, and "
                   "each index launch across its tasks. It names the straggler and the time that "
                   "the run would gain.",
    .options = CL_OPTIONS(CL_SCOPE_OPTIONS, &cl_top_option),
    .command = "imbalance",
    .examples = CL_EXAMPLES(
        {"imbalance run.db", "see which work is shared unevenly, and who finishes last"},
        {"imbalance prof_*.gz --json", "get every name, with all three metrics"}),
    .path = "/imbalance",
    .operation = "getImbalance",
    .paging = CL_WHOLE_LISTS("rows launches"),
    .cost = CL_COST_SLOW,
    .pass = &cl_imbalance_pass,
    .gives = "{within: Scope?, rows launches: [object], next: string?}",
    .notes = "[Load imbalance](imbalance.md) describes the rows.",
    .answer = answer,
    .print = print_report,
};
