/* target.h: the interval that a user names on the command line. */
#ifndef CRITLINE_CLI_TARGET_H
#define CRITLINE_CLI_TARGET_H

#include "cli/question.h"

/* `text` is an id or else a name. Of several with that name it takes the one that ends last, and
 * says so on stderr. */
int cl_target_find(const cl_question *question, const char *text, cl_progress *progress,
                   int64_t *id, cl_error *error);

/* As cl_question_ask, where the last operand names an interval. That text is the question's
 * context. Returns an exit status, or -1. */
int cl_target_ask(const cl_arguments *arguments, const cl_answering *how, cl_error *error);

#endif
