#include "questions/text/findings.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/vec.h"
#include "questions/text/paragraph.h"
#include "questions/text/table.h"

#define INDENT "     "

enum {
    MOST_EVIDENCE = 2, /* this and the next are the limits where room is short */
    MOST_NOTE_LINES = 4,
    MOST_FRAMES = 12,
    LONGEST_NAME = 80,
    SHARE_SCALE = 1000000,
};

/* A finding is laid out twice: to see whether it fits, and then to print it. */
typedef struct {
    bool is_brief;
    bool only_counts;
    size_t lines;
} layout;

static void put(layout *page, const char *label, const char *text)
{
    page->lines += cl_wrap_text(label, text, page->only_counts);
}

/* Frees the text. */
static void put_buffer(layout *page, const char *label, cl_buffer *text)
{
    const char *whole = cl_buffer_text(text);
    put(page, label, whole ? whole : "(out of memory)");
    cl_buffer_free(text);
}

static void put_backtrace(layout *page, const char *frames)
{
    const char *label = INDENT "At: ";
    for (int i = 0; *frames && i < (page->is_brief ? 1 : MOST_FRAMES); i++) {
        size_t length = strcspn(frames, "\n");
        cl_buffer frame = {0};
        cl_buffer_add(&frame, frames, length);
        put_buffer(page, i ? INDENT "    " : label, &frame);
        frames += length + (frames[length] != '\0');
    }
}

/* With what it serves, unless the finding's own subject says that already. */
static void put_evidence(layout *page, const json_t *row, const json_t *finding)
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
    cl_buffer text = {0};
    cl_buffer_add_text(&text, cl_clip_name(name, LONGEST_NAME).text);
    if (is_served)
        cl_buffer_printf(&text, " for %s", cl_clip_name(served, LONGEST_NAME).text);
    cl_buffer_printf(&text, "%s%s: %s", *source ? " at " : "", source,
                     cl_duration_text(cl_member_integer(row, "ns")).text);
    int64_t count = cl_member_integer(row, "count");
    if (count > 1 && !*served)
        cl_buffer_printf(&text, " (%" PRId64 " times)", count);
    put_buffer(page, INDENT, &text);
}

/* A row that is nearly all of the cost repeats the title, and a small one adds nothing. */
static size_t count_main_evidence(const json_t *finding)
{
    const json_t *rows = json_object_get(finding, "evidence");
    int64_t cost = cl_member_integer(finding, "cost_ns");
    size_t count = 0;
    while (count < MOST_EVIDENCE &&
           cl_member_integer(json_array_get(rows, count), "ns") > cost / 20)
        count++;
    return cl_member_integer(json_array_get(rows, 0), "ns") > cost / 10 * 9 ? 0 : count;
}

static void put_title(layout *page, const json_t *finding, size_t number)
{
    double share = json_number_value(json_object_get(finding, "share"));
    cl_short_text label;
    (void)snprintf(label.text, sizeof label.text, "%3zu. ", number);
    cl_buffer text = {0};
    cl_buffer_printf(&text, "%s [%s, %s]", cl_member_text(finding, "title"),
                     cl_share_text(llround(share * SHARE_SCALE), SHARE_SCALE).text,
                     cl_member_text(finding, "code"));
    put_buffer(page, label.text, &text);
}

/* The first is given however long it is. */
static void put_notes(layout *page, const json_t *notes)
{
    size_t lines = 0;
    for (size_t i = 0; i < json_array_size(notes); i++) {
        const char *text = cl_member_text(json_array_get(notes, i), "text");
        lines += cl_wrap_text(INDENT "- ", text, true);
        if (i && page->is_brief && lines > MOST_NOTE_LINES)
            return;
        put(page, INDENT "- ", text);
    }
}

static void put_details(layout *page, const json_t *finding)
{
    const json_t *evidence = json_object_get(finding, "evidence");
    const json_t *link = json_object_get(finding, "link");
    size_t rows = page->is_brief ? count_main_evidence(finding) : json_array_size(evidence);
    for (size_t i = 0; i < rows; i++)
        put_evidence(page, json_array_get(evidence, i), finding);
    put_notes(page, json_object_get(finding, "notes"));
    put_backtrace(page, cl_member_text(finding, "backtrace"));
    put(page, INDENT "Try: ", cl_member_text(finding, "advice"));
    cl_buffer text = {0};
    cl_buffer_printf(&text, "#v=1&sel=%" PRId64 "&t=%" PRId64 ",%" PRId64,
                     cl_member_integer(link, "interval_id"), cl_member_integer(link, "start_ns"),
                     cl_member_integer(link, "stop_ns"));
    put_buffer(page, INDENT "See: ", &text);
}

static const char *heading_of(const char *group)
{
    if (strcmp(group, "blind_spot") == 0)
        return "What the logs cannot see";
    return strcmp(group, "cause") == 0
               ? "Causes: their costs are separate parts of the critical path"
               : "Symptoms: their costs overlap the causes, and each other";
}

/* The first `detailed` get their details, but for one that would only repeat the one before. */
static void put_findings(layout *page, const json_t *findings, size_t detailed, bool with_headings)
{
    const json_t *previous = NULL;
    bool was_detailed = true;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        const char *group = cl_member_text(finding, "group");
        bool has_heading = with_headings && strcmp(group, cl_member_text(previous, "group")) != 0;
        bool repeats =
            page->is_brief && !count_main_evidence(finding) &&
            strcmp(cl_member_text(finding, "code"), cl_member_text(previous, "code")) == 0;
        bool is_detailed = i < detailed && !repeats;
        if (was_detailed || is_detailed || has_heading) {
            page->lines++;
            if (!page->only_counts)
                putchar('\n');
        }
        if (has_heading)
            put(page, "", heading_of(group));
        put_title(page, finding, i + 1);
        if (is_detailed)
            put_details(page, finding);
        was_detailed = is_detailed;
        previous = finding;
    }
}

void cl_print_findings(const json_t *findings, size_t room, bool with_headings)
{
    layout page = {.is_brief = room != CL_ANY_ROOM};
    size_t detailed = json_array_size(findings);
    for (; detailed > 1; detailed--) {
        layout trial = {page.is_brief, .only_counts = true};
        put_findings(&trial, findings, detailed, with_headings);
        if (trial.lines <= room)
            break;
    }
    put_findings(&page, findings, detailed, with_headings);
}
