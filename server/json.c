#include "server/json.h"

#include <math.h>

json_t *cl_json_column(sqlite3_stmt *row, int column)
{
    int type = sqlite3_column_type(row, column);
    if (type == SQLITE_INTEGER)
        return json_integer(sqlite3_column_int64(row, column));
    if (type != SQLITE_FLOAT)
        return cl_json_text((const char *)sqlite3_column_text(row, column));
    double value = sqlite3_column_double(row, column);
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *cl_json_parsed_column(sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    json_t *tree = text ? json_loads(text, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL) : NULL;
    return tree ? tree : cl_json_text(text);
}

json_t *cl_json_rows(cl_request *request, const char *sql, cl_row_converter *convert)
{
    sqlite3_stmt *row = cl_reader_statement(request->reader, sql, &request->error);
    json_t *array = row ? json_array() : NULL;
    while (array) {
        int found = cl_reader_step(request->reader, row, &request->error);
        if (found == 0)
            return array;
        if (found < 0 || json_array_append_new(array, convert(request, row)))
            break;
    }
    json_decref(array);
    return NULL;
}

int cl_json_answer(cl_request *request, json_t *tree)
{
    int result = cl_json_add_tree(&request->body, tree);
    json_decref(tree);
    if (result && !request->error.message[0])
        cl_error_set_memory(&request->error);
    return result;
}

void cl_json_add_column(cl_buffer *out, const char *before, sqlite3_stmt *row, int column)
{
    if (sqlite3_column_type(row, column) == SQLITE_INTEGER)
        cl_json_add_integer(out, before, sqlite3_column_int64(row, column));
    else
        cl_json_add_text(out, before, (const char *)sqlite3_column_text(row, column));
}
