#include <inttypes.h>
#include <sys/stat.h>

#include "base/terminal.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/input/importing.h"
#include "cli/input/runs.h"

static void print_summary(const cl_profile *profile)
{
    struct stat file;
    int64_t size = stat(profile->path, &file) == 0 ? file.st_size : 0;
    cl_print("%s: %" PRId64 " interval%s on %zu node%s over %s, in %s", profile->path,
             profile->interval_count, cl_plural(profile->interval_count), profile->node_count,
             cl_plural((int64_t)profile->node_count),
             cl_duration_text(profile->stop - profile->start).text, cl_size_text(size).text);
}

static int run(const cl_arguments *arguments, cl_error *error)
{
    const char *output = cl_option_text(arguments, &cl_profile_output_option, NULL);
    if (!output)
        return cl_fail_usage(error, "name the profile to write, with -o FILE.db");
    cl_profile *profile = NULL;
    if (cl_apply_limits(arguments, error) ||
        cl_import_paths(arguments, arguments->operands.items, arguments->operands.count, output,
                        error) ||
        cl_profile_open(output, CL_CLOCK_ALIGNED, &profile, error))
        return -1;
    cl_print_warnings(profile, NULL);
    if (!cl_option_given(arguments, &cl_quiet_option))
        print_summary(profile);
    cl_profile_close(profile);
    return 0;
}

const cl_command cl_import_command = {
    .name = "import",
    .usage = "INPUT... -o FILE.db [OPTION...]",
    .summary = "turn the logs of a run into a profile, an SQLite file",
    .description = "Turns the logs of one run into a profile, an SQLite file. An INPUT is a log, "
                   "packed or plain, a folder, zip or tar file of logs, or - for the standard "
                   "input. The profile appears only once it is "
                   "complete. What had to be repaired or left out is printed as a warning.",
    .details =
        "Formats are told by content. A file that is missing, empty or foreign gets a warning, and "
        "the import fails only if no log is left. Each warning ends with its code and count, as in "
        "`[missing_nodes x2]`, and is stored in the profile too. A byte offset in a packed log "
        "counts its unpacked bytes. The profile is the same with any number of threads.\n"
        "Logs that are named together become one profile, with a warning if they look unrelated. A "
        "tree of several runs, or a folder with several captures of a rank, needs `--run` or "
        "`--one-run`.",
    .options = CL_OPTIONS(&cl_profile_output_option, CL_RUN_OPTIONS, CL_IMPORT_OPTIONS),
    .examples = CL_EXAMPLES(
        {"import prof_*.gz -o run.db", "keep a run as one file, for sqlite3 or to serve later"},
        {"import logs/ -o run.db --jobs 4 --memory 2G", "go easy on a shared login node"}),
    .needs_operand = true,
    .run = run,
};
