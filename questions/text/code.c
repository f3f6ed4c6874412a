/* The report's excerpts of the program's code. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "questions/code.h"
#include "questions/text/table.h"

enum { CODE_WIDTH = 96, TAB_WIDTH = 4, MOST_UTF8_BYTES = 4, TIME_WIDTH = 9 };

typedef struct {
    char text[CODE_WIDTH * MOST_UTF8_BYTES + TAB_WIDTH + sizeof "…"];
} fitted_line;

static bool continues_character(char byte)
{
    return ((uint8_t)byte & 0xC0) == 0x80;
}

/* Turns tabs into spaces, and cuts a long line between two characters. It must be valid UTF-8. */
static fitted_line fit(const char *line)
{
    fitted_line fitted = {""};
    char *out = fitted.text;
    for (int column = 0; *line && (column < CODE_WIDTH || continues_character(*line)); line++) {
        int spaces = *line == '\t' ? TAB_WIDTH - column % TAB_WIDTH : 0;
        memset(out, ' ', (size_t)spaces);
        out += spaces;
        column += spaces ? spaces : !continues_character(*line);
        if (!spaces)
            *out++ = *line;
    }
    if (*line)
        memcpy(out, "…", sizeof "…");
    return fitted;
}

/* Several sources can be of one line, as when they differ in the column. */
static int64_t cost_of(const json_t *code, const char *file, int64_t line)
{
    const json_t *lines = json_object_get(code, "lines");
    int64_t time = 0;
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *row = json_array_get(lines, i);
        if (cl_member_integer(row, "line") == line &&
            strcmp(cl_member_text(row, "file"), file) == 0)
            time = CL_MIN(time + cl_member_integer(row, "ns"), INT64_MAX / 2);
    }
    return time;
}

static void print_cost(const json_t *code, int64_t time)
{
    cl_short_text none = {""};
    cl_short_text length = time ? cl_duration_text(time) : none;
    cl_short_text share = time ? cl_share_text(time, cl_member_integer(code, "whole_ns")) : none;
    /* The unit "µs" has more bytes than columns. */
    int width = TIME_WIDTH + (strstr(length.text, "µ") != NULL);
    printf("%*s %6s ", width, length.text, share.text);
}

/* The quoted rows of a file that have no text to go with them. Those of no file go by "". */
static void print_without_text(const json_t *code, const char *file, int64_t line_count)
{
    const json_t *lines = json_object_get(code, "lines");
    for (int64_t i = 0; i < cl_member_integer(code, "quoted_count"); i++) {
        const json_t *row = json_array_get(lines, (size_t)i);
        int64_t line = cl_member_integer(row, "line");
        const char *name = cl_member_text(row, "name");
        if (strcmp(cl_member_text(row, "file"), file) != 0 || line <= line_count)
            continue;
        print_cost(code, cl_member_integer(row, "ns"));
        if (!*file)
            cl_print("%s, which is no line of a file", cl_member_text(row, "source"));
        else if (line_count < 0)
            cl_print("%5" PRId64 " |%s%s%s", line, *name ? " (" : "", name, *name ? ")" : "");
        else
            cl_print("%5" PRId64 " | (past the file's end, which is line %" PRId64
                     ": is it the version that ran?)",
                     line, line_count);
    }
}

static void print_file(const json_t *code, const json_t *file)
{
    const char *name = cl_member_text(file, "file");
    const char *path = cl_member_text(file, "path");
    const char *problem = cl_member_text(file, "problem");
    if (*problem)
        cl_print("  %s %s", name, problem);
    else if (strcmp(name, path) != 0)
        cl_print("  %s, which the log calls %s", path, name);
    else
        cl_print("  %s", name);
    const json_t *excerpt = json_object_get(file, "excerpt");
    int64_t previous = 0;
    for (size_t i = 0; i < json_array_size(excerpt); i++) {
        const json_t *row = json_array_get(excerpt, i);
        int64_t line = cl_member_integer(row, "line");
        if (previous && line > previous + 1) {
            print_cost(code, 0);
            puts("  ...");
        }
        const char *text = cl_member_text(row, "text");
        print_cost(code, cost_of(code, name, line));
        cl_print("%5" PRId64 " |%s%s", line, *text ? " " : "", fit(text).text);
        previous = line;
    }
    print_without_text(code, name, *problem ? -1 : cl_member_integer(file, "line_count"));
}

void cl_print_code(const json_t *code)
{
    const json_t *files = json_object_get(code, "files");
    if (!json_array_size(json_object_get(code, "lines"))) {
        puts("\nThere is no code to show: the logs give no source line for this path.");
        return;
    }
    bool has_loop = strcmp(cl_member_text(code, "per"), "iteration") == 0;
    printf("\n%s path by line, with the runtime's work, copies and waits for it\n",
           has_loop ? "Each iteration's" : "The whole");
    for (size_t i = 0; i < json_array_size(files); i++)
        print_file(code, json_array_get(files, i));
    print_without_text(code, "", -1);
}
