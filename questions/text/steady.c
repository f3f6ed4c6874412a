/* The report of a run with a loop. It is meant to fit one screen. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/vec.h"
#include "questions/code.h"
#include "questions/text/findings.h"
#include "questions/text/idle.h"
#include "questions/text/paragraph.h"
#include "questions/text/table.h"

enum {
    MOST_LINES = 5,
    LINES_AROUND_TABLE = 3,
    LEAST_PART_NAMED = 100,
    LONGEST_SOURCE = 36,
    LONGEST_NAME = 34,
};

static void print_headline(const json_t *steady)
{
    int64_t count = cl_member_integer(steady, "iterations");
    int64_t slow = cl_member_integer(steady, "slow_count");
    int64_t length = cl_member_integer(steady, "stop_ns") - cl_member_integer(steady, "start_ns");
    double explained = json_number_value(json_object_get(steady, "explained_share"));
    char of_slow[sizeof "; -9223372036854775808 are slow"] = "";
    if (slow)
        snprintf(of_slow, sizeof of_slow, "; %" PRId64 " %s slow", slow, slow == 1 ? "is" : "are");
    putchar('\n');
    cl_print_paragraph("A typical iteration takes %s. The %" PRId64
                       " steady ones take %s, or %s each%s.",
                       cl_duration_text(cl_member_integer(steady, "median_ns")).text, count,
                       cl_duration_text(length).text,
                       cl_duration_text(cl_member_integer(steady, "mean_ns")).text, of_slow);
    if (!cl_member_integer(steady, "path_ns")) {
        cl_print_paragraph("They were found by %s, and none of their critical path is here.",
                           cl_member_text(steady, "found_by"));
        return;
    }
    cl_print_paragraph("They were found by %s, and the logs explain %s of their critical path.",
                       cl_member_text(steady, "found_by"),
                       cl_share_text(llround(explained * (double)length), length).text);
}

/* The rows of the table by line: the costliest lines, and among them the names that have none. */
typedef struct {
    const json_t *rows[MOST_LINES];
    size_t count;
} line_table;

static line_table choose_lines(const json_t *steady)
{
    const json_t *lines = json_object_get(steady, "by_source");
    const json_t *names = json_object_get(steady, "without_source");
    int64_t least = CL_MAX(cl_member_integer(steady, "mean_ns") / LEAST_PART_NAMED, 1);
    line_table table = {.count = 0};
    size_t lines_taken = 0;
    while (table.count < MOST_LINES) {
        const json_t *line = json_array_get(lines, lines_taken);
        const json_t *name = json_array_get(names, table.count - lines_taken);
        const json_t *row =
            cl_member_integer(name, "ns") > cl_member_integer(line, "ns") ? name : line;
        if (cl_member_integer(row, "ns") < least)
            break;
        lines_taken += row == line;
        table.rows[table.count++] = row;
    }
    return lines_taken ? table : (line_table){.count = 0};
}

static int print_lines(const line_table *lines, int64_t mean, cl_error *error)
{
    static const cl_column columns[] = {CL_RIGHT("time"), CL_RIGHT("share"), CL_RIGHT("work"),
                                        CL_LEFT("line"),  CL_LEFT("mostly"), {0}};
    cl_text_table table = {.columns = columns};
    if (lines->count)
        puts("\nEach iteration's path by line, with the runtime's work, copies and waits for it");
    for (size_t i = 0; i < lines->count; i++) {
        const json_t *line = lines->rows[i];
        const char *source = cl_member_text(line, "source");
        const char *name = cl_member_text(line, "name");
        if (strlen(source) > LONGEST_SOURCE && strrchr(source, '/'))
            source = strrchr(source, '/') + 1;
        cl_table_duration(&table, cl_member_integer(line, "ns"));
        cl_table_share(&table, cl_member_integer(line, "ns"), mean);
        cl_table_cell(&table, "%s",
                      *source ? cl_duration_text(cl_member_integer(line, "work_ns")).text : "");
        cl_table_cell(&table, "%s", *source ? source : "(no line)");
        cl_table_cell(&table, "%s", *name ? cl_clip_name(name, LONGEST_NAME).text : "(various)");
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
            cl_buffer_printf(&line, "%s%s %s", i ? ", " : ", with ",
                             cl_clip_name(cl_member_text(part, "name"), LONGEST_NAME).text,
                             cl_duration_text(cl_member_integer(part, "ns")).text);
    }
    const char *text = cl_buffer_text(&line);
    if (text)
        cl_print_paragraph("%s.", text);
    cl_buffer_free(&line);
    return text ? 0 : cl_fail_memory(error);
}

static int print_around_loop(const json_t *report, const json_t *steady, bool is_cut,
                             cl_error *error)
{
    const json_t *start_up = json_object_get(steady, "start_up");
    int64_t whole = cl_member_integer(report, "window_ns");
    int64_t lead_in = cl_member_integer(start_up, "lead_in_ns");
    bool is_part = is_cut || json_is_object(json_object_get(report, "within"));
    const char *before =
        cl_member_integer(steady, "warm_up_count") ? "Start-up and warm-up" : "Start-up";
    if (is_part || json_object_get(start_up, "lead_in_ns"))
        before = "Before them";
    if (lead_in > whole / LEAST_PART_NAMED)
        printf("The trace's first %s precede the path, and are usually the profiler's own "
               "lead-in.\n",
               cl_duration_text(lead_in).text);
    if (print_side(before, start_up, whole, error))
        return -1;
    return print_side(is_part ? "After them" : "After the loop",
                      json_object_get(steady, "shutdown"), whole, error);
}

static void print_left_out(const json_t *report)
{
    const json_t *warnings = json_object_get(report, "path_warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const json_t *warning = json_array_get(warnings, i);
        if (strcmp(cl_member_text(warning, "code"), "left_out") == 0)
            cl_print_paragraph("Note that %s.", cl_member_text(warning, "message"));
    }
}

int cl_print_steady(const json_t *report, bool is_cut, size_t room, cl_error *error)
{
    const json_t *steady = json_object_get(report, "steady");
    const json_t *findings = json_object_get(steady, "findings");
    print_headline(steady);
    print_left_out(report);
    if (json_is_array(json_object_get(json_object_get(report, "within"), "nodes")))
        puts("Costs below are those on the chosen nodes, and shares are of a whole iteration.");
    line_table lines = choose_lines(steady);
    if (lines.count && room != CL_ANY_ROOM)
        room -= CL_MIN(room, lines.count + LINES_AROUND_TABLE);
    cl_print_findings(findings, room, false);
    if (!cl_member_integer(steady, "path_ns"))
        puts("\nNo cause was judged, since causes lie on the path.");
    else if (!json_array_size(findings))
        puts("\nNo findings: no waste, and no one piece of work, takes much of an iteration.");
    if (json_object_get(report, "code"))
        cl_print_code(json_object_get(report, "code"));
    else if (print_lines(&lines, cl_member_integer(steady, "mean_ns"), error))
        return -1;
    putchar('\n');
    if (cl_print_idle(steady, "", "each iteration", error))
        return -1;
    return print_around_loop(report, steady, is_cut, error);
}
