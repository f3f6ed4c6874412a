/* question.h: what the commands that answer a question about one run share.
 * The answer is found as a JSON tree, under the progress bar, and then printed as JSON or as a
 * report. So the two forms cannot disagree. */
#ifndef CRITLINE_CLI_QUESTION_H
#define CRITLINE_CLI_QUESTION_H

#include "base/json.h"
#include "cli/input/input.h"

extern const cl_option cl_json_option, cl_top_option;

#define CL_QUESTION_OPTIONS &cl_json_option, CL_INPUT_OPTIONS

typedef struct {
    const cl_arguments *arguments;
    void *context; /* the command's own */
    cl_input input;
    cl_reader *reader;
    json_t *answer; /* once found; its "warnings", if any, go to stderr */
} cl_question;

typedef int cl_answer_printer(const cl_question *question, cl_error *error);

typedef struct {
    json_t *(*find)(const cl_question *question, cl_progress *progress, cl_error *error);
    cl_answer_printer *print_report;
    cl_answer_printer *print_json; /* NULL prints the tree */
    void (*finish)(void *context); /* called before the profile closes; may be NULL */
} cl_answering;

/* Opens what the operands name, and answers. Returns 0 or -1. */
int cl_question_ask(const cl_arguments *arguments, const cl_answering *how, void *context,
                    cl_error *error);

/* How many rows a table of the report should have. */
size_t cl_question_top(const cl_question *question);

/* One line on stdout. NULL fails as out of memory. */
int cl_print_json(const json_t *tree, cl_error *error);

/* An object's member, or 0 and "" if it has no such one: stored results are not trusted. */
int64_t cl_member_integer(const json_t *object, const char *key);
const char *cl_member_text(const json_t *object, const char *key);

#endif
