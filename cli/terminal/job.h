/* job.h: long work, with a progress bar on a terminal, that a signal cancels. */
#ifndef CRITLINE_CLI_TERMINAL_JOB_H
#define CRITLINE_CLI_TERMINAL_JOB_H

#include "base/progress.h"
#include "questions/core/options.h"

/* Hides the bar. A command that runs a job lists it among its options. */
extern const cl_option cl_quiet_option;

/* It should report to `progress`, and fail soon after that is cancelled. */
typedef int cl_work(void *context, cl_progress *progress, cl_error *error);

/* Runs the work on this thread, which must be the main one. `progress` is for others who watch, and
 * may be NULL. Work that was past stopping when a signal came still counts as done. */
int cl_run_job(const cl_arguments *arguments, cl_work *work, void *context, cl_progress *progress,
               cl_error *error);

#endif
