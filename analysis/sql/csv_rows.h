/* csv_rows.h: a statement's heading and rows as lines of CSV, by the rules of base/csv.h. */
#ifndef CRITLINE_ANALYSIS_SQL_CSV_ROWS_H
#define CRITLINE_ANALYSIS_SQL_CSV_ROWS_H

#include <sqlite3.h>

#include "base/buffer.h"

void cl_csv_add_heading(cl_buffer *out, sqlite3_stmt *statement);

/* It gives up, in the middle of the line, once the buffer holds more than `most` bytes. */
void cl_csv_add_row(cl_buffer *out, sqlite3_stmt *row, int64_t most);

/* Appends a blob's bytes as hexadecimal digits. */
void cl_blob_add_hex(cl_buffer *out, sqlite3_stmt *row, int column);

#endif
