/* reader.h: the inside of a profile and of a reader, for the files of schema/ that read. */
#ifndef CRITLINE_SCHEMA_READER_H
#define CRITLINE_SCHEMA_READER_H

#include "base/vec.h"
#include "schema/btree/cursor.h"
#include "schema/profile.h"
#include "schema/tables.h"

struct cl_profile_file {
    cl_page_file pages;
    uint32_t roots[CL_TABLE_COUNT];
    CL_VEC(cl_node) nodes;
};

typedef struct {
    const char *sql;
    sqlite3_stmt *statement;
} cl_prepared;

struct cl_reader {
    const cl_profile *profile;
    sqlite3 *database;
    CL_VEC(cl_prepared) statements;
    cl_cursor cursors[CL_TABLE_COUNT];
    int64_t steps_left; /* of the statement that is running */
    cl_buffer name;
    int64_t name_id; /* of `name`, or 0 */
};

/* Decodes the row that a cursor on `intervals` is at. False if no import could have written it. */
bool cl_interval_decode(const int64_t *values, cl_interval *interval);

/* Appends the bytes in row `id` of a table of blobs. Returns 1, 0 if there is no such row, or -1.
 */
int cl_blob_get(cl_reader *reader, cl_table table, int64_t id, cl_buffer *out, cl_error *error);

/* Appends a stored tile. Returns 1, 0 if it is not stored, or -1. */
int cl_stored_tile_get(cl_reader *reader, int64_t owner, int view, int level, int64_t index,
                       cl_buffer *out, cl_error *error);

#endif
