/* loop_diff.h: what changed in the typical iteration, on stdout. */
#ifndef CRITLINE_QUESTIONS_TEXT_LOOP_DIFF_H
#define CRITLINE_QUESTIONS_TEXT_LOOP_DIFF_H

#include "base/json.h"

/* The diff must have a "steady". This prints that, with at most `top` lines. */
int cl_print_loop_diff(const json_t *diff, size_t top, cl_error *error);

#endif
