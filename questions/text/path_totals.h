/* path_totals.h: where a critical path spends its time, as tables on stdout. */
#ifndef CRITLINE_QUESTIONS_TEXT_PATH_TOTALS_H
#define CRITLINE_QUESTIONS_TEXT_PATH_TOTALS_H

#include "questions/core/question.h"

/* The ask's answer is the path's summary, and shares are of `span`. */
int cl_print_path_totals(const cl_ask *ask, int64_t span, cl_error *error);

#endif
