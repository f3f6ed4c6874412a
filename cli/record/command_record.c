#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "base/folders.h"
#include "base/terminal.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/input/importing.h"
#include "cli/record/child.h"
#include "cli/record/recording.h"
#include "recorder/ranks.h"
#include "schema/writer.h"

static const cl_option logs_option = {
    .name = "logs",
    .type = CL_OPTION_TEXT,
    .value = "DIR",
    .help = "keep the logs, in this folder; with no -o, only record (default: beside the profile, "
            "until it is written)",
};

static const cl_option selection_option = {
    .name = "selection",
    .type = CL_OPTION_TEXT,
    .value = "FILE",
    .help = "of the functions built with -finstrument-functions, record only these: a name on each "
            "line, or a Score-P filter",
};

static const cl_option runtime_option = {
    .name = "runtime",
    .type = CL_OPTION_CHOICE,
    .value = "auto|own|llvm", /* in the order of cl_runtime_choice */
    .help = "whether LLVM's libomp stands in for GCC's libgomp, which reports nothing (default: "
            "auto, where that is known to be safe)",
};

typedef struct {
    const cl_arguments *arguments;
    const char *output; /* or NULL */
    const char *folder;
    int status; /* the program's */
} record_job;

static int record(record_job *job, cl_error *error)
{
    const cl_arguments *arguments = job->arguments;
    const char **command = calloc(arguments->operands.count + 1, sizeof *command);
    if (!command)
        return cl_fail_memory(error);
    memcpy(command, arguments->operands.items, arguments->operands.count * sizeof *command);
    const char *selection = cl_option_text(arguments, &selection_option, NULL);
    cl_function_rules rules = {0};
    cl_recording recording = {
        .command = command,
        .folder = job->folder,
        .functions = selection ? &rules : NULL,
        .runtime = (cl_runtime_choice)cl_option_number(arguments, &runtime_option, CL_RUNTIME_AUTO),
        .quiet = cl_option_given(arguments, &cl_quiet_option),
    };
    int result = selection ? cl_function_rules_read(&rules, selection, error) : 0;
    if (!result)
        result = cl_record(&recording, &job->status, error);
    if (!result && WIFSIGNALED(job->status))
        cl_tell("%s was ended by a signal: %s", command[0], strsignal(WTERMSIG(job->status)));
    cl_function_rules_free(&rules);
    free(command);
    return result;
}

/* All goes to stderr, because stdout is the program's. */
static int make_profile(record_job *job, cl_error *error)
{
    cl_profile *profile = NULL;
    if (cl_import_paths(job->arguments, &job->folder, 1, job->output, error) ||
        cl_profile_open(job->output, CL_CLOCK_ALIGNED, &profile, error))
        return -1;
    cl_print_warnings(profile, NULL);
    if (!cl_option_given(job->arguments, &cl_quiet_option))
        cl_tell("%s: %" PRId64 " interval%s of %zu process%s over %s", job->output,
                profile->interval_count, cl_plural(profile->interval_count), profile->node_count,
                profile->node_count == 1 ? "" : "es",
                cl_duration_text(profile->stop - profile->start).text);
    cl_profile_close(profile);
    return 0;
}

/* Beside the profile: /tmp may be memory, and is not shared by the hosts of a run. */
static int make_scratch_folder(const char *output, cl_file_path *folder, cl_error *error)
{
    snprintf(folder->text, sizeof folder->text, "%s.logs-XXXXXX", output);
    return mkdtemp(folder->text) ? 0 : cl_fail_errno(error, "%s: cannot write beside it", output);
}

static int run(const cl_arguments *arguments, cl_error *error)
{
    record_job job = {
        .arguments = arguments,
        .output = cl_option_text(arguments, &cl_profile_output_option, NULL),
        .folder = cl_option_text(arguments, &logs_option, NULL),
    };
    bool is_a_rank = cl_rec_own_rank().count > 1;
    if (!job.output && !job.folder)
        return cl_fail_usage(error, "name the profile to write, with -o FILE.db");
    if (job.output && is_a_rank)
        return cl_fail_usage(error,
                             "every rank would write %s. Put critline record before the "
                             "launcher, or give --logs DIR in place of -o and import that",
                             job.output);
    cl_file_path scratch = {""};
    if (cl_apply_limits(arguments, error) ||
        (job.output && cl_check_replaceable(job.output, error)) ||
        (!job.folder && make_scratch_folder(job.output, &scratch, error)))
        return -1;
    job.folder = job.folder ? job.folder : scratch.text;

    int result = record(&job, error);
    if (!result && !is_a_rank && !cl_recording_has_events(job.folder))
        result =
            cl_fail(error, "nothing was recorded. That takes a dynamically linked program that "
                           "uses MPI, OpenMP, critline.h or -finstrument-functions");
    /* With no import to warn of them, troubles would go unheard. One rank speaks for all. */
    if (!result && !job.output && cl_rec_own_rank().rank <= 0)
        cl_recording_tell_troubles(job.folder, 0);
    if (!result && job.output && (result = make_profile(&job, error))) {
        cl_tell("the logs are kept in %s, for critline import", job.folder);
    } else if (*scratch.text) {
        cl_error ignored;
        cl_folder_remove(scratch.text, &ignored);
    }
    if (job.status == 0)
        return result;
    if (result)
        cl_tell("%s", error->message);
    cl_child_end_alike(job.status);
}

const cl_command cl_record_command = {
    .name = "record",
    .usage = "-o FILE.db [OPTION...] -- PROGRAM [ARG...]",
    .summary = "run a program and profile its MPI, OpenMP, ranges and functions",
    .description = "Runs a program and writes a profile of its MPI calls and OpenMP constructs, "
                   "its ranges from critline.h, and its functions if it was built with "
                   "-finstrument-functions. "
                   "Its input, output, signals and exit status pass through, and a program that "
                   "crashes still leaves a profile. Child processes are recorded too.",
    .details = "It ends as the program did. If the program succeeded but there is no profile, the "
               "status is 1; if it cannot be started, 127.",
    .options = CL_OPTIONS(&cl_profile_output_option, &logs_option, &selection_option,
                          &runtime_option, CL_IMPORT_OPTIONS),
    .examples = CL_EXAMPLES(
        {"record -o run.db -- ./app input.dat", "see an OpenMP program's tasks, waits and ranges"},
        {"record -o run.db -- mpirun -n 4 ./app", "see which rank held the others up"},
        {"record -o run.db --selection hot.txt -- ./app", "time the functions named in a file"}),
    .needs_operand = true,
    .run = run,
};
