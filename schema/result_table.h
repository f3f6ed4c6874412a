/* result_table.h: how a pass describes a table of its results.
 * A row is a struct, and each column names one of its members:
 *
 *     static const cl_result_column columns[] = {
 *         {"name", CL_TEXT_AT(my_row, name)},
 *         {"gain_ns", CL_TIME_AT(my_row, gain)},
 *         {0},
 *     };
 *     const cl_result_table my_table = {"gains", "what each name could gain", columns};
 *
 * Writing, reading, SQL and JSON all follow from that. A row that is read has passed the checks
 * that its columns' types give, wherever the file came from. */
#ifndef CRITLINE_SCHEMA_RESULT_TABLE_H
#define CRITLINE_SCHEMA_RESULT_TABLE_H

#include <stddef.h>

#include "schema/metadata.h"

typedef enum {
    CL_STORED_INTEGER,       /* any int64_t; INT64_MIN is SQL's null */
    CL_STORED_TIME,          /* an int64_t that is kept within CL_MAX_RESULT_TIME of 0 */
    CL_STORED_ID,            /* an int64_t that is not negative; 0 is null */
    CL_STORED_REAL,          /* a finite double; any other is stored as 0 */
    CL_STORED_FLAG,          /* a bool */
    CL_STORED_TEXT,          /* a string */
    CL_STORED_OPTIONAL_TEXT, /* a string, or NULL */
    CL_STORED_WORD,          /* an enum, which SQL and JSON show by name */
} cl_result_type;

/* Three such times can be added or subtracted without overflow. */
#define CL_MAX_RESULT_TIME (8 * CL_MAX_TIME)

typedef struct {
    const char *name;
    cl_result_type type;
    size_t offset;            /* of its member in a row */
    const char *const *words; /* the name of each value of an enum; NULL stands for null */
    size_t word_count;
} cl_result_column;

/* These do not compile unless the member has the column's type. A type cannot be in brackets. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define CL_MEMBER_AT(row, member, type) \
    .offset = _Generic(((row *)0)->member, type : offsetof(row, member))
// NOLINTEND(bugprone-macro-parentheses)
#define CL_INTEGER_AT(row, member) CL_STORED_INTEGER, CL_MEMBER_AT(row, member, int64_t)
#define CL_TIME_AT(row, member) CL_STORED_TIME, CL_MEMBER_AT(row, member, int64_t)
#define CL_ID_AT(row, member) CL_STORED_ID, CL_MEMBER_AT(row, member, int64_t)
#define CL_REAL_AT(row, member) CL_STORED_REAL, CL_MEMBER_AT(row, member, double)
#define CL_FLAG_AT(row, member) CL_STORED_FLAG, CL_MEMBER_AT(row, member, bool)
#define CL_TEXT_AT(row, member) CL_STORED_TEXT, CL_MEMBER_AT(row, member, const char *)
#define CL_OPTIONAL_TEXT_AT(row, member) \
    CL_STORED_OPTIONAL_TEXT, CL_MEMBER_AT(row, member, const char *)
#define CL_WORD_AT(row, member, words, count) \
    CL_STORED_WORD, CL_MEMBER_AT(row, member, unsigned), words, count

/* A cl_kind. In the optional form, CL_KIND_COUNT is null. */
#define CL_KIND_AT(row, member) CL_WORD_AT(row, member, cl_kind_words, CL_KIND_COUNT)
#define CL_OPTIONAL_KIND_AT(row, member) CL_WORD_AT(row, member, cl_kind_words, CL_KIND_COUNT + 1)

enum { CL_MAX_RESULT_COLUMNS = 28 };

/* A row's key is its number, from 1, unless the table is keyed. */
typedef struct {
    const char *name;
    const char *summary; /* for the list of SQL tables; NULL keeps the table out of it */
    const cl_result_column *columns; /* ends with one that has no name */
    bool is_keyed; /* its first column is the key: an id that rises from row to row */
} cl_result_table;

/* Room for a row of any table, for code that knows it only by its columns. */
typedef struct {
    max_align_t members[16];
} cl_any_row;

/* The name of SQL's type for a column. */
const char *cl_result_sql_type(const cl_result_column *column);

/* A column of a row. Only a text has its `text` set. */
cl_datum cl_result_cell(const cl_result_column *column, const void *row);

/* An object with a member for each column. NULL if there is no memory. */
json_t *cl_row_json(const cl_result_table *table, const void *row);

#endif
