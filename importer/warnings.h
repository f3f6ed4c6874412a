/* warnings.h: what an import repaired, guessed or left out, counted by code.
 * `cl_warnings warnings = {0};` is empty. Only the first message of each code is kept. */
#ifndef CRITLINE_IMPORTER_WARNINGS_H
#define CRITLINE_IMPORTER_WARNINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/vec.h"

typedef struct {
    const char *code; /* it outlives the collection */
    int64_t count;
    char *message;
} cl_warning;

typedef struct {
    CL_VEC(cl_warning) list;
    bool failed; /* no memory */
} cl_warnings;

/* Counts one more if the code is known already, which spares the caller making a message. */
bool cl_warn_again(cl_warnings *warnings, const char *code);

void cl_warn(cl_warnings *warnings, const char *code, int64_t count, const char *format, ...)
    CL_PRINTF(4, 5);

/* Adds a row, even if its code has one. */
void cl_warnings_add(cl_warnings *warnings, const char *code, int64_t count, const char *message);

/* Adds another collection's. A few messages of each code stay apart, and the rest are summed. */
void cl_warnings_gather(cl_warnings *all, const cl_warnings *some);

void cl_warnings_free(cl_warnings *warnings);

#endif
