#include "schema/btree/bulk.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "schema/btree/format.h"
#include "schema/vfs.h"

static int fail_sql(const cl_bulk_file *file, sqlite3 *database, cl_error *error)
{
    return cl_fail(error, "%s: cannot write: %s", file->draft.path, sqlite3_errmsg(database));
}

static void digest_bytes(cl_bulk_file *file, const void *bytes, size_t size)
{
    file->sql_digest = XXH3_64bits_withSeed(bytes, size, file->sql_digest);
}

/* The final NUL tells an empty text from a null. */
static void digest_text(cl_bulk_file *file, const char *text)
{
    digest_bytes(file, text, text ? strlen(text) + 1 : 0);
}

uint64_t cl_bulk_digest(const cl_bulk_file *file)
{
    uint64_t rows = file->pages.digest;
    return XXH3_64bits_withSeed(&rows, sizeof rows, file->sql_digest);
}

static int find_roots(cl_bulk_file *file, sqlite3 *database)
{
    sqlite3_stmt *query = NULL;
    int status = sqlite3_prepare_v2(database, "SELECT rootpage FROM sqlite_schema WHERE name = ?",
                                    -1, &query, NULL);
    for (cl_tree *tree = file->trees; tree < file->trees + file->tree_count && !status; tree++) {
        sqlite3_bind_text(query, 1, tree->shape->name, -1, SQLITE_STATIC);
        status = sqlite3_step(query) != SQLITE_ROW;
        tree->root = (uint32_t)sqlite3_column_int64(query, 0);
        sqlite3_reset(query);
    }
    sqlite3_finalize(query);
    return status;
}

/* Readers take a count of one transaction to mean that the file was never edited, and that one is
 * yet to come. The header has the count twice. */
static int forget_transactions(int fd)
{
    static const uint8_t zero[4];
    return cl_write_at(fd, zero, sizeof zero, CL_HEADER_CHANGE_COUNTER) ||
           cl_write_at(fd, zero, sizeof zero, CL_HEADER_VALID_FOR);
}

/* SQLite lays out the empty tables through the descriptor, so that the file needs no name yet. */
static int write_empty_tables(cl_bulk_file *file, const cl_bulk_layout *layout, cl_error *error)
{
    char pragmas[160];
    (void)snprintf(pragmas, sizeof pragmas,
                   "PRAGMA page_size = %d; PRAGMA auto_vacuum = NONE;"
                   "PRAGMA application_id = %d; PRAGMA user_version = %d",
                   CL_PAGE_SIZE, layout->application_id, layout->version);
    digest_text(file, pragmas);
    digest_text(file, layout->sql);
    sqlite3 *database = NULL;
    int fd = file->draft.fd;
    bool failed = cl_vfs_create(fd, &database) ||
                  sqlite3_exec(database, pragmas, NULL, NULL, NULL) ||
                  sqlite3_exec(database, "BEGIN", NULL, NULL, NULL) ||
                  sqlite3_exec(database, layout->sql, NULL, NULL, NULL) ||
                  sqlite3_exec(database, "COMMIT", NULL, NULL, NULL) || find_roots(file, database);

    struct stat written = {0};
    int status = 0;
    if (failed && sqlite3_errcode(database) != SQLITE_IOERR)
        status = fail_sql(file, database, error);
    else if (failed || forget_transactions(fd) || fstat(fd, &written))
        status = cl_fail_errno(error, "%s: cannot write", file->draft.path);
    file->pages.fd = fd;
    file->pages.path = file->draft.path;
    file->pages.used = written.st_size / CL_PAGE_SIZE;
    sqlite3_close(database);
    return status;
}

int cl_bulk_open(cl_bulk_file *file, const char *path, const cl_bulk_layout *layout,
                 cl_error *error)
{
    *file = (cl_bulk_file){0};
    if (cl_draft_open(&file->draft, path, error))
        return -1;
    file->trees = calloc(layout->shape_count + 1, sizeof *file->trees);
    if (!file->trees)
        return cl_fail_memory(error);
    file->tree_count = layout->shape_count;
    for (size_t i = 0; i < file->tree_count; i++)
        file->trees[i] =
            (cl_tree){&file->pages, &layout->shapes[i], .lock = PTHREAD_MUTEX_INITIALIZER};
    return write_empty_tables(file, layout, error);
}

static void close_database(cl_bulk_file *file)
{
    sqlite3_finalize(file->last_statement);
    sqlite3_close(file->database);
    file->last_statement = NULL;
    file->database = NULL;
}

