/* selection_file.h: which instrumented functions to record. `cl_function_rules none = {0};` selects
 * none. A name may be a symbol, a C++ signature, or a C++ name without its parameters. */
#ifndef CRITLINE_CLI_RECORD_SELECTION_FILE_H
#define CRITLINE_CLI_RECORD_SELECTION_FILE_H

#include "base/buffer.h"

typedef struct {
    cl_buffer lines; /* as recorder/layout.h describes them */
} cl_function_rules;

void cl_function_rules_add_name(cl_function_rules *rules, const char *name);

/* Adds those of a file: a name on each line, or a Score-P filter. */
int cl_function_rules_read(cl_function_rules *rules, const char *path, cl_error *error);

void cl_function_rules_free(cl_function_rules *rules);

#endif
