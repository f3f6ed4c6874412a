/* The least that an importer must do if it fills SQLite through SQL: unpack the logs, and insert as
 * many rows as the profile has. One thread, and no sync.
 *
 *     floor DATABASE INTERVALS DEPENDENCIES LOG... */
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/stream.h"

enum { ROWS_IN_STATEMENT = 64, INTERVAL_COLUMNS = 10, DEPENDENCY_COLUMNS = 3 };

static int unpack(const char *path, cl_error *error)
{
    cl_stream stream;
    int status = cl_stream_open(&stream, path, NULL, NULL, error);
    while (!status && cl_stream_need(&stream, 1))
        stream.at = stream.end;
    cl_stream_close(&stream);
    return status;
}

static int prepare(sqlite3 *database, const char *table, int columns, sqlite3_stmt **insert)
{
    cl_buffer sql = {0};
    cl_buffer_printf(&sql, "CREATE TABLE %s(c0", table);
    for (int column = 1; column < columns; column++)
        cl_buffer_printf(&sql, ", c%d", column);
    cl_buffer_add_text(&sql, ")");
    int status = sqlite3_exec(database, cl_buffer_text(&sql), NULL, NULL, NULL);
    sql.size = 0;
    cl_buffer_printf(&sql, "INSERT INTO %s VALUES(?", table);
    for (int value = 1; value < ROWS_IN_STATEMENT * columns; value++)
        cl_buffer_add_text(&sql, value % columns ? ",?" : "),(?");
    cl_buffer_add_text(&sql, ")");
    status = status || sqlite3_prepare_v2(database, cl_buffer_text(&sql), -1, insert, NULL);
    cl_buffer_free(&sql);
    return status;
}

static int fill(sqlite3 *database, const char *table, int columns, const char *count)
{
    sqlite3_stmt *insert = NULL;
    int status = prepare(database, table, columns, &insert);
    int64_t rows = strtoll(count, NULL, 10);
    for (int64_t row = 0; row < rows && !status; row += ROWS_IN_STATEMENT) {
        for (int value = 1; value <= ROWS_IN_STATEMENT * columns; value++)
            sqlite3_bind_int64(insert, value, row + value);
        status = sqlite3_step(insert) != SQLITE_DONE || sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
    return status;
}

int main(int count, char **words)
{
    cl_error error;
    for (int i = 4; i < count; i++) {
        if (unpack(words[i], &error)) {
            (void)fprintf(stderr, "%s\n", error.message);
            return 1;
        }
    }
    sqlite3 *database = NULL;
    int status =
        count < 4 || sqlite3_open(words[1], &database) ||
        sqlite3_exec(database, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN", NULL,
                     NULL, NULL) ||
        fill(database, "intervals", INTERVAL_COLUMNS, words[2]) ||
        fill(database, "dependencies", DEPENDENCY_COLUMNS, words[3]) ||
        sqlite3_exec(database, "COMMIT", NULL, NULL, NULL);
    if (status)
        (void)fprintf(stderr, "%s\n", sqlite3_errmsg(database));
    sqlite3_close(database);
    return status;
}
