#include "schema/result_layout.h"

#include <assert.h>
#include <string.h>
#include <xxhash.h>

static const cl_result_column fact_columns[] = {
    {"interval_id", CL_ID_AT(cl_fact, interval_id)},
    {"value", CL_INTEGER_AT(cl_fact, value)},
    {0},
};

const cl_result_table cl_fact_table = {"facts", NULL, fact_columns, true};

size_t cl_result_place(const cl_result_layout *layout, const cl_result_table *table)
{
    size_t place = 0;
    while (place < layout->table_count && layout->tables[place] != table)
        place++;
    assert(place < layout->table_count);
    return place;
}

size_t cl_result_width(const cl_result_table *table)
{
    size_t count = 0;
    for (; table->columns[count].name; count++)
        assert(table->columns[count].offset + sizeof(int64_t) <= sizeof(cl_any_row));
    assert(count <= CL_MAX_RESULT_COLUMNS);
    return count + !table->is_keyed;
}

static void add_table_sql(cl_buffer *sql, const cl_result_table *table)
{
    cl_buffer_printf(sql, "CREATE TABLE packed_%s(\"%s\" INTEGER PRIMARY KEY", table->name,
                     table->is_keyed ? table->columns->name : "row_number");
    for (const cl_result_column *column = table->columns + table->is_keyed; column->name; column++)
        cl_buffer_printf(sql, ", \"%s\" INTEGER", column->name);
    cl_buffer_add_text(sql, ");\n");
}

static void add_column_sql(cl_buffer *sql, const cl_result_column *column)
{
    if (column->type == CL_STORED_WORD) {
        cl_buffer_printf(sql, "CASE p.\"%s\"", column->name);
        for (size_t i = 0; i < column->word_count; i++) {
            if (column->words[i])
                cl_buffer_printf(sql, " WHEN %zu THEN '%s'", i, column->words[i]);
        }
        cl_buffer_add_text(sql, " END AS ");
    } else if (strcmp(cl_result_sql_type(column), "INTEGER") != 0) {
        cl_buffer_printf(sql, "(SELECT CAST(text AS %s) FROM packed_texts WHERE id = p.\"%s\") AS ",
                         cl_result_sql_type(column), column->name);
    }
    cl_buffer_printf(sql, "\"%s\"", column->name);
}

static void add_view_sql(cl_buffer *sql, const cl_result_table *table)
{
    cl_buffer_printf(sql, "CREATE VIEW %s AS SELECT ", table->name);
    for (const cl_result_column *column = table->columns; column->name; column++) {
        cl_buffer_add_text(sql, column == table->columns ? "" : ", ");
        add_column_sql(sql, column);
    }
    cl_buffer_printf(sql, " FROM packed_%s p;\n", table->name);
}

uint64_t cl_result_add_sql(cl_buffer *sql, const cl_result_layout *layout)
{
    for (size_t i = 0; i < layout->table_count; i++)
        add_table_sql(sql, layout->tables[i]);
    cl_buffer_add_text(sql, "CREATE TABLE packed_texts(id INTEGER PRIMARY KEY, text TEXT);\n");
    for (size_t i = 0; i < layout->table_count; i++)
        add_view_sql(sql, layout->tables[i]);
    if (layout->fact)
        cl_buffer_printf(sql,
                         "CREATE VIEW named_facts AS SELECT interval_id, '%s' AS key, value"
                         " FROM facts;\n",
                         layout->fact);
    cl_buffer_printf(sql, "CREATE VIEW stamp AS SELECT '%s' AS stamp;\n", layout->stamp);
    return XXH3_64bits(sql->bytes, sql->size) | 1;
}
