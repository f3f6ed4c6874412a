/* found.h: the runs that a command works on, found among its paths or recalled from the cache. */
#ifndef CRITLINE_CLI_INPUT_FOUND_H
#define CRITLINE_CLI_INPUT_FOUND_H

#include "cli/input/recall.h"

typedef struct {
    cl_runs runs;
    uint64_t request; /* under which they are noted in the cache, or 0 */

    /* If they were recalled, and so have no files: for each, its digest and its cached profile. */
    cl_run_digests digests;
    CL_VEC(cl_cache_hold) holds;
    CL_VEC(cl_profile *) profiles;
} cl_found_runs;

/* As cl_choose_runs, but it unpacks no containers whose runs are all in the cache. Free the runs
 * whether or not it succeeds. */
int cl_find_runs(const cl_arguments *arguments, const char *const *paths, size_t count,
                 cl_appetite appetite, cl_found_runs *found, cl_error *error);

/* Deletes what was unpacked, as soon as no input needs it any more. */
void cl_found_runs_drop_files(cl_found_runs *found);
void cl_found_runs_free(cl_found_runs *found);

/* Every key of the cache starts from what, besides its input, decides an import's result. */
uint64_t cl_start_key(const cl_arguments *arguments);

#endif
