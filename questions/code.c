/* The program's own code, with the cost of each line. */
#include "questions/code.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/code/line_costs.h"
#include "analysis/code/source_file.h"
#include "analysis/path/path.h"
#include "analysis/statistics/census.h"
#include "questions/core/lookup.h"
#include "questions/questions.h"
#include "questions/text/table.h"

enum {
    MOST_EXCERPTS = 5,
    LEAST_PERCENT_QUOTED = 2,
    LINES_AROUND = 1,
    LINES_AROUND_FIRST = 2,
};

const cl_option cl_source_root_option = {
    .name = "source-root",
    .type = CL_OPTION_TEXT,
    .value = "DIR",
    .help = "show the program's code from this folder, with its cost beside each line",
};
static const cl_option file_option = {
    .key = "file",
    .type = CL_OPTION_TEXT,
    .help = "also give the text of this file, named as the profile names it",
};

static json_t *list_path_lines(const cl_ask *ask, int64_t *whole, cl_error *error)
{
    cl_path path;
    cl_path_summary summary = {0};
    json_t *lines = NULL;
    if (!cl_path_open(&path, ask->reader, &ask->scope, 0, ask->progress, error) &&
        !cl_path_summary_get(&path, CL_PATH_APPLICATION, ask->progress, &summary, error)) {
        *whole = path.within.stop - path.within.start;
        lines = json_array();
    }
    for (size_t i = 0; lines && i < summary.totals.count; i++) {
        const cl_path_total *total = &summary.totals.items[i];
        if (total->by == CL_GROUP_SOURCE && total->name)
            lines = cl_json_append(lines, json_pack("{sosIso}", "source", cl_json_text(total->name),
                                                    "ns", (json_int_t)total->total_time, "link",
                                                    cl_path_longest_json(total)));
    }
    cl_path_summary_free(&summary);
    cl_path_close(&path);
    return lines;
}

/* Adds "file" and "line" to each row. Both are null for a source that is no line of a file. */
static json_t *add_places(json_t *lines)
{
    for (size_t i = 0; i < json_array_size(lines); i++) {
        json_t *row = json_array_get(lines, i);
        const char *source = cl_member_text(row, "source");
        cl_source_place place = cl_source_place_of(source);
        json_t *file = place.line ? json_stringn(source, place.file_length) : json_null();
        if (json_object_set_new(row, "file", file) ||
            json_object_set_new(row, "line", place.line ? json_integer(place.line) : json_null())) {
            json_decref(lines);
            return NULL;
        }
    }
    return lines;
}

/* {"per", "whole_ns", "lines"}, with the costliest line first. */
static json_t *find_costs(const cl_ask *ask, const json_t *steady, cl_error *error)
{
    bool has_loop = json_is_object(steady);
    int64_t whole = cl_member_integer(steady, "mean_ns");
    json_t *lines = has_loop
                        ? cl_loop_line_costs(ask->reader, &ask->scope, steady, ask->progress, error)
                        : list_path_lines(ask, &whole, error);
    return json_pack("{sssIso}", "per", has_loop ? "iteration" : "run", "whole_ns",
                     (json_int_t)whole, "lines", add_places(lines));
}

static int read_file(const char *root, const char *name, const json_t *costs, cl_source_file *file,
                     cl_error *error)
{
    const json_t *lines = json_object_get(costs, "lines");
    cl_intern files = {0};
    int status = 0;
    for (size_t i = 0; i < json_array_size(lines) && !status; i++) {
        if (!cl_intern_add_text(&files, cl_member_text(json_array_get(lines, i), "file")))
            status = cl_fail_memory(error);
    }
    if (!status)
        status = cl_source_file_read(root, name, &files, file, error);
    cl_intern_free(&files);
    return status;
}

static json_t *describe_file(const char *name, const cl_source_file *file)
{
    return json_pack("{sososs?sI}", "file", cl_json_text(name), "path", cl_json_text(file->path),
                     "problem", file->problem, "line_count", (json_int_t)file->lines.count);
}

static bool is_in_file(const json_t *row, const char *name)
{
    return cl_member_integer(row, "line") && strcmp(cl_member_text(row, "file"), name) == 0;
}

/* The costliest rows, which the report quotes. */
static size_t count_quoted(const json_t *costs)
{
    const json_t *lines = json_object_get(costs, "lines");
    int64_t least = cl_member_integer(costs, "whole_ns") / 100 * LEAST_PERCENT_QUOTED;
    size_t count = 0;
    while (count < CL_MIN(json_array_size(lines), (size_t)MOST_EXCERPTS) &&
           (!count || cl_member_integer(json_array_get(lines, count), "ns") >= least))
        count++;
    return count;
}

static bool is_near_quoted(const json_t *costs, size_t quoted, const char *name, int64_t line)
{
    for (size_t i = 0; i < quoted; i++) {
        const json_t *row = json_array_get(json_object_get(costs, "lines"), i);
        if (llabs(cl_member_integer(row, "line") - line) <=
                (i ? LINES_AROUND : LINES_AROUND_FIRST) &&
            is_in_file(row, name))
            return true;
    }
    return false;
}

