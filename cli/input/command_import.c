#include <inttypes.h>
#include <sys/stat.h>

#include "base/terminal.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/input/importing.h"

static const cl_option output_option = {
    .name = "output",
    .letter = 'o',
    .type = CL_OPTION_TEXT,
    .value = "FILE.db",
    .help = "the profile to write; it may replace an earlier profile, but no other file",
};

typedef struct {
    const cl_arguments *arguments;
    const char *output;
} import_job;

static int import_logs(void *context, cl_progress *progress, cl_error *error)
{
    const import_job *job = context;
    const cl_arguments *arguments = job->arguments;
    cl_inputs *logs = NULL;
    if (cl_inputs_find(arguments->operands.items, arguments->operands.count, &logs, error))
        return -1;
    int result = cl_import_as_asked(arguments, logs, job->output, progress, error);
    cl_inputs_free(logs);
    return result;
}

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
    import_job job = {arguments, cl_option_text(arguments, &output_option, NULL)};
    if (!job.output)
        return cl_fail_usage(error, "name the profile to write, with -o FILE.db");
    cl_profile *profile = NULL;
    if (cl_apply_limits(arguments, error) ||
        cl_run_job(arguments, import_logs, &job, NULL, error) ||
        cl_profile_open(job.output, CL_CLOCK_ALIGNED, &profile, error))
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
                   "gzipped or plain, or a folder of logs. The profile appears only once it is "
                   "complete. What had to be repaired or left out is printed as a warning.",
    .details =
        "Formats are told by content. A file that is missing, empty or foreign gets a warning, and "
        "the import fails only if no log is left. Each warning ends with its code and count, as in "
        "`[missing_nodes x2]`, and is stored in the profile too. A byte offset in a packed log "
        "counts its unpacked bytes. The profile is the same with any number of threads.",
    .options = CL_OPTIONS(&output_option, CL_IMPORT_OPTIONS),
    .examples = CL_EXAMPLES(
        {"import prof_*.gz -o run.db", "keep a run as one file, for sqlite3 or to serve later"},
        {"import logs/ -o run.db --jobs 4 --memory 2G", "go easy on a shared login node"}),
    .needs_operand = true,
    .run = run,
};
