#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/stand_in.h"

static void append(cl_error *error, const char *text)
{
    size_t used = strlen(error->message);
    size_t length = strnlen(text, sizeof error->message - used - 1);
    memcpy(error->message + used, text, length);
    error->message[used + length] = '\0';
}

static void set(cl_error *error, const char *format, va_list arguments) CL_PRINTF(2, 0);

static void set(cl_error *error, const char *format, va_list arguments)
{
    error->code = CL_INTERNAL_ERROR;
    if (vsnprintf(error->message, sizeof error->message, format, arguments) < 0)
        error->message[0] = '\0';
    cl_stand_in_rename(error->message, sizeof error->message);
}

void cl_error_set(cl_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set(error, format, arguments);
    va_end(arguments);
}

void cl_error_set_errno(cl_error *error, const char *format, ...)
{
    char scratch[128];
    const char *cause = strerror_r(errno, scratch, sizeof scratch);
    va_list arguments;
    va_start(arguments, format);
    set(error, format, arguments);
    va_end(arguments);
    append(error, ": ");
    append(error, cause);
}

void cl_error_prefix(cl_error *error, const char *format, ...)
{
    cl_error inner = *error;
    va_list arguments;
    va_start(arguments, format);
    set(error, format, arguments);
    va_end(arguments);
    append(error, ": ");
    append(error, inner.message);
    error->code = inner.code;
}

void cl_error_set_memory(cl_error *error)
{
    int cause = cl_memory_spill_errno();
    if (!cause) {
        cl_error_set(error, "out of memory");
        return;
    }
    errno = cause;
    cl_error_set_errno(error, "cannot spill to %s (choose another folder with --tmpdir)",
                       cl_memory_spill_folder());
}
