#include "schema/sql.h"

#include <math.h>
#include <string.h>

#include "base/vec.h"
#include "schema/vfs.h"

enum { CACHE_KIB = 512, MAX_VALUE_BYTES = 64 << 20 };

static int harden(sqlite3 *database)
{
    static const struct {
        int option;
        int value;
    } settings[] = {
        {SQLITE_DBCONFIG_DEFENSIVE, 1},
        {SQLITE_DBCONFIG_ENABLE_TRIGGER, 0},
        {SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0},
        {SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0},
    };
    for (size_t i = 0; i < CL_COUNT(settings); i++) {
        int status = sqlite3_db_config(database, settings[i].option, settings[i].value, NULL);
        if (status)
            return status;
    }
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES);
    char pragmas[128];
    sqlite3_snprintf(sizeof pragmas, pragmas,
                     "PRAGMA cell_size_check = ON; PRAGMA mmap_size = 0; PRAGMA cache_size = -%d",
                     CACHE_KIB);
    return sqlite3_exec(database, pragmas, NULL, NULL, NULL);
}

int cl_sql_open(int fd, sqlite3 **database)
{
    int status = cl_vfs_open(fd, database);
    return status ? status : harden(*database);
}

const char *cl_sql_text(sqlite3_stmt *statement, int column)
{
    const unsigned char *text = sqlite3_column_text(statement, column);
    return text ? (const char *)text : "";
}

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
    return cl_json_parsed((const char *)sqlite3_column_text(row, column));
}