void cl_bulk_close(cl_bulk_file *file)
{
    close_database(file);
    for (size_t i = 0; i < file->tree_count; i++)
        cl_tree_free(&file->trees[i]);
    free(file->trees);
    cl_draft_close(&file->draft);
}

static int bind_integer(sqlite3_stmt *statement, int position, int64_t value)
{
    return value == CL_NULL ? sqlite3_bind_null(statement, position)
                            : sqlite3_bind_int64(statement, position, value);
}

static int insert_leftovers(cl_bulk_file *file, const cl_tree *tree, cl_error *error)
{
    const cl_table_shape *shape = tree->shape;
    if (!tree->leftovers.count)
        return 0;
    char sql[512];
    (void)snprintf(sql, sizeof sql, "INSERT INTO %s(%s) VALUES(%.*s)", shape->name,
                   shape->keyed_columns, (int)(2 * shape->columns - 1), "?,?,?,?,?,?");
    sqlite3_stmt *statement = NULL;
    int status = sqlite3_prepare_v2(file->database, sql, -1, &statement, NULL);
    for (size_t i = 0; i < tree->leftovers.count && !status; i++) {
        const int64_t *values = tree->leftovers.items[i].values;
        for (size_t column = 0; column < shape->columns; column++)
            status |= bind_integer(statement, (int)column + 1, values[column]);
        status |= sqlite3_step(statement) != SQLITE_DONE;
        sqlite3_reset(statement);
    }
    if (status)
        status = fail_sql(file, file->database, error);
    sqlite3_finalize(statement);
    return status;
}

int cl_bulk_finish_trees(cl_bulk_file *file, cl_error *error)
{
    assert(!file->database);
    for (size_t i = 0; i < file->tree_count; i++) {
        if (cl_tree_finish(&file->trees[i], error))
            return -1;
    }
    return cl_pages_finish(&file->pages, error);
}

int cl_bulk_seal(cl_bulk_file *file, cl_error *error)
{
    if (cl_bulk_finish_trees(file, error))
        return -1;

    /* SQLite needs a name to open. Waiting for the disk first keeps short the time in which a kill
     * would leave that name behind. */
    if (fdatasync(file->draft.fd))
        return cl_fail_errno(error, "%s: cannot write", file->draft.path);
    if (cl_draft_name(&file->draft, error))
        return -1;
    if (sqlite3_open_v2(file->draft.temporary, &file->database, SQLITE_OPEN_READWRITE,
                        "unix-none") ||
        sqlite3_exec(file->database, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN",
                     NULL, NULL, NULL))
        return fail_sql(file, file->database, error);
    for (size_t i = 0; i < file->tree_count; i++) {
        if (insert_leftovers(file, &file->trees[i], error))
            return -1;
    }
    return 0;
}

int cl_bulk_run(cl_bulk_file *file, cl_error *error, const char *sql, const char *types, ...)
{
    assert(file->database);
    if (file->last_sql != sql) {
        sqlite3_finalize(file->last_statement);
        file->last_sql = NULL;
        if (sqlite3_prepare_v2(file->database, sql, -1, &file->last_statement, NULL))
            return fail_sql(file, file->database, error);
        file->last_sql = sql;
        digest_text(file, sql);
    }
    sqlite3_stmt *statement = file->last_statement;
    int status = 0;
    va_list arguments;
    va_start(arguments, types);
    for (int i = 0; types[i]; i++) {
        if (types[i] == 'i') {
            int64_t value = va_arg(arguments, int64_t);
            status |= bind_integer(statement, i + 1, value);
            digest_bytes(file, &value, sizeof value);
        } else if (types[i] == 'r') {
            double value = va_arg(arguments, double);
            status |= sqlite3_bind_double(statement, i + 1, value);
            digest_bytes(file, &value, sizeof value);
        } else {
            const char *text = va_arg(arguments, const char *);
            status |= sqlite3_bind_text(statement, i + 1, text, -1, SQLITE_STATIC);
            digest_text(file, text);
        }
    }
    va_end(arguments);
    if (status || sqlite3_step(statement) != SQLITE_DONE)
        status = fail_sql(file, file->database, error);
    sqlite3_reset(statement);
    return status;
}

int cl_bulk_publish(cl_bulk_file *file, cl_error *error)
{
    assert(file->database);
    if (sqlite3_exec(file->database, "COMMIT", NULL, NULL, NULL))
        return fail_sql(file, file->database, error);
    close_database(file);
    return cl_draft_publish(&file->draft, error);
}
