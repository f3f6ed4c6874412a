#include "server/store/store.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/vec.h"
#include "server/store/tables.h"

enum { BUSY_MS = 10000 };

struct cl_store {
    char *path;
    pthread_mutex_t lock;
    sqlite3 *database;
    CL_VEC(sqlite3_stmt *) statements;
    bool on_disk; /* else `database` is an empty one in memory */
    bool is_copy; /* in memory, for good */
};

static int fail(const cl_store *store, cl_error *error)
{
    bool is_busy = sqlite3_errcode(store->database) == SQLITE_BUSY;
    return cl_fail_as(error, is_busy ? CL_BUSY : CL_INTERNAL_ERROR, "%s: %s", store->path,
                      sqlite3_errmsg(store->database));
}

static int execute(cl_store *store, const char *sql, cl_error *error)
{
    return sqlite3_exec(store->database, sql, NULL, NULL, NULL) ? fail(store, error) : 0;
}

static void finalize_statements(cl_store *store)
{
    for (size_t i = 0; i < store->statements.count; i++)
        sqlite3_finalize(store->statements.items[i]);
    cl_vec_free(&store->statements);
}

static void disconnect(cl_store *store)
{
    finalize_statements(store);
    sqlite3_close(store->database);
    store->database = NULL;
    store->on_disk = false;
}

/* The number of migrations that the file has had, or -1. */
static int read_version(cl_store *store, cl_error *error)
{
    sqlite3_stmt *row = cl_store_query(store, error,
                                       "SELECT *, (SELECT count(*) FROM sqlite_schema)"
                                       " FROM pragma_application_id, pragma_user_version",
                                       "");
    if (cl_store_step(store, row, error) <= 0)
        return -1;
    bool is_ours = sqlite3_column_int(row, 0) == CL_STORE_APPLICATION_ID;
    int version = sqlite3_column_int(row, 1);
    bool is_new = !version && !sqlite3_column_int(row, 2);
    finalize_statements(store);
    if (!is_new && (!is_ours || version < 1))
        return cl_fail(error, "%s: not the database of a critline daemon", store->path);
    if (version > CL_STORE_VERSION)
        return cl_fail(error,
                       "%s: written by a newer critline (format %d; this one reads up to %d)",
                       store->path, version, CL_STORE_VERSION);
    return version;
}

static int migrate(cl_store *store, cl_error *error)
{
    int version = read_version(store, error);
    if (version < 0 || version == CL_STORE_VERSION)
        return version < 0 ? -1 : 0;
    /* Another daemon may have got there first. */
    if (execute(store, "BEGIN IMMEDIATE", error) || (version = read_version(store, error)) < 0)
        return -1;
    for (; version < CL_STORE_VERSION; version++) {
        if (execute(store, cl_store_migrations[version], error))
            return -1;
    }
    char stamp[96];
    sqlite3_snprintf(sizeof stamp, stamp,
                     "PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
                     CL_STORE_APPLICATION_ID, CL_STORE_VERSION);
    return execute(store, stamp, error);
}

/* The database holds notes and the hashes of links, so only its user may read it. */
static int create_file(const char *path, cl_error *error)
{
    const char *slash = strrchr(path, '/');
    char *folder = slash && slash != path ? strndup(path, (size_t)(slash - path)) : NULL;
    int status = folder ? cl_folder_make(folder) : 0;
    free(folder);
    int fd = status ? -1 : open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return cl_fail_errno(error, "%s: cannot write", path);
    close(fd);
    return 0;
}

/* A rollback journal, since WAL fails on network file systems. */
static int connect_to_file(cl_store *store, bool to_write, cl_error *error)
{
    if (store->on_disk || store->is_copy)
        return 0;
    bool exists = access(store->path, F_OK) == 0;
    if (store->database && !exists && !to_write)
        return 0;
    disconnect(store);
    if (!exists && to_write && create_file(store->path, error))
        return -1;
    store->on_disk = exists || to_write;
    int status = 0;
    if (sqlite3_open_v2(store->on_disk ? store->path : ":memory:", &store->database,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) ||
        sqlite3_busy_timeout(store->database, BUSY_MS))
        status = fail(store, error);
    if (status ||
        execute(store, "PRAGMA synchronous = EXTRA; PRAGMA trusted_schema = OFF", error) ||
        migrate(store, error)) {
        disconnect(store);
        return -1;
    }
    return 0;
}

