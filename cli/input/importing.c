#include "cli/input/importing.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/terminal.h"
#include "base/workers.h"
#include "cli/input/runs.h"
#include "schema/writer.h"

const cl_option cl_jobs_option = {
    .name = "jobs",
    .letter = 'j',
    .type = CL_OPTION_INTEGER,
    .value = "N",
    .least = 1,
    .most = 1024,
    .help = "threads to work with (default: one for each core)",
};

const cl_option cl_memory_option = {
    .name = "memory",
    .type = CL_OPTION_SIZE,
    .value = "SIZE",
    .least = 1 << 20,
    .help = "memory to stay within, such as 512M; the rest spills to --tmpdir (default: half of "
            "what the machine allows)",
};

const cl_option cl_tmpdir_option = {
    .name = "tmpdir",
    .type = CL_OPTION_TEXT,
    .value = "DIR",
    .help = "where to spill (default: $TMPDIR, or /var/tmp)",
};

const cl_option cl_clock_option = {
    .name = "clock",
    .type = CL_OPTION_CHOICE,
    .value = "aligned|raw", /* in the order of cl_clock */
    .help = "correct for the offsets between the clocks of nodes, or keep times as logged, even "
            "those of an existing profile "
            "(default: aligned)",
};

const cl_option cl_profile_output_option = {
    .name = "output",
    .letter = 'o',
    .type = CL_OPTION_TEXT,
    .value = "FILE.db",
    .help = "the profile to write; it may replace an earlier profile, but no other file",
};

int cl_apply_limits(const cl_arguments *arguments, cl_error *error)
{
    const char *folder = cl_option_text(arguments, &cl_tmpdir_option, NULL);
    cl_memory_configure((size_t)cl_option_number(arguments, &cl_memory_option, 0), folder);
    cl_workers_init(cl_shared_workers(), (int)cl_option_number(arguments, &cl_jobs_option, 0));
    if (!folder)
        return 0;
    /* A folder that cannot be written should fail now, not minutes into an import. */
    int trial = cl_memory_spill_file();
    if (trial < 0)
        return cl_fail_errno(error, "%s: cannot be used as --tmpdir", folder);
    close(trial);
    return 0;
}

cl_clock cl_chosen_clock(const cl_arguments *arguments)
{
    return (cl_clock)cl_option_number(arguments, &cl_clock_option, CL_CLOCK_ALIGNED);
}

int cl_import_as_asked(const cl_arguments *arguments, const cl_inputs *logs, const char *output,
                       cl_progress *progress, cl_error *error)
{
    cl_import_options options = {
        .jobs = (int)cl_option_number(arguments, &cl_jobs_option, 0),
        .clock = cl_chosen_clock(arguments),
        .progress = progress,
    };
    return cl_import(logs, output, &options, error);
}

static int copy_bytes(const char *from, const cl_draft *draft, cl_error *error)
{
    int fd = open(from, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return cl_fail_errno(error, "%s: cannot read", from);
    int status =
        cl_file_copy(fd, draft->fd) < 0 ? cl_fail_errno(error, "%s: cannot write", draft->path) : 0;
    close(fd);
    return status;
}

int cl_copy_profile(const char *from, const char *output, cl_error *error)
{
    cl_profile *checked = NULL;
    if (cl_check_replaceable(output, error) ||
        cl_profile_open(from, CL_CLOCK_ALIGNED, &checked, error))
        return -1;
    cl_profile_close(checked);
    cl_draft draft;
    bool failed = cl_draft_open(&draft, output, error) || copy_bytes(from, &draft, error) ||
                  cl_draft_publish(&draft, error);
    cl_draft_close(&draft);
    return failed ? -1 : 0;
}

typedef struct {
    const cl_arguments *arguments;
    const char *const *paths;
    size_t count;
    const char *output;
} import_job;

static int find_and_import(void *context, cl_progress *progress, cl_error *error)
{
    const import_job *job = context;
    cl_inputs *logs = NULL;
    cl_runs runs;
    bool failed =
        cl_choose_runs(job->arguments, job->paths, job->count, CL_IMPORTS_ONE_RUN, &runs, error);
    if (!failed && runs.list.items->is_profile)
        failed = cl_copy_profile(runs.list.items->key, job->output, error);
    else if (!failed)
        failed = cl_run_take_logs(runs.list.items, &logs, error) ||
                 cl_import_as_asked(job->arguments, logs, job->output, progress, error);
    cl_inputs_free(logs);
    cl_runs_free(&runs);
    return failed ? -1 : 0;
}

int cl_import_paths(const cl_arguments *arguments, const char *const *paths, size_t count,
                    const char *output, cl_error *error)
{
    import_job job = {arguments, paths, count, output};
    return cl_run_job(arguments, find_and_import, &job, NULL, error);
}

void cl_print_warning(const char *name, const char *message, const char *code, int64_t count)
{
    char times[32] = "";
    if (count > 1)
        (void)snprintf(times, sizeof times, " x%" PRId64, count);
    cl_tell("warning: %s%s%s [%s%s]", name ? name : "", name ? ": " : "", message, code, times);
}

void cl_print_warnings(const cl_profile *profile, const char *name)
{
    for (size_t i = 0; i < profile->warning_count; i++) {
        const cl_warning_row *warning = &profile->warnings[i];
        cl_print_warning(name, warning->message, warning->code, warning->count);
    }
}
