/* trim.h: the options by which users of legion_prof ask for a part of a run. */
#ifndef CRITLINE_CLI_INPUT_TRIM_H
#define CRITLINE_CLI_INPUT_TRIM_H

#include "importer/cut/cut.h"
#include "importer/import.h"
#include "questions/core/options.h"

extern const cl_option cl_trim_nodes_option, cl_start_trim_option, cl_stop_trim_option,
    cl_call_threshold_option;

#define CL_TRIM_OPTIONS \
    &cl_trim_nodes_option, &cl_start_trim_option, &cl_stop_trim_option, &cl_call_threshold_option

bool cl_trim_given(const cl_arguments *arguments);

int cl_trim_check(const cl_arguments *arguments, cl_error *error);

/* Adds the options to a lasting id. With none given, the id stays as it is. */
uint64_t cl_trim_add_to_id(const cl_arguments *arguments, uint64_t id);

/* Replaces `logs` by those of the chosen nodes, so that the others are never read. */
int cl_trim_logs(const cl_arguments *arguments, cl_inputs *logs, cl_error *error);

/* Whether a profile needs cutting. One imported after cl_trim_logs has the right nodes already. */
bool cl_trim_needs_cut(const cl_arguments *arguments, bool has_right_nodes);

int cl_trim_profile(const cl_arguments *arguments, const cl_profile *profile, const char *name,
                    const char *output, cl_progress *progress, cl_error *error);

#endif
