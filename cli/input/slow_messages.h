/* slow_messages.h: the options by which users of legion_prof ask for a warning of slow messages. */
#ifndef CRITLINE_CLI_INPUT_SLOW_MESSAGES_H
#define CRITLINE_CLI_INPUT_SLOW_MESSAGES_H

#include "questions/core/options.h"
#include "schema/profile.h"

extern const cl_option cl_message_threshold_option, cl_message_percentage_option;

#define CL_MESSAGE_OPTIONS &cl_message_threshold_option, &cl_message_percentage_option

int cl_check_message_options(const cl_arguments *arguments, cl_error *error);

/* It reads every interval, and so does nothing unless one of the options was given. */
int cl_warn_of_slow_messages(const cl_arguments *arguments, const cl_profile *profile,
                             cl_error *error);

#endif
