#include "schema/metadata.h"

#include <math.h>
#include <string.h>

#include "base/map.h"
#include "schema/reader.h"
#include "schema/sql.h"

/* Each of these queries takes an owner's id as ?1 and a key as ?2, and gives the same columns. */
#define SELECT_ATTRIBUTES \
    "SELECT a.id, j.key, j.value, j.type FROM attributes a CROSS JOIN json_each(a.json) j"
#define SELECT_METADATA "SELECT interval_id, key, value, type FROM typed_metadata"

static void decode(sqlite3_stmt *row, cl_datum *datum)
{
    const char *type = cl_sql_text(row, 3);
    *datum = (cl_datum){.key = cl_sql_text(row, 1),
                        .integer = sqlite3_column_int64(row, 2),
                        .real = sqlite3_column_double(row, 2)};
    switch (sqlite3_column_type(row, 2)) {
    case SQLITE_NULL:
        datum->text = "null";
        return;
    case SQLITE_INTEGER:
        datum->type = strcmp(type, "integer") == 0 ? CL_DATUM_INTEGER : CL_DATUM_BOOLEAN;
        break;
    case SQLITE_FLOAT:
        datum->type = CL_DATUM_REAL;
        break;
    default:
        datum->type = strcmp(type, "text") == 0 ? CL_DATUM_TEXT : CL_DATUM_JSON;
    }
    datum->text = datum->type == CL_DATUM_BOOLEAN ? type : cl_sql_text(row, 2);
}

json_t *cl_datum_json(const cl_datum *datum)
{
    switch (datum->type) {
    case CL_DATUM_BOOLEAN:
        return json_boolean(datum->integer);
    case CL_DATUM_INTEGER:
        return json_integer(datum->integer);
    case CL_DATUM_REAL:
        return isfinite(datum->real) ? json_real(datum->real) : json_null();
    case CL_DATUM_TEXT:
        return cl_json_text(datum->text);
    case CL_DATUM_JSON:
        return cl_json_parsed(datum->text);
    default:
        return json_null();
    }
}

static sqlite3_stmt *ask(cl_reader *reader, const char *sql, int64_t id, const char *key,
                         cl_error *error)
{
    sqlite3_stmt *row = cl_reader_statement(reader, sql, error);
    if (row)
        sqlite3_bind_int64(row, 1, id);
    if (row && key)
        sqlite3_bind_text(row, 2, key, -1, SQLITE_TRANSIENT);
    return row;
}

static int read_first(cl_reader *reader, sqlite3_stmt *row, cl_datum *datum, cl_error *error)
{
    *datum = (cl_datum){.key = "", .text = "null"};
    int found = row ? cl_reader_step(reader, row, error) : -1;
    if (found > 0)
        decode(row, datum);
    return found;
}

static int visit_rows(cl_reader *reader, sqlite3_stmt *row, cl_datum_visitor *visit, void *context,
                      cl_error *error)
{
    cl_datum datum;
    int found;
    while ((found = read_first(reader, row, &datum, error)) > 0) {
        cl_visit verdict = visit(context, sqlite3_column_int64(row, 0), &datum);
        if (verdict != CL_CONTINUE)
            return verdict == CL_STOP ? 0 : -1;
    }
    return found;
}

const char *cl_attributes_text(cl_reader *reader, int64_t id, cl_error *error)
{
    return cl_text_get(reader, CL_TABLE_ATTRIBUTES, id, &reader->attributes, error);
}

int cl_attributes_next(cl_reader *reader, int64_t *id, cl_error *error)
{
    static const char sql[] = "SELECT id FROM attributes WHERE id > ?1 ORDER BY id LIMIT 1";
    sqlite3_stmt *row = ask(reader, sql, *id, NULL, error);
    int found = row ? cl_reader_step(reader, row, error) : -1;
    if (found > 0)
        *id = sqlite3_column_int64(row, 0);
    return found;
}

