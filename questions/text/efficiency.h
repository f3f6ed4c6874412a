/* efficiency.h: the text form of `critline efficiency`. */
#ifndef CRITLINE_QUESTIONS_TEXT_EFFICIENCY_H
#define CRITLINE_QUESTIONS_TEXT_EFFICIENCY_H

#include "questions/core/question.h"

int cl_print_efficiency(const cl_ask *ask, cl_error *error);

#endif
