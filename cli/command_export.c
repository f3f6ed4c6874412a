#include <string.h>
#include <sys/stat.h>

#include "cli/command.h"
#include "cli/region.h"
#include "cli/terminal/terminal.h"
#include "export/formats.h"

static const cl_option output_option = {
    .name = "output",
    .letter = 'o',
    .type = CL_OPTION_TEXT,
    .value = "FILE",
    .help = "the file to write",
};

static const cl_option format_option = {
    .name = "format",
    .type = CL_OPTION_TEXT,
    .value = "FORMAT",
    .help = "html, db or chrome (default: as the FILE's name ends)",
};

static const cl_option nodes_option = {
    .name = "nodes",
    .type = CL_OPTION_NUMBERS,
    .value = "N,N",
    .help = "keep only these nodes",
};

static const cl_option calls_option = {
    .name = "least-call",
    .type = CL_OPTION_DURATION,
    .value = "TIME",
    .help = "leave out shorter mapper and runtime calls",
};

typedef struct {
    const char *path;
    const cl_export_format *format;
    cl_numbers nodes;
} order;

static const cl_export_format *find_format(const char *name, const char *path)
{
    const char *suffix = strrchr(path, '.');
    for (const cl_export_format *format = cl_export_formats; format->name; format++) {
        if (name ? strcmp(name, format->name) == 0 : suffix && strcmp(suffix, format->suffix) == 0)
            return format;
    }
    return NULL;
}

static bool is_same_file(const char *one, const char *other)
{
    struct stat a;
    struct stat b;
    return !stat(one, &a) && !stat(other, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static json_t *write_file(const cl_question *question, cl_progress *progress, cl_error *error)
{
    const order *wanted = question->context;
    if (is_same_file(wanted->path, question->input.profile->path)) {
        cl_error_set(error, "%s: is the input, so it is left alone", wanted->path);
        return NULL;
    }
    int64_t tracks[CL_MAX_SCOPE_TRACKS];
    cl_cut_options options = {
        .nodes = wanted->nodes.items,
        .node_count = wanted->nodes.count,
        .least_call = cl_option_number(question->arguments, &calls_option, 0),
        .name = question->input.name,
    };
    if (cl_question_region(question, tracks, &options.region, error) ||
        wanted->format->write(question->reader, &options, wanted->path, progress, error))
        return NULL;
    return json_object();
}

static int print_report(const cl_question *question, cl_error *error)
{
    const order *wanted = question->context;
    struct stat status;
    if (stat(wanted->path, &status))
        return cl_fail_errno(error, "%s: cannot read", wanted->path);
    cl_print("%s: %.1f MB", wanted->path, (double)status.st_size / 1e6);
    return 0;
}

static int run(const cl_arguments *arguments, cl_error *error)
{
    order wanted = {.path = cl_option_text(arguments, &output_option, NULL)};
    if (!wanted.path)
        return cl_fail_usage(error, "name the file to write with -o");
    wanted.format = find_format(cl_option_text(arguments, &format_option, NULL), wanted.path);
    if (!wanted.format)
        return cl_fail_usage(error, "--format must be %s", format_option.help);
    int status = cl_region_check_options(arguments, error);
    if (!status)
        status = cl_option_numbers(arguments, &nodes_option, &wanted.nodes, error);
    cl_answering how = {.find = write_file, .print_report = print_report};
    if (!status)
        status = cl_question_ask(arguments, &how, &wanted, error);
    cl_vec_free(&wanted.nodes);
    return status;
}

static const cl_option *const options[] = {
    &output_option,   &format_option, CL_REGION_OPTIONS, &nodes_option, &calls_option,
    CL_INPUT_OPTIONS, NULL,
};

static const cl_example examples[] = {
    {"export run.db -o run.html", "write a page that opens with no server"},
    {"export run.db --start 1s --stop 2s --nodes 0 -o part.db", "cut a smaller profile"},
    {0},
};

const cl_command cl_export_command = {
    .name = "export",
    .usage = "INPUT... -o FILE [OPTION...]",
    .summary = "write a run, or a part of it, as a page or a smaller profile",
    .description = "Writes one HTML file that holds the viewer and needs no server, or a smaller "
                   "profile. The INPUT is a profile, or the logs of one run.",
    .options = options,
    .examples = examples,
    .needs_operand = true,
    .run = run,
};
