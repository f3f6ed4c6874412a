#include <stdio.h>

#include "cli/command.h"
#include "cli/question.h"
#include "server/pass_list.h"

static json_t *list_passes(const cl_question *question, cl_progress *progress, cl_error *error)
{
    (void)progress;
    (void)error;
    return cl_passes_json(question->input.profile);
}

static void print_names(const char *label, const json_t *names)
{
    size_t count = json_array_size(names);
    if (!count)
        return;
    printf("  %-10s", label);
    for (size_t i = 0; i < count; i++)
        printf(" %s%s", json_string_value(json_array_get(names, i)), i + 1 < count ? "," : "\n");
}

static void print_passes(const json_t *answer)
{
    const json_t *passes = json_object_get(answer, "passes");
    for (size_t i = 0; i < json_array_size(passes); i++) {
        const json_t *pass = json_array_get(passes, i);
        const json_t *gives = json_object_get(pass, "gives");
        const json_t *stored = json_object_get(pass, "stored");
        printf("%s%s: %s\n", i ? "\n" : "", cl_member_text(pass, "name"),
               cl_member_text(pass, "summary"));
        print_names("needs", json_object_get(pass, "needs"));
        print_names("facts", json_object_get(gives, "facts"));
        print_names("documents", json_object_get(gives, "documents"));
        if (json_is_boolean(stored))
            printf("  %-10s %s\n", "results", json_is_true(stored) ? "stored" : "not made yet");
    }
}

static int print_report(const cl_question *question, cl_error *error)
{
    (void)error;
    print_passes(question->answer);
    return 0;
}

static int run(const cl_arguments *arguments, cl_error *error)
{
    static const cl_answering how = {.find = list_passes, .print_report = print_report};
    if (arguments->operands.count)
        return cl_question_ask(arguments, &how, NULL, error);
    json_t *answer = cl_passes_json(NULL);
    int result = 0;
    if (!answer || cl_option_given(arguments, &cl_json_option))
        result = cl_print_json(answer, error);
    else
        print_passes(answer);
    json_decref(answer);
    return result;
}

static const cl_option *const options[] = {CL_QUESTION_OPTIONS, NULL};

static const cl_example examples[] = {
    {"passes run.db", "see which analyses of a profile are stored"},
    {"passes --json", "list the analyses, for a script"},
    {0},
};

const cl_command cl_passes_command = {
    .name = "passes",
    .usage = "[INPUT...] [OPTION...]",
    .summary = "list the analyses, with what each needs and gives",
    .description = "Lists the passes over a profile. Each gives facts, which are numbers about "
                   "intervals, or documents about the run. With an INPUT, it says which results "
                   "are stored. It runs none of them.",
    .options = options,
    .examples = examples,
    .run = run,
};
