/* Writing a run as another file. It needs export/, which questions/ may not use. */
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/export_notes.h"
#include "export/formats.h"
#include "questions/text/table.h"

static const cl_option output_option = {
    .name = "output",
    .letter = 'o',
    .type = CL_OPTION_TEXT,
    .value = "FILE",
    .help =
        "the file to write, or a site's folder; it may replace only an earlier one of its format",
};
static const cl_option format_option = {
    .name = "format",
    .type = CL_OPTION_TEXT,
    .value = "FORMAT",
    .help = "site, zip, html, db or chrome (default: as the FILE's name ends; a / is a site)",
};
static const cl_option calls_option = {
    .name = "least-call",
    .type = CL_OPTION_DURATION,
    .value = "TIME",
    .help = "leave out shorter mapper and runtime calls; their time goes to the caller",
};

static const cl_export_format *chosen_format(const cl_arguments *arguments)
{
    const char *name = cl_option_text(arguments, &format_option, NULL);
    const char *path = cl_option_text(arguments, &output_option, "");
    const char *suffix = strrchr(path, '.');
    if (!name && cl_ends_with(path, "/"))
        name = "site";
    if (name && suffix && strcmp(name, "site") == 0 && strcmp(suffix, ".zip") == 0)
        name = "zip";
    for (const cl_export_format *format = cl_export_formats; format->name; format++) {
        if (name ? strcmp(name, format->name) == 0
                 : suffix && format->suffix && strcmp(suffix, format->suffix) == 0)
            return format;
    }
    return NULL;
}

static int check(const cl_arguments *arguments, cl_error *error)
{
    if (!*cl_option_text(arguments, &output_option, ""))
        return cl_fail_usage(error, "name the file to write with -o");
    if (!chosen_format(arguments) && cl_option_given(arguments, &format_option))
        return cl_fail_usage(error, "--format must be site, zip, html, db or chrome");
    if (!chosen_format(arguments))
        return cl_fail_usage(error,
                             "the name after -o must end in .html, .zip, .db, .json or /, or "
                             "--format must be given; --format site writes a folder");
    return cl_export_notes_check(arguments, chosen_format(arguments)->has_viewer, error);
}

static bool is_same_file(const char *one, const char *other)
{
    struct stat a;
    struct stat b;
    return !stat(one, &a) && !stat(other, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static int write_file(const cl_ask *ask, const char *path, const json_t *annotations,
                      struct stat *written, cl_error *error)
{
    if (is_same_file(path, ask->profile->path))
        return cl_fail(error, "%s: is the input, so it is left alone", path);
    cl_export_options options = {
        .cut.scope = ask->scope,
        .cut.least_call = cl_option_number(ask->arguments, &calls_option, 0),
        .cut.name = ask->name,
        .annotations = annotations,
    };
    if (chosen_format(ask->arguments)->write(ask->reader, &options, path, ask->progress, error))
        return -1;
    return stat(path, written) ? cl_fail_errno(error, "%s: cannot read", path) : 0;
}

static json_t *answer(const cl_ask *ask, cl_error *error)
{
    const char *path = cl_option_text(ask->arguments, &output_option, "");
    const cl_export_format *format = chosen_format(ask->arguments);
    json_t *annotations = format->has_viewer ? cl_export_notes_read(ask, error) : json_null();

    /* Release 0.1's page had none, so a script that publishes one must not start to show them. */
    bool withholds = format->write == cl_export_html && !cl_option_for_notes(ask->arguments);
    struct stat written;
    bool failed =
        !annotations || write_file(ask, path, withholds ? NULL : annotations, &written, error);
    size_t notes = json_array_size(json_object_get(annotations, "notes"));
    size_t views = json_array_size(json_object_get(annotations, "views"));
    json_decref(annotations);
    if (failed)
        return NULL;
    int64_t size = S_ISDIR(written.st_mode) ? cl_export_site_size(path) : written.st_size;
    return json_pack("{so sI sI sI sI}", "path", cl_json_text(path), "size", (json_int_t)size,
                     "note_count", (json_int_t)(withholds ? 0 : notes), "view_count",
                     (json_int_t)(withholds ? 0 : views), "withheld_count",
                     (json_int_t)(withholds ? notes + views : 0));
}

static int print(const cl_ask *ask, cl_error *error)
{
    (void)error;
    cl_print("%s: %.1f MB", cl_option_text(ask->arguments, &output_option, ""),
             (double)cl_member_integer(ask->answer, "size") / 1e6);
    int64_t notes = cl_member_integer(ask->answer, "note_count");
    int64_t views = cl_member_integer(ask->answer, "view_count");
    if (notes || views)
        cl_print("It includes %" PRId64 " note%s and %" PRId64 " named view%s, for all its readers "
                 "to see. --no-notes leaves them out.",
                 notes, cl_plural(notes), views, cl_plural(views));
    if (cl_member_integer(ask->answer, "withheld_count"))
        cl_print("The run's notes and named views are left out. --notes puts them in.");
    return 0;
}

const cl_question cl_export_question = {
    .summary = "write a run, or a part of it, as a site, a page or a smaller profile",
    .description = "Writes the viewer and a run of any size as a folder for a static web host, "
                   "as a zip file of that folder, or as one HTML file that opens from disk. It "
                   "also writes a smaller profile, or a Chrome trace. To ask about a part of a "
                   "run, give the question "
                   "--start, --stop or --nodes instead: a cut loses the causes outside it.",
    .options = CL_OPTIONS(&output_option, &format_option, CL_SCOPE_OPTIONS, &cl_tracks_option,
                          &calls_option, CL_EXPORT_NOTES_OPTIONS),
    .check = check,
    .command = "export",
    .usage = "INPUT... -o FILE [OPTION...]",
    .examples = CL_EXAMPLES(
        {"export run.db -o run.html", "write a page that opens with no server"},
        {"export run.db --format site -o www/run", "write a folder for any static web host"},
        {"export run.db --start 1s --stop 2s --nodes 0 -o part.db", "cut a smaller profile"}),
    .answer = answer,
    .print = print,
};
