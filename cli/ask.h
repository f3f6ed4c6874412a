/* ask.h: a question as a command. Its text and its JSON come from one answer, so they agree. */
#ifndef CRITLINE_CLI_ASK_H
#define CRITLINE_CLI_ASK_H

#include "cli/command.h"

extern const cl_option cl_json_option;

/* Opens what the operands name, finds the answer under the progress bar, and prints it. Returns an
 * exit status, or -1. */
int cl_ask_as_command(const cl_question *question, const cl_arguments *arguments, cl_error *error);

#endif
