/* What made the run long, ranked by cost. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "analysis/machine/machine.h"
#include "analysis/part/carried.h"
#include "questions/code.h"
#include "questions/core/lookup.h"
#include "questions/questions.h"
#include "questions/text/findings.h"
#include "questions/text/idle.h"
#include "questions/text/paragraph.h"
#include "questions/text/path.h"
#include "questions/text/scope.h"
#include "questions/text/table.h"

enum {
    LEAST_PART_NAMED = 200,
    LONGEST_NAME = 56,
    MOST_ROWS = 4,     /* of a table, on one screen */
    ROOM_IN_LOOP = 30, /* the lines of a screen that a report's fixed parts leave */
    ROOM_IN_RUN = 30,
};

static const cl_option full_option = {
    .name = "full",
    .help = "print all of each finding and table, though that takes more than one screen",
};

static const cl_option whole_option = {
    .name = "whole",
    .help = "judge the run as a whole, as one with no loop is, and not its typical iteration",
};

static json_t *answer(const cl_ask *ask, cl_error *error)
{
    const cl_profile *profile = ask->profile;
    json_t *findings = cl_lookup_document(ask, "findings", error);
    if (!findings)
        return NULL;
    const cl_json_member members[] = {
        {"duration_ns", json_integer(profile->stop - profile->start)},
        {"machine", cl_machine_json(ask->reader, error)},
        {"import_warnings", cl_warnings_json(profile)},
        {0},
    };
    json_t *report = cl_json_extend(findings, members);
    const char *folder = cl_option_text(ask->arguments, &cl_source_root_option, NULL);
    if (!report || !folder)
        return report;
    const json_t *steady =
        cl_option_given(ask->arguments, &whole_option) ? NULL : json_object_get(report, "steady");
    const cl_json_member code[] = {{"code", cl_code_excerpts(ask, folder, steady, error)}, {0}};
    return cl_json_extend(report, code);
}

static int print_machine(const cl_ask *ask, cl_error *error)
{
    const json_t *machine = json_object_get(ask->answer, "machine");
    const json_t *kinds = json_object_get(machine, "processors");
    int64_t nodes = cl_member_integer(machine, "nodes");
    cl_buffer list = {0};
    for (size_t i = 0; i < json_array_size(kinds); i++) {
        const json_t *kind = json_array_get(kinds, i);
        cl_buffer_printf(&list, "%s%" PRId64 " %s", i ? ", " : ": ",
                         cl_member_integer(kind, "count"), cl_member_text(kind, "name"));
    }
    const char *text = cl_buffer_text(&list);
    if (text)
        cl_print_paragraph("%s took %s on %" PRId64 " node%s%s.", ask->name,
                           cl_duration_text(cl_member_integer(ask->answer, "duration_ns")).text,
                           nodes, cl_plural(nodes), text);
    int status = text ? 0 : cl_fail_memory(error);
    cl_buffer_free(&list);
    return status;
}

/* Some warnings come first, since they change what every figure means. This gives the words that
 * lead up to such a one, or NULL. */
static const char *opening_of(const json_t *warning)
{
    const char *code = cl_member_text(warning, "code");
    if (strcmp(code, "slow_configuration") == 0)
        return "Mend this first, and profile again";
    return strcmp(code, "unfinished_job") == 0 || strcmp(code, "several_jobs") == 0 ? "Warning"
                                                                                    : NULL;
}

static void print_first_warnings(const json_t *warnings)
{
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const json_t *warning = json_array_get(warnings, i);
        if (opening_of(warning))
            cl_print_paragraph("%s: %s.", opening_of(warning), cl_member_text(warning, "message"));
    }
}

/* The rest. Returns the number of their lines. */
static size_t lay_out_warnings(const json_t *warnings, bool only_counts)
{
    size_t lines = 0;
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const json_t *warning = json_array_get(warnings, i);
        if (!opening_of(warning))
            lines += cl_wrap_text("Warning: ", cl_member_text(warning, "message"), only_counts);
    }
    return lines;
}

