/* input.h: what a command works on: a profile, or the logs of one run, imported through the cache.
 *
 *     cl_input input;
 *     int result = cl_input_open(arguments, &input, error) ? -1 : report(input.profile, error);
 *     cl_input_close(&input);
 *
 * A command that does this lists CL_INPUT_OPTIONS among its own, and may list CL_TRIM_OPTIONS. */
#ifndef CRITLINE_CLI_INPUT_INPUT_H
#define CRITLINE_CLI_INPUT_INPUT_H

#include "cli/input/cache.h"
#include "cli/input/found.h"
#include "cli/input/importing.h"

#define CL_INPUT_OPTIONS CL_RUN_OPTIONS, CL_IMPORT_OPTIONS, CL_CACHE_OPTIONS

typedef struct {
    char name[NAME_MAX + 1];
    cl_profile *profile; /* once loaded */
    cl_inputs *logs;     /* until they are loaded; NULL if there is a profile already */
    cl_run_digest digest;
    cl_content_id content; /* once loaded: of the run before it was cut */
    int64_t changed;       /* when its logs last did, in seconds since 1970; 0 for a profile */
    cl_found_runs *among;
    size_t index;      /* of its run, among those */
    cl_found_runs own; /* what cl_input_find took it from */
    cl_cache cache;
    cl_cache_hold hold;
} cl_input;

/* Opens what all the operands name, under the progress bar.
 * Close the input whether or not this succeeds. */
int cl_input_open(const cl_arguments *arguments, cl_input *input, cl_error *error);

/* The two steps of that, for a command with several inputs. It calls cl_apply_limits itself.
 * Finding is quick, unless it must unpack: it opens a profile, or checks that the paths hold the
 * logs of one run. */
int cl_input_find(const cl_arguments *arguments, const char *const *paths, size_t count,
                  cl_input *input, cl_error *error);
int cl_input_load(const cl_arguments *arguments, cl_input *input, cl_progress *progress,
                  cl_error *error);

/* In place of finding: takes a run that was found already. The list must outlast the input. */
int cl_input_take(const cl_arguments *arguments, cl_found_runs *found, size_t index,
                  cl_input *input, cl_error *error);

/* Closes the profile too, unless the caller has taken it and left NULL. */
void cl_input_close(cl_input *input);

#endif
