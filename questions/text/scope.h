/* scope.h: the line of a text form that says which part of the run it is about. */
#ifndef CRITLINE_QUESTIONS_TEXT_SCOPE_H
#define CRITLINE_QUESTIONS_TEXT_SCOPE_H

#include "analysis/scope/scope.h"

/* Prints a sentence such as "SUBJECT from 1.000000 s to 2.000000 s, on nodes 0, 2.", unless the
 * scope is the whole run. Returns whether it did. */
bool cl_print_scope(const char *subject, const cl_scope *scope, const cl_profile *profile);

#endif
