/* settling.h: one round of deciding which earlier versions a library keeps: see versions.h.
 * It needs the lock `keeping`, and so does nothing slow. Copies are left to its caller. */
#ifndef CRITLINE_SERVER_LIBRARY_SETTLING_H
#define CRITLINE_SERVER_LIBRARY_SETTLING_H

#include "server/library/version_rows.h"

typedef struct {
    bool is_in_a_hurry;
    const cl_entry *copied; /* its file has been copied to `draft`, which the round may take */
    const char *draft;
    const cl_run_id *forgotten; /* all versions of this content go; or NULL */
    cl_entries to_copy;         /* is filled. Release it whether or not the round succeeds */
} cl_round;

int cl_settle(cl_library *library, cl_round *round, cl_error *error);

#endif
