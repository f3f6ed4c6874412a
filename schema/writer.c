#include "schema/writer.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/intern.h"
#include "base/map.h"

struct cl_writer {
    cl_draft draft;
    cl_pages pages;
    cl_tree trees[CL_TABLE_COUNT];
    sqlite3 *database; /* once sealed */
    bool has_counters;
    const char *last_sql;
    sqlite3_stmt *last_statement;
};

static int fail_sql(const cl_writer *writer, sqlite3 *database, cl_error *error)
{
    return cl_fail(error, "%s: cannot write: %s", writer->draft.path, sqlite3_errmsg(database));
}

/* `-o prof_0.gz prof_1.gz` is an easy slip, and the log may be the only copy. */
int cl_check_replaceable(const char *path, cl_error *error)
{
    struct stat status;
    if (stat(path, &status) || (S_ISREG(status.st_mode) && status.st_size == 0))
        return 0;
    uint8_t header[CL_HEADER_SIZE];
    int fd = S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    bool is_profile = fd >= 0 && cl_read_at(fd, header, sizeof header, 0) == 0 &&
                      cl_get32(header + CL_HEADER_APPLICATION_ID) == CL_APPLICATION_ID;
    if (fd >= 0)
        close(fd);
    if (!is_profile)
        return cl_fail(error, "%s: exists and is not a profile, so it is left alone", path);
    return 0;
}

static int find_roots(cl_writer *writer, sqlite3 *database)
{
    sqlite3_stmt *query = NULL;
    int status = sqlite3_prepare_v2(database, "SELECT rootpage FROM sqlite_schema WHERE name = ?",
                                    -1, &query, NULL);
    for (size_t i = 0; i < CL_TABLE_COUNT && !status; i++) {
        sqlite3_bind_text(query, 1, cl_table_shapes[i].name, -1, SQLITE_STATIC);
        status = sqlite3_step(query) != SQLITE_ROW;
        writer->trees[i].root = (uint32_t)sqlite3_column_int64(query, 0);
        sqlite3_reset(query);
    }
    sqlite3_finalize(query);
    return status;
}

/* SQLite lays out the empty tables in memory, so that the file needs no name yet. */
static int write_empty_tables(cl_writer *writer, cl_error *error)
{
    char pragmas[160];
    (void)snprintf(pragmas, sizeof pragmas,
                   "PRAGMA page_size = %d; PRAGMA auto_vacuum = NONE;"
                   "PRAGMA application_id = %d; PRAGMA user_version = %d",
                   CL_PAGE_SIZE, CL_APPLICATION_ID, CL_FORMAT_VERSION);
    sqlite3 *database = NULL;
    sqlite3_int64 size = 0;
    uint8_t *bytes = NULL;
    if (!sqlite3_open(":memory:", &database) &&
        !sqlite3_exec(database, pragmas, NULL, NULL, NULL) &&
        !sqlite3_exec(database, cl_profile_sql(), NULL, NULL, NULL) &&
        !find_roots(writer, database))
        bytes = sqlite3_serialize(database, "main", &size, 0);

    int status = 0;
    if (!bytes)
        status = fail_sql(writer, database, error);
    else if (cl_write_at(writer->draft.fd, bytes, (size_t)size, 0))
        status = cl_fail_errno(error, "%s: cannot write", writer->draft.path);
    writer->pages.fd = writer->draft.fd;
    writer->pages.path = writer->draft.path;
    writer->pages.used = size / CL_PAGE_SIZE;
    sqlite3_free(bytes);
    sqlite3_close(database);
    return status;
}

int cl_writer_open(const char *path, cl_writer **writer, cl_error *error)
{
    *writer = NULL;
    if (cl_check_replaceable(path, error))
        return -1;
    cl_writer *opened = calloc(1, sizeof *opened);
    if (!opened)
        return cl_fail_memory(error);
    for (size_t i = 0; i < CL_TABLE_COUNT; i++) {
        opened->trees[i] = (cl_tree){
            .pages = &opened->pages,
            .columns = cl_table_shapes[i].columns,
            .keyed = cl_table_shapes[i].keyed_columns != NULL,
            .lock = PTHREAD_MUTEX_INITIALIZER,
        };
    }
    if (cl_draft_open(&opened->draft, path, error) || write_empty_tables(opened, error)) {
        cl_writer_close(opened);
        return -1;
    }
    *writer = opened;
    return 0;
}

static void close_database(cl_writer *writer)
{
    sqlite3_finalize(writer->last_statement);
    sqlite3_close(writer->database);
    writer->last_statement = NULL;
    writer->database = NULL;
}

