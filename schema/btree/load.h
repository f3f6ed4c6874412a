/* load.h: fills the empty tables of a database file with pages, from many threads at once.
 * Each thread makes a load: rows in strictly rising key order, in a range of keys that no other
 * load of that table enters. Loads may come in any order. When all have ended, cl_tree_finish
 * builds the levels above them, and cl_pages_finish makes the file whole. Keys that break either
 * rule are an error, since SQLite would silently miss rows in such a tree. */
#ifndef CRITLINE_SCHEMA_BTREE_LOAD_H
#define CRITLINE_SCHEMA_BTREE_LOAD_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/error.h"
#include "base/vec.h"
#include "schema/btree/format.h"

enum { CL_PAGE_SIZE = 16384, CL_MAX_KEYED_COLUMNS = 6 };

typedef struct {
    int fd;
    const char *path;     /* for messages */
    atomic_llong used;    /* pages handed out */
    atomic_ullong digest; /* the sum of the rows' hashes, which no order of the loads changes */
    bool is_cache;        /* it needs no digest, and will not be synced */
    uint32_t free_list;
    uint32_t free_count;
} cl_pages;

/* A whole row of a keyed table, or the rowid of any other. */
typedef struct {
    int64_t values[CL_MAX_KEYED_COLUMNS];
} cl_tree_row;

/* A page, and what separates it from the next: its last rowid, or a whole row that follows it. */
typedef struct {
    cl_tree_row separator;
    uint32_t page;
} cl_tree_child;

typedef CL_VEC(cl_tree_child) cl_tree_children;

/* The first and last rows of a load. */
typedef struct {
    cl_tree_row first;
    cl_tree_row last;
} cl_key_range;

typedef struct {
    cl_pages *pages;
    const cl_table_shape *shape;
    uint32_t root;
    pthread_mutex_t lock; /* guards the rest */
    cl_tree_children leaves;
    CL_VEC(cl_key_range) ranges;
    CL_VEC(cl_tree_row) leftovers; /* rows that fit on no page; the caller inserts them by SQL */
} cl_tree;

/* Adding to a load cannot fail; the first error is kept for cl_load_end. */
typedef struct {
    cl_tree *tree;
    uint8_t *pending; /* full pages that wait to be written, and then the one being filled */
    size_t pending_count;
    size_t cell_count; /* on the page being filled */
    size_t content_start;
    cl_tree_children leaves;
    cl_key_range range; /* in a keyed table, its last row is not on a page yet */
    uint64_t seed;      /* stands for the table in its rows' hashes */
    uint64_t digest;
    bool has_rows;
    bool failed;
    cl_error error;
} cl_load;

void cl_load_begin(cl_load *load, cl_tree *tree);

/* Takes one integer or CL_NULL for each of the shape's columns, the key first. */
void cl_load_add(cl_load *load, const int64_t *values);

/* For a table of a rowid and one text or blob. */
void cl_load_add_bytes(cl_load *load, int64_t rowid, const void *bytes, size_t size, bool is_text);

/* Always call this. It leaves `error` alone on success. */
int cl_load_end(cl_load *load, cl_error *error);

int cl_tree_finish(cl_tree *tree, cl_error *error);
void cl_tree_free(cl_tree *tree);

int cl_pages_finish(cl_pages *pages, cl_error *error);

#endif
