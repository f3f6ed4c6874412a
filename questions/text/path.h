/* path.h: a critical path's totals and its steps, as tables on stdout. */
#ifndef CRITLINE_QUESTIONS_TEXT_PATH_H
#define CRITLINE_QUESTIONS_TEXT_PATH_H

#include "analysis/path/path.h"
#include "questions/core/question.h"

/* The ask's answer is the path's summary, and shares are of `span`. */
int cl_print_path_totals(const cl_ask *ask, int64_t span, cl_error *error);

/* Words to put after a total's name, if most of its time is on steps that are in doubt; or "". */
const char *cl_guess_mark(const json_t *total);

/* With `merged`, only the longest steps get a line of their own, and each stretch between them is
 * summed up in one, so that a path of any length takes at most about 60 lines. Shares are of
 * `span`. */
int cl_print_path_steps(cl_path *path, cl_path_scope scope, int64_t span, bool merged,
                        cl_error *error);

#endif
