/* duration.h: a time as a person types it. It never passes through a double. */
#ifndef CRITLINE_SCHEMA_DURATION_H
#define CRITLINE_SCHEMA_DURATION_H

#include <stdbool.h>
#include <stdint.h>

/* Reads a decimal number and its unit: "1.5s", "-20ms", "7 µs". Only 0 needs no unit. What is
 * finer than a nanosecond is dropped. False if it is malformed, or beyond any profile's times. */
bool cl_duration_parse(const char *text, int64_t *ns);

#endif
