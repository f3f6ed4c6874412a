/* store.h: the daemon's own database, of what people add: see docs/sharing.md.
 * Any thread may use it, one at a time, and so may several daemons. The file is made at the first
 * write, so that only looking at a run leaves nothing behind. */
#ifndef CRITLINE_SERVER_STORE_STORE_H
#define CRITLINE_SERVER_STORE_STORE_H

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/folders.h"

/* SQL for the seconds since 1970. SQLite has unixepoch() only from 3.38. */
#define CL_SQL_NOW "CAST(strftime('%s', 'now') AS INTEGER)"

typedef struct cl_store cl_store;

/* Refuses a file that is not such a database, or is from a newer critline. */
int cl_store_open(const char *path, cl_store **store, cl_error *error);

/* The same, but as a copy in memory, so that the file never changes. It need not exist. */
int cl_store_open_copy(const char *path, cl_store **store, cl_error *error);

/* Where the database is, outside a library and unless the user names another. */
cl_file_path cl_store_usual_path(void);

/* Accepts NULL. */
void cl_store_close(cl_store *store);

/* Where the database is, or will be once something is stored. */
const char *cl_store_path(const cl_store *store);

/* Starts a transaction, which cl_store_end must end. NULL on failure. */
sqlite3 *cl_store_begin(cl_store *store, bool to_write, cl_error *error);

/* Commits if `status` is 0, after which the change is on disk; else rolls back and gives -1. */
int cl_store_end(cl_store *store, int status, cl_error *error);

/* Inside a transaction: a statement that the store owns until its end. `types` has a letter for
 * each further argument: `i` for an int64_t, `t` for a text or NULL. The statement need not use
 * them all. NULL on failure, with CL_BUSY if another process has held the file for too long. */
sqlite3_stmt *cl_store_query(cl_store *store, cl_error *error, const char *sql, const char *types,
                             ...);

/* Inside a transaction: the id of the row that was last inserted. */
int64_t cl_store_last_id(const cl_store *store);

/* Returns 1 for a row, 0 at the end, or -1, as it does for a NULL statement. */
int cl_store_step(cl_store *store, sqlite3_stmt *statement, cl_error *error);

#endif
