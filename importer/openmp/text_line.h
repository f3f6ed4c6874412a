/* text_line.h: one line of a callback log, in either of its forms:
 *   [name_cb] tid = 1 | key = value | ...
 *   [1][callback_name] key = value | ... */
#ifndef CRITLINE_IMPORTER_OPENMP_TEXT_LINE_H
#define CRITLINE_IMPORTER_OPENMP_TEXT_LINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *at;
    const char *end;
} omp_span;

typedef struct {
    omp_span name; /* with no "callback_", "_cb" or "_emi" */
    omp_span fields;
    int64_t thread;
} omp_line;

/* False if it is some other output. */
bool omp_line_parse(omp_span text, omp_line *line);

/* Takes the next field off the front. The key loses any "->value", and the value any remark in
 * brackets. */
bool omp_next_field(omp_span *fields, omp_span *key, omp_span *value);

/* The value of the first of these keys that the line has, or an empty span. `keys` is a list with
 * spaces between. */
omp_span omp_field(const omp_line *line, const char *keys);

bool omp_span_is(omp_span span, const char *text);
bool omp_span_has(omp_span span, const char *text);

/* In decimal, or in hexadecimal after 0x. A negative one wraps, and what is no number is 0. */
uint64_t omp_span_number(omp_span span);

/* The place from 1 of a word in a list with spaces between, or 0. */
uint8_t omp_span_place(omp_span span, const char *words);

#endif