int cl_attributes_split(cl_reader *reader, int64_t id, const char *path, const char **rest,
                        const char **value, cl_error *error)
{
    static const char sql[] = "SELECT json_remove(json, ?2),"
                              " iif(json_type(json, ?2) = 'text', json_extract(json, ?2), NULL)"
                              " FROM attributes WHERE id = ?1 AND json_valid(json)";
    sqlite3_stmt *row = ask(reader, sql, id, path, error);
    int found = row ? cl_reader_step(reader, row, error) : -1;
    *rest = found > 0 ? cl_sql_text(row, 0) : "";
    *value = found > 0 ? (const char *)sqlite3_column_text(row, 1) : NULL;
    return found < 0 ? -1 : 0;
}

int cl_attribute_get(cl_reader *reader, int64_t id, const char *key, cl_datum *datum,
                     cl_error *error)
{
    static const char sql[] = SELECT_ATTRIBUTES " WHERE a.id = ?1 AND j.key = ?2";
    return read_first(reader, ask(reader, sql, id, key, error), datum, error);
}

int cl_attributes_visit(cl_reader *reader, int64_t id, cl_datum_visitor *visit, void *context,
                        cl_error *error)
{
    static const char sql[] = SELECT_ATTRIBUTES " WHERE a.id = ?1";
    return visit_rows(reader, ask(reader, sql, id, NULL, error), visit, context, error);
}

int cl_attributes_mention(cl_reader *reader, const char *text, cl_error *error)
{
    static const char sql[] = "SELECT 1 FROM attributes WHERE id > ?1 AND instr(json, ?2) LIMIT 1";
    sqlite3_stmt *row = ask(reader, sql, 0, text, error);
    return row ? cl_reader_step(reader, row, error) : -1;
}

int cl_metadata_get(cl_reader *reader, int64_t id, const char *key, cl_datum *datum,
                    cl_error *error)
{
    static const char sql[] = SELECT_METADATA " WHERE interval_id = ?1 AND key = ?2";
    return read_first(reader, ask(reader, sql, id, key, error), datum, error);
}

int cl_metadata_visit(cl_reader *reader, int64_t id, cl_datum_visitor *visit, void *context,
                      cl_error *error)
{
    static const char sql[] = SELECT_METADATA " WHERE interval_id = ?1";
    return visit_rows(reader, ask(reader, sql, id, NULL, error), visit, context, error);
}

int cl_metadata_visit_key(cl_reader *reader, const char *key, cl_datum_visitor *visit,
                          void *context, cl_error *error)
{
    static const char sql[] = SELECT_METADATA " WHERE key = ?2";
    return visit_rows(reader, ask(reader, sql, 0, key, error), visit, context, error);
}

/* Adds to a set the ids of a node's attributes in which the key is true. */
static int find_marks(cl_reader *reader, const cl_node *node, const char *key, cl_map *marks,
                      cl_error *error)
{
    /* Looking for the key in the text first spares parsing nearly every row. */
    static const char sql[] = SELECT_ATTRIBUTES " WHERE a.id BETWEEN ?1 AND ?1 | 0xffffffff"
                                                " AND instr(a.json, ?2) AND j.key = ?2 AND j.value";
    sqlite3_stmt *row = ask(reader, sql, cl_id(node->node, 1), key, error);
    int found = -1;
    while (row && (found = cl_reader_step(reader, row, error)) > 0) {
        if (cl_map_put(marks, (uint64_t)sqlite3_column_int64(row, 0), 1))
            return cl_fail_memory(error);
    }
    return found;
}

int cl_marked_visit(cl_reader *reader, const char *key, cl_interval_visitor *visit, void *context,
                    cl_error *error)
{
    cl_visit verdict = CL_CONTINUE;
    for (size_t i = 0; i < reader->profile->node_count && !verdict; i++) {
        const cl_node *node = &reader->profile->nodes[i];
        cl_map marks = {0};
        if (find_marks(reader, node, key, &marks, error))
            verdict = CL_FAILED;
        for (uint32_t index = 1; marks.count && index <= node->tracked_count && !verdict; index++) {
            cl_interval interval;
            if (cl_interval_need(reader, cl_id(node->node, index), &interval, error))
                verdict = CL_FAILED;
            else if (cl_map_get(&marks, (uint64_t)cl_attributes_id(&interval)))
                verdict = visit(context, &interval);
        }
        cl_map_free(&marks);
    }
    return verdict == CL_FAILED ? -1 : 0;
}
