/* bulk.h: a new database file whose large tables are loaded as pages. It goes through three stages.
 * 1. Any threads load rows into `trees` (load.h).
 * 2. After cl_bulk_seal, one thread adds the rest through SQL.
 * 3. cl_bulk_publish syncs the file and gives it its name. Until then nothing is at that path. */
#ifndef CRITLINE_SCHEMA_BTREE_BULK_H
#define CRITLINE_SCHEMA_BTREE_BULK_H

#include <sqlite3.h>

#include "base/file.h"
#include "schema/btree/load.h"

typedef struct {
    int application_id;
    int version;
    const char *sql;              /* creates the empty tables */
    const cl_table_shape *shapes; /* of those that are loaded as pages; they outlive the file */
    size_t shape_count;
} cl_bulk_layout;

typedef struct {
    cl_draft draft;
    cl_pages pages;
    cl_tree *trees; /* one for each shape */
    size_t tree_count;
    sqlite3 *database;   /* NULL until the file is sealed */
    uint64_t sql_digest; /* of the statements so far and their values, in order */
    const char *last_sql;
    sqlite3_stmt *last_statement;
} cl_bulk_file;

/* Call cl_bulk_close whether or not this succeeds. The file must not move in memory. */
int cl_bulk_open(cl_bulk_file *file, const char *path, const cl_bulk_layout *layout,
                 cl_error *error);

/* Deletes the file unless it was published. */
void cl_bulk_close(cl_bulk_file *file);

/* Every load must have ended. A file that has no keyed table, and needs no SQL, is then whole. */
int cl_bulk_finish_trees(cl_bulk_file *file, cl_error *error);

/* Finishes the trees, and opens the file for SQL. */
int cl_bulk_seal(cl_bulk_file *file, cl_error *error);

/* Runs one statement. It stays prepared while `sql` has the same address, so pass a literal.
 * `types` has a letter for each further argument: `i` for an int64_t or CL_NULL, `r` for a double,
 * `t` for a text or NULL. */
int cl_bulk_run(cl_bulk_file *file, cl_error *error, const char *sql, const char *types, ...);

/* A hash of all that the file holds so far. It does not depend on how the rows were split into
 * loads, nor on where their pages lie. */
uint64_t cl_bulk_digest(const cl_bulk_file *file);

int cl_bulk_publish(cl_bulk_file *file, cl_error *error);

#endif
