/* table.h: aligned columns on stdout. Text from a log is safe in a cell.
 *
 *     static const cl_column columns[] = {{"time", CL_RIGHT}, {"name", CL_LEFT}, {0}};
 *     cl_text_table table = {.columns = columns};
 *     cl_table_cell(&table, "%s", ...);    one for each column of each row
 *     return cl_table_end(&table, error);
 *
 * A very long table is printed in batches, so its memory is bounded and its columns may widen. */
#ifndef CRITLINE_CLI_TABLE_H
#define CRITLINE_CLI_TABLE_H

#include "base/text.h"

enum { CL_MAX_TABLE_COLUMNS = 200 };

typedef enum { CL_LEFT, CL_RIGHT } cl_alignment;

typedef struct {
    const char *heading;
    cl_alignment alignment;
} cl_column;

typedef struct {
    const cl_column *columns; /* ends with a row of zeros */
    cl_buffer cells;          /* not yet printed, each ended by a NUL */
    size_t column;            /* of the next cell */
    size_t widths[CL_MAX_TABLE_COLUMNS];
    bool has_heading;
} cl_text_table;

void cl_table_cell(cl_text_table *table, const char *format, ...) CL_PRINTF(2, 3);

/* Cells for "1.35 ms", and for "12.5%". */
void cl_table_duration(cl_text_table *table, int64_t ns);
void cl_table_share(cl_text_table *table, int64_t part, int64_t whole);

/* Prints the rest, and frees the table. One with no rows prints nothing. */
int cl_table_end(cl_text_table *table, cl_error *error);

/* A percentage, which is 0 or 100 only if it is exactly so. */
cl_short_text cl_share_text(int64_t part, int64_t whole);

#endif