void cl_writer_close(cl_writer *writer)
{
    if (!writer)
        return;
    close_database(writer);
    for (size_t i = 0; i < CL_TABLE_COUNT; i++)
        cl_tree_free(&writer->trees[i]);
    cl_draft_close(&writer->draft);
    free(writer);
}

void cl_writer_begin_run(cl_writer *writer, cl_table table, cl_run *run)
{
    cl_run_begin(run, &writer->trees[table]);
}

static int64_t or_null(int64_t value)
{
    return value ? value : CL_NULL;
}

void cl_run_add_interval(cl_run *run, const cl_interval *interval)
{
    int64_t index = cl_id_index(interval->id);
    int64_t start = interval->start;
    int64_t values[CL_INTERVAL_COLUMNS] = {
        [CL_COLUMN_ID] = interval->id,
        [CL_COLUMN_KIND] = interval->kind,
        [CL_COLUMN_NAME] = interval->name,
        [CL_COLUMN_START] = start,
        [CL_COLUMN_DURATION] = interval->stop - start,
        [CL_COLUMN_TRACK] = or_null(interval->track),
        [CL_COLUMN_PARENT_BACK] = interval->parent ? index - interval->parent : CL_NULL,
        [CL_COLUMN_ATTRIBUTES] = or_null(interval->attributes),
        [CL_COLUMN_OPERATION] = or_null((int64_t)interval->operation),
        [CL_COLUMN_CREATED_BEFORE] =
            interval->created == CL_NO_TIME ? CL_NULL : start - interval->created,
        [CL_COLUMN_READY_BEFORE] =
            interval->ready == CL_NO_TIME ? CL_NULL : start - interval->ready,
        [CL_COLUMN_PREVIOUS_BACK] = interval->previous ? index - interval->previous : CL_NULL,
    };
    cl_run_add(run, values);
}

void cl_run_add_lane(cl_run *run, const cl_lane *lane)
{
    int64_t values[] = {lane->id,    lane->track_id, lane->row,   lane->first_id,
                        lane->count, lane->depth,    lane->start, lane->stop};
    cl_run_add(run, values);
}

void cl_run_add_edge(cl_run *run, const cl_edge *edge, int64_t position)
{
    int64_t values[] = {edge->to, position, edge->from, edge->kind, edge->at};
    cl_run_add(run, values);
}

typedef struct {
    int64_t values[5]; /* a row of packed_tile_index */
} tile_key;

static int compare_tile_keys(const void *left, const void *right)
{
    const tile_key *a = left;
    const tile_key *b = right;
    size_t i = 0;
    while (i + 1 < CL_COUNT(a->values) && a->values[i] == b->values[i])
        i++;
    return CL_COMPARE(a->values[i], b->values[i]);
}

int cl_writer_add_summaries(cl_writer *writer, int64_t node, const cl_summaries *summaries,
                            size_t count, cl_error *error)
{
    CL_VEC(tile_key) keys = {0};
    cl_run run;
    int status = 0;
    cl_writer_begin_run(writer, CL_TABLE_TILES, &run);
    for (const cl_summaries *set = summaries; set < summaries + count; set++) {
        for (size_t i = 0; i < set->tiles.count && !status; i++) {
            const cl_packed_tile *tile = &set->tiles.items[i];
            int64_t id = cl_id(node, (uint32_t)keys.count + 1);
            tile_key key = {{tile->owner, tile->view, CL_MAX_LEVEL - tile->level, tile->index, id}};
            cl_run_add_bytes(&run, id, set->bytes.bytes + tile->offset, tile->size, false);
            if (cl_vec_push(&keys, key))
                status = cl_fail_memory(error);
        }
    }
    status |= cl_run_end(&run, error);

    if (keys.count)
        qsort(keys.items, keys.count, sizeof *keys.items, compare_tile_keys);
    cl_writer_begin_run(writer, CL_TABLE_TILE_INDEX, &run);
    for (size_t i = 0; i < keys.count; i++)
        cl_run_add(&run, keys.items[i].values);
    cl_vec_free(&keys);
    return status | cl_run_end(&run, error);
}

static int bind_integer(sqlite3_stmt *statement, int position, int64_t value)
{
    return value == CL_NULL ? sqlite3_bind_null(statement, position)
                            : sqlite3_bind_int64(statement, position, value);
}

