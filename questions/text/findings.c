#include "questions/text/findings.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/vec.h"
#include "questions/text/table.h"

enum { WIDTH = 96, INDENT = 5, MOST_FRAMES = 8, LONGEST_NAME = 80, SHARE_SCALE = 1000000 };

static void print_indented(int indent, const char *label, const char *text)
{
    int label_width = (int)strlen(label);
    size_t room = (size_t)(WIDTH - indent - label_width);
    for (; *text; label = "") {
        size_t length = strcspn(text, " ");
        while (text[length] && length + 1 + strcspn(text + length + 1, " ") <= room)
            length += 1 + strcspn(text + length + 1, " ");
        cl_print("%*s%-*s%.*s", indent, "", label_width, label, (int)length, text);
        text += length + strspn(text + length, " ");
    }
}

void cl_print_wrapped(const char *label, const char *text)
{
    print_indented(INDENT, label, text);
}

void cl_print_paragraph(const char *text)
{
    print_indented(0, "", text);
}

static void print_backtrace(const char *text)
{
    for (int line = 0; *text && line <= MOST_FRAMES; line++) {
        size_t length = strcspn(text, "\n");
        cl_print("%*s%.*s", INDENT, "", (int)length, text);
        text += length + (text[length] != '\0');
    }
}

/* How many bytes of a name to show, since a kernel's may have thousands. */
static int shown_length(const char *name)
{
    int length = (int)strnlen(name, LONGEST_NAME);
    while (length && (name[length] & 0xC0) == 0x80) /* inside a character of UTF-8 */
        length--;
    return length;
}

/* With what it serves, unless the finding's own subject says that already. */
static void print_evidence(const json_t *row, const json_t *finding)
{
    const json_t *subject = json_object_get(row, "subject");
    const char *name = cl_member_text(row, "name");
    const char *served = cl_member_text(subject, "name");
    const char *source = cl_member_text(subject, "source");
    bool is_served = *served && !strstr(name, served);
    if (strrchr(source, '/'))
        source = strrchr(source, '/') + 1;
    if (strstr(name, source) || (!is_served && strstr(cl_member_text(finding, "title"), source)))
        source = "";
    int64_t count = cl_member_integer(row, "count");
    cl_short_text times = {""};
    if (count > 1 && !*served)
        (void)snprintf(times.text, sizeof times.text, " (%" PRId64 " times)", count);
    int shown = shown_length(name);
    cl_print("%*s%.*s%s%s%s%s%s: %s%s", INDENT, "", shown, name, name[shown] ? "…" : "",
             is_served ? " for " : "", is_served ? served : "", *source ? " at " : "", source,
             cl_duration_text(cl_member_integer(row, "ns")).text, times.text);
}

void cl_print_title(const json_t *finding, size_t number)
{
    double share = json_number_value(json_object_get(finding, "share"));
    cl_print("%3zu. %s [%s, %s]", number, cl_member_text(finding, "title"),
             cl_share_text(llround(share * SHARE_SCALE), SHARE_SCALE).text,
             cl_member_text(finding, "code"));
}

void cl_print_finding(const json_t *finding, size_t number, size_t most_evidence)
{
    const json_t *evidence = json_object_get(finding, "evidence");
    const json_t *notes = json_object_get(finding, "notes");
    const json_t *link = json_object_get(finding, "link");
    putchar('\n');
    cl_print_title(finding, number);
    for (size_t i = 0; i < CL_MIN(json_array_size(evidence), most_evidence); i++)
        print_evidence(json_array_get(evidence, i), finding);
    for (size_t i = 0; i < json_array_size(notes); i++)
        cl_print_wrapped("- ", cl_member_text(json_array_get(notes, i), "text"));
    print_backtrace(cl_member_text(finding, "backtrace"));
    cl_print_wrapped("Try: ", cl_member_text(finding, "advice"));
    printf("%*sSee: #v=1&sel=%" PRId64 "&t=%" PRId64 ",%" PRId64 "\n", INDENT, "",
           cl_member_integer(link, "interval_id"), cl_member_integer(link, "start_ns"),
           cl_member_integer(link, "stop_ns"));
}

void cl_print_findings(const json_t *report, const char *group, const char *heading)
{
    const json_t *findings = json_object_get(report, "findings");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        if (strcmp(cl_member_text(finding, "group"), group) != 0)
            continue;
        if (!count++)
            printf("\n%s\n", heading);
        cl_print_finding(finding, i + 1, SIZE_MAX);
    }
}
