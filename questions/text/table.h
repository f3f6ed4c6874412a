/* table.h: aligned columns on stdout. Text from a log is safe in a cell.
 *
 *     static const cl_column columns[] = {{"time", CL_AS_DURATION, "ns"}, CL_LEFT("name"), {0}};
 *     cl_text_table table = {.columns = columns};
 *     cl_table_members(&table, row);       these two for each row
 *     cl_table_cell(&table, "%s", ...);
 *     return cl_table_end(&table, error);
 *
 * A very long table is printed in batches, so its memory is bounded and its columns may widen. */
#ifndef CRITLINE_QUESTIONS_TEXT_TABLE_H
#define CRITLINE_QUESTIONS_TEXT_TABLE_H

#include "base/json.h"
#include "base/terminal.h"
#include "base/text.h"

enum { CL_MAX_TABLE_COLUMNS = 200 };

/* How a column shows its member. Text goes to the left, and the others to the right. */
typedef enum {
    CL_AS_TEXT,
    CL_AS_INTEGER,
    CL_AS_DURATION,
    CL_AS_MOMENT,
    CL_AS_SIZE,
    CL_AS_LENGTH, /* from "start_ns" to the member */
} cl_cell_form;

typedef struct {
    const char *heading;
    cl_cell_form form;
    const char *key; /* of the member that fills it, or NULL if cl_table_cell does */
} cl_column;

/* Columns that cl_table_cell fills. */
#define CL_LEFT(heading)          \
    {                             \
        heading, CL_AS_TEXT, NULL \
    }
#define CL_RIGHT(heading)            \
    {                                \
        heading, CL_AS_INTEGER, NULL \
    }

/* The last columns of a table of intervals. */
#define CL_PLACE_COLUMNS                                                   \
    {"node", CL_AS_INTEGER, "node"}, {"id", CL_AS_INTEGER, "interval_id"}, \
        {"kind", CL_AS_TEXT, "kind"},                                      \
    {                                                                      \
        "name", CL_AS_TEXT, "name"                                         \
    }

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

/* Fills cells from an object, up to the next column that has no key or the end of the row. */
void cl_table_members(cl_text_table *table, const json_t *object);

/* Prints the rest, and frees the table. One with no rows prints nothing. */
int cl_table_end(cl_text_table *table, cl_error *error);

/* Prints the first `most` objects of an array, as a table whose columns all have keys. */
int cl_print_rows(const cl_column *columns, const json_t *rows, size_t most, cl_error *error);

/* An object's member, or 0 and "" if it has no such one. A number is safe to add to another. */
int64_t cl_member_integer(const json_t *object, const char *key);
const char *cl_member_text(const json_t *object, const char *key);

/* A percentage, which is 0 or 100 only if it is exactly so. */
cl_short_text cl_share_text(int64_t part, int64_t whole);

#endif
