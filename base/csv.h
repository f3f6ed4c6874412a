/* csv.h: tables for a spreadsheet, as in RFC 4180. Text from a log cannot run as a formula. */
#ifndef CRITLINE_BASE_CSV_H
#define CRITLINE_BASE_CSV_H

#include "base/json.h"

/* Appends one quoted cell, with an apostrophe before text that could pass for a formula. */
void cl_csv_add_text(cl_buffer *out, const char *text);

/* The same for text that may hold NULs. One more must follow it. */
void cl_csv_add_bytes(cl_buffer *out, const char *text, size_t size);

/* Appends a number with as many digits as it takes to read it back. */
void cl_csv_add_real(cl_buffer *out, double value);

/* Appends a heading of the `keys`, which end with NULL, and a line for each object of an array.
 * A member that is not text, a whole number or a boolean leaves its cell empty. */
void cl_csv_add_table(cl_buffer *out, const char *const *keys, const json_t *rows);

#endif
