/* iterations.h: the options that choose a scope by the turns of the run's loop. */
#ifndef CRITLINE_QUESTIONS_CORE_ITERATIONS_H
#define CRITLINE_QUESTIONS_CORE_ITERATIONS_H

#include "questions/core/question.h"

/* Sets the scope's `iteration`, and narrows its window to the iterations that were asked for. */
int cl_ask_read_iterations(cl_ask *ask, cl_error *error);

/* Whether that would first have to look for the loop. */
bool cl_ask_must_find_iterations(const cl_ask *ask);

#endif
