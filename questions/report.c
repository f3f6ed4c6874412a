/* What made the run long, ranked by cost. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "analysis/machine/machine.h"
#include "questions/code.h"
#include "questions/core/lookup.h"
#include "questions/questions.h"
#include "questions/text/findings.h"
#include "questions/text/idle.h"
#include "questions/text/path.h"
#include "questions/text/scope.h"
#include "questions/text/table.h"

enum { LEAST_PART_NAMED = 200 };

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
        cl_print("%s took %s on %" PRId64 " node%s%s.", ask->name,
                 cl_duration_text(cl_member_integer(ask->answer, "duration_ns")).text, nodes,
                 cl_plural(nodes), text);
    int status = text ? 0 : cl_fail_memory(error);
    cl_buffer_free(&list);
    return status;
}

static void print_warnings(const json_t *warnings)
{
    for (size_t i = 0; i < json_array_size(warnings); i++)
        cl_print_wrapped("Warning: ", cl_member_text(json_array_get(warnings, i), "message"));
}

static int print_totals(const char *title, const json_t *rows, int64_t whole, cl_error *error)
{
    static const cl_column columns[] = {
        CL_RIGHT("time"), CL_RIGHT("share"), CL_RIGHT("id"), CL_LEFT("what"), {0}};
    cl_text_table table = {.columns = columns};
    if (json_array_size(rows))
        printf("\n%s\n", title);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const char *name = cl_member_text(row, "name");
        const char *kind = cl_member_text(row, json_object_get(row, "kind") ? "kind" : "activity");
        cl_table_duration(&table, cl_member_integer(row, "ns"));
        cl_table_share(&table, cl_member_integer(row, "ns"), whole);
        cl_table_cell(&table, "%" PRId64,
                      cl_member_integer(json_object_get(row, "longest"), "interval_id"));
        if (*name && strcmp(name, kind) != 0)
            cl_table_cell(&table, "%s (%s)%s", name, kind, cl_guess_mark(row));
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
    };
    const json_t *parts = json_object_get(answer, "unexplained");
    int64_t least = cl_member_integer(answer, "path_ns") / LEAST_PART_NAMED;
    size_t count = 0;
    for (; cl_member_integer(json_array_get(parts, count), "ns") > least; count++) {
        const json_t *part = json_array_get(parts, count);
        printf("%s%s", count ? ", " : "Not explained: ",
               cl_duration_text(cl_member_integer(part, "ns")).text);
        for (size_t i = 0; i < CL_COUNT(meanings); i++) {
            if (strcmp(meanings[i][0], cl_member_text(part, "reason")) == 0)
                printf(" %s", meanings[i][1]);
        }
    }
    if (count)
        puts(".");
}

static void print_path_length(const cl_ask *ask)
{
    int64_t window = cl_member_integer(ask->answer, "window_ns");
    int64_t path = cl_member_integer(ask->answer, "path_ns");
    cl_short_text share = cl_share_text(cl_member_integer(ask->answer, "explained_ns"), path);
    if (!cl_print_scope("This report is about its part", &ask->scope, ask->profile)) {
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

static void print_why_not_steady(const json_t *answer)
{
    int64_t count = cl_member_integer(answer, "iteration_count");
    if (json_is_object(json_object_get(answer, "within")))
        puts("Too few iterations lie there to speak of a typical one.");
    else if (!count)
        puts("No loop was found, so this is about the run as a whole.");
    else
        printf("Its loop has too few steady iterations (%" PRId64
               " in all) to speak of a typical one.\n",
               count);
}

static int print_report(const cl_ask *ask, cl_error *error)
{
    const json_t *answer = ask->answer;
    int64_t whole = cl_member_integer(answer, "window_ns");
    if (print_machine(ask, error))
        return -1;
    const json_t *steady = json_object_get(answer, "steady");
    if (json_is_object(steady) && !cl_option_given(ask->arguments, &whole_option)) {
        cl_print_scope("This report is about its part", &ask->scope, ask->profile);
        if (cl_print_steady(answer, error))
            return -1;
        print_warnings(json_object_get(answer, "import_warnings"));
        puts("--whole judges the run as a whole, and `critline iterations` lists the iterations.");
        return 0;
    }
    print_path_length(ask);
    if (!json_is_object(steady))
        print_why_not_steady(answer);
    print_warnings(json_object_get(answer, "import_warnings"));
    print_warnings(json_object_get(answer, "path_warnings"));
    cl_print_findings(answer, "blind_spot", "What the logs cannot see");
    const json_t *activities = json_object_get(answer, "by_activity");
    const json_t *kinds = json_array_size(activities) ? NULL : json_object_get(answer, "by_kind");
    if (print_totals("The path by activity", activities, whole, error) ||
        print_totals("The path by kind", kinds, whole, error) ||
        print_totals("The application's biggest steps", json_object_get(answer, "biggest"), whole,
                     error))
        return -1;
    if (json_object_get(answer, "code"))
        cl_print_code(json_object_get(answer, "code"));
    const json_t *findings = json_object_get(answer, "findings");
    bool is_off_path =
        json_is_object(json_object_get(answer, "within")) && !cl_member_integer(answer, "path_ns");
    if (is_off_path && !json_array_size(findings))
        puts("\nNo cause was judged, since causes lie on the path. `critline path` shows where it "
             "runs.");
    else if (!json_array_size(findings))
        puts("\nNo findings: no overhead, transfer or wait is above its threshold.");
    cl_print_findings(answer, "cause",
                      "Causes: their costs are separate parts of the critical path");
    cl_print_findings(answer, "symptom",
                      "Symptoms: their costs overlap the causes, and each other");
    bool is_whole = !json_is_object(json_object_get(answer, "within"));
    return cl_print_idle(answer, "\n", is_whole ? "the run" : "that time", error);
}

const cl_question cl_report_question = {
    .summary = "rank what made the run long, with what to try",
    .description = "Gives the viewer's overview: the machine, the warnings, where the critical "
                   "path spends its time, and findings ranked by their cost. Add a finding's link "
                   "to the viewer's URL to see it.",
    .options = CL_OPTIONS(&whole_option, &cl_source_root_option, CL_SCOPE_OPTIONS),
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
             "findings idle: [object], iteration_count: integer, steady: object?, next: string?}",
    .notes = "[The overview](findings.md#json) describes the members.",
    .answer = answer,
    .print = print_report,
};
