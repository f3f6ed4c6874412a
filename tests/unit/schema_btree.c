/* Pages written by the loader, judged by SQLite, and read back through cursors. */
#include <criterion/criterion.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include "base/workers.h"
#include "schema/btree/cursor.h"
#include "schema/btree/load.h"
#include "tests/unit/random.h"
#include "tests/unit/scratch.h"

TestSuite(btree, .fini = scratch_remove);

typedef struct {
    const char *definition;
    cl_table_shape stored;
} shape;

static const shape narrow = {"(a INTEGER PRIMARY KEY, b)", {"t", 2, NULL, 0}};
static const shape wide = {"(a INTEGER PRIMARY KEY, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p,"
                           " q, r, s, t, u, v, w, x, y, z, aa, ab, ac, ad, ae, af)",
                           {"t", CL_MAX_COLUMNS, NULL, 0}};
static const shape keyed = {"(a, b, c, d, e, f, PRIMARY KEY(a, b)) WITHOUT ROWID",
                            {"t", CL_MAX_KEYED_COLUMNS, "a, b, c, d, e, f", 2}};
static const shape blobs = {"(a INTEGER PRIMARY KEY, b)", {"t", 1, NULL, 0}};

enum { ROOT = 2, LARGEST_BLOB = 5 * CL_PAGE_SIZE };

static struct {
    const shape *shape;
    size_t rows;
    size_t runs;
    int64_t skipped_pages;
    cl_pages pages;
    cl_tree tree;
    sqlite3 *database;
    cl_page_file file;
    cl_cursor cursor;
} table;

static uint8_t noise[2 * LARGEST_BLOB];

/* Values sit on both sides of every change of width. Keys rise with gaps, and cross 0. */
static void row_at(size_t position, int64_t *values)
{
    uint64_t seed = position;
    for (size_t i = 0; i < CL_MAX_COLUMNS; i++) {
        int64_t bit = position % 7 ? random_between(&seed, 0, 65) : 62;
        int64_t value = bit > 62 ? INT64_MAX : (INT64_C(1) << bit) - random_between(&seed, -1, 1);
        values[i] = bit > 63 ? CL_NULL : random_next(&seed) % 2 ? value : -value;
    }
    int64_t rank = (int64_t)position - 100;
    values[0] = rank + rank / 10 * 2 + (rank > 1000 ? INT64_C(1) << 56 : 0);
    if (table.shape->stored.keyed_columns) {
        values[0] = (int64_t)position / 5 * 2 - 100;
        values[1] = (int64_t)position % 5;
    }
}

/* Every size near the points where a payload stops fitting its page and its overflow pages. */
static size_t blob_size(size_t position)
{
    size_t pages = position / 120 % 4;
    return pages ? pages * (CL_PAGE_SIZE - 4) - 80 + position % 120 : position % 120 * 19;
}

static int add_run(void *unused, size_t index, cl_error *error)
{
    (void)unused;
    size_t part = table.runs - 1 - index;
    cl_load run;
    cl_load_begin(&run, &table.tree);
    for (size_t i = table.rows * part / table.runs; i < table.rows * (part + 1) / table.runs; i++) {
        int64_t values[CL_MAX_COLUMNS];
        row_at(i, values);
        if (table.shape == &blobs)
            cl_load_add_bytes(&run, values[0], noise + i % LARGEST_BLOB, blob_size(i), i % 2);
        else
            cl_load_add(&run, values);
    }
    return cl_load_end(&run, error);
}

static void execute(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    check(!sqlite3_exec(table.database, sql, NULL, NULL, NULL), "%s: %s", sql,
          sqlite3_errmsg(table.database));
    sqlite3_free(sql);
}

