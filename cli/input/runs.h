/* runs.h: operands sorted into runs, by the rule of importer/runs/runs.h and the user's flags. */
#ifndef CRITLINE_CLI_INPUT_RUNS_H
#define CRITLINE_CLI_INPUT_RUNS_H

#include "importer/runs/runs.h"
#include "questions/core/options.h"

extern const cl_option cl_one_run_option, cl_separate_runs_option, cl_run_option;

#define CL_RUN_OPTIONS &cl_one_run_option, &cl_separate_runs_option, &cl_run_option

/* What a command does with its runs. */
typedef enum {
    CL_TAKES_ALL_RUNS,
    CL_TAKES_ONE_RUN,
    CL_IMPORTS_ONE_RUN, /* it has no use for profiles, and trusts the user that logs go together */
} cl_appetite;

/* Finds the runs, keeps those that the command is to take, and says on stderr what was decided.
 * For a command that takes one, it fails unless just one is left. Free the runs either way. */
int cl_choose_runs(const cl_arguments *arguments, const char *const *paths, size_t count,
                   cl_appetite appetite, cl_runs *runs, cl_error *error);

/* Only says what was decided, for runs that were found by an earlier command. */
void cl_tell_decision(const cl_arguments *arguments, const cl_runs *runs);

#endif
