/* error.h: how failures travel.
 * A function that can fail returns 0 or -1 and, on -1, leaves a message for the user in its
 * cl_error. The message names the file and the cause, and has no trailing full stop. */
#ifndef CRITLINE_BASE_ERROR_H
#define CRITLINE_BASE_ERROR_H

#define CL_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

typedef struct {
    char message[1024];
} cl_error;

void cl_error_set(cl_error *error, const char *format, ...) CL_PRINTF(2, 3);

/* As cl_error_set, followed by ": " and the text of errno. */
void cl_error_set_errno(cl_error *error, const char *format, ...) CL_PRINTF(2, 3);

/* Puts "PREFIX: " before the message that is already there. */
void cl_error_prefix(cl_error *error, const char *format, ...) CL_PRINTF(2, 3);

/* Says why an allocation failed: no memory, or no room to spill it. */
void cl_error_set_memory(cl_error *error);

/* Macros, so that compilers and linters can see the -1. */
#define cl_fail(error, ...) (cl_error_set(error, __VA_ARGS__), -1)
#define cl_fail_errno(error, ...) (cl_error_set_errno(error, __VA_ARGS__), -1)
#define cl_fail_memory(error) (cl_error_set_memory(error), -1)

#endif
