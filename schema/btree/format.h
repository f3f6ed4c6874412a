/* format.h: the parts of SQLite's file format (sqlite.org/fileformat2.html) that bulk tables need.
 * Through SQL, one thread inserts or scans a few million rows a second. Filling and reading b-tree
 * pages directly is ten times as fast on each of any number of threads, and the result is an
 * ordinary database. */
#ifndef CRITLINE_SCHEMA_BTREE_FORMAT_H
#define CRITLINE_SCHEMA_BTREE_FORMAT_H

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Stands for SQL's NULL in a row of integers. */
#define CL_NULL INT64_MIN

enum {
    CL_MAX_COLUMNS = 32,

    CL_HEADER_SIZE = 100,
    CL_HEADER_PAGE_SIZE = 16,
    CL_HEADER_RESERVED = 20,
    CL_HEADER_CHANGE_COUNTER = 24,
    CL_HEADER_PAGE_COUNT = 28,
    CL_HEADER_FREE_LIST = 32,
    CL_HEADER_FREE_COUNT = 36,
    CL_HEADER_USER_VERSION = 60,
    CL_HEADER_APPLICATION_ID = 68,
    CL_HEADER_VALID_FOR = 92,

    CL_PAGE_INDEX_INTERIOR = 2,
    CL_PAGE_TABLE_INTERIOR = 5,
    CL_PAGE_INDEX_LEAF = 10,
    CL_PAGE_TABLE_LEAF = 13,

    CL_PAGE_CELL_COUNT = 3,
    CL_PAGE_CONTENT_START = 5,
    CL_PAGE_RIGHT_CHILD = 8,
    CL_LEAF_HEADER_SIZE = 8,
    CL_INTERIOR_HEADER_SIZE = 12,

    CL_SERIAL_ZERO = 8,
    CL_SERIAL_ONE = 9,
    CL_SERIAL_BLOB = 12,
    CL_SERIAL_TEXT = 13,
};

/* How a table is stored. */
typedef struct {
    const char *name;
    size_t columns;            /* the leading stored ones that hold integers */
    const char *keyed_columns; /* those of a WITHOUT ROWID table, in stored order; else NULL */
    size_t key_size;           /* how many of `keyed_columns` make the primary key; else 0 */
} cl_table_shape;

static inline uint32_t cl_get16(const uint8_t *at)
{
    return (uint32_t)at[0] << 8 | at[1];
}

static inline uint32_t cl_get32(const uint8_t *at)
{
    return cl_get16(at) << 16 | cl_get16(at + 2);
}

static inline void cl_put16(uint8_t *at, size_t value)
{
    at[0] = (uint8_t)(value >> 8);
    at[1] = (uint8_t)value;
}

static inline void cl_put32(uint8_t *at, uint32_t value)
{
    cl_put16(at, value >> 16);
    cl_put16(at + 2, value);
}

/* SQLite's own varint: big-endian groups of 7 bits, and all 8 bits of a ninth byte. */
static inline uint8_t *cl_sqlite_varint_put(uint8_t *out, uint64_t value)
{
    bool full = value >> 56;
    uint64_t groups = full ? value >> 8 : value;
    int count = full ? 8 : (70 - __builtin_clzll(value | 1)) / 7;
    for (int i = count - 1; i > 0; i--)
        *out++ = (uint8_t)(groups >> 7 * i | 0x80);
    *out++ = (uint8_t)(full ? groups | 0x80 : groups & 0x7f);
    if (full)
        *out++ = (uint8_t)value;
    return out;
}

/* Reads at most 9 bytes. */
static inline const uint8_t *cl_sqlite_varint_get(const uint8_t *at, uint64_t *value)
{
    uint64_t sum = 0;
    for (int i = 0; i < 8; i++) {
        sum = sum << 7 | (*at & 0x7fU);
        if (*at++ < 0x80) {
            *value = sum;
            return at;
        }
    }
    *value = sum << 8 | *at;
    return at + 1;
}

/* How much of a table row's payload stays on its page; the rest goes to overflow pages. */
static inline size_t cl_local_payload(size_t payload, size_t usable)
{
    size_t most = usable - 35;
    if (payload <= most)
        return payload;
    size_t least = (usable - 12) * 32 / 255 - 23;
    size_t fitted = least + (payload - least) % (usable - 4);
    return fitted <= most ? fitted : least;
}

#endif
