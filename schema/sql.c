#include "schema/sql.h"

#include <math.h>

#include "base/vec.h"
#include "schema/reader.h"
#include "schema/vfs.h"

enum { CACHE_KIB = 512, MAX_VALUE_BYTES = 64 << 20 };

/* The oldest SQLite that works, as in configure.ac, and the first that has JSON by default. */
enum { OLDEST_VERSION = 3034000, VERSION_WITH_JSON = 3038000 };

int cl_sql_check_library(cl_error *error)
{
    if (sqlite3_libversion_number() >= VERSION_WITH_JSON)
        return 0;
    if (sqlite3_libversion_number() < OLDEST_VERSION)
        return cl_fail(error,
                       "this system has SQLite %s, and critline needs 3.34 or later: "
                       "copy a static critline here ('./bootstrap static' builds one)",
                       sqlite3_libversion());
    sqlite3 *database = NULL;
    bool lacks_json = !sqlite3_open(":memory:", &database) &&
                      sqlite3_exec(database, "SELECT json(1)", NULL, NULL, NULL) == SQLITE_ERROR;
    sqlite3_close(database);
    if (lacks_json)
        return cl_fail(error,
                       "this system's SQLite %s was built without its JSON functions: "
                       "copy a static critline here ('./bootstrap static' builds one)",
                       sqlite3_libversion());
    return 0;
}

int cl_sql_harden(sqlite3 *database)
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

int cl_profile_connect(const cl_profile *profile, sqlite3 **database, cl_error *error)
{
    bool failed = cl_vfs_open(profile->file->pages.fd, database) || cl_sql_harden(*database);
    /* The connection has now read the schema, which must be the one that was checked. */
    if (cl_profile_check_unchanged(profile, error))
        return -1;
    return failed ? cl_sql_fail(profile, *database, error) : 0;
}

/* Our statements are sound, so one that fails for no outside reason has met a damaged file. */
int cl_sql_fail(const cl_profile *profile, sqlite3 *database, cl_error *error)
{
    int status = sqlite3_errcode(database);
    bool is_damage = status != SQLITE_NOMEM && status != SQLITE_IOERR && status != SQLITE_FULL &&
                     status != SQLITE_CANTOPEN;
    return cl_fail_as(error, is_damage ? CL_DAMAGED : CL_INTERNAL_ERROR, "%s: %s", profile->path,
                      sqlite3_errmsg(database));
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
