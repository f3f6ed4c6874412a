/* region.h: the options that narrow a question to a stretch of time and some tracks. */
#ifndef CRITLINE_CLI_REGION_H
#define CRITLINE_CLI_REGION_H

#include "analysis/scope/scan.h"
#include "cli/question.h"

extern const cl_option cl_start_option, cl_stop_option, cl_tracks_option;

#define CL_REGION_OPTIONS &cl_start_option, &cl_stop_option, &cl_tracks_option

/* Returns 0 or CL_EXIT_USAGE. Call it before the input is opened. */
int cl_region_check_options(const cl_arguments *arguments, cl_error *error);

/* An end that is not given is open. The region's ids live in `tracks`. */
int cl_question_region(const cl_question *question, int64_t tracks[CL_MAX_SCOPE_TRACKS],
                       cl_scope *region, cl_error *error);

#endif
