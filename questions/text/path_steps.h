/* path_steps.h: a critical path's steps, in order of time, as a table on stdout. */
#ifndef CRITLINE_QUESTIONS_TEXT_PATH_STEPS_H
#define CRITLINE_QUESTIONS_TEXT_PATH_STEPS_H

#include "analysis/path/path.h"

/* With `merged`, only the longest steps get a line of their own, and each stretch between them is
 * summed up in one, so that a path of any length takes at most about 60 lines. Shares are of
 * `span`. */
int cl_print_path_steps(cl_path *path, cl_path_scope scope, int64_t span, bool merged,
                        cl_error *error);

#endif
