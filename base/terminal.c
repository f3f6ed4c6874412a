#include "base/terminal.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"

#define ERASE_LINE "\r\033[K"

enum { BAR_CELLS = 30, USUAL_COLUMNS = 80 };

static bool bar_is_drawn; /* under the lock of stderr */

static void print_line(FILE *out, const char *prefix, const char *format, va_list arguments)
    CL_PRINTF(3, 0);

static void print_line(FILE *out, const char *prefix, const char *format, va_list arguments)
{
    char *raw = NULL;
    cl_buffer safe = {0};
    if (vasprintf(&raw, format, arguments) >= 0) {
        cl_text_add_printable(&safe, raw);
        free(raw);
    } else {
        safe.failed = true;
    }
    const char *text = cl_buffer_text(&safe);
    flockfile(stderr);
    cl_bar_erase();
    fprintf(out, "%s%s\n", prefix, text ? text : "out of memory");
    funlockfile(stderr);
    cl_buffer_free(&safe);
}

void cl_print(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(stdout, "", format, arguments);
    va_end(arguments);
}

void cl_tell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(stderr, "critline: ", format, arguments);
    va_end(arguments);
}

void cl_tell_error(const cl_error *error)
{
    cl_tell("%s", error->message);
}

const char *cl_plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

bool cl_bar_is_possible(void)
{
    const char *kind = getenv("TERM");
    return isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
}

static int terminal_columns(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col
                                                                       : USUAL_COLUMNS;
}

void cl_bar_draw(const char *stage, double fraction)
{
    char cells[BAR_CELLS + 1] = "";
    for (int i = 0; i < BAR_CELLS; i++)
        cells[i] = i + 1 <= fraction * BAR_CELLS ? '#' : '.';
    char line[128];
    (void)snprintf(line, sizeof line, "%3d%% [%s] %s", (int)(fraction * 100), cells, stage);
    flockfile(stderr);
    /* A line that wraps could not be erased. */
    fprintf(stderr, ERASE_LINE "%.*s", terminal_columns() - 1, line);
    bar_is_drawn = true;
    funlockfile(stderr);
}

void cl_bar_erase(void)
{
    flockfile(stderr);
    if (bar_is_drawn)
        fputs(ERASE_LINE, stderr);
    bar_is_drawn = false;
    funlockfile(stderr);
}
