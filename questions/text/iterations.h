/* iterations.h: the answer of `critline iterations`, for a person. */
#ifndef CRITLINE_QUESTIONS_TEXT_ITERATIONS_H
#define CRITLINE_QUESTIONS_TEXT_ITERATIONS_H

#include "questions/core/question.h"

int cl_print_iterations(const cl_ask *ask, cl_error *error);

#endif
