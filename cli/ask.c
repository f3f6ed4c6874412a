/* A question as a command. Its text and its JSON come from one answer, so they agree. */
#include <stdio.h>

#include "cli/command.h"
#include "cli/input/input.h"
#include "cli/input/slow_messages.h"
#include "cli/input/trim.h"
#include "questions/text/table.h"

const cl_option cl_json_option = {.name = "json", .help = "print the answer as JSON"};

static int open_run(const cl_ask *ask, const char *path, cl_run_visitor *visit, void *context,
                    cl_error *error)
{
    cl_input input;
    cl_reader *reader = NULL;
    bool failed = cl_input_find(ask->arguments, &path, 1, &input, error) ||
                  cl_input_load(ask->arguments, &input, ask->progress, error);
    if (!failed) {
        cl_print_warnings(input.profile, path);
        failed = cl_reader_open(input.profile, &reader, error) ||
                 visit(context, reader, ask->progress, error);
        failed |= cl_profile_check_unchanged(input.profile, error) != 0;
    }
    cl_reader_close(reader);
    cl_input_close(&input);
    return failed ? -1 : 0;
}

typedef struct {
    cl_ask ask;
    cl_buffer out;
} asking;

/* A question with no `answer` does its work as it writes. */
static int find_answer(void *context, cl_progress *progress, cl_error *error)
{
    asking *job = context;
    job->ask.progress = progress;
    bool failed = cl_ask_answer(&job->ask, error) ||
                  (!job->ask.answer && cl_ask_write(&job->ask, &job->out, error));
    job->ask.progress = NULL;
    return failed ? -1 : 0;
}

/* A failure to write is reported at exit. */
static int print_answer(asking *job, cl_error *error)
{
    const cl_ask *ask = &job->ask;
    const json_t *warnings = json_object_get(ask->answer, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const json_t *warning = json_array_get(warnings, i);
        cl_print_warning(NULL, cl_member_text(warning, "message"), cl_member_text(warning, "code"),
                         cl_member_integer(warning, "count"));
    }

    bool wants_json = cl_option_given(ask->arguments, &cl_json_option);
    if (ask->answer && !wants_json && !cl_option_given(ask->arguments, &cl_csv_option))
        return ask->question->print(ask, error);
    if (wants_json && !ask->question->write) {
        /* In ASCII, no text from a log can steer a terminal. */
        size_t flags = JSON_COMPACT | JSON_ENCODE_ANY | JSON_ENSURE_ASCII;
        if (json_dumpf(ask->answer, stdout, flags) && !ferror(stdout))
            return cl_fail_memory(error);
    } else if (ask->answer && cl_ask_write(ask, &job->out, error)) {
        return -1;
    }
    if (job->out.size)
        (void)fwrite(job->out.bytes, 1, job->out.size, stdout);
    if (wants_json)
        putchar('\n');
    return 0;
}

static int answer(asking *job, cl_error *error)
{
    const cl_ask *ask = &job->ask;
    int status = cl_run_job(ask->arguments, find_answer, job, NULL, error);
    if ((ask->profile && cl_profile_check_unchanged(ask->profile, error)) || status ||
        print_answer(job, error))
        return -1;
    cl_error why;
    if (!ask->question->is_regression || !ask->question->is_regression(ask, &why))
        return 0;
    (void)fflush(stdout);
    cl_tell("regression: %s", why.message);
    return CL_EXIT_REGRESSION;
}

static int open_operands(cl_ask *ask, cl_input *input, cl_error *error)
{
    if (ask->question->operands == CL_SEVERAL_RUNS || !ask->arguments->operands.count)
        return cl_apply_limits(ask->arguments, error);
    if (cl_input_open(ask->arguments, input, error))
        return -1;
    if (!ask->question->prints_warnings || cl_option_given(ask->arguments, &cl_json_option))
        cl_print_warnings(input->profile, NULL);
    ask->name = input->name;
    ask->profile = input->profile;
    return cl_reader_open(input->profile, &ask->reader, error);
}

int cl_ask_as_command(const cl_question *question, const cl_arguments *arguments, cl_error *error)
{
    if (cl_option_given(arguments, &cl_csv_option) && cl_option_given(arguments, &cl_json_option))
        return cl_fail_usage(error, "--csv does not go with --json");
    if (cl_ask_check(question, arguments, error) || cl_trim_check(arguments, error) ||
        cl_check_message_options(arguments, error))
        return -1;
    cl_input input = {0};
    asking job = {.ask = {.question = question,
                          .arguments = arguments,
                          .wants_remarks = !cl_option_given(arguments, &cl_quiet_option),
                          .open_run = open_run}};
    int status = open_operands(&job.ask, &input, error) ? -1 : answer(&job, error);
    cl_buffer_free(&job.out);
    cl_ask_free(&job.ask);
    cl_reader_close(job.ask.reader);
    cl_input_close(&input);
    return status;
}
