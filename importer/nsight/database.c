#include "importer/nsight/database.h"

#include <assert.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/vec.h"
#include "schema/sql.h"
#include "schema/sqlite_header.h"
#include "schema/vfs.h"

enum {
    STEPS_PER_CHECK = 256,
    SCHEMA_CHECKS = 256, /* a real schema is read in a few thousand steps */
    LONGEST_DEFINITION = 64 << 10,
    LONGEST_VALUE = 64 << 20,
    SMALLEST_PAGE = 512,
    MOST_COLUMNS = 32,
};

/* A scan fetches each page about once. In a damaged file, pages may be linked in a ring. */
static int is_overspent(void *context)
{
    nsight_database *database = context;
    int hits = 0;
    int misses = 0;
    int unused;
    sqlite3_db_status(database->connection, SQLITE_DBSTATUS_CACHE_HIT, &hits, &unused, true);
    sqlite3_db_status(database->connection, SQLITE_DBSTATUS_CACHE_MISS, &misses, &unused, true);
    database->pages_left -= (int64_t)hits + misses;
    return database->pages_left < 0 || --database->checks_left < 0 ||
           cl_progress_cancelled(database->progress);
}

static void allow(nsight_database *database, int64_t checks)
{
    enum { FETCHES_PER_PAGE = 4, SPARE_FETCHES = 256 };
    database->checks_left = checks;
    database->pages_left = FETCHES_PER_PAGE * database->pages + SPARE_FETCHES;
}

bool nsight_is_unpacked(const char *path)
{
    uint8_t header[CL_SQLITE_HEADER_SIZE];
    return cl_sqlite_header_read(path, header);
}

/* SQLite needs to seek, so a packed file is unpacked into one that has no name. */
static int unpack(nsight_database *database, const char *path, cl_error *error)
{
    database->fd = cl_memory_spill_file();
    if (database->fd < 0)
        return cl_fail_errno(error, "no temporary file can be made to unpack it");
    cl_stream stream;
    int status = cl_stream_open(&stream, path, NULL, NULL, error);
    while (!status && cl_stream_need(&stream, 1)) {
        if (cl_write_at(database->fd, stream.at, cl_stream_left(&stream),
                        cl_stream_offset(&stream)))
            status = cl_fail_errno(error, "it cannot be unpacked into a temporary file");
        stream.at = stream.end;
        status = status ? status : cl_progress_check(database->progress, error);
    }
    if (!status && cl_stream_problem(&stream))
        status = cl_fail_as(error, cl_stream_is_bomb(&stream) ? CL_TOO_LARGE : CL_DAMAGED, "%s",
                            cl_stream_problem(&stream));
    cl_stream_close(&stream);
    return status;
}

static int connect_safely(nsight_database *database)
{
    int status = cl_vfs_open(database->fd, &database->connection);
    if (status)
        return status;
    sqlite3 *connection = database->connection;
    allow(database, SCHEMA_CHECKS);
    sqlite3_progress_handler(connection, STEPS_PER_CHECK, is_overspent, database);
    sqlite3_limit(connection, SQLITE_LIMIT_LENGTH, LONGEST_DEFINITION);
    if ((status = sqlite3_db_config(connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL)) ||
        (status = sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL)) ||
        (status = sqlite3_drop_modules(connection, NULL)) || (status = cl_sql_harden(connection)))
        return status;
    status = sqlite3_exec(connection, "SELECT 1 FROM sqlite_schema LIMIT 1", NULL, NULL, NULL);
    sqlite3_limit(connection, SQLITE_LIMIT_LENGTH, LONGEST_VALUE);
    return status;
}

int nsight_database_open(nsight_database *database, const char *path, cl_progress *progress,
                         cl_error *error)
{
    *database = (nsight_database){.fd = -1, .progress = progress};
    if (nsight_is_unpacked(path))
        database->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    else if (unpack(database, path, error))
        return -1;
    struct stat file;
    uint8_t header[CL_SQLITE_HEADER_SIZE];
    if (database->fd < 0 || fstat(database->fd, &file))
        return cl_fail_errno(error, "it cannot be read");
    if (cl_read_at(database->fd, header, sizeof header, 0))
        return cl_fail_as(error, CL_DAMAGED, "an SQLite database that is cut short");
    database->size = file.st_size;
    database->pages = file.st_size / CL_MAX(cl_sqlite_page_size(header), SMALLEST_PAGE);
    int status = connect_safely(database);
    if (status == SQLITE_NOMEM)
        return cl_fail_memory(error);
    if (cl_progress_check(progress, error))
        return -1;
    return status ? cl_fail_as(error, CL_DAMAGED, "an SQLite database that is damaged or cut short")
                  : 0;
}