static json_t *quote_file(const char *root, const char *name, const json_t *costs, cl_error *error)
{
    cl_source_file file = {0};
    json_t *described = NULL;
    if (!read_file(root, name, costs, &file, error)) {
        size_t quoted = count_quoted(costs);
        json_t *excerpt = json_array();
        for (size_t line = 1; line <= file.lines.count; line++) {
            if (is_near_quoted(costs, quoted, name, (int64_t)line))
                excerpt =
                    cl_json_append(excerpt, json_pack("{sIso}", "line", (json_int_t)line, "text",
                                                      cl_json_text(file.lines.items[line - 1])));
        }
        described = cl_json_extend(describe_file(name, &file),
                                   (cl_json_member[]){{"excerpt", excerpt}, {0}});
    }
    cl_source_file_free(&file);
    return described;
}

/* Whether any of the first `count` rows is of the file. */
static bool lists_file(const json_t *lines, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (is_in_file(json_array_get(lines, i), name))
            return true;
    }
    return false;
}

json_t *cl_code_excerpts(const cl_ask *ask, const char *folder, const json_t *steady,
                         cl_error *error)
{
    cl_file_path root;
    json_t *costs =
        cl_source_root_find(folder, &root, error) ? NULL : find_costs(ask, steady, error);
    if (!costs)
        return NULL;
    const json_t *lines = json_object_get(costs, "lines");
    size_t quoted = count_quoted(costs);
    json_t *files = json_array();
    for (size_t i = 0; i < quoted; i++) {
        const char *name = cl_member_text(json_array_get(lines, i), "file");
        if (*name && !lists_file(lines, i, name))
            files = cl_json_append(files, quote_file(root.text, name, costs, error));
    }
    const cl_json_member members[] = {
        {"quoted_count", json_integer((json_int_t)quoted)}, {"files", files}, {0}};
    return cl_json_extend(costs, members);
}

static bool census_has_file(const cl_census *census, const char *name)
{
    for (uint32_t label = 1; label <= census->sums.labels.count; label++) {
        const char *source = cl_label_line(census, label);
        cl_source_place place = cl_source_place_of(source);
        if (place.line && place.file_length == strlen(name) &&
            strncmp(source, name, place.file_length) == 0)
            return true;
    }
    return false;
}

/* Only a file that has no cost takes a look at every interval. */
static int require_named(const cl_ask *ask, const json_t *costs, const char *name, cl_error *error)
{
    const json_t *lines = json_object_get(costs, "lines");
    if (lists_file(lines, json_array_size(lines), name))
        return 0;
    cl_census census;
    cl_progress_stage(ask->progress, "Looking for the file");
    int status = cl_census_take(ask->reader, &CL_WHOLE_RUN, (cl_census_lines){.splits = true},
                                ask->progress, &census, error);
    if (!status && !census_has_file(&census, name))
        status = cl_fail_as(error, CL_NOT_FOUND, "the profile names no file '%.200s'", name);
    cl_census_free(&census);
    return status;
}

static int require_root(const cl_ask *ask, cl_error *error)
{
    if (ask->source_root)
        return 0;
    if (ask->code_is_withheld)
        return cl_fail_as(
            error, CL_FORBIDDEN,
            "the code is only for the owner, and for links that were made to show it");
    return cl_fail_as(error, CL_NOT_FOUND, "the server was started without --source-root");
}

static json_t *read_whole(const cl_ask *ask, const json_t *costs, const char *name, cl_error *error)
{
    cl_source_file file = {0};
    json_t *described = NULL;
    if (!require_root(ask, error) && !require_named(ask, costs, name, error) &&
        !read_file(ask->source_root, name, costs, &file, error)) {
        json_t *text = json_array();
        for (size_t i = 0; i < file.lines.count; i++)
            text = cl_json_append(text, cl_json_text(file.lines.items[i]));
        described =
            cl_json_extend(describe_file(name, &file), (cl_json_member[]){{"text", text}, {0}});
    }
    cl_source_file_free(&file);
    return described;
}

static json_t *answer(const cl_ask *ask, cl_error *error)
{
    json_t *report = cl_lookup_document(ask, "findings", error);
    json_t *costs = report ? find_costs(ask, json_object_get(report, "steady"), error) : NULL;
    json_decref(report);
    if (!costs)
        return NULL;
    const char *name = cl_option_text(ask->arguments, &file_option, NULL);
    const char *without_root = ask->code_is_withheld ? "withheld" : "absent";
    const cl_json_member members[] = {
        {"code", json_string(ask->source_root ? "shown" : without_root)},
        {"listing", name ? read_whole(ask, costs, name, error) : json_null()},
        {0},
    };
    return cl_json_extend(costs, members);
}

const cl_question cl_code_question = {
    .summary = "give the cost of each source line, and a file's text",
    .options = CL_OPTIONS(&file_option, CL_SCOPE_OPTIONS),
    .path = "/code",
    .operation = "getCode",
    .paging = CL_WHOLE_LISTS("lines"),
    .cost = CL_COST_SLOW,
    .shows_code = true,
    .gives = "{per code: string, whole_ns: integer, lines: [object], listing: {file: string, "
             "path problem: string?, line_count: integer, text: [string]}?, next: string?}",
    .notes = "[Source lines](sources.md#the-code-itself) describes the members.",
    .answer = answer,
};
