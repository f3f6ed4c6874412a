#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/terminal.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/input/importing.h"
#include "cli/record/round.h"
#include "selection/rounds.h"

enum { DEFAULT_ROUNDS = 12 };

static const cl_option output_option = {
    .name = "output",
    .letter = 'o',
    .type = CL_OPTION_TEXT,
    .value = "DIR",
    .help = "the folder of the rounds' selections and profiles (default: critline-rounds)",
};

static const cl_option call_graph_option = {
    .name = "call-graph",
    .type = CL_OPTION_TEXT,
    .value = "FILE",
    .help = "the program's MetaCG call graph; without one, the first round records every function",
};

static const cl_option rounds_option = {
    .name = "rounds",
    .type = CL_OPTION_INTEGER,
    .value = "N",
    .least = 1,
    .most = 1000,
    .help = "stop after this round at the latest (default: 12)",
};

typedef struct {
    cl_rounds rounds;
    cl_round round;      /* the latest */
    cl_profile *profile; /* of that, or NULL */
    cl_buffer recorded;  /* the names that it selected */
    cl_buffer next;
} refinement;

/* A shipped query lies in the build folder, in an installation that has been moved, or where it
 * was installed. Anything else is a file or the query itself. */
static int read_query(cl_pipeline *pipeline, const char *query, cl_error *error)
{
    cl_file_path own = cl_own_folder();
    cl_file_path built = cl_file_path_join(own.text, ".queries");
    cl_file_path moved = cl_file_path_join(own.text, "../share/critline/queries");
    const char *folders[] = {moved.text, built.text, PKGDATADIR "/queries"};
    char name[NAME_MAX];
    struct stat about;
    bool is_file = !stat(query, &about) && !S_ISDIR(about.st_mode);
    bool is_name = !is_file && !strchr(query, '/') &&
                   snprintf(name, sizeof name, "%s.capi", query) < (int)sizeof name;
    for (size_t i = 0; is_name && i < CL_COUNT(folders); i++) {
        cl_file_path path = cl_file_path_join(folders[i], name);
        if (!access(path.text, R_OK))
            return cl_pipeline_read(pipeline, path.text, &cl_round_options, error);
    }
    return cl_pipeline_read(pipeline, query, &cl_round_options, error);
}

static int choose(void *context, cl_progress *progress, cl_error *error)
{
    refinement *job = context;
    job->next.size = 0;
    if (cl_rounds_choose(&job->rounds, job->profile, progress, &job->next, error))
        return -1;
    return cl_buffer_text(&job->next) ? 0 : cl_fail_memory(error);
}

static void tell_round(const refinement *job)
{
    const cl_round *round = &job->round;
    int64_t count = 0;
    for (const char *at = round->names; at && *at; at++)
        count += *at == '\n';
    char chosen[64] = "every function";
    if (round->names)
        (void)snprintf(chosen, sizeof chosen, "%" PRId64 " name%s", count, cl_plural(count));
    const cl_profile *profile = job->profile;
    if (!profile)
        cl_tell("round %" PRId64 ": %s, of which none ran", round->number, chosen);
    else
        cl_tell("round %" PRId64 ": %s, %" PRId64 " interval%s over %s, %s %s", round->number,
                chosen, profile->interval_count, cl_plural(profile->interval_count),
                cl_duration_text(profile->stop - profile->start).text,
                round->was_kept ? "kept from" : "in", round->profile.text);
}

/* Records the latest choice, or everything if there has been none. */
static int play_round(refinement *job, cl_error *error)
{
    cl_round *round = &job->round;
    cl_buffer spare = job->recorded;
    job->recorded = job->next;
    job->next = spare;
    round->number++;
    round->names = job->rounds.has_chosen ? cl_buffer_text(&job->recorded) : NULL;
    cl_profile_close(job->profile);
    job->profile = NULL;
    if (cl_round_get(round, error) ||
        (*round->profile.text &&
         cl_profile_open(round->profile.text, cl_chosen_clock(round->arguments), &job->profile,
                         error))) {
        cl_error_prefix(error, "round %" PRId64, round->number);
        return -1;
    }
    if (!cl_option_given(round->arguments, &cl_quiet_option))
        tell_round(job);
    if (job->profile && !round->was_kept)
        cl_print_warnings(job->profile, NULL);
    return 0;
}