static bool is_full(const cl_ask *ask)
{
    return cl_option_given(ask->arguments, &full_option);
}

/* The room for the findings, if other things take some lines of it. */
static size_t room_left(const cl_ask *ask, size_t room, size_t taken)
{
    taken += lay_out_warnings(json_object_get(ask->answer, "import_warnings"), true);
    return is_full(ask) ? CL_ANY_ROOM : room - CL_MIN(room, taken);
}

/* Adds the lines that it prints to `lines`. */
static int print_totals(const cl_ask *ask, const char *title, const char *key, size_t *lines,
                        cl_error *error)
{
    static const cl_column columns[] = {
        CL_RIGHT("time"), CL_RIGHT("share"), CL_RIGHT("id"), CL_LEFT("what"), {0}};
    const json_t *rows = json_object_get(ask->answer, key);
    int64_t whole = cl_member_integer(ask->answer, "window_ns");
    size_t count = json_array_size(rows);
    while (!is_full(ask) && count > 1 &&
           (count > MOST_ROWS ||
            cl_member_integer(json_array_get(rows, count - 1), "ns") < whole / LEAST_PART_NAMED))
        count--;
    if (!count)
        return 0;
    printf("\n%s\n", title);
    *lines += 3 + count; /* with the space, the title and the headings */
    cl_text_table table = {.columns = columns};
    for (size_t i = 0; i < count; i++) {
        const json_t *row = json_array_get(rows, i);
        const char *name = cl_member_text(row, "name");
        const char *kind = cl_member_text(row, json_object_get(row, "kind") ? "kind" : "activity");
        cl_table_duration(&table, cl_member_integer(row, "ns"));
        cl_table_share(&table, cl_member_integer(row, "ns"), whole);
        cl_table_cell(&table, "%" PRId64,
                      cl_member_integer(json_object_get(row, "longest"), "interval_id"));
        if (*name && strcmp(name, kind) != 0)
            cl_table_cell(&table, "%s (%s)%s",
                          is_full(ask) ? name : cl_clip_name(name, LONGEST_NAME).text, kind,
                          cl_guess_mark(row));
        else
            cl_table_cell(&table, "%s%s", kind, cl_guess_mark(row));
    }
    return cl_table_end(&table, error);
}

static void print_whole_path(const json_t *answer, const char *explained)
{
    int64_t path = cl_member_integer(answer, "path_ns");
    cl_short_text length = cl_duration_text(path);
    if (path <= 0)
        return;
    if (strcmp(length.text, cl_duration_text(cl_member_integer(answer, "duration_ns")).text) != 0)
        printf("The last %s of that came after the application's work had ended.\n",
               cl_duration_text(cl_member_integer(answer, "tail_ns")).text);
    printf("Its critical path is %s long, and the logs explain %s of that.\n", length.text,
           explained);
}

static void print_unexplained(const json_t *answer)
{
    static const char *const meanings[][2] = {
        {"unknown", "with no logged cause"},
        {"stall", "stalled"},
        {"inferred", "inferred"},
        {"blind", "blind"},
        {"unsure", "perhaps not critical"},
        {"absent", "perhaps waiting for ranks not in the profile"},
    };
    const json_t *parts = json_object_get(answer, "unexplained");
    int64_t least = cl_member_integer(answer, "path_ns") / LEAST_PART_NAMED;
    cl_buffer list = {0};
    size_t count = 0;
    for (; cl_member_integer(json_array_get(parts, count), "ns") > least; count++) {
        const json_t *part = json_array_get(parts, count);
        cl_buffer_printf(&list, "%s%s", count ? ", " : "",
                         cl_duration_text(cl_member_integer(part, "ns")).text);
        for (size_t i = 0; i < CL_COUNT(meanings); i++) {
            if (strcmp(meanings[i][0], cl_member_text(part, "reason")) == 0)
                cl_buffer_printf(&list, " %s", meanings[i][1]);
        }
    }
    const char *text = cl_buffer_text(&list);
    if (count && text)
        cl_print_paragraph("Not explained: %s.", text);
    cl_buffer_free(&list);
}

