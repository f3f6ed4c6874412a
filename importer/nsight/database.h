/* database.h: reads the rows of a foreign SQLite file, packed or not, at a cost that its size
 * bounds. Only stored columns of ordinary tables are read, so nothing that the file defines is run.
 * No message quotes the file's content. */
#ifndef CRITLINE_IMPORTER_NSIGHT_DATABASE_H
#define CRITLINE_IMPORTER_NSIGHT_DATABASE_H

#include <sqlite3.h>

#include "base/stream.h"

typedef struct {
    int fd;
    sqlite3 *connection;
    cl_progress *progress;
    int64_t size;
    int64_t pages;
    int64_t checks_left; /* these two are what the present statement may still spend */
    int64_t pages_left;
} nsight_database;

/* Whether the file starts as SQLite's do, as it is on the disk. */
bool nsight_is_unpacked(const char *path);

/* `progress` may be NULL. Close the database whether or not this succeeds, and do not move it. */
int nsight_database_open(nsight_database *database, const char *path, cl_progress *progress,
                         cl_error *error);
void nsight_database_close(nsight_database *database);

/* Whether it has a table or a view of this name. */
bool nsight_database_has(nsight_database *database, const char *table);

typedef enum {
    NSIGHT_SCAN_WHOLE,
    NSIGHT_SCAN_ABSENT,
    NSIGHT_SCAN_NO_TABLE, /* it is a view or a virtual table */
    NSIGHT_SCAN_LACKS_COLUMN,
    NSIGHT_SCAN_DAMAGED, /* some rows may have been visited */
    NSIGHT_SCAN_NO_MEMORY,
} nsight_scan_result;

/* Returns 0, or -1 if there is no memory. */
typedef int nsight_visitor(void *context, sqlite3_stmt *row);

/* Visits each row, in the stored order. `columns` are names with a space between them. The table
 * must have the first `needed` of them, and any other that it lacks is NULL. */
nsight_scan_result nsight_database_scan(nsight_database *database, const char *table,
                                        const char *columns, int needed, nsight_visitor *visit,
                                        void *context);

/* For a column that is NULL, or holds no integer. */
#define NSIGHT_NONE INT64_MIN

static inline int64_t nsight_integer(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_INTEGER ? sqlite3_column_int64(row, column)
                                                              : NSIGHT_NONE;
}

/* NULL unless the column holds text. */
static inline const char *nsight_text(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_TEXT
               ? (const char *)sqlite3_column_text(row, column)
               : NULL;
}

#endif