static void open_database(void)
{
    check(!sqlite3_open(table.pages.path, &table.database), "cannot open");
    execute("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
}

static int add_runs(const shape *form, size_t rows, size_t runs)
{
    table.shape = form;
    table.rows = rows;
    table.runs = runs;
    table.pages = (cl_pages){.path = scratch_write("table.db", "", 0)};
    table.pages.used = ROOT + table.skipped_pages;
    table.tree = (cl_tree){&table.pages, &form->stored, ROOT, .lock = PTHREAD_MUTEX_INITIALIZER};
    open_database();
    execute("PRAGMA page_size = %d; CREATE TABLE t%s", CL_PAGE_SIZE, form->definition);
    sqlite3_close(table.database);
    table.pages.fd = open(table.pages.path, O_RDWR);

    cl_workers workers;
    cl_workers_init(&workers, 4);
    return cl_parallel_for(&workers, runs, add_run, NULL, &test_error);
}

static void insert_leftovers(void)
{
    for (size_t i = 0; i < table.tree.leftovers.count; i++) {
        const long long *v = (const long long *)table.tree.leftovers.items[i].values;
        execute("WITH n(n) AS (SELECT %lld) INSERT INTO t SELECT %lld, %lld, nullif(%lld, n),"
                " nullif(%lld, n), nullif(%lld, n), nullif(%lld, n) FROM n",
                (long long)CL_NULL, v[0], v[1], v[2], v[3], v[4], v[5]);
    }
}

static void check_integrity(void)
{
    /* The check of one table does not mind the pages that were skipped. */
    const char *sql = table.skipped_pages ? "PRAGMA integrity_check(t)" : "PRAGMA integrity_check";
    sqlite3_stmt *query = NULL;
    sqlite3_prepare_v2(table.database, sql, -1, &query, NULL);
    const char *verdict = sqlite3_step(query) == SQLITE_ROW
                              ? (const char *)sqlite3_column_text(query, 0)
                              : sqlite3_errmsg(table.database);
    check(!strcmp(verdict, "ok"), "%zu rows in %zu runs: %s", table.rows, table.runs, verdict);
    sqlite3_finalize(query);
}

static void check_blob(sqlite3_stmt *query, size_t position)
{
    const uint8_t *expected = noise + position % LARGEST_BLOB;
    size_t size = blob_size(position);
    cl_buffer read = {0};
    check(sqlite3_column_type(query, 1) == (position % 2 ? SQLITE_TEXT : SQLITE_BLOB), "type");
    check(!cl_cursor_bytes(&table.cursor, &read, &test_error), "%s", test_error.message);
    check(read.size == size && (size_t)sqlite3_column_bytes(query, 1) == size, "size %zu", size);
    check(!size || (!memcmp(read.bytes, expected, size) &&
                    !memcmp(sqlite3_column_blob(query, 1), expected, size)),
          "content of %zu bytes", size);
    cl_buffer_free(&read);
}

static void check_scan(void)
{
    sqlite3_stmt *query = NULL;
    sqlite3_prepare_v2(table.database, "SELECT * FROM t", -1, &query, NULL);
    int found = cl_cursor_seek(&table.cursor, &(int64_t){INT64_MIN}, 1, &test_error);
    for (size_t position = 0; position < table.rows; position++) {
        int64_t values[CL_MAX_COLUMNS];
        row_at(position, values);
        check(found == 1 && sqlite3_step(query) == SQLITE_ROW, "row %zu is missing", position);
        for (int i = 0; i < (int)table.shape->stored.columns; i++) {
            bool null = sqlite3_column_type(query, i) == SQLITE_NULL;
            check(values[i] == (null ? CL_NULL : sqlite3_column_int64(query, i)) &&
                      values[i] == table.cursor.values[i],
                  "row %zu of %zu, column %d", position, table.rows, i);
        }
        if (table.shape == &blobs)
            check_blob(query, position);
        found = cl_cursor_next(&table.cursor, &test_error);
    }
    check(found == 0 && sqlite3_step(query) == SQLITE_DONE, "more than %zu rows", table.rows);
    sqlite3_finalize(query);
}

static void check_seeks(void)
{
    uint64_t seed = table.rows;
    size_t key_size = table.shape->stored.keyed_columns ? 2 : 1;
    for (size_t round = 0, position = 0; round < CL_MIN(table.rows, 300); round++) {
        int64_t wanted[CL_MAX_COLUMNS];
        int64_t next[CL_MAX_COLUMNS];
        position = (position + (size_t)random_magnitude(&seed, 20)) % table.rows;
        row_at(position, wanted);
        row_at(position + 1, next);
        check(
            cl_cursor_find(&table.cursor, wanted, key_size, &test_error) == 1 &&
                !memcmp(table.cursor.values, wanted, table.shape->stored.columns * sizeof *wanted),
            "finding row %zu of %zu", position, table.rows);
        wanted[key_size - 1]++;
        int found = cl_cursor_seek(&table.cursor, wanted, key_size, &test_error);
        check(position + 1 == table.rows
                  ? found == 0
                  : found == 1 && !memcmp(table.cursor.values, next, key_size * sizeof *next),
              "seeking past row %zu of %zu", position, table.rows);
    }
}

static void check_rows(void)
{
    uint8_t header[CL_HEADER_SIZE];
    check_integrity();
    check(!cl_page_file_init(&table.file, table.pages.fd, table.pages.path, header, &test_error),
          "%s", test_error.message);
    cl_cursor_init(&table.cursor, &table.file, ROOT, table.shape->stored.columns,
                   table.shape->stored.keyed_columns);
    check_scan();
    check_seeks();
    cl_cursor_free(&table.cursor);
}

static void load(const shape *form, size_t rows, size_t runs)
{
    check(!add_runs(form, rows, runs) && !cl_tree_finish(&table.tree, &test_error) &&
              !cl_pages_finish(&table.pages, &test_error),
          "%s", test_error.message);
    open_database();
    insert_leftovers();
}

static void close_table(void)
{
    sqlite3_close(table.database);
    close(table.pages.fd);
    cl_tree_free(&table.tree);
}

static void load_and_check(const shape *form, size_t rows, size_t runs)
{
    load(form, rows, runs);
    check_rows();
    close_table();
}

static void make_noise(void)
{
    uint64_t seed = 5;
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (uint8_t)random_next(&seed);
}

Test(btree, tiny_tables_and_empty_runs)
{
    const shape *shapes[] = {&narrow, &wide, &keyed, &blobs};
    for (size_t i = 0; i < CL_COUNT(shapes); i++) {
        for (size_t rows = 0; rows < 6; rows++) {
            load_and_check(shapes[i], rows, 1);
            load_and_check(shapes[i], rows, 3);
        }
    }
}

/* The least number of rows that needs so many leaves. */
static size_t rows_for_leaves(const shape *form, size_t leaves)
{
    int64_t values[CL_MAX_COLUMNS];
    size_t rows = 0;
    cl_load run;
    assert_ok(add_runs(form, 0, 0));
    for (cl_load_begin(&run, &table.tree); run.leaves.count + 1 < leaves; rows++) {
        row_at(rows, values);
        cl_load_add(&run, values);
    }
    assert_ok(cl_load_end(&run, &test_error));
    close(table.pages.fd);
    cl_tree_free(&table.tree);
    return rows;
}

Test(btree, tables_that_end_around_a_page_or_a_batch_of_pages)
{
    const shape *shapes[] = {&wide, &keyed};
    const size_t leaves[] = {2, 3, 33};
    for (size_t i = 0; i < CL_COUNT(shapes) * CL_COUNT(leaves); i++) {
        size_t boundary = rows_for_leaves(shapes[i % 2], leaves[i / 2]);
        for (size_t rows = boundary - 2; rows <= boundary + 1; rows++)
            load_and_check(shapes[i % 2], rows, 1);
    }
}

/* Each run has a leaf of its own, so many runs make a tall tree from few rows. */
Test(btree, many_runs_on_many_threads_make_three_levels)
{
    for (size_t runs = 263; runs <= 265; runs++) {
        load_and_check(&narrow, 3 * runs, runs);
        load_and_check(&keyed, 3 * runs, runs);
    }
    load_and_check(&wide, 30000, 7);
    load_and_check(&keyed, 30000, 7);
    load_and_check(&keyed, 1100, 700);
}

Test(btree, blobs_of_every_size_around_overflow)
{
    make_noise();
    load_and_check(&blobs, 480, 3);
}

Test(btree, the_lock_page_at_one_gibibyte_is_left_out)
{
    make_noise();
    for (int64_t before = 1; before <= 40; before += before < 3 ? 1 : 14) {
        table.skipped_pages = (1 << 30) / CL_PAGE_SIZE - ROOT - before;
        load_and_check(&wide, 7000, 1);
        load_and_check(&blobs, 260, 1);
    }
}

Test(btree, cursors_read_what_sqlite_rewrote_at_another_page_size)
{
    const shape *shapes[] = {&wide, &keyed, &blobs};
    make_noise();
    for (size_t i = 0; i < CL_COUNT(shapes); i++) {
        load(shapes[i], shapes[i] == &blobs ? 300 : 5000, 2);
        execute("PRAGMA page_size = 512; VACUUM");
        check_rows();
        execute("PRAGMA page_size = 65536; VACUUM");
        check_rows();
        close_table();
    }
}

Test(btree, a_full_disk_is_reported_when_the_run_ends)
{
    limit_file_size(40 * (size_t)CL_PAGE_SIZE);
    assert_fails(add_runs(&wide, 30000, 3), "table.db: cannot write: File too large");
    cl_tree_free(&table.tree);
    assert_fails(add_runs(&blobs, 480, 3), "table.db: cannot write: File too large");
    cl_tree_free(&table.tree);
}
