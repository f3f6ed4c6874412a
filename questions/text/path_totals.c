/* Where a critical path spends its time. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "analysis/passes/results.h"
#include "questions/text/path.h"
#include "questions/text/table.h"

enum { BAR_CELLS = 20 };

/* One of the summary's lists of totals. */
typedef struct {
    const char *key;
    const char *title;
    const char *label;     /* the member that names a row, and its column's heading */
    const char *ranked_by; /* the member shown as a row's time */
    const char *other;     /* another time that gets a column, or NULL */
    const char *other_heading;
    bool other_counts; /* towards the row's time */
} ranking;

static const ranking by_activity = {"by_activity", "By activity", "activity", .ranked_by = "ns"};
static const ranking by_kind = {"by_kind", "By kind", "kind", .ranked_by = "ns"};
static const ranking by_gap = {"by_gap", "Gaps, where nothing on the path ran", "reason",
                               .ranked_by = "ns"};
static const ranking by_name = {"by_name", "By name", "name", "ns", "gap_ns", "in gaps", true};
static const ranking by_range = {"by_range", "By user range", "name", "total_ns",
                                 "ns",       "self",          false};
static const ranking by_source = {"by_source", "By source line", "source", "ns",
                                  "gap_ns",    "in gaps",        true};
static const ranking by_node = {"by_node", "By node", "node", .ranked_by = "ns"};

static const char *explain_gap(const char *reason)
{
    static const char *const meanings[][2] = {
        {"launch", "from a launch until the work was ready"},
        {"trigger", "from a precondition's end until the work was ready"},
        {"dispatch", "ready, but not yet running"},
        {"network", "on the way from another node"},
        {"unknown", "the logs give no cause"},
        {"descheduled", "the thread could run, but had no core"},
        {"stall", "far longer than the usual gaps, for no logged reason"},
    };
    for (size_t i = 0; i < CL_COUNT(meanings); i++) {
        if (strcmp(reason, meanings[i][0]) == 0)
            return meanings[i][1];
    }
    return "";
}

const char *cl_guess_mark(const json_t *total)
{
    bool is_guess = cl_member_integer(total, "doubtful_ns") > cl_member_integer(total, "ns") / 2;
    return is_guess ? " [a guess]" : "";
}

static void add_label(cl_text_table *table, const ranking *list, const json_t *row)
{
    const json_t *label = json_object_get(row, list->label);
    const char *text = cl_member_text(row, list->label);
    const char *kind = cl_member_text(row, "kind");
    if (json_is_integer(label))
        cl_table_cell(table, "%" PRId64, cl_member_integer(row, list->label));
    else if (json_is_null(label))
        cl_table_cell(table, "(all others)");
    else if (list == &by_gap)
        cl_table_cell(table, "%s: %s", text, explain_gap(text));
    else if (list == &by_name && strcmp(kind, text) != 0 && cl_kind_named(kind) != CL_KIND_GAP)
        cl_table_cell(table, "%s (%s)%s", text, kind, cl_guess_mark(row));
    else
        cl_table_cell(table, "%s%s", text, cl_guess_mark(row));
}

static void add_bar(cl_text_table *table, int64_t part, int64_t whole)
{
    char bar[BAR_CELLS + 1] = "";
    for (int i = 0; i < BAR_CELLS && (i + 0.5) * (double)whole < (double)part * BAR_CELLS; i++)
        bar[i] = '#';
    cl_table_cell(table, "%s", bar);
}

