/* runs.h: operands sorted into runs, for a command that takes several.
 * Each profile is a run. All the logs together are another, as they are for `import`. If they are
 * not of one run, each folder is a run, and so are the logs that were named in each folder. */
#ifndef CRITLINE_CLI_INPUT_RUNS_H
#define CRITLINE_CLI_INPUT_RUNS_H

#include "cli/input/input.h"

typedef struct {
    cl_input input;
    bool found;       /* cl_input_find succeeded */
    cl_error failure; /* if not */
} cl_named_run;

typedef CL_VEC(cl_named_run) cl_runs;

/* Fails only for want of memory. Close the runs whether or not it does. */
int cl_runs_find(const cl_arguments *arguments, cl_runs *runs, cl_error *error);
void cl_runs_close(cl_runs *runs);

#endif