/* Why no round should follow, or NULL. */
static const char *reason_to_stop(refinement *job)
{
    const cl_round *round = &job->round;
    if (job->rounds.has_chosen && !job->next.size)
        return "the query selects nothing";
    if (round->names && strcmp(round->names, cl_buffer_text(&job->next)) == 0)
        return "the selection has settled";
    if (round->number == cl_option_number(round->arguments, &rounds_option, DEFAULT_ROUNDS))
        return "the selection is still changing; run again with more --rounds to go on";
    return NULL;
}

static int refine(refinement *job, cl_error *error)
{
    const cl_arguments *arguments = job->round.arguments;
    if (job->rounds.call_graph && cl_run_job(arguments, choose, job, NULL, error))
        return -1;
    if (cl_folder_make(job->round.folder))
        return cl_fail_errno(error, "%s: cannot hold the rounds", job->round.folder);
    const char *reason;
    while (!(reason = reason_to_stop(job))) {
        if (play_round(job, error) || cl_run_job(arguments, choose, job, NULL, error))
            return -1;
    }
    if (!cl_option_given(arguments, &cl_quiet_option))
        cl_tell("after %" PRId64 " round%s %s", job->round.number, cl_plural(job->round.number),
                reason);
    for (const char *name = cl_buffer_text(&job->next); *name; name = strchr(name, '\n') + 1)
        cl_print("%.*s", (int)strcspn(name, "\n"), name);
    return 0;
}

static int run(const cl_arguments *arguments, cl_error *error)
{
    size_t count = arguments->operands.count;
    if (count < 2)
        return cl_fail_usage(error, "give a query, such as hot-spots, and then -- PROGRAM");
    const char **command = calloc(count, sizeof *command);
    if (!command)
        return cl_fail_memory(error);
    memcpy(command, arguments->operands.items + 1, (count - 1) * sizeof *command);
    cl_pipeline pipeline = {0};
    refinement job = {
        .rounds = {&pipeline, cl_option_text(arguments, &call_graph_option, NULL)},
        .round = {arguments, command, cl_option_text(arguments, &output_option, "critline-rounds")},
    };
    int status = cl_apply_limits(arguments, error) ||
                 read_query(&pipeline, arguments->operands.items[0], error) || refine(&job, error);
    cl_profile_close(job.profile);
    cl_buffer_free(&job.recorded);
    cl_buffer_free(&job.next);
    cl_rounds_free(&job.rounds);
    cl_pipeline_free(&pipeline);
    free(command);
    return status ? -1 : 0;
}

const cl_command cl_refine_command = {
    .name = "refine",
    .usage = "QUERY [OPTION...] -- PROGRAM [ARG...]",
    .summary = "select functions, record them and select again, until that settles",
    .description =
        "Runs a program built with -finstrument-functions several times. Each round records what "
        "the query selects from the round before, and the last selection is printed. The QUERY is "
        "a file, its text, or one of hot-spots, load-imbalance, lide and drop-short. The same "
        "command resumes where it stopped.",
    .options = CL_OPTIONS(&output_option, &call_graph_option, &rounds_option, CL_IMPORT_OPTIONS),
    .examples = CL_EXAMPLES(
        {"refine load-imbalance -- ./app", "find the functions that are shared unevenly"},
        {"refine hot-spots --call-graph app.mcg -- ./app",
         "go down from main to where the time goes"},
        {"refine drop-short -- ./app", "record all but the short, frequent functions"}),
    .needs_operand = true,
    .run = run,
};
