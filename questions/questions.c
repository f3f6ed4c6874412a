#include "questions/questions.h"

#define QUESTION_ADDRESS(name) &cl_##name##_question,
const cl_question *const cl_questions[CL_QUESTION_COUNT] = {CL_QUESTIONS(QUESTION_ADDRESS)};

int cl_ask_directly(cl_ask *ask, const char *const *parameters, cl_buffer *out, cl_error *error)
{
    const cl_question *question = ask->question;
    cl_arguments arguments = {0};
    int status = 0;
    for (; *parameters && !status; parameters += 2) {
        const cl_option *option =
            cl_route_option(question->options, &question->paging, parameters[0]);
        status = option ? cl_arguments_add(&arguments, option, parameters[1], error)
                        : cl_fail_usage(error, "unknown parameter '%s'", parameters[0]);
    }
    ask->arguments = &arguments;
    if (!status)
        status = cl_ask_answer(ask, error) ? -1 : cl_ask_write(ask, out, error);
    cl_ask_free(ask);
    cl_arguments_free(&arguments);
    ask->arguments = NULL;
    return status;
}
