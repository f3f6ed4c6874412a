#include "schema/expected.h"

#include <string.h>

#include "schema/reader.h"
#include "schema/sql.h"

enum { MAX_KIND_LIST = 4096 };

/* Compares with a statement of cl_profile_sql. The quoted lists of kinds may differ, since they
 * grow without a new version of the format. */
static bool is_same_statement(const char *expected, const char *found)
{
    while (*expected != ';') {
        bool starts_list = strncmp(expected, "'[\"", 3) == 0;
        if (*expected++ != *found++)
            return false;
        if (!starts_list)
            continue;
        size_t size = strcspn(found, "'");
        if (size > MAX_KIND_LIST)
            return false;
        found += size;
        expected += strcspn(expected, "'");
    }
    return !*found;
}

/* SQLite refuses a schema that defines a name twice, so a matching row is the one in force. */
static int check_statement(cl_reader *reader, const char *expected, cl_error *error)
{
    const char *name = expected + strlen("CREATE ");
    name += strcspn(name, " ") + 1;
    int name_size = (int)strcspn(name, " (");
    sqlite3_stmt *row =
        cl_reader_statement(reader, "SELECT sql FROM sqlite_schema WHERE name = ?", error);
    if (!row)
        return -1;
    sqlite3_bind_text(row, 1, name, name_size, SQLITE_STATIC);
    int found;
    while ((found = cl_reader_step(reader, row, error)) > 0) {
        if (is_same_statement(expected, cl_sql_text(row, 0)))
            return 0;
    }
    if (found)
        return -1;
    return cl_fail_as(error, CL_DAMAGED,
                      "%s: the profile is damaged: '%.*s' is missing or was redefined",
                      cl_reader_profile(reader)->path, name_size, name);
}

/* A table would hide the function of the same name from our views. */
static int check_functions(cl_reader *reader, cl_error *error)
{
    sqlite3_stmt *row = cl_reader_statement(
        reader, "SELECT name FROM sqlite_schema WHERE lower(name) IN ('json_each', 'json_tree')",
        error);
    int found = row ? cl_reader_step(reader, row, error) : -1;
    if (found <= 0)
        return found;
    return cl_fail_as(error, CL_DAMAGED, "%s: the profile is damaged: '%s' was redefined",
                      cl_reader_profile(reader)->path, cl_sql_text(row, 0));
}

static int check_optional(cl_reader *reader, const char *table, const char *sql, cl_error *error)
{
    sqlite3_stmt *row =
        cl_reader_statement(reader, "SELECT 1 FROM sqlite_schema WHERE lower(name) = ?", error);
    if (!row)
        return -1;
    sqlite3_bind_text(row, 1, table, -1, SQLITE_STATIC);
    int found = cl_reader_step(reader, row, error);
    return found <= 0 ? found : check_statement(reader, sql, error);
}

int cl_schema_check(cl_reader *reader, cl_error *error)
{
    const char *sql = cl_profile_sql();
    bool has_traits = cl_profile_version(cl_reader_profile(reader)) > 1;
    const char *end = has_traits ? sql + strlen(sql) : strstr(sql, CL_TRAITS_SQL);
    for (const char *at = sql; at < end; at += strcspn(at, ";") + strlen(";\n")) {
        if (check_statement(reader, at, error))
            return -1;
    }
    if (check_optional(reader, "counters", CL_COUNTERS_SQL, error) ||
        check_optional(reader, "messages", CL_MESSAGES_SQL, error) ||
        check_optional(reader, "first_come", CL_FIRST_COME_SQL, error))
        return -1;
    return check_functions(reader, error) ? -1 : 0;
}
