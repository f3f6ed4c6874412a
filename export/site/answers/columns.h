/* columns.h: a block as columns of numbers, which deflate far better than rows do.
 * It is stored as the number of columns, the size of each, and then their bytes. Numbers are
 * LEB128. static/offline/answers/columns.js reads them. `cl_columns columns = {0};` is empty. */
#ifndef CRITLINE_EXPORT_SITE_ANSWERS_COLUMNS_H
#define CRITLINE_EXPORT_SITE_ANSWERS_COLUMNS_H

#include "base/buffer.h"
#include "base/map.h"
#include "base/varint.h"

enum { CL_MOST_COLUMNS = 48 };

typedef struct {
    cl_buffer bytes[CL_MOST_COLUMNS];
    int64_t last[CL_MOST_COLUMNS]; /* what cl_column_step was last given */
} cl_columns;

/* A lack of memory shows when the columns are joined. */
static inline void cl_column_count(cl_columns *columns, size_t column, uint64_t value)
{
    cl_buffer *out = &columns->bytes[column];
    if (out->capacity - out->size > CL_VARINT_MAX || cl_buffer_room(out, CL_VARINT_MAX))
        out->size = (size_t)(cl_varint_put(out->bytes + out->size, value) - out->bytes);
}

static inline void cl_column_signed(cl_columns *columns, size_t column, int64_t value)
{
    cl_column_count(columns, column, cl_zigzag(value));
}

/* A value as its difference from the one before, which wraps around at 64 bits. */
static inline void cl_column_step(cl_columns *columns, size_t column, int64_t value)
{
    cl_column_signed(columns, column, (int64_t)((uint64_t)value - (uint64_t)columns->last[column]));
    columns->last[column] = value;
}

/* 0 if it is absent, and else one more than its signed form. */
static inline void cl_column_optional(cl_columns *columns, size_t column, bool is_there,
                                      int64_t value)
{
    cl_column_count(columns, column, is_there ? cl_zigzag(value) + 1 : 0);
}

/* A column of texts, as a JSON list in the order of their first use. */
typedef struct {
    cl_buffer *list;
    cl_map numbers; /* by the caller's key for a text, its place from 1 */
} cl_text_column;

cl_text_column cl_text_column_begin(cl_columns *columns, size_t column);

/* The text's number, or 0 for NULL. One key must always stand for one text. */
uint32_t cl_text_column_number(cl_text_column *texts, uint64_t key, const char *text);

void cl_text_column_end(cl_text_column *texts);

/* Appends the first `count` columns to `out`, and empties them for the next block. */
void cl_columns_join(cl_columns *columns, size_t count, cl_buffer *out);

void cl_columns_free(cl_columns *columns);

#endif
