/* reference.h: the reference of commands and of routes, made from their definitions. */
#ifndef CRITLINE_CLI_HELP_REFERENCE_H
#define CRITLINE_CLI_HELP_REFERENCE_H

#include <stdbool.h>

/* Both print Markdown on stdout. The first prints the man page instead, if asked. */
void cl_print_command_reference(bool as_man_page);
void cl_print_route_reference(void);

#endif
