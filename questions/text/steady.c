/* The report of a run with a loop. It is meant to fit one screen. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/vec.h"
#include "questions/code.h"
#include "questions/text/findings.h"
#include "questions/text/idle.h"
#include "questions/text/table.h"

enum { MOST_IN_FULL = 3, MOST_EVIDENCE = 2, MOST_LINES = 5, LEAST_PART_NAMED = 100 };

static void print_headline(const json_t *steady)
{
    int64_t count = cl_member_integer(steady, "iterations");
    int64_t slow = cl_member_integer(steady, "slow_count");
    int64_t length = cl_member_integer(steady, "stop_ns") - cl_member_integer(steady, "start_ns");
    double explained = json_number_value(json_object_get(steady, "explained_share"));
    printf("\nA typical iteration takes %s.",
           cl_duration_text(cl_member_integer(steady, "median_ns")).text);
    printf(" The %" PRId64 " steady ones take %s, or %s each", count, cl_duration_text(length).text,
           cl_duration_text(cl_member_integer(steady, "mean_ns")).text);
    if (slow)
        printf("; %" PRId64 " %s slow", slow, slow == 1 ? "is" : "are");
    puts(".");
    cl_print("They were found by %s, and the logs explain %s of their critical path.",
             cl_member_text(steady, "found_by"),
             cl_share_text(llround(explained * (double)length), length).text);
}

/* A row that is nearly all of the cost repeats the title, and a small one adds nothing. */
static size_t count_evidence(const json_t *finding)
{
    const json_t *rows = json_object_get(finding, "evidence");
    int64_t cost = cl_member_integer(finding, "cost_ns");
    size_t count = 0;
    while (count < MOST_EVIDENCE &&
           cl_member_integer(json_array_get(rows, count), "ns") > cost / 20)
        count++;
    return cl_member_integer(json_array_get(rows, 0), "ns") > cost / 10 * 9 ? 0 : count;
}

/* The first few in full, and the others by their titles, as also one whose like came just before.
 */
static void print_findings(const json_t *findings)
{
    size_t in_full = 0;
    bool was_in_full = false;
    const char *last_code = "";
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        const char *code = cl_member_text(finding, "code");
        size_t evidence = count_evidence(finding);
        bool is_in_full = in_full < MOST_IN_FULL && (evidence || strcmp(code, last_code) != 0);
        if (is_in_full)
            cl_print_finding(finding, i + 1, evidence);
        if (!is_in_full && was_in_full)
            putchar('\n');
        if (!is_in_full)
            cl_print_title(finding, i + 1);
        in_full += is_in_full;
        was_in_full = is_in_full;
        last_code = code;
    }
    if (!json_array_size(findings))
        puts("\nNo findings: no waste, and no one piece of work, takes much of an iteration.");
}

static int print_lines(const json_t *steady, cl_error *error)
{
    static const cl_column columns[] = {CL_RIGHT("time"), CL_RIGHT("share"), CL_RIGHT("work"),
                                        CL_LEFT("line"),  CL_LEFT("mostly"), {0}};
    const json_t *lines = json_object_get(steady, "by_source");
    int64_t mean = cl_member_integer(steady, "mean_ns");
    cl_text_table table = {.columns = columns};
    for (size_t i = 0; i < CL_MIN(json_array_size(lines), (size_t)MOST_LINES); i++) {
        const json_t *line = json_array_get(lines, i);
        if (cl_member_integer(line, "ns") < mean / LEAST_PART_NAMED)
            break;
        if (!i)
            puts("\nEach iteration's path by line, with the runtime's work, copies and waits for "
                 "it");
        cl_table_duration(&table, cl_member_integer(line, "ns"));
        cl_table_share(&table, cl_member_integer(line, "ns"), mean);
        cl_table_duration(&table, cl_member_integer(line, "work_ns"));
        cl_table_cell(&table, "%s", cl_member_text(line, "source"));
        cl_table_cell(&table, "%s", cl_member_text(line, "name"));
    }
    return cl_table_end(&table, error);
}

static int print_side(const char *title, const json_t *side, int64_t whole, cl_error *error)
{
    const json_t *parts = json_object_get(side, "parts");
    int64_t time = cl_member_integer(side, "ns");
    if (time < whole / LEAST_PART_NAMED || !time)
        return 0;
    cl_buffer line = {0};
    cl_buffer_printf(&line, "%s: %s (%s)", title, cl_duration_text(time).text,
                     cl_share_text(time, whole).text);
    for (size_t i = 0; i < json_array_size(parts); i++) {
        const json_t *part = json_array_get(parts, i);
        if (cl_member_integer(part, "ns") >= time / 10)
            cl_buffer_printf(&line, "%s%s %s", i ? ", " : ", with ", cl_member_text(part, "name"),
                             cl_duration_text(cl_member_integer(part, "ns")).text);
    }
    const char *text = cl_buffer_text(&line);
    if (text)
        cl_print("%s.", text);
    cl_buffer_free(&line);
    return text ? 0 : cl_fail_memory(error);
}

int cl_print_steady(const json_t *report, cl_error *error)
{
    const json_t *steady = json_object_get(report, "steady");
    print_headline(steady);
    if (json_is_array(json_object_get(json_object_get(report, "within"), "nodes")))
        puts("Costs below are those on the chosen nodes, and shares are of a whole iteration.");
    print_findings(json_object_get(steady, "findings"));
    if (json_object_get(report, "code"))
        cl_print_code(json_object_get(report, "code"));
    else if (print_lines(steady, error))
        return -1;
    putchar('\n');
    int64_t whole = cl_member_integer(report, "window_ns");
    bool is_part = json_is_object(json_object_get(report, "within"));
    const char *before =
        cl_member_integer(steady, "warm_up_count") ? "Start-up and warm-up" : "Start-up";
    if (cl_print_idle(steady, "", "each iteration", error) ||
        print_side(is_part ? "Before them" : before, json_object_get(steady, "start_up"), whole,
                   error) ||
        print_side(is_part ? "After them" : "After the loop", json_object_get(steady, "shutdown"),
                   whole, error))
        return -1;
    return 0;
}
