/* terminal.h: lines for a person, and the progress bar beneath them. Any thread may print.
 * Control characters in a line are spelled out, so text from a log cannot steer the terminal. */
#ifndef CRITLINE_BASE_TERMINAL_H
#define CRITLINE_BASE_TERMINAL_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* One line on stdout. */
void cl_print(const char *format, ...) CL_PRINTF(1, 2);

/* One line on stderr, after "critline: ". */
void cl_tell(const char *format, ...) CL_PRINTF(1, 2);
void cl_tell_error(const cl_error *error);

/* The ending of an English plural: "" or "s". */
const char *cl_plural(int64_t count);

/* Whether stderr is a terminal that can redraw a line. */
bool cl_bar_is_possible(void);
void cl_bar_draw(const char *stage, double fraction);
void cl_bar_erase(void);

#endif
