/* parse.h: reading a short text from left to right. Each function moves `at` past what it read. */
#ifndef CRITLINE_BASE_PARSE_H
#define CRITLINE_BASE_PARSE_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Reads a decimal number. False if there is none, or it does not fit. */
static inline bool cl_scan_integer(const char **at, int64_t *value)
{
    const char *digits = *at + (**at == '-');
    if (*digits < '0' || *digits > '9')
        return false;
    char *end = NULL;
    errno = 0;
    *value = strtoll(*at, &end, 10);
    *at = end;
    return errno == 0;
}

/* Reads `text`, if that comes next. */
static inline bool cl_scan_text(const char **at, const char *text)
{
    size_t length = strlen(text);
    if (strncmp(*at, text, length) != 0)
        return false;
    *at += length;
    return true;
}

#endif
