#include "questions/text/idle.h"

#include <stdio.h>
#include <string.h>

#include "base/vec.h"
#include "questions/text/paragraph.h"
#include "questions/text/table.h"

enum { MOST_CAUSES = 3, LEAST_PERCENT = 10, LEAST_PART_NAMED = 10, LONGEST_NAME = 40 };

/* Names the subject that has most of a cause's time, if one does. */
static void say_subject(cl_buffer *text, const json_t *cause)
{
    const json_t *subject = json_array_get(json_object_get(cause, "subjects"), 0);
    const char *name = cl_member_text(subject, "name");
    const char *source = cl_member_text(subject, "source");
    const char *slash = strrchr(source, '/');
    source = slash ? slash + 1 : source;
    const char *code = cl_member_text(cause, "cause");
    if (cl_member_integer(subject, "ns") <= cl_member_integer(cause, "ns") / 2 ||
        strcmp(code, "unknown") == 0 || strcmp(code, name) == 0)
        return;
    if (strlen(name) > LONGEST_NAME)
        name = source;
    bool is_served = strcmp(code, "work") != 0 && !strstr(code, "launcher");
    if (*name && strstr(name, source))
        cl_buffer_printf(text, " (mostly %s%s)", is_served ? "for " : "", name);
    else if (*name)
        cl_buffer_printf(text, " (mostly %s%s at %s)", is_served ? "for " : "", name, source);
}

int cl_print_idle(const json_t *report, const char *before, const char *span, cl_error *error)
{
    const json_t *kind = json_array_get(json_object_get(report, "idle"), 0);
    const json_t *causes = json_object_get(kind, "causes");
    int64_t idle = cl_member_integer(kind, "ns");
    double percent = 100 * json_number_value(json_object_get(kind, "share"));
    if (percent < LEAST_PERCENT)
        return 0;
    (void)fputs(before, stdout);
    cl_buffer line = {0};
    cl_buffer_printf(&line, "The %s%s is idle for %s (%.0f%%) of %s",
                     cl_member_integer(kind, "count") > 1 ? "average " : "",
                     cl_member_text(kind, "name"), cl_duration_text(idle).text,
                     CL_MIN(percent, 99.0), span);
    for (size_t i = 0; i < CL_MIN(json_array_size(causes), (size_t)MOST_CAUSES); i++) {
        const json_t *cause = json_array_get(causes, i);
        int64_t time = cl_member_integer(cause, "ns");
        if (time < idle / LEAST_PART_NAMED)
            break;
        cl_buffer_printf(&line, "%s%s %s", i ? ", " : ": ", cl_duration_text(time).text,
                         cl_member_text(cause, "text"));
        say_subject(&line, cause);
    }
    cl_buffer_add_text(&line, ".");
    const char *text = cl_buffer_text(&line);
    if (text)
        cl_print_paragraph("%s", text);
    cl_buffer_free(&line);
    return text ? 0 : cl_fail_memory(error);
}
