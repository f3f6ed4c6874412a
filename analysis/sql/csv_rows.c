#include "analysis/sql/csv_rows.h"

#include "base/csv.h"

void cl_blob_add_hex(cl_buffer *out, sqlite3_stmt *row, int column)
{
    static const char digits[] = "0123456789abcdef";
    const uint8_t *bytes = sqlite3_column_blob(row, column);
    int size = sqlite3_column_bytes(row, column);
    for (int i = 0; bytes && i < size; i++)
        cl_buffer_add(out, (char[]){digits[bytes[i] >> 4], digits[bytes[i] & 15]}, 2);
}

static void add_cell(cl_buffer *out, sqlite3_stmt *row, int column)
{
    int type = sqlite3_column_type(row, column);
    if (type == SQLITE_INTEGER) {
        cl_buffer_add_integer(out, sqlite3_column_int64(row, column));
    } else if (type == SQLITE_FLOAT) {
        cl_csv_add_real(out, sqlite3_column_double(row, column));
    } else if (type == SQLITE_BLOB) {
        cl_buffer_add_text(out, "\"");
        cl_blob_add_hex(out, row, column);
        cl_buffer_add_text(out, "\"");
    } else if (type == SQLITE_TEXT) {
        const char *text = (const char *)sqlite3_column_text(row, column);
        if (text)
            cl_csv_add_bytes(out, text, (size_t)sqlite3_column_bytes(row, column));
        out->failed |= !text;
    } else if (sqlite3_column_count(row) == 1) {
        /* Readers skip an empty line, and the row would be lost. */
        cl_csv_add_text(out, "");
    }
}

void cl_csv_add_heading(cl_buffer *out, sqlite3_stmt *statement)
{
    int count = sqlite3_column_count(statement);
    for (int i = 0; i < count; i++) {
        const char *name = sqlite3_column_name(statement, i);
        out->failed |= !name;
        cl_csv_add_text(out, name ? name : "");
        cl_buffer_add_text(out, i + 1 < count ? "," : "\r\n");
    }
}

void cl_csv_add_row(cl_buffer *out, sqlite3_stmt *row, int64_t most)
{
    int count = sqlite3_column_count(row);
    for (int i = 0; i < count && (int64_t)out->size <= most; i++) {
        add_cell(out, row, i);
        cl_buffer_add_text(out, i + 1 < count ? "," : "\r\n");
    }
}
