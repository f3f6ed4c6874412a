/* command.h: the command that was typed, with some changes, for a reader to run next. */
#ifndef CRITLINE_QUESTIONS_TEXT_COMMAND_H
#define CRITLINE_QUESTIONS_TEXT_COMMAND_H

#include "questions/core/question.h"

/* Appends it as a shell would take it. Each of `changes` takes the place of its option's values,
 * and they end with one that has no option. */
void cl_add_command(cl_buffer *out, const cl_ask *ask, const cl_setting *changes);

#endif
