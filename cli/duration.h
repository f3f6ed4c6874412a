/* duration.h: times as a person types and reads them. They never pass through a double. */
#ifndef CRITLINE_CLI_DURATION_H
#define CRITLINE_CLI_DURATION_H

#include "base/text.h"

/* Reads a decimal number and its unit: "1.5s", "-20ms", "7 µs". Only 0 needs no unit. What is
 * finer than a nanosecond is dropped. False if it is malformed, or beyond any profile's times. */
bool cl_duration_parse(const char *text, int64_t *ns);

/* A moment on the timeline, to the microsecond: "1.250000 s". It can be parsed again. */
cl_short_text cl_moment_text(int64_t ns);

#endif
