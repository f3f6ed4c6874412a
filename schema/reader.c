#include "schema/reader.h"

#include <stdlib.h>

#include "schema/segments.h"
#include "schema/sql.h"

enum { STEPS_BETWEEN_CHECKS = 10000, STEPS_FOR_A_BYTE = 16 };

static int count_steps(void *context)
{
    cl_reader *reader = context;
    reader->steps_left -= STEPS_BETWEEN_CHECKS;
    return reader->steps_left < 0;
}

int cl_reader_open(const cl_profile *profile, cl_reader **reader, cl_error *error)
{
    *reader = NULL;
    cl_reader *opened = calloc(1, sizeof *opened);
    if (!opened)
        return cl_fail_memory(error);
    opened->profile = profile;
    for (size_t i = 0; i < CL_TABLE_COUNT; i++)
        cl_cursor_init(&opened->cursors[i], &profile->file->pages, profile->file->roots[i],
                       cl_table_shapes[i].columns, cl_table_shapes[i].keyed_columns != NULL);
    if (cl_profile_connect(profile, &opened->database, error)) {
        cl_reader_close(opened);
        return -1;
    }
    opened->steps_left = INT64_MAX;
    sqlite3_progress_handler(opened->database, STEPS_BETWEEN_CHECKS, count_steps, opened);
    *reader = opened;
    return 0;
}

void cl_reader_close(cl_reader *reader)
{
    if (!reader)
        return;
    for (size_t i = 0; i < reader->statements.count; i++)
        sqlite3_finalize(reader->statements.items[i].statement);
    cl_vec_free(&reader->statements);
    sqlite3_close_v2(reader->database);
    for (size_t i = 0; i < CL_TABLE_COUNT; i++)
        cl_cursor_free(&reader->cursors[i]);
    cl_buffer_free(&reader->name.text);
    cl_buffer_free(&reader->attributes.text);
    cl_buffer_free(&reader->parent_name.text);
    free(reader);
}

const cl_profile *cl_reader_profile(const cl_reader *reader)
{
    return reader->profile;
}

sqlite3_stmt *cl_reader_statement(cl_reader *reader, const char *sql, cl_error *error)
{
    for (size_t i = 0; i < reader->statements.count; i++) {
        cl_prepared *prepared = &reader->statements.items[i];
        if (prepared->sql == sql) {
            sqlite3_reset(prepared->statement);
            sqlite3_clear_bindings(prepared->statement);
            sqlite3_stmt_status(prepared->statement, SQLITE_STMTSTATUS_VM_STEP, true);
            return prepared->statement;
        }
    }
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v3(reader->database, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement,
                           NULL)) {
        (void)cl_sql_fail(reader->profile, reader->database, error);
        return NULL;
    }
    if (cl_vec_push(&reader->statements, (cl_prepared){sql, statement})) {
        sqlite3_finalize(statement);
        cl_error_set_memory(error);
        return NULL;
    }
    return statement;
}

int cl_reader_step(cl_reader *reader, sqlite3_stmt *statement, cl_error *error)
{
    /* Pages that are linked many times over can make a small table all but endless. */
    const cl_page_file *pages = &reader->profile->file->pages;
    uint32_t done = (uint32_t)sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_VM_STEP, false);
    reader->steps_left = STEPS_FOR_A_BYTE * pages->page_count * (int64_t)pages->page_size - done;
    int status = sqlite3_step(statement);
    reader->steps_left = INT64_MAX;
    if (status == SQLITE_INTERRUPT)
        return cl_fail_damaged(error, reader->profile->path);
    if (status == SQLITE_ROW || status == SQLITE_DONE)
        return status == SQLITE_ROW;
    return cl_sql_fail(reader->profile, reader->database, error);
}

int cl_reader_find(cl_reader *reader, const char *sql, int64_t id, sqlite3_stmt **row,
                   cl_error *error)
{
    *row = cl_reader_statement(reader, sql, error);
    if (!*row)
        return -1;
    sqlite3_bind_int64(*row, 1, id);
    return cl_reader_step(reader, *row, error);
}

const char *cl_text_get(cl_reader *reader, cl_table table, int64_t id, cl_kept_text *kept,
                        cl_error *error)
{
    if (kept->id != id || !id) {
        kept->id = 0;
        kept->text.size = 0;
        kept->text.failed = false;
        if (cl_blob_get(reader, table, id, &kept->text, error) < 0)
            return NULL;
        kept->id = id;
    }
    const char *text = cl_buffer_text(&kept->text);
    if (!text)
        cl_error_set_memory(error);
    return text;
}

int cl_blob_get(cl_reader *reader, cl_table table, int64_t id, cl_buffer *out, cl_error *error)
{
    int found = cl_cursor_find(&reader->cursors[table], &id, 1, error);
    if (found > 0 && cl_cursor_bytes(&reader->cursors[table], out, error))
        return -1;
    return found;
}

int cl_stored_tile_get(cl_reader *reader, int64_t owner, int view, int level, int64_t index,
                       cl_buffer *out, cl_error *error)
{
    cl_cursor *cursor = &reader->cursors[CL_TABLE_TILE_INDEX];
    int64_t key[] = {owner, view, CL_MAX_LEVEL - level, index};
    int found = cl_cursor_find(cursor, key, CL_COUNT(key), error);
    if (found <= 0)
        return found;
    found = cl_blob_get(reader, CL_TABLE_TILES, cursor->values[CL_COUNT(key)], out, error);
    return found ? found : cl_fail_damaged(error, reader->profile->path);
}