static void print_path_length(const cl_ask *ask)
{
    int64_t window = cl_member_integer(ask->answer, "window_ns");
    int64_t path = cl_member_integer(ask->answer, "path_ns");
    cl_short_text share = cl_share_text(cl_member_integer(ask->answer, "explained_ns"), path);
    bool has_scope = cl_print_scope("This report is about its part", &ask->scope, ask->profile);
    if (!has_scope && path == window) {
        print_whole_path(ask->answer, share.text);
    } else if (!window) {
        puts("The application had ended by then, so none of the critical path is there.");
    } else if (!path) {
        puts("None of the critical path is there.");
    } else {
        printf("%s of the critical path is there, and the logs explain %s of that.\n",
               cl_duration_text(path).text, share.text);
    }
    print_unexplained(ask->answer);
    if (path && path < window)
        printf("Shares below are of the path's %s on all nodes.\n", cl_duration_text(window).text);
}

static void print_why_no_typical(const cl_ask *ask)
{
    const json_t *answer = ask->answer;
    int64_t count = cl_member_integer(answer, "iteration_count");
    const char *why_none = cl_member_text(answer, "why_no_iterations");
    if (*why_none)
        cl_print_paragraph("There is no typical iteration: %s.", why_none);
    else if (json_is_object(json_object_get(answer, "within")) ||
             (count && cl_profile_is_cut(ask->profile)))
        puts("Too few iterations lie there to speak of a typical one.");
    else if (!count)
        puts("No loop was found, so this is about the run as a whole.");
    else
        cl_print_paragraph("Its loop has too few steady iterations (%" PRId64
                           " in all) to speak of a typical one. They were found by %s.",
                           count, cl_member_text(answer, "iterations_found_by"));
}

static void print_no_findings(const json_t *answer)
{
    const json_t *biggest = json_array_get(json_object_get(answer, "biggest"), 0);
    int64_t path = cl_member_integer(answer, "path_ns");
    putchar('\n');
    if (json_is_object(json_object_get(answer, "within")) && !path) {
        puts("No cause was judged, since causes lie on the path. `critline path` shows where it "
             "runs.");
        return;
    }
    puts("No findings: no overhead, transfer or wait is above its threshold.");
    if (cl_member_integer(biggest, "ns") > path / 2)
        cl_print_paragraph("Most of the path is the work of %s, so look there.",
                           cl_clip_name(cl_member_text(biggest, "name"), LONGEST_NAME).text);
}

/* Leaves out the one that the finding of a late start repeats. Returns the number of lines. */
static size_t print_path_warnings(const json_t *warnings, const json_t *findings)
{
    bool has_late_start = false;
    for (size_t i = 0; i < json_array_size(findings); i++)
        has_late_start |=
            strcmp(cl_member_text(json_array_get(findings, i), "code"), "late_start") == 0;
    size_t lines = 0;
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const json_t *warning = json_array_get(warnings, i);
        if (!has_late_start || strcmp(cl_member_text(warning, "code"), "unknown_start") != 0)
            lines += cl_wrap_text("Warning: ", cl_member_text(warning, "message"), false);
    }
    return lines;
}

