/* help.h: the texts of --help, made from the table of commands. */
#ifndef CRITLINE_CLI_HELP_HELP_H
#define CRITLINE_CLI_HELP_HELP_H

#include <stdio.h>

#include "cli/command.h"

void cl_print_overview(FILE *out);
void cl_print_help(FILE *out, const cl_command *command);

#endif
