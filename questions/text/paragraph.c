#include "questions/text/paragraph.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/terminal.h"

/* The number of bytes in the first `width` characters of UTF-8. */
static size_t bytes_within(const char *text, size_t width)
{
    enum { LONGEST_CHARACTER = 4 };
    size_t length = 0;
    for (; text[length] && width; width--) {
        size_t limit = length++ + LONGEST_CHARACTER;
        while (length < limit && (text[length] & 0xC0) == 0x80)
            length++;
    }
    return length;
}

/* A number stays with its unit, and a share with the word after it. `at` is not the first byte. */
static bool can_break(const char *text, size_t at)
{
    bool follows_number = text[at - 1] >= '0' && text[at - 1] <= '9';
    bool follows_share = at > 1 && text[at - 2] == '%' && text[at - 1] == ',';
    return !text[at] || (text[at] == ' ' && !follows_number && !follows_share);
}

/* A word that is too long for a line is kept whole, since it may be a path to copy. */
static size_t line_length(const char *text, size_t width)
{
    size_t length = bytes_within(text, width);
    while (length && !can_break(text, length))
        length--;
    return length ? length : strcspn(text, " ");
}

size_t cl_wrap_text(const char *label, const char *text, bool only_counts)
{
    size_t indent = strlen(label);
    assert(indent < CL_SCREEN_WIDTH);
    size_t lines = 0;
    for (text += strspn(text, " "); *text; lines++) {
        size_t length = line_length(text, CL_SCREEN_WIDTH - indent);
        if (!only_counts)
            cl_print("%-*s%.*s", (int)indent, lines ? "" : label, (int)length, text);
        text += length + strspn(text + length, " ");
    }
    return lines;
}

void cl_print_paragraph(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (size < 0) {
        cl_print("(out of memory)");
        return;
    }
    cl_wrap_text("", text, false);
    free(text);
}

cl_clipped_name cl_clip_name(const char *name, size_t width)
{
    assert(width > 0 && width <= CL_SCREEN_WIDTH);
    bool fits = !name[bytes_within(name, width)];
    cl_clipped_name clipped;
    (void)snprintf(clipped.text, sizeof clipped.text, "%.*s%s",
                   (int)bytes_within(name, fits ? width : width - 1), name, fits ? "" : "…");
    return clipped;
}