static int connect_to_copy(cl_store *store, cl_error *error)
{
    store->is_copy = true;
    if (sqlite3_open_v2(":memory:", &store->database, SQLITE_OPEN_READWRITE, NULL))
        return fail(store, error);
    if (access(store->path, F_OK) == 0) {
        sqlite3 *file = NULL;
        sqlite3_backup *copy = NULL;
        int status = sqlite3_open_v2(store->path, &file, SQLITE_OPEN_READONLY, NULL);
        if (!status && !(status = sqlite3_busy_timeout(file, BUSY_MS)))
            copy = sqlite3_backup_init(store->database, "main", file, "main");
        if (!status)
            status = copy ? sqlite3_backup_step(copy, -1) : SQLITE_NOMEM;
        sqlite3_backup_finish(copy);
        sqlite3_close(file);
        if (status != SQLITE_DONE)
            return cl_fail(error, "%s: %s", store->path, sqlite3_errstr(status));
    }
    return execute(store, "PRAGMA trusted_schema = OFF", error) ? -1 : migrate(store, error);
}

static int open_store(const char *path, bool as_copy, cl_store **store, cl_error *error)
{
    *store = NULL;
    cl_store *opened = calloc(1, sizeof *opened);
    if (!opened)
        return cl_fail_memory(error);
    pthread_mutex_init(&opened->lock, NULL);
    opened->path = strdup(path);
    if ((!opened->path && cl_fail_memory(error)) ||
        (as_copy ? connect_to_copy(opened, error) : connect_to_file(opened, false, error))) {
        cl_store_close(opened);
        return -1;
    }
    *store = opened;
    return 0;
}

int cl_store_open(const char *path, cl_store **store, cl_error *error)
{
    return open_store(path, false, store, error);
}

int cl_store_open_copy(const char *path, cl_store **store, cl_error *error)
{
    return open_store(path, true, store, error);
}

cl_file_path cl_store_usual_path(void)
{
    const char *state = getenv("XDG_STATE_HOME");
    const char *home = getenv("HOME");
    if (state && *state == '/')
        return cl_file_path_join(state, "critline/daemon.db");
    return cl_file_path_join(home ? home : ".", ".local/state/critline/daemon.db");
}

void cl_store_close(cl_store *store)
{
    if (!store)
        return;
    disconnect(store);
    pthread_mutex_destroy(&store->lock);
    free(store->path);
    free(store);
}

const char *cl_store_path(const cl_store *store)
{
    return store->path;
}

sqlite3 *cl_store_begin(cl_store *store, bool to_write, cl_error *error)
{
    pthread_mutex_lock(&store->lock);
    if (!connect_to_file(store, to_write, error) &&
        !execute(store, to_write ? "BEGIN IMMEDIATE" : "BEGIN", error))
        return store->database;
    pthread_mutex_unlock(&store->lock);
    return NULL;
}

int cl_store_end(cl_store *store, int status, cl_error *error)
{
    finalize_statements(store);
    if (!status)
        status = execute(store, "COMMIT", error);
    if (status)
        sqlite3_exec(store->database, "ROLLBACK", NULL, NULL, NULL);
    pthread_mutex_unlock(&store->lock);
    return status ? -1 : 0;
}

sqlite3_stmt *cl_store_query(cl_store *store, cl_error *error, const char *sql, const char *types,
                             ...)
{
    sqlite3_stmt *statement = NULL;
    int status = sqlite3_prepare_v2(store->database, sql, -1, &statement, NULL);
    if (cl_vec_push(&store->statements, statement)) {
        sqlite3_finalize(statement);
        cl_error_set_memory(error);
        return NULL;
    }
    va_list arguments;
    va_start(arguments, types);
    for (int i = 0; types[i] && !status && i < sqlite3_bind_parameter_count(statement); i++) {
        if (types[i] == 'i')
            status = sqlite3_bind_int64(statement, i + 1, va_arg(arguments, int64_t));
        else
            status = sqlite3_bind_text(statement, i + 1, va_arg(arguments, const char *), -1,
                                       SQLITE_TRANSIENT);
    }
    va_end(arguments);
    if (status)
        (void)fail(store, error);
    return status ? NULL : statement;
}

int64_t cl_store_last_id(const cl_store *store)
{
    return sqlite3_last_insert_rowid(store->database);
}

int cl_store_step(cl_store *store, sqlite3_stmt *statement, cl_error *error)
{
    if (!statement)
        return -1;
    int status = sqlite3_step(statement);
    return status == SQLITE_ROW || status == SQLITE_DONE ? status == SQLITE_ROW
                                                         : fail(store, error);
}
