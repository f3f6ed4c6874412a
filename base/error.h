/* error.h: how failures travel.
 * A function that can fail returns 0 or -1 and, on -1, leaves a code and a message in its cl_error.
 * The code is set where the cause is known, so no caller has to guess it. The message is for the
 * user: it names the file and the cause, and has no trailing full stop. */
#ifndef CRITLINE_BASE_ERROR_H
#define CRITLINE_BASE_ERROR_H

#define CL_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* Each has a name and an HTTP status, which are part of the API, and a meaning for its reference.
 * Two look like the one before them there: DAMAGED is a file that critline cannot have written, and
 * WRONG_USAGE makes a command show its usage. */
#define CL_ERROR_CODES(X)                                                                      \
    X(INTERNAL_ERROR, "internal_error", 500, "a file is damaged, or memory ran out")           \
    X(DAMAGED, "internal_error", 500, "")                                                      \
    X(BAD_PARAMETER, "bad_parameter", 400, "a parameter is missing, unknown, repeated or bad") \
    X(WRONG_USAGE, "bad_parameter", 400, "")                                                   \
    X(BAD_QUERY, "bad_query", 400, "a query is wrong, or does more than read")                 \
    X(UNAUTHORIZED, "unauthorized", 401, "the token is missing or wrong")                      \
    X(FORBIDDEN, "forbidden", 403, "the caller may not do this, or is another web page")       \
    X(FORBIDDEN_HOST, "forbidden_host", 403, "the request names a host that is not ours")      \
    X(NOT_FOUND, "not_found", 404, "there is no such route, profile, track, interval or name") \
    X(METHOD_NOT_ALLOWED, "method_not_allowed", 405, "the route takes the methods in `Allow`") \
    X(NOT_READY, "not_ready", 409, "the profile is being imported, or its import failed")      \
    X(PROFILE_CHANGED, "profile_changed", 409, "its file was written to, or `v` is outdated")  \
    X(NOTE_CHANGED, "note_changed", 409, "the note's text is no longer the one in `was`")      \
    X(TOO_LARGE, "too_large", 413, "the body is over the limit")                               \
    X(QUERY_LIMIT, "query_limit", 422, "a query went over its time or memory")                 \
    X(EXPORT_FAILED, "export_failed", 422, "the run could not be written as was asked")        \
    X(BUSY, "busy", 503, "large answers or another process are in the way: try again")         \
    X(CANCELLED, "cancelled", 503, "the work was stopped")

#define CL_ERROR_CONSTANT(constant, name, status, meaning) CL_##constant,
typedef enum { CL_ERROR_CODES(CL_ERROR_CONSTANT) CL_ERROR_CODE_COUNT } cl_error_code;

typedef struct {
    cl_error_code code;
    char message[1024];
} cl_error;

/* The code becomes CL_INTERNAL_ERROR. */
void cl_error_set(cl_error *error, const char *format, ...) CL_PRINTF(2, 3);

/* As cl_error_set, followed by ": " and the text of errno. */
void cl_error_set_errno(cl_error *error, const char *format, ...) CL_PRINTF(2, 3);

/* Puts "PREFIX: " before the message that is already there, and keeps the code. */
void cl_error_prefix(cl_error *error, const char *format, ...) CL_PRINTF(2, 3);

/* Says why an allocation failed: no memory, or no room to spill it. */
void cl_error_set_memory(cl_error *error);

/* Macros, so that compilers and linters can see the -1. */
#define cl_fail(error, ...) (cl_error_set(error, __VA_ARGS__), -1)
#define cl_fail_as(error, why, ...) (cl_error_set(error, __VA_ARGS__), (error)->code = (why), -1)
#define cl_fail_usage(error, ...) cl_fail_as(error, CL_WRONG_USAGE, __VA_ARGS__)
#define cl_fail_errno(error, ...) (cl_error_set_errno(error, __VA_ARGS__), -1)
#define cl_fail_memory(error) (cl_error_set_memory(error), -1)

#endif
