#include "importer/legion/backtrace.h"

#include <string.h>

#include "base/vec.h"

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* A frame is "[N] = FILE(FUNCTION+OFFSET) [ADDRESS]" or "ADDRESS in FUNCTION at FILE". The user's
 * functions have the runtime's types as parameters, so only the start of a function counts. */
static bool is_of_runtime(const char *frame)
{
    static const char *const libraries[] = {"/liblegion", "/librealm",   "/liblegate", "/libregent",
                                            "/libc.so",   "/libpthread", "/libstdc++"};
    static const char *const prefixes[] = {"Legion::",   "Realm::",     "legate::",  "legion_",
                                           "_ZN6Legion", "_ZNK6Legion", "_ZN5Realm", "_ZNK5Realm"};
    for (size_t i = 0; i < CL_COUNT(libraries); i++) {
        if (strstr(frame, libraries[i]))
            return true;
    }
    const char *before = strstr(frame, "] = ") ? "(" : " in ";
    const char *function = strstr(frame, before);
    if (!function)
        return false;
    function += strlen(before);
    function += starts_with(function, "void ") ? strlen("void ") : 0; /* a template has its type */
    for (size_t i = 0; i < CL_COUNT(prefixes); i++) {
        if (starts_with(function, prefixes[i]))
            return true;
    }
    return false;
}

/* Appends one line without its colour codes, and returns where the next one starts. */
static const char *add_plain_line(cl_buffer *out, const char *text)
{
    while (*text && *text != '\n') {
        size_t code = starts_with(text, "\x1b[") ? 2 + strspn(text + 2, "0123456789;") : 0;
        if (code && text[code] == 'm') {
            text += code + 1;
            continue;
        }
        size_t length = 1 + strcspn(text + 1, "\x1b\n");
        cl_buffer_add(out, text, length);
        text += length;
    }
    return text + (*text == '\n');
}

/* Appends a function's name without its parameters, which can fill several lines. */
static void add_function(cl_buffer *out, const char *start, const char *stop)
{
    size_t depth = 0;
    for (const char *at = start; at < stop; at++) {
        bool was_outside = !depth;
        depth += *at == '(';
        depth -= *at == ')' && depth;
        if (was_outside || !depth)
            cl_buffer_add(out, at, 1);
    }
}

/* Writes the first form of frame as "FUNCTION+OFFSET in FILE". Its number goes, since the frames
 * are put in another order. One with no function keeps its address. */
static void add_frame(cl_buffer *out, const char *frame)
{
    const char *number_end = strstr(frame, "] = ");
    const char *file = number_end ? number_end + strlen("] = ") : frame;
    const char *open = strchr(file, '(');
    const char *close = strrchr(file, ')');
    if (!number_end || !open || !close || close <= open + 1) {
        cl_buffer_add_text(out, file);
        return;
    }
    add_function(out, open + 1, close);
    cl_buffer_add_text(out, " in ");
    cl_buffer_add(out, file, (size_t)(open - file));
}

static void add_frames(cl_buffer *out, const char *logged, bool of_runtime)
{
    cl_buffer line = {0};
    while (*logged) {
        line.size = 0;
        logged = add_plain_line(&line, logged);
        const char *frame = cl_buffer_text(&line);
        if (!frame || !*frame || starts_with(frame, "stack trace:") ||
            is_of_runtime(frame) != of_runtime)
            continue;
        cl_buffer_add_text(out, out->size ? "\n" : "");
        add_frame(out, frame);
    }
    out->failed |= line.failed;
    cl_buffer_free(&line);
}

void lg_add_backtrace(cl_buffer *out, const char *logged)
{
    add_frames(out, logged, false);
    add_frames(out, logged, true);
}