static int print_ranking(const cl_ask *ask, const ranking *list, int64_t span, cl_error *error)
{
    const json_t *rows = json_object_get(ask->answer, list->key);
    size_t count = json_array_size(rows);
    size_t shown = CL_MIN(count, cl_ask_top(ask));
    if (!count)
        return 0;
    cl_column columns[CL_MAX_TABLE_COLUMNS] = {CL_RIGHT("time"), CL_RIGHT("share"), CL_LEFT(""),
                                               CL_RIGHT("steps")};
    size_t used = 4;
    if (list->other)
        columns[used++] = (cl_column)CL_RIGHT(list->other_heading);
    columns[used] = (cl_column)CL_LEFT(list->label);

    printf("\n%s\n", list->title);
    cl_text_table table = {.columns = columns};
    for (size_t i = 0; i < shown; i++) {
        const json_t *row = json_array_get(rows, i);
        int64_t other = list->other ? cl_member_integer(row, list->other) : 0;
        int64_t time = cl_member_integer(row, list->ranked_by) + (list->other_counts ? other : 0);
        cl_table_duration(&table, time);
        cl_table_share(&table, time, span);
        add_bar(&table, time, span);
        cl_table_cell(&table, "%" PRId64, cl_member_integer(row, "steps"));
        if (list->other)
            cl_table_duration(&table, other);
        add_label(&table, list, row);
    }
    if (cl_table_end(&table, error))
        return -1;
    if (shown < count)
        printf("  and %zu more (--top N shows them)\n", count - shown);
    return 0;
}

/* A folded step says little, so one that matters gets a pointer to more. */
static void print_runtime_hint(const json_t *summary, int64_t span)
{
    const json_t *kinds = json_object_get(summary, by_kind.key);
    for (size_t i = 0; i < json_array_size(kinds); i++) {
        const json_t *row = json_array_get(kinds, i);
        int64_t time = cl_member_integer(row, "ns");
        if (cl_kind_named(cl_member_text(row, "kind")) == CL_KIND_RUNTIME && time > span / 4)
            printf("The runtime's own work is %s of it; --scope full shows what that was.\n",
                   cl_share_text(time, span).text);
    }
}

static void print_offsets(const cl_profile *profile, size_t most_listed)
{
    if (profile->node_count <= most_listed) {
        for (size_t i = 0; i < profile->node_count; i++) {
            const cl_node *node = &profile->nodes[i];
            printf("  Node %" PRId64 " is moved by %s%s.\n", node->node,
                   node->offset > 0 ? "+" : "", cl_duration_text(node->offset).text);
        }
        return;
    }
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    for (size_t i = 0; i < profile->node_count; i++) {
        least = CL_MIN(least, profile->nodes[i].offset);
        most = CL_MAX(most, profile->nodes[i].offset);
    }
    printf("  The %zu nodes are moved by %s to %s.\n", profile->node_count,
           cl_duration_text(least).text, cl_duration_text(most).text);
}

static void print_early(const char *when, const json_t *clock, const char *count_key,
                        const char *worst_key)
{
    int64_t count = cl_member_integer(clock, count_key);
    printf("  %s, %" PRId64 " of %" PRId64 " messages arrive before they are sent", when, count,
           cl_member_integer(clock, "messages"));
    if (count)
        printf(", by up to %s", cl_duration_text(cl_member_integer(clock, worst_key)).text);
    puts(".");
}

static int print_clocks(const cl_ask *ask, cl_error *error)
{
    const cl_profile *profile = ask->profile;
    json_t *clock = cl_document_get(profile, "clock", NULL, error);
    if (!clock)
        return -1;
    bool is_moved = false;
    for (size_t i = 0; i < profile->node_count; i++)
        is_moved |= profile->nodes[i].offset != 0;
    puts("\nClocks");
    if (json_is_null(clock))
        puts("  The logs have no messages between these nodes to compare their clocks by.");
    else
        print_early("As logged", clock, "early_messages_raw", "violation_raw_ns");
    if (is_moved) {
        print_early("Aligned", clock, "early_messages", "violation_ns");
        print_offsets(profile, cl_ask_top(ask));
    } else {
        puts("  Times are as logged.");
    }
    json_decref(clock);
    return 0;
}

int cl_print_path_totals(const cl_ask *ask, int64_t span, cl_error *error)
{
    static const ranking *const lists[] = {&by_activity, &by_kind,  &by_name,
                                           &by_source,   &by_range, &by_gap};
    print_runtime_hint(ask->answer, span);
    for (size_t i = 0; i < CL_COUNT(lists); i++) {
        if (print_ranking(ask, lists[i], span, error))
            return -1;
    }
    if (ask->profile->node_count == 1)
        return 0;
    return print_ranking(ask, &by_node, span, error) ? -1 : print_clocks(ask, error);
}
