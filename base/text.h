/* text.h: text from a log made safe for where it is going, and numbers made readable. */
#ifndef CRITLINE_BASE_TEXT_H
#define CRITLINE_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"

bool cl_ends_with(const char *text, const char *end);

/* Appends valid UTF-8, with U+FFFD for each bad byte. Returns whether it replaced any. */
bool cl_text_add_utf8(cl_buffer *out, const char *text, size_t size);

/* Appends a JSON string with its quotes. Bad bytes become U+FFFD. */
void cl_text_add_json(cl_buffer *out, const char *text);

/* Appends text that goes between a shell's single quotes, without those. */
void cl_text_add_in_quotes(cl_buffer *out, const char *text, size_t size);

/* Appends text for a terminal: control characters are spelled out, so none can act. */
void cl_text_add_printable(cl_buffer *out, const char *text);

/* Small texts returned by value, for use as printf arguments: cl_duration_text(ns).text */
typedef struct {
    char text[32];
} cl_short_text;

cl_short_text cl_duration_text(int64_t ns); /* "1.35 ms" */

/* The same, but from two minutes on it is as in "5.5 years". */
cl_short_text cl_long_duration_text(int64_t ns);

cl_short_text cl_size_text(int64_t bytes); /* "91.6 MiB" */

/* A moment on the timeline, to the microsecond: "1.250000 s". It can be parsed again. */
cl_short_text cl_moment_text(int64_t ns);

#endif
