/* load.h: fills the empty tables of a database file with pages, from many threads at once.
 * Each thread adds a run: rows in key order, in a range of keys that no other run of that table
 * enters. Runs may come in any order. When all have ended, cl_tree_finish builds the levels above
 * them, and cl_pages_finish makes the file whole. */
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
    atomic_ullong digest; /* of every row, in any order */
    uint32_t free_list;
    uint32_t free_count;
} cl_pages;

typedef struct {
    int64_t values[CL_MAX_KEYED_COLUMNS];
} cl_tree_row;

/* A page, and what separates it from the next: its last rowid, or a whole row that follows it. */
typedef struct {
    cl_tree_row separator;
    uint32_t page;
} cl_tree_child;

typedef CL_VEC(cl_tree_child) cl_tree_children;

typedef struct {
    cl_pages *pages;
    uint32_t root;
    size_t columns;
    bool keyed; /* WITHOUT ROWID; its rows start with the key's columns */
    pthread_mutex_t lock;
    cl_tree_children leaves;
    CL_VEC(cl_tree_row) leftovers; /* at most one a run; the caller inserts them through SQL */
} cl_tree;

/* Adding to a run cannot fail; the first error is kept for cl_run_end. */
typedef struct {
    cl_tree *tree;
    uint8_t *batch; /* pages that wait to be written; the last is being filled */
    size_t batch_count;
    size_t cell_count;
    size_t content_start;
    cl_tree_children leaves;
    cl_tree_row last; /* the last rowid, or a keyed row that is not on a page yet */
    uint64_t digest;
    bool holding;
    bool failed;
    cl_error error;
} cl_run;

void cl_run_begin(cl_run *run, cl_tree *tree);

/* One integer or CL_NULL for each stored column. Unless the table is keyed, the first is the rowid.
 */
void cl_run_add(cl_run *run, const int64_t *values);

/* For a table of a rowid and one text or blob. */
void cl_run_add_bytes(cl_run *run, int64_t rowid, const void *bytes, size_t size, bool text);

/* Always call this. It leaves `error` alone on success. */
int cl_run_end(cl_run *run, cl_error *error);

int cl_tree_finish(cl_tree *tree, cl_error *error);
void cl_tree_free(cl_tree *tree);

int cl_pages_finish(cl_pages *pages, cl_error *error);

#endif
