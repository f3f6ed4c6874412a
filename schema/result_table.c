#include "schema/result_table.h"

const char *cl_result_sql_type(const cl_result_column *column)
{
    switch (column->type) {
    case CL_STORED_REAL:
        return "REAL";
    case CL_STORED_TEXT:
    case CL_STORED_OPTIONAL_TEXT:
    case CL_STORED_WORD:
        return "TEXT";
    default:
        return "INTEGER";
    }
}

static cl_datum text_datum(const cl_result_column *column, const char *text)
{
    return (cl_datum){column->name, text ? CL_DATUM_TEXT : CL_DATUM_NULL, .text = text};
}

static cl_datum whole_datum(const cl_result_column *column, cl_datum_type type, int64_t value)
{
    return (cl_datum){column->name, type, .integer = value, .real = (double)value};
}

cl_datum cl_result_cell(const cl_result_column *column, const void *row)
{
    const void *member = (const char *)row + column->offset;
    switch (column->type) {
    case CL_STORED_REAL:
        return (cl_datum){column->name, CL_DATUM_REAL, .real = *(const double *)member};
    case CL_STORED_FLAG:
        return whole_datum(column, CL_DATUM_BOOLEAN, *(const bool *)member);
    case CL_STORED_TEXT:
    case CL_STORED_OPTIONAL_TEXT:
        return text_datum(column, *(const char *const *)member);
    case CL_STORED_WORD:
        return text_datum(column, column->words[*(const unsigned *)member]);
    default:
        break;
    }
    int64_t value = *(const int64_t *)member;
    bool is_null = value == (column->type == CL_STORED_ID ? 0 : INT64_MIN);
    return whole_datum(column, is_null ? CL_DATUM_NULL : CL_DATUM_INTEGER, value);
}

json_t *cl_row_json(const cl_result_table *table, const void *row)
{
    json_t *object = json_object();
    for (const cl_result_column *column = table->columns; column->name; column++) {
        cl_datum datum = cl_result_cell(column, row);
        if (json_object_set_new_nocheck(object, column->name, cl_datum_json(&datum))) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}