static int insert_leftovers(cl_writer *writer, cl_table table, cl_error *error)
{
    const cl_tree *tree = &writer->trees[table];
    const cl_table_shape *shape = &cl_table_shapes[table];
    if (!tree->leftovers.count)
        return 0;
    char sql[256];
    (void)snprintf(sql, sizeof sql, "INSERT INTO %s(%s) VALUES(%.*s)", shape->name,
                   shape->keyed_columns, (int)(2 * shape->columns - 1), "?,?,?,?,?,?");
    sqlite3_stmt *statement = NULL;
    int status = sqlite3_prepare_v2(writer->database, sql, -1, &statement, NULL);
    for (size_t i = 0; i < tree->leftovers.count && !status; i++) {
        for (size_t column = 0; column < shape->columns; column++)
            status |=
                bind_integer(statement, (int)column + 1, tree->leftovers.items[i].values[column]);
        status |= sqlite3_step(statement) != SQLITE_DONE;
        sqlite3_reset(statement);
    }
    if (status)
        status = fail_sql(writer, writer->database, error);
    sqlite3_finalize(statement);
    return status;
}

int cl_writer_seal(cl_writer *writer, cl_error *error)
{
    for (size_t i = 0; i < CL_TABLE_COUNT; i++) {
        if (cl_tree_finish(&writer->trees[i], error))
            return -1;
    }
    if (cl_pages_finish(&writer->pages, error))
        return -1;

    /* Waiting for the disk first keeps short the time in which a kill would leave a named file. */
    if (fdatasync(writer->draft.fd))
        return cl_fail_errno(error, "%s: cannot write", writer->draft.path);
    if (cl_draft_name(&writer->draft, error))
        return -1;
    if (sqlite3_open_v2(writer->draft.temporary, &writer->database, SQLITE_OPEN_READWRITE,
                        "unix-none") ||
        sqlite3_exec(writer->database, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN",
                     NULL, NULL, NULL))
        return fail_sql(writer, writer->database, error);
    for (cl_table table = 0; table < CL_TABLE_COUNT; table++) {
        if (insert_leftovers(writer, table, error))
            return -1;
    }
    return 0;
}

int cl_writer_insert(cl_writer *writer, cl_error *error, const char *sql, const char *types, ...)
{
    if (writer->last_sql != sql) {
        sqlite3_finalize(writer->last_statement);
        writer->last_sql = NULL;
        if (sqlite3_prepare_v2(writer->database, sql, -1, &writer->last_statement, NULL))
            return fail_sql(writer, writer->database, error);
        writer->last_sql = sql;
    }
    sqlite3_stmt *statement = writer->last_statement;
    uint64_t digest = 0;
    int status = 0;
    va_list arguments;
    va_start(arguments, types);
    for (int i = 0; types[i]; i++) {
        if (types[i] == 'i') {
            int64_t value = va_arg(arguments, int64_t);
            status |= bind_integer(statement, i + 1, value);
            digest = cl_mix(digest + (uint64_t)value);
        } else if (types[i] == 'r') {
            double value = va_arg(arguments, double);
            status |= sqlite3_bind_double(statement, i + 1, value);
            digest = cl_hash_bytes(&value, sizeof value, digest);
        } else {
            const char *text = va_arg(arguments, const char *);
            status |= sqlite3_bind_text(statement, i + 1, text, -1, SQLITE_STATIC);
            digest = cl_hash_bytes(text, text ? strlen(text) : 0, digest);
        }
    }
    va_end(arguments);
    writer->pages.digest += digest;
    if (status || sqlite3_step(statement) != SQLITE_DONE)
        status = fail_sql(writer, writer->database, error);
    sqlite3_reset(statement);
    return status;
}

int cl_writer_need_counters(cl_writer *writer, cl_error *error)
{
    if (writer->has_counters)
        return 0;
    writer->has_counters = true;
    return cl_writer_insert(writer, error, CL_COUNTERS_SQL, "");
}

int cl_writer_publish(cl_writer *writer, const char *format, int64_t origin, int64_t edge_count,
                      cl_error *error)
{
    char fingerprint[17];
    (void)snprintf(fingerprint, sizeof fingerprint, "%016" PRIx64, (uint64_t)writer->pages.digest);
    if (cl_writer_insert(writer, error,
                         "INSERT INTO profile SELECT ?,"
                         " coalesce(min(start_ns + offset_ns) FILTER (WHERE used), 0),"
                         " coalesce(max(stop_ns + offset_ns) FILTER (WHERE used), 0),"
                         " ?, ?, coalesce(sum(interval_count), 0), ?"
                         " FROM (SELECT *, tracked_count OR stop_ns > start_ns AS used FROM nodes)",
                         "itti", origin, format, fingerprint, edge_count))
        return -1;
    if (sqlite3_exec(writer->database, "COMMIT", NULL, NULL, NULL))
        return fail_sql(writer, writer->database, error);
    close_database(writer);
    return cl_draft_publish(&writer->draft, error);
}