static int print_run(const cl_ask *ask, cl_error *error)
{
    const json_t *answer = ask->answer;
    print_path_length(ask);
    if (!json_is_object(json_object_get(answer, "steady")))
        print_why_no_typical(ask);
    const json_t *findings = json_object_get(answer, "findings");
    size_t lines = print_path_warnings(json_object_get(answer, "path_warnings"), findings);
    bool has_activities = json_array_size(json_object_get(answer, "by_activity")) > 0;

    /* Where there are many findings, they divide the path better than the first table does. */
    if ((is_full(ask) || json_array_size(findings) < 2) &&
        print_totals(ask, has_activities ? "The path by activity" : "The path by kind",
                     has_activities ? "by_activity" : "by_kind", &lines, error))
        return -1;
    if (print_totals(ask, "The application's biggest steps", "biggest", &lines, error))
        return -1;
    if (json_object_get(answer, "code"))
        cl_print_code(json_object_get(answer, "code"));
    if (!json_array_size(findings))
        print_no_findings(answer);
    cl_print_findings(findings, room_left(ask, ROOM_IN_RUN, lines), true);
    bool is_whole = !json_is_object(json_object_get(answer, "within"));
    return cl_print_idle(answer, "\n", is_whole ? "the run" : "that time", error);
}

static int print_loop(const cl_ask *ask, cl_error *error)
{
    cl_print_scope("This report is about its part", &ask->scope, ask->profile);
    return cl_print_steady(ask->answer, cl_profile_is_cut(ask->profile),
                           room_left(ask, ROOM_IN_LOOP, 0), error);
}

/* If a job hung for longer than its loop ran, then the hang is what there is to report. */
static bool is_mostly_hang(const cl_ask *ask)
{
    const json_t *steady = json_object_get(ask->answer, "steady");
    int64_t stop = cl_member_integer(steady, "stop_ns");
    return cl_profile_warning(ask->profile, "unfinished_job") &&
           !json_is_object(json_object_get(ask->answer, "within")) &&
           ask->profile->stop - stop > stop - cl_member_integer(steady, "start_ns");
}

static int print_report(const cl_ask *ask, cl_error *error)
{
    const json_t *warnings = json_object_get(ask->answer, "import_warnings");
    bool is_of_loop = json_is_object(json_object_get(ask->answer, "steady")) &&
                      !cl_option_given(ask->arguments, &whole_option) && !is_mostly_hang(ask);
    if (print_machine(ask, error))
        return -1;
    print_first_warnings(warnings);
    if (is_of_loop ? print_loop(ask, error) : print_run(ask, error))
        return -1;
    lay_out_warnings(warnings, false);
    if (is_full(ask))
        return 0;
    puts(is_of_loop ? "--full says more, --whole judges the whole run, and `critline iterations` "
                      "lists the iterations."
                    : "--full says more.");
    return 0;
}

const cl_question cl_report_question = {
    .summary = "rank what made the run long, with what to try",
    .description =
        "Gives the viewer's overview: the machine, the warnings, where the critical "
        "path spends its time, and findings ranked by their cost, with waste above plain "
        "work. Add a finding's link to the viewer's URL to see it.",
    .options = CL_OPTIONS(&whole_option, &full_option, &cl_source_root_option, CL_SCOPE_OPTIONS),
    .command = "report",
    .examples =
        CL_EXAMPLES({"report prof_*.gz", "see what made a run slow, and what to try"},
                    {"report run.db --start 13.3s --stop 14.9s", "leave out all but the main loop"},
                    {"report run.db --source-root .", "see the costly lines in the code itself"},
                    {"report run.db --json", "get the findings for a script"}),
    .path = "/report",
    .operation = "getReport",
    .paging = CL_WHOLE_LISTS("findings"),
    .cost = CL_COST_SLOW,
    .pass = &cl_findings_pass,
    .gives = "{within: Scope?, duration_ns window_ns path_ns explained_ns tail_ns: integer, "
             "unexplained: [{reason: string, ns: integer}], machine: Machine, "
             "import_warnings path_warnings: [Warning], by_activity by_kind biggest: [PathTotal], "
             "findings idle: [object], iteration_count: integer, iterations_found_by "
             "why_no_iterations: string?, "
             "steady: object?, next: string?}",
    .notes = "[The overview](findings.md#json) describes the members.",
    .answer = answer,
    .print = print_report,
    .prints_warnings = true,
};
