/* Changes a database so that it still gets past the checks of its header and its schema. Most
 * changes go through SQLite, which gives sound pages with wrong values. The rest damage the pages.
 */
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

#include "base/vec.h"
#include "tests/fuzz/harness.h"

enum { MOST_CHANGES = 3, LONGEST_VALUE = 2048, HEADER_SIZE = 100, DAMAGED_SIZE = 8 };

/* What a stored column may become. `?1` is its old bytes, changed by libFuzzer. */
static const char *const new_values[] = {
    "%s + 1",
    "%s - 1",
    "%s * 2",
    "-%s",
    "%s + 4294967296",
    "%s + 100",
    "0",
    "1",
    "NULL",
    "2147483647",
    "4294967295",
    "4503599627370495",
    "4611686018427387904",
    "9223372036854775807",
    "-9223372036854775807 - 1",
    "9e999",
    "'[{\"a\":1e999}]'",
    "?1",
};

/* A statement that stands on a random row of a query, or NULL if that has none. */
static sqlite3_stmt *pick_row(sqlite3 *database, const char *sql, unsigned *seed)
{
    sqlite3_stmt *rows;
    size_t count = 0;
    if (sqlite3_prepare_v2(database, sql, -1, &rows, NULL))
        return NULL;
    while (sqlite3_step(rows) == SQLITE_ROW)
        count++;
    sqlite3_reset(rows);
    for (size_t left = count ? 1 + fuzz_pick(seed, count) : 0; left; left--)
        sqlite3_step(rows);
    if (count)
        return rows;
    sqlite3_finalize(rows);
    return NULL;
}

/* Changes or deletes the rows of a table that have the value of `cell` in a column. With a column
 * of few values that is many rows, and so a fault that is the same throughout. */
static void change_rows(sqlite3 *database, const char *table, const char *column,
                        sqlite3_stmt *cell, unsigned *seed)
{
    uint8_t bytes[LONGEST_VALUE] = {0};
    int type = sqlite3_column_type(cell, 0);
    bool has_bytes = type == SQLITE_BLOB || type == SQLITE_TEXT;
    const char *form = new_values[fuzz_pick(seed, CL_COUNT(new_values))];
    char *value = sqlite3_mprintf(has_bytes && fuzz_pick(seed, 4) ? "?1" : form, column);
    char *sql =
        fuzz_pick(seed, 10)
            ? sqlite3_mprintf("UPDATE %s SET %s = %s WHERE %s IS ?2", table, column, value, column)
            : sqlite3_mprintf("DELETE FROM %s WHERE %s IS ?2", table, column);
    sqlite3_stmt *change;
    if (!sqlite3_prepare_v2(database, sql, -1, &change, NULL)) {
        sqlite3_bind_value(change, 2, sqlite3_column_value(cell, 0));
        size_t size = CL_MIN((size_t)sqlite3_column_bytes(cell, 0), sizeof bytes);
        if (size)
            memcpy(bytes, sqlite3_column_blob(cell, 0), size);
        size = LLVMFuzzerMutate(bytes, CL_MAX(size, 1), sizeof bytes);
        if (type == SQLITE_BLOB)
            sqlite3_bind_blob(change, 1, bytes, (int)size, SQLITE_STATIC);
        else
            sqlite3_bind_text(change, 1, (char *)bytes, (int)size, SQLITE_STATIC);
        sqlite3_reset(cell);
        sqlite3_step(change);
    }
    sqlite3_finalize(change);
    sqlite3_free(sql);
    sqlite3_free(value);
}

static void change_a_column(sqlite3 *database, unsigned *seed)
{
    /* This lists the columns that are stored, and not those that are computed. Blobs are listed ten
     * times, since critline has parsers of its own for them. */
    sqlite3_stmt *chosen =
        pick_row(database,
                 "SELECT t.name, c.name FROM sqlite_schema t,"
                 " pragma_table_info(t.name) c, json_each('[0,1,2,3,4,5,6,7,8,9]') n"
                 " WHERE t.type = 'table' AND (c.type = 'BLOB' OR n.value = 0)",
                 seed);
    if (!chosen)
        return;
    char *table = sqlite3_mprintf("\"%w\"", sqlite3_column_text(chosen, 0));
    char *column = sqlite3_mprintf("\"%w\"", sqlite3_column_text(chosen, 1));
    sqlite3_finalize(chosen);
    char *sql = sqlite3_mprintf("SELECT %s FROM %s LIMIT 1000", column, table);
    sqlite3_stmt *cell = pick_row(database, sql, seed);
    if (cell)
        change_rows(database, table, column, cell, seed);
    sqlite3_finalize(cell);
    sqlite3_free(sql);
    sqlite3_free(column);
    sqlite3_free(table);
}

/* Returns the new size, or 0 if SQLite could change nothing. */
static size_t change_values(uint8_t *bytes, size_t size, size_t max_size, unsigned *seed)
{
    sqlite3 *database = NULL;
    uint8_t *copy = sqlite3_malloc64(max_size);
    if (!copy || sqlite3_open(":memory:", &database))
        abort(); /* there is no memory */
    memcpy(copy, bytes, size);
    sqlite3_int64 new_size = 0;
    if (!sqlite3_deserialize(database, "main", copy, (sqlite3_int64)size, (sqlite3_int64)max_size,
                             0)) {
        for (size_t left = 1 + fuzz_pick(seed, MOST_CHANGES); left; left--)
            change_a_column(database, seed);
        if (sqlite3_total_changes(database))
            sqlite3_serialize(database, "main", &new_size, SQLITE_SERIALIZE_NOCOPY);
        memcpy(bytes, copy, (size_t)new_size);
    }
    sqlite3_close(database);
    sqlite3_free(copy);
    return (size_t)new_size;
}

/* Pages are mostly empty, so the changes are moved on to bytes that are in use. */
static void damage_pages(uint8_t *bytes, size_t size, unsigned *seed)
{
    for (size_t left = 1 + fuzz_pick(seed, MOST_CHANGES); left; left--) {
        size_t at = fuzz_pick(seed, size - DAMAGED_SIZE);
        while (at < size - DAMAGED_SIZE && !bytes[at])
            at++;
        LLVMFuzzerMutate(bytes + at, DAMAGED_SIZE, DAMAGED_SIZE);
    }
}

size_t fuzz_mutate_database(uint8_t *bytes, size_t size, size_t max_size, unsigned seed)
{
    if (size <= HEADER_SIZE || !fuzz_pick(&seed, 50))
        return LLVMFuzzerMutate(bytes, size, max_size);
    size_t new_size = fuzz_pick(&seed, 4) ? change_values(bytes, size, max_size, &seed) : 0;
    if (!new_size)
        damage_pages(bytes, size, &seed);
    return new_size ? new_size : size;
}
