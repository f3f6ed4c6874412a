#include "analysis/machine/machine.h"

static json_t *list_processors(cl_reader *reader, cl_error *error)
{
    sqlite3_stmt *row = cl_reader_statement(
        reader,
        "SELECT g.name, count(*) FROM tracks t JOIN tracks g ON g.id = t.parent_id"
        " WHERE t.kind IN ('processor', 'device') GROUP BY 1 ORDER BY min(g.id & 0xffffffff), 1",
        error);
    json_t *list = json_array();
    int found = -1;
    while (row && (found = cl_reader_step(reader, row, error)) > 0) {
        json_t *name = cl_json_text((const char *)sqlite3_column_text(row, 0));
        json_int_t count = sqlite3_column_int64(row, 1);
        if (json_array_append_new(list, json_pack("{sosI}", "name", name, "count", count))) {
            found = cl_fail_memory(error);
            break;
        }
    }
    if (found)
        json_decref(list);
    return found ? NULL : list;
}

json_t *cl_machine_json(cl_reader *reader, cl_error *error)
{
    sqlite3_stmt *row =
        cl_reader_statement(reader, "SELECT count(*), count(DISTINCT host) FROM nodes", error);
    if (!row || cl_reader_step(reader, row, error) < 0)
        return NULL;
    json_int_t nodes = sqlite3_column_int64(row, 0);
    json_int_t hosts = sqlite3_column_int64(row, 1);
    return json_pack("{sIsIso}", "nodes", nodes, "hosts", hosts, "processors",
                     list_processors(reader, error));
}
