/* round.h: one recording of `critline refine`, kept in a folder as round-N.db and round-N.txt.
 * The text says what was run and what was selected. It is written last, so a round that has the
 * right one is complete and need not be run again. */
#ifndef CRITLINE_CLI_RECORD_ROUND_H
#define CRITLINE_CLI_RECORD_ROUND_H

#include "base/folders.h"
#include "questions/core/options.h"

typedef struct {
    const cl_arguments *arguments;
    const char *const *command; /* ends with NULL */
    const char *folder;
    int64_t number;
    const char *names; /* one on a line, or NULL for every function */

    cl_file_path profile; /* set by cl_round_get: empty if nothing that was selected ran */
    bool was_kept;        /* from an earlier run */
} cl_round;

/* Records the round, unless the folder has it. A program that fails makes this fail. */
int cl_round_get(cl_round *round, cl_error *error);

#endif
