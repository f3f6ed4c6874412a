/* importing.h: what all commands that import logs share. */
#ifndef CRITLINE_CLI_INPUT_IMPORTING_H
#define CRITLINE_CLI_INPUT_IMPORTING_H

#include "cli/terminal/job.h"
#include "importer/import.h"

extern const cl_option cl_jobs_option, cl_memory_option, cl_tmpdir_option, cl_clock_option;
extern const cl_option cl_profile_output_option;

#define CL_IMPORT_OPTIONS \
    &cl_jobs_option, &cl_memory_option, &cl_tmpdir_option, &cl_clock_option, &cl_quiet_option

/* Applies --jobs, --memory and --tmpdir to the process. Call it before any work starts. */
int cl_apply_limits(const cl_arguments *arguments, cl_error *error);

cl_clock cl_chosen_clock(const cl_arguments *arguments);

/* cl_import, as the options ask. */
int cl_import_as_asked(const cl_arguments *arguments, const cl_inputs *logs, const char *output,
                       cl_progress *progress, cl_error *error);

/* Imports the one run among the paths, under the progress bar. */
int cl_import_paths(const cl_arguments *arguments, const char *const *paths, size_t count,
                    const char *output, cl_error *error);

/* What stands for an import where a container holds a profile. */
int cl_copy_profile(const char *from, const char *output, cl_error *error);

/* These print to stderr. `name` goes before each warning, and may be NULL. */
void cl_print_warning(const char *name, const char *message, const char *code, int64_t count);
void cl_print_warnings(const cl_profile *profile, const char *name);

#endif
