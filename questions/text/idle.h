/* idle.h: a report's sentence on idle time, on stdout. */
#ifndef CRITLINE_QUESTIONS_TEXT_IDLE_H
#define CRITLINE_QUESTIONS_TEXT_IDLE_H

#include "base/error.h"
#include "base/json.h"

/* Prints the main causes in the member "idle" of a report or its "steady", unless there is little
 * idle time. `before` is printed first, and `span` is "the run" or the like. */
int cl_print_idle(const json_t *report, const char *before, const char *span, cl_error *error);

#endif
