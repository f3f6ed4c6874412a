/* select.h: a selection query as a part of another question. */
#ifndef CRITLINE_QUESTIONS_SELECT_H
#define CRITLINE_QUESTIONS_SELECT_H

#include "base/intern.h"
#include "questions/core/question.h"

/* Adds to `names` those of the profile that the query chooses. It never reads a file. */
int cl_select_names(const cl_ask *ask, const char *query, cl_intern *names, cl_error *error);

#endif
