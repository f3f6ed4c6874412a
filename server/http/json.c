#include "server/http/json.h"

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

json_t *cl_json_input(cl_request *request)
{
    json_error_t problem;
    const char *text = cl_buffer_text(&request->input);
    json_t *tree = json_loadb(text, request->input.size, JSON_REJECT_DUPLICATES, &problem);
    if (json_is_object(tree))
        return tree;
    (void)cl_refuse(request, CL_BAD_PARAMETER, "the body must be a JSON object%s%s",
                    tree ? "" : ": ", tree ? "" : problem.text);
    json_decref(tree);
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
