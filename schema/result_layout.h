/* result_layout.h: what the writer and the reader of a result file agree on. */
#ifndef CRITLINE_SCHEMA_RESULT_LAYOUT_H
#define CRITLINE_SCHEMA_RESULT_LAYOUT_H

#include "schema/result_file.h"

enum { CL_FIRST_RESULT_ROOT = 2 }; /* tables are created first, so their roots follow in order */

size_t cl_result_place(const cl_result_layout *layout, const cl_result_table *table);

/* How many values a stored row has, with its key. */
size_t cl_result_width(const cl_result_table *table);

/* Appends the file's schema. Returns the seed of its pages' checksums, which is never 0. */
uint64_t cl_result_add_sql(cl_buffer *sql, const cl_result_layout *layout);

#endif
