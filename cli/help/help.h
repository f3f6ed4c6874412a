/* help.h: --help and the reference pages, made from the tables of commands and of routes. */
#ifndef CRITLINE_CLI_HELP_HELP_H
#define CRITLINE_CLI_HELP_HELP_H

#include <stdio.h>

#include "cli/command.h"

void cl_print_overview(FILE *out);
void cl_print_help(FILE *out, const cl_command *command);

/* Both print Markdown on stdout. The first prints the man page instead, if asked. */
void cl_print_command_reference(bool as_man_page);
void cl_print_route_reference(void);

#endif
