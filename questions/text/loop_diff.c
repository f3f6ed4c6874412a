#include "questions/text/loop_diff.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/vec.h"
#include "questions/text/table.h"

/* A line that may not have changed is listed only if its mean moved by this much of an iteration.
 */
enum { LEAST_PERCENT_UNSURE = 3, MOST_UNSURE = 3 };

static int64_t time_in(const json_t *row, const char *run, const char *key)
{
    return cl_member_integer(json_object_get(row, run), key);
}

static bool has_extent(const json_t *row, const char *extent)
{
    return strcmp(cl_member_text(row, "extent"), extent) == 0;
}

static void print_lengths(const json_t *steady)
{
    int64_t before = time_in(steady, "a", "median_ns");
    int64_t effect = imaxabs(cl_member_integer(steady, "effect_ns"));
    printf("\nA typical iteration takes %s in A and %s in B", cl_duration_text(before).text,
           cl_duration_text(time_in(steady, "b", "median_ns")).text);
    if (has_extent(steady, "typical"))
        printf(": %s %s (%s), which is a real change.\n", cl_duration_text(effect).text,
               cl_member_text(steady, "change"), cl_share_text(effect, before).text);
    else if (json_is_true(json_object_get(steady, "is_judged")))
        puts(", which is no real change.");
    else
        puts(". There are too few to tell a change from chance.");
    if (has_extent(steady, "occasional"))
        printf("But %s has slow iterations again and again, so the mean is %s in A and %s in B.\n",
               cl_member_integer(steady, "effect_ns") > 0 ? "B" : "A",
               cl_duration_text(time_in(steady, "a", "mean_ns")).text,
               cl_duration_text(time_in(steady, "b", "mean_ns")).text);
    printf("The middle half of A's %" PRId64 " iterations lie within %s, and of B's %" PRId64
           " within %s.\n",
           time_in(steady, "a", "iterations"),
           cl_duration_text(time_in(steady, "a", "spread_ns")).text,
           time_in(steady, "b", "iterations"),
           cl_duration_text(time_in(steady, "b", "spread_ns")).text);
    const char *a_marks = cl_member_text(json_object_get(steady, "a"), "found_by");
    const char *b_marks = cl_member_text(json_object_get(steady, "b"), "found_by");
    if (strcmp(a_marks, b_marks) != 0)
        cl_print("A's were found by %s, and B's by %s; --iteration NAME marks both alike.", a_marks,
                 b_marks);
}

static const char *without_folders(const char *source)
{
    const char *slash = strrchr(source, '/');
    return slash ? slash + 1 : source;
}

static void add_subject(cl_text_table *table, const json_t *row)
{
    const char *before = without_folders(cl_member_text(json_object_get(row, "a"), "source"));
    const char *after = without_folders(cl_member_text(json_object_get(row, "b"), "source"));
    const char *name = cl_member_text(row, "name");
    if (*before && *after && strcmp(before, after) != 0)
        cl_table_cell(table, "%s, now %s (%s)", before, after, name);
    else if (*before || *after)
        cl_table_cell(table, "%s (%s)", *before ? before : after, name);
    else
        cl_table_cell(table, "%s", name);
}

static void add_row(cl_text_table *table, const json_t *row)
{
    int64_t effect = cl_member_integer(row, "effect_ns");
    const char *time = has_extent(row, "typical") ? "median_ns" : "mean_ns";
    const char *change = cl_member_text(row, "change");
    cl_table_cell(table, "%c%s", effect < 0 ? '-' : '+', cl_duration_text(imaxabs(effect)).text);
    cl_table_duration(table, time_in(row, "a", time));
    cl_table_duration(table, time_in(row, "b", time));
    cl_table_duration(table,
                      CL_MAX(time_in(row, "a", "spread_ns"), time_in(row, "b", "spread_ns")));
    cl_table_cell(table, "%s%s", *change ? change : "may be chance",
                  has_extent(row, "occasional") ? " at times" : "");
    cl_table_cell(table, "%s", cl_member_text(row, "cause"));
    add_subject(table, row);
}

/* The time of a run's path that is not in the compared iterations. */
static int64_t time_around(const json_t *diff, const char *run, const char *whole)
{
    return CL_MAX(cl_member_integer(diff, whole) -
                      time_in(json_object_get(diff, "steady"), run, "total_ns"),
                  0);
}

int cl_print_loop_diff(const json_t *diff, size_t top, cl_error *error)
{
    static const cl_column columns[] = {
        CL_RIGHT("effect"), CL_RIGHT("A"),     CL_RIGHT("B"),           CL_RIGHT("spread"),
        CL_LEFT("change"),  CL_LEFT("mostly"), CL_LEFT("line or name"), {0}};
    const json_t *steady = json_object_get(diff, "steady");
    const json_t *lines = json_object_get(steady, "lines");
    size_t real = (size_t)cl_member_integer(steady, "change_count");
    int64_t longer = CL_MAX(time_in(steady, "a", "median_ns"), time_in(steady, "b", "median_ns"));
    cl_text_table table = {.columns = columns};
    print_lengths(steady);
    puts(real ? "\nEach iteration's path" : "\nNo line or name has really changed on their path.");
    for (size_t i = 0; i < CL_MIN(json_array_size(lines), CL_MIN(real + MOST_UNSURE, top)); i++) {
        const json_t *row = json_array_get(lines, i);
        if (i < real ||
            imaxabs(cl_member_integer(row, "effect_ns")) >= longer / 100 * LEAST_PERCENT_UNSURE)
            add_row(&table, row);
    }
    if (cl_table_end(&table, error))
        return -1;
    if (real > top)
        printf("  %zu more: --top %zu lists them.\n", real - top, real);
    if (real > 1 && !*cl_member_text(steady, "change"))
        puts(
            "The iterations are as long as before, so the path may only have moved between lines.");
    int64_t around[2] = {time_around(diff, "a", "a_ns"), time_around(diff, "b", "b_ns")};
    putchar('\n');
    if (around[0] || around[1])
        printf("Start-up, warm-up and shutdown take %s in A and %s in B.\n",
               cl_duration_text(around[0]).text, cl_duration_text(around[1]).text);
    puts("--whole compares the runs as wholes.");
    return 0;
}
