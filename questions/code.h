/* code.h: what the report takes from the question `code`. */
#ifndef CRITLINE_QUESTIONS_CODE_H
#define CRITLINE_QUESTIONS_CODE_H

#include "questions/core/question.h"

/* It has no key, so no request can give it. `serve` takes it too. */
extern const cl_option cl_source_root_option;

/* The report's member "code": a few lines of the files under `folder` around the costliest ones.
 * `steady` is the report's member of that name, or NULL for the costs of the whole path. */
json_t *cl_code_excerpts(const cl_ask *ask, const char *folder, const json_t *steady,
                         cl_error *error);

/* Prints that member, under a heading. */
void cl_print_code(const json_t *code);

#endif