void nsight_database_close(nsight_database *database)
{
    sqlite3_close(database->connection);
    if (database->fd >= 0)
        close(database->fd);
    *database = (nsight_database){.fd = -1};
}

static int prepare(nsight_database *database, const char *sql, sqlite3_stmt **statement)
{
    *statement = NULL;
    return sql ? sqlite3_prepare_v2(database->connection, sql, -1, statement, NULL) : SQLITE_NOMEM;
}

/* Returns NSIGHT_SCAN_WHOLE for an ordinary table. Nothing else has pages of its own. */
static nsight_scan_result look_for(nsight_database *database, const char *table)
{
    sqlite3_stmt *query;
    allow(database, SCHEMA_CHECKS);
    int status = prepare(database,
                         "SELECT rootpage > 0 FROM sqlite_schema"
                         " WHERE type IN ('table', 'view') AND name = ? COLLATE NOCASE",
                         &query);
    if (!status) {
        sqlite3_bind_text(query, 1, table, -1, SQLITE_STATIC);
        status = sqlite3_step(query);
    }
    bool is_ordinary = status == SQLITE_ROW && sqlite3_column_int(query, 0);
    sqlite3_finalize(query);
    if (status == SQLITE_ROW)
        return is_ordinary ? NSIGHT_SCAN_WHOLE : NSIGHT_SCAN_NO_TABLE;
    if (status == SQLITE_DONE)
        return NSIGHT_SCAN_ABSENT;
    return status == SQLITE_NOMEM ? NSIGHT_SCAN_NO_MEMORY : NSIGHT_SCAN_DAMAGED;
}

bool nsight_database_has(nsight_database *database, const char *table)
{
    nsight_scan_result found = look_for(database, table);
    return found == NSIGHT_SCAN_WHOLE || found == NSIGHT_SCAN_NO_TABLE;
}

/* The pragma leaves out computed columns, so those count as missing. */
static bool is_stored(sqlite3_stmt *listing, const char *column, int length)
{
    sqlite3_reset(listing);
    while (sqlite3_step(listing) == SQLITE_ROW) {
        const char *name = cl_sql_text(listing, 1);
        if (sqlite3_strnicmp(name, column, length) == 0 && !name[length])
            return true;
    }
    return false;
}

/* Returns whether the table has the needed columns. */
static bool write_query(sqlite3_stmt *listing, const char *table, const char *columns, int needed,
                        cl_buffer *sql)
{
    for (int place = 0; *columns; place++) {
        assert(place < MOST_COLUMNS);
        int length = (int)strcspn(columns, " ");
        cl_buffer_add_text(sql, place ? ", " : "SELECT ");
        if (is_stored(listing, columns, length))
            cl_buffer_printf(sql, "[%.*s]", length, columns);
        else if (place >= needed)
            cl_buffer_add_text(sql, "NULL");
        else
            return false;
        columns += length + (columns[length] == ' ');
    }
    cl_buffer_printf(sql, " FROM %s NOT INDEXED", table);
    return true;
}

static nsight_scan_result prepare_scan(nsight_database *database, const char *table,
                                       const char *columns, int needed, sqlite3_stmt **query)
{
    cl_buffer sql = {0};
    sqlite3_stmt *listing;
    cl_buffer_printf(&sql, "PRAGMA table_info(%s)", table);
    int status = prepare(database, cl_buffer_text(&sql), &listing);
    sql.size = 0;
    bool is_complete = status || write_query(listing, table, columns, needed, &sql);
    sqlite3_finalize(listing);
    if (!status && is_complete)
        status = prepare(database, cl_buffer_text(&sql), query);
    cl_buffer_free(&sql);
    if (status)
        return status == SQLITE_NOMEM ? NSIGHT_SCAN_NO_MEMORY : NSIGHT_SCAN_NO_TABLE;
    return is_complete ? NSIGHT_SCAN_WHOLE : NSIGHT_SCAN_LACKS_COLUMN;
}

nsight_scan_result nsight_database_scan(nsight_database *database, const char *table,
                                        const char *columns, int needed, nsight_visitor *visit,
                                        void *context)
{
    sqlite3_stmt *query = NULL;
    nsight_scan_result result = look_for(database, table);
    if (result || (result = prepare_scan(database, table, columns, needed, &query)))
        return result;
    allow(database, INT64_MAX);
    int status;
    while ((status = sqlite3_step(query)) == SQLITE_ROW && !visit(context, query))
        continue;
    sqlite3_finalize(query);
    if (status == SQLITE_ROW || status == SQLITE_NOMEM)
        return NSIGHT_SCAN_NO_MEMORY;
    return status == SQLITE_DONE ? NSIGHT_SCAN_WHOLE : NSIGHT_SCAN_DAMAGED;
}
