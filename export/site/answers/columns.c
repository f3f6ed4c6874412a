#include "export/site/answers/columns.h"

#include <assert.h>

void cl_columns_join(cl_columns *columns, size_t count, cl_buffer *out)
{
    assert(count <= CL_MOST_COLUMNS);
    cl_buffer_add_varint(out, count);
    for (size_t i = 0; i < count; i++)
        cl_buffer_add_varint(out, columns->bytes[i].size);
    for (size_t i = 0; i < count; i++) {
        cl_buffer *column = &columns->bytes[i];
        if (column->size)
            cl_buffer_add(out, column->bytes, column->size);
        out->failed |= column->failed;
        column->size = 0;
        columns->last[i] = 0;
    }
}

void cl_columns_free(cl_columns *columns)
{
    for (size_t i = 0; i < CL_MOST_COLUMNS; i++)
        cl_buffer_free(&columns->bytes[i]);
}
