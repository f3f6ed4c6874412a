#include "cli/question.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/terminal/terminal.h"

enum { DEFAULT_TOP = 10 };

const cl_option cl_json_option = {.name = "json", .help = "print the answer as JSON"};

const cl_option cl_top_option = {
    .name = "top",
    .type = CL_OPTION_INTEGER,
    .value = "N",
    .least = 1,
    .most = 1000000,
    .help = "rows in each ranking of the report (default: 10)",
};

typedef struct {
    cl_question *question;
    const cl_answering *how;
} search;

static int find_answer(void *context, cl_progress *progress, cl_error *error)
{
    const search *job = context;
    job->question->answer = job->how->find(job->question, progress, error);
    if (!job->question->answer && !error->message[0])
        cl_error_set_memory(error);
    return job->question->answer ? 0 : -1;
}

static int print_answer(const cl_question *question, const cl_answering *how, cl_error *error)
{
    const json_t *warnings = json_object_get(question->answer, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const json_t *warning = json_array_get(warnings, i);
        int64_t count = cl_member_integer(warning, "count");
        char times[32] = "";
        if (count > 1)
            (void)snprintf(times, sizeof times, " x%" PRId64, count);
        cl_tell("warning: %s [%s%s]", cl_member_text(warning, "message"),
                cl_member_text(warning, "code"), times);
    }
    if (!cl_option_given(question->arguments, &cl_json_option))
        return how->print_report(question, error);
    return how->print_json ? how->print_json(question, error)
                           : cl_print_json(question->answer, error);
}

int cl_question_ask(const cl_arguments *arguments, const cl_answering *how, void *context,
                    cl_error *error)
{
    cl_question question = {.arguments = arguments, .context = context};
    search job = {&question, how};
    bool failed = cl_input_open(arguments, &question.input, error) ||
                  cl_reader_open(question.input.profile, &question.reader, error) ||
                  cl_run_job(arguments, find_answer, &job, NULL, error) ||
                  print_answer(&question, how, error);
    if (how->finish)
        how->finish(context);
    json_decref(question.answer);
    cl_reader_close(question.reader);
    cl_input_close(&question.input);
    return failed ? -1 : 0;
}

size_t cl_question_top(const cl_question *question)
{
    return (size_t)cl_option_number(question->arguments, &cl_top_option, DEFAULT_TOP);
}

int cl_print_json(const json_t *tree, cl_error *error)
{
    /* A failure to write is reported at exit. */
    size_t flags = JSON_COMPACT | JSON_ENCODE_ANY | JSON_ENSURE_ASCII;
    if (!tree || (json_dumpf(tree, stdout, flags) && !ferror(stdout)))
        return cl_fail_memory(error);
    putchar('\n');
    return 0;
}

int64_t cl_member_integer(const json_t *object, const char *key)
{
    int64_t value = json_integer_value(json_object_get(object, key));
    return CL_MAX(CL_MIN(value, 8 * CL_MAX_TIME), -8 * CL_MAX_TIME);
}

const char *cl_member_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}
