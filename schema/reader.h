/* reader.h: the inside of a profile and of a reader, for the files of schema/ that read.
 * Nothing outside includes it: others use the typed functions of rows.h, tracks.h and metadata.h.
 */
#ifndef CRITLINE_SCHEMA_READER_H
#define CRITLINE_SCHEMA_READER_H

#include <stdatomic.h>

#include "base/vec.h"
#include "schema/btree/cursor.h"
#include "schema/changes.h"
#include "schema/profile.h"
#include "schema/sql.h"
#include "schema/tables.h"

struct cl_profile_file {
    cl_page_file pages;
    cl_file_state opened; /* before any table was read */
    atomic_bool has_changed;
    uint32_t roots[CL_TABLE_COUNT];
    CL_VEC(cl_node) nodes;
    CL_VEC(cl_warning_row) warnings;
};

typedef struct {
    const char *sql;
    sqlite3_stmt *statement;
} cl_prepared;

/* The text that was last read from a table, and the id of its row. */
typedef struct {
    int64_t id;
    cl_buffer text;
} cl_kept_text;

/* Where cl_track_next last stopped. */
typedef struct {
    sqlite3_stmt *statement; /* NULL if it is on no row */
    int64_t id;
    const char *kind;
} cl_track_scan;

struct cl_reader {
    const cl_profile *profile;
    sqlite3 *database;
    CL_VEC(cl_prepared) statements;
    cl_cursor cursors[CL_TABLE_COUNT];
    int64_t steps_left; /* of the statement that is running */
    cl_kept_text name;
    cl_kept_text attributes;
    cl_kept_text parent_name;
    cl_track_scan track_scan;
};

static inline uint32_t cl_profile_version(const cl_profile *profile)
{
    return cl_get32(profile->file->opened.header + CL_HEADER_USER_VERSION);
}

/* For a profile that is being opened. Copies the texts. */
int cl_profile_add_warning(cl_profile *profile, const char *code, int64_t count,
                           const char *message, cl_error *error);

/* The statement for `sql`, prepared once for each reader, reset and with no bindings. `sql` must be
 * a literal: its address is the key. The reader owns the statement. NULL on failure.
 * A user may add indexes, so a query whose order matters must state it. */
sqlite3_stmt *cl_reader_statement(cl_reader *reader, const char *sql, cl_error *error);

/* sqlite3_step: returns 1 for a row, 0 at the end, or -1. A statement fails once it has done
 * more work than a sound file of this size could ask for. */
int cl_reader_step(cl_reader *reader, sqlite3_stmt *statement, cl_error *error);

/* Runs a statement whose one parameter is `id`, as far as its first row. Returns 1, 0 or -1. */
int cl_reader_find(cl_reader *reader, const char *sql, int64_t id, sqlite3_stmt **row,
                   cl_error *error);

/* Row `id` of a table of texts, or "" if there is none. NULL on failure. */
const char *cl_text_get(cl_reader *reader, cl_table table, int64_t id, cl_kept_text *kept,
                        cl_error *error);

/* Decodes the row that a cursor on `intervals` is at. False if no import could have written it. */
bool cl_interval_decode(const int64_t *values, cl_interval *interval);

/* Appends the bytes in row `id` of a table of blobs. Returns 1, 0 if there is no such row, or -1.
 */
int cl_blob_get(cl_reader *reader, cl_table table, int64_t id, cl_buffer *out, cl_error *error);

/* Appends a stored tile. Returns 1, 0 if it is not stored, or -1. */
int cl_stored_tile_get(cl_reader *reader, int64_t owner, int view, int level, int64_t index,
                       cl_buffer *out, cl_error *error);

#endif
