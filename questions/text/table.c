#include "questions/text/table.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/vec.h"
#include "schema/model.h"

enum { GAP = 2, BATCH_BYTES = 1 << 20 };

/* Counts characters, of valid UTF-8. */
static size_t width_of(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += (*text & 0xC0) != 0x80;
    return width;
}

static void print_cell(const cl_text_table *table, size_t column, const char *text)
{
    int padding = (int)(table->widths[column] - width_of(text));
    bool is_last = !table->columns[column + 1].heading;
    bool is_right = table->columns[column].form != CL_AS_TEXT;
    if (*text || !is_last)
        printf("%*s%s", GAP + (is_right ? padding : 0), "", text);
    if (is_last)
        putchar('\n');
    else if (!is_right)
        printf("%*s", padding, "");
}

static void print_batch(cl_text_table *table)
{
    for (size_t column = 0; !table->has_heading && table->columns[column].heading; column++) {
        const char *heading = table->columns[column].heading;
        table->widths[column] = CL_MAX(table->widths[column], width_of(heading));
        print_cell(table, column, heading);
    }
    table->has_heading = true;
    size_t column = 0;
    for (size_t at = 0; at < table->cells.size;) {
        const char *text = (const char *)table->cells.bytes + at;
        print_cell(table, column, text);
        column = table->columns[column + 1].heading ? column + 1 : 0;
        at += strlen(text) + 1;
    }
    table->cells.size = 0;
}

void cl_table_cell(cl_text_table *table, const char *format, ...)
{
    char *raw = NULL;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&raw, format, arguments);
    va_end(arguments);
    size_t start = table->cells.size;
    if (size >= 0) {
        cl_text_add_printable(&table->cells, raw);
        cl_buffer_add(&table->cells, "", 1);
        free(raw);
    }
    table->cells.failed |= size < 0;
    if (table->cells.failed)
        return;
    size_t *width = &table->widths[table->column++];
    *width = CL_MAX(*width, width_of((const char *)table->cells.bytes + start));
    if (table->columns[table->column].heading)
        return;
    table->column = 0;
    if (table->cells.size >= BATCH_BYTES)
        print_batch(table);
}

void cl_table_duration(cl_text_table *table, int64_t ns)
{
    cl_table_cell(table, "%s", cl_duration_text(ns).text);
}

void cl_table_share(cl_text_table *table, int64_t part, int64_t whole)
{
    cl_table_cell(table, "%s", cl_share_text(part, whole).text);
}

static cl_short_text number_text(const cl_column *column, const json_t *object)
{
    int64_t value = cl_member_integer(object, column->key);
    cl_short_text plain;
    switch (column->form) {
    case CL_AS_DURATION:
        return cl_duration_text(value);
    case CL_AS_LENGTH:
        return cl_duration_text(value - cl_member_integer(object, "start_ns"));
    case CL_AS_MOMENT:
        return cl_moment_text(value);
    case CL_AS_SIZE:
        return cl_size_text(value);
    default:
        (void)snprintf(plain.text, sizeof plain.text, "%" PRId64, value);
        return plain;
    }
}

void cl_table_members(cl_text_table *table, const json_t *object)
{
    for (const cl_column *column = &table->columns[table->column]; column->key; column++) {
        if (column->form == CL_AS_TEXT)
            cl_table_cell(table, "%s", cl_member_text(object, column->key));
        else
            cl_table_cell(table, "%s", number_text(column, object).text);
    }
}

int cl_table_end(cl_text_table *table, cl_error *error)
{
    bool failed = table->cells.failed;
    if (!failed && table->cells.size)
        print_batch(table);
    cl_buffer_free(&table->cells);
    return failed ? cl_fail_memory(error) : 0;
}

int cl_print_rows(const cl_column *columns, const json_t *rows, size_t most, cl_error *error)
{
    cl_text_table table = {.columns = columns};
    for (size_t i = 0; i < CL_MIN(json_array_size(rows), most); i++)
        cl_table_members(&table, json_array_get(rows, i));
    return cl_table_end(&table, error);
}

int64_t cl_member_integer(const json_t *object, const char *key)
{
    int64_t value = json_integer_value(json_object_get(object, key));
    return CL_MAX(CL_MIN(value, 8 * CL_MAX_TIME), -8 * CL_MAX_TIME);
}

const char *cl_member_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

cl_short_text cl_share_text(int64_t part, int64_t whole)
{
    double percent = whole ? 100.0 * (double)part / (double)whole : 0;
    if (percent > 0 && percent < 0.05)
        return (cl_short_text){"<0.1%"};
    if (part < whole && percent >= 99.95)
        return (cl_short_text){">99.9%"};
    cl_short_text result;
    (void)snprintf(result.text, sizeof result.text, "%.1f%%", percent);
    return result;
}
