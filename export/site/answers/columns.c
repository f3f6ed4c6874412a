#include "export/site/answers/columns.h"

#include <assert.h>

#include "base/json.h"

cl_text_column cl_text_column_begin(cl_columns *columns, size_t column)
{
    cl_buffer_add_text(&columns->bytes[column], "[");
    return (cl_text_column){.list = &columns->bytes[column]};
}

uint32_t cl_text_column_number(cl_text_column *texts, uint64_t key, const char *text)
{
    uint32_t number = text ? cl_map_get(&texts->numbers, key) : 0;
    if (number || !text)
        return number;
    number = (uint32_t)texts->numbers.count + 1;
    cl_json_add_text(texts->list, number > 1 ? "," : "", text);
    texts->list->failed |= cl_map_put(&texts->numbers, key, number) != 0;
    return number;
}

void cl_text_column_end(cl_text_column *texts)
{
    cl_buffer_add_text(texts->list, "]");
    cl_map_free(&texts->numbers);
}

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
