#include "schema/btree/load.h"

#include <assert.h>
#include <fcntl.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/file.h"
#include "base/sort.h"

enum {
    PENDING_PAGES = 32,
    LOCK_PAGE = (1 << 30) / CL_PAGE_SIZE + 1, /* SQLite keeps this page empty for its locks */
    MAX_CELL = 16 + 9 * CL_MAX_COLUMNS + 8,
    MAX_SEPARATOR = 2 + 4 + 2 + 9 * CL_MAX_KEYED_COLUMNS,
    FAN_OUT = (CL_PAGE_SIZE - CL_INTERIOR_HEADER_SIZE) / MAX_SEPARATOR,
};

/* A place counts the pages in use. It is the page's number up to the lock page, and then one less.
 */
static int64_t claim_places(cl_pages *pages, size_t count)
{
    return atomic_fetch_add(&pages->used, (long long)count) + 1;
}

static uint32_t page_at(int64_t place)
{
    return (uint32_t)(place < LOCK_PAGE ? place : place + 1);
}

static int64_t offset_of(uint32_t page)
{
    return (int64_t)(page - 1) * CL_PAGE_SIZE;
}

static int write_pages(cl_pages *pages, uint32_t first, const uint8_t *bytes, size_t count,
                       cl_error *error)
{
    if (cl_write_at(pages->fd, bytes, count * CL_PAGE_SIZE, offset_of(first)))
        return cl_fail_errno(error, "%s: cannot write", pages->path);
    return 0;
}

static int write_places(cl_pages *pages, int64_t place, const uint8_t *bytes, size_t count,
                        cl_error *error)
{
    size_t before = place < LOCK_PAGE ? CL_MIN(count, (size_t)(LOCK_PAGE - place)) : 0;
    if (write_pages(pages, page_at(place), bytes, before, error) ||
        write_pages(pages, page_at(place + (int64_t)before), bytes + before * CL_PAGE_SIZE,
                    count - before, error))
        return -1;

    /* Starting the disk now leaves little for the final sync. It is only a hint. */
    if (count == PENDING_PAGES && !pages->is_cache)
        sync_file_range(pages->fd, offset_of(page_at(place)), (off_t)count * CL_PAGE_SIZE,
                        SYNC_FILE_RANGE_WRITE);
    return 0;
}

/* Writes a record of integers. It leaves out nulls at the end, which SQLite reads back as it does
 * columns added by ALTER TABLE. It may write 8 bytes past the end that it returns. */
static inline uint8_t *put_record(uint8_t *out, const int64_t *values, size_t count, bool has_rowid)
{
    static const uint8_t type_of_size[9] = {0, 1, 2, 3, 4, 5, 5, 6, 6};
    static const uint8_t size_of_type[7] = {0, 1, 2, 3, 4, 6, 8};
    while (count > 1 && values[count - 1] == CL_NULL)
        count--;
    out[0] = (uint8_t)(count + 1);
    out[1] = 0; /* a rowid's own column is stored as NULL */
    uint8_t *data = out + count + 1;
    for (size_t i = has_rowid; i < count; i++) {
        int64_t value = values[i];
        if (value == CL_NULL) {
            out[i + 1] = 0;
        } else if ((uint64_t)value <= 1) {
            out[i + 1] = (uint8_t)(CL_SERIAL_ZERO + value);
        } else {
            uint8_t type = type_of_size[(71 - __builtin_clrsbll(value)) / 8];
            size_t size = size_of_type[type];
            uint64_t bytes = htobe64((uint64_t)value << (64 - 8 * size));
            memcpy(data, &bytes, sizeof bytes);
            data += size;
            out[i + 1] = type;
        }
    }
    return data;
}

/* A keyed row is short enough for its size to take one byte. */
static size_t put_keyed_cell(uint8_t *cell, const cl_tree_row *row, size_t columns)
{
    size_t size = (size_t)(put_record(cell + 1, row->values, columns, false) - cell);
    cell[0] = (uint8_t)(size - 1);
    return size;
}

static void seal_page(uint8_t *page, int type, size_t header, size_t cells, size_t content_start)
{
    memset(page, 0, CL_LEAF_HEADER_SIZE);
    page[0] = (uint8_t)type;
    cl_put16(page + CL_PAGE_CELL_COUNT, cells);
    cl_put16(page + CL_PAGE_CONTENT_START, content_start);
    memset(page + header + 2 * cells, 0, content_start - header - 2 * cells);
}

static void fail_for_memory(cl_load *load)
{
    cl_error_set_memory(&load->error);
    load->failed = true;
}

static int fail_for_order(const cl_tree *tree, cl_error *error)
{
    return cl_fail(error, "%s: cannot write: the keys of '%s' are repeated or out of order",
                   tree->pages->path, tree->shape->name);
}

static inline bool is_before(const cl_table_shape *shape, const int64_t *left, const int64_t *right)
{
    size_t i = 0;
    while (i + 1 < shape->key_size && left[i] == right[i])
        i++;
    return left[i] < right[i];
}

/* Whether the load can take a row with this key next. */
static inline bool accepts(cl_load *load, const int64_t *key)
{
    const cl_table_shape *shape = load->tree->shape;
    if (!load->has_rows) {
        memcpy(load->range.first.values, key, CL_MAX(shape->key_size, 1) * sizeof *key);
    } else if (!is_before(shape, load->range.last.values, key) && !load->failed) {
        fail_for_order(load->tree, &load->error);
        load->failed = true;
    }
    return !load->failed;
}

void cl_load_begin(cl_load *load, cl_tree *tree)
{
    const cl_table_shape *shape = tree->shape;
    assert(shape->columns <= (shape->keyed_columns ? CL_MAX_KEYED_COLUMNS : CL_MAX_COLUMNS));
    assert(!shape->keyed_columns == !shape->key_size && shape->key_size <= shape->columns);
    *load = (cl_load){.tree = tree, .content_start = CL_PAGE_SIZE};
    load->seed = XXH3_64bits(shape->name, strlen(shape->name));
    load->pending = malloc((size_t)PENDING_PAGES * CL_PAGE_SIZE);
    if (!load->pending)
        fail_for_memory(load);
}

static void write_pending(cl_load *load)
{
    cl_pages *pages = load->tree->pages;
    int64_t place = claim_places(pages, load->pending_count);
    for (size_t i = 0; i < load->pending_count; i++)
        load->leaves.items[load->leaves.count - load->pending_count + i].page =
            page_at(place + (int64_t)i);
    if (write_places(pages, place, load->pending, load->pending_count, &load->error))
        load->failed = true;
    load->pending_count = 0;
}

static void close_leaf(cl_load *load)
{
    seal_page(load->pending + load->pending_count * CL_PAGE_SIZE,
              load->tree->shape->keyed_columns ? CL_PAGE_INDEX_LEAF : CL_PAGE_TABLE_LEAF,
              CL_LEAF_HEADER_SIZE, load->cell_count, load->content_start);
    load->cell_count = 0;
    load->content_start = CL_PAGE_SIZE;
    if (cl_vec_push(&load->leaves, (cl_tree_child){.separator = load->range.last}))
        fail_for_memory(load);
    else if (++load->pending_count == PENDING_PAGES)
        write_pending(load);
}

static inline bool has_room(const cl_load *load, size_t size)
{
    return CL_LEAF_HEADER_SIZE + 2 * (load->cell_count + 1) + size <= load->content_start;
}

static inline uint8_t *new_cell(cl_load *load, size_t size)
{
    uint8_t *page = load->pending + load->pending_count * CL_PAGE_SIZE;
    load->content_start -= size;
    cl_put16(page + CL_LEAF_HEADER_SIZE + 2 * load->cell_count++, load->content_start);
    return page + load->content_start;
}

static inline uint8_t *new_table_cell(cl_load *load, int64_t rowid, size_t size)
{
    if (!has_room(load, size))
        close_leaf(load);
    load->range.last.values[0] = rowid;
    load->has_rows = true;
    return new_cell(load, size);
}

/* In a keyed table, the row between two leaves is stored one level up instead of on either. So
 * each row is held back until the next comes, and one that does not fit becomes the separator. */
static void add_keyed(cl_load *load, const int64_t *values)
{
    if (load->has_rows) {
        uint8_t cell[MAX_CELL];
        size_t size = put_keyed_cell(cell, &load->range.last, load->tree->shape->columns);
        if (has_room(load, size))
            memcpy(new_cell(load, size), cell, size);
        else
            close_leaf(load);
    }
    for (size_t i = 0; i < load->tree->shape->columns; i++)
        load->range.last.values[i] = values[i];
    load->has_rows = true;
}

static inline uint64_t hash_row(const cl_load *load, const int64_t *values, size_t count)
{
    return XXH3_64bits_withSeed(values, count * sizeof *values, load->seed);
}

void cl_load_add(cl_load *load, const int64_t *values)
{
    if (!accepts(load, values))
        return;
    if (!load->tree->pages->is_cache)
        load->digest += hash_row(load, values, load->tree->shape->columns);
    if (load->tree->shape->keyed_columns) {
        add_keyed(load, values);
        return;
    }
    uint8_t scratch[MAX_CELL];
    uint8_t *cell = scratch + 1;
    uint8_t *record = cl_sqlite_varint_put(cell + 1, (uint64_t)values[0]);
    uint8_t *end = put_record(record, values, load->tree->shape->columns, true);
    size_t payload = (size_t)(end - record);
    cell -= payload > 127;
    cl_sqlite_varint_put(cell, payload);
    size_t size = (size_t)(end - cell);
    memcpy(new_table_cell(load, values[0], size), cell, size);
}

/* Returns the first page of the chain. */
static uint32_t write_overflow(cl_load *load, const uint8_t *bytes, size_t size)
{
    const size_t each = CL_PAGE_SIZE - 4;
    size_t count = (size + each - 1) / each;
    int64_t place = claim_places(load->tree->pages, count);
    for (size_t i = 0; i < count && !load->failed; i++) {
        uint8_t page[CL_PAGE_SIZE] = {0};
        if (i + 1 < count)
            cl_put32(page, page_at(place + (int64_t)i + 1));
        memcpy(page + 4, bytes + i * each, CL_MIN(each, size - i * each));
        load->failed =
            write_places(load->tree->pages, place + (int64_t)i, page, 1, &load->error) != 0;
    }
    return page_at(place);
}

void cl_load_add_bytes(cl_load *load, int64_t rowid, const void *bytes, size_t size, bool is_text)
{
    assert(!load->tree->shape->keyed_columns);
    if (!accepts(load, &rowid))
        return;
    const int64_t hashed[] = {rowid, (int64_t)XXH3_64bits(bytes, size)};
    load->digest += hash_row(load, hashed, CL_COUNT(hashed));
    uint8_t header[11] = {0};
    uint64_t type = 2 * size + (is_text ? CL_SERIAL_TEXT : CL_SERIAL_BLOB);
    size_t header_size = (size_t)(cl_sqlite_varint_put(header + 2, type) - header);
    header[0] = (uint8_t)header_size;

    uint8_t prefix[18];
    size_t payload = header_size + size;
    uint8_t *prefix_end = cl_sqlite_varint_put(prefix, payload);
    size_t prefix_size = (size_t)(cl_sqlite_varint_put(prefix_end, (uint64_t)rowid) - prefix);
    size_t local = cl_local_payload(payload, CL_PAGE_SIZE) - header_size;
    bool overflows = local < size;

    uint8_t *cell = new_table_cell(load, rowid, prefix_size + header_size + local + 4 * overflows);
    cell = mempcpy(cell, prefix, prefix_size);
    cell = mempcpy(cell, header, header_size);
    if (local)
        cell = mempcpy(cell, bytes, local);
    if (overflows)
        cl_put32(cell, write_overflow(load, (const uint8_t *)bytes + local, size - local));
}

static int hand_over(cl_load *load, bool leftover)
{
    cl_tree *tree = load->tree;
    pthread_mutex_lock(&tree->lock);
    int status = cl_vec_push(&tree->ranges, load->range);
    if (leftover && !status)
        status = cl_vec_push(&tree->leftovers, load->range.last);
    for (size_t i = 0; i < load->leaves.count && !status; i++)
        status = cl_vec_push(&tree->leaves, load->leaves.items[i]);
    pthread_mutex_unlock(&tree->lock);
    return status;
}

int cl_load_end(cl_load *load, cl_error *error)
{
    bool leftover = load->tree->shape->keyed_columns && !load->cell_count;
    if (!load->failed && load->cell_count)
        close_leaf(load);
    if (!load->failed)
        write_pending(load);
    if (!load->failed && load->has_rows && hand_over(load, leftover))
        fail_for_memory(load);
    load->tree->pages->digest += load->digest;
    free(load->pending);
    cl_vec_free(&load->leaves);
    if (load->failed)
        *error = load->error;
    return load->failed ? -1 : 0;
}

/* Sorts anything that starts with a cl_tree_row. */
static int compare_rows(const void *left, const void *right)
{
    const int64_t *a = ((const cl_tree_row *)left)->values;
    const int64_t *b = ((const cl_tree_row *)right)->values;
    size_t i = 0;
    while (i + 1 < CL_MAX_KEYED_COLUMNS && a[i] == b[i])
        i++;
    return CL_COMPARE(a[i], b[i]);
}

static int write_interior(cl_tree *tree, uint32_t number, const cl_tree_child *children,
                          size_t count, cl_error *error)
{
    uint8_t page[CL_PAGE_SIZE];
    size_t content_start = CL_PAGE_SIZE;
    for (size_t i = 0; i + 1 < count; i++) {
        uint8_t cell[MAX_CELL];
        const cl_tree_row *separator = &children[i].separator;
        cl_put32(cell, children[i].page);
        size_t size =
            tree->shape->keyed_columns
                ? 4 + put_keyed_cell(cell + 4, separator, tree->shape->columns)
                : (size_t)(cl_sqlite_varint_put(cell + 4, (uint64_t)separator->values[0]) - cell);
        content_start -= size;
        memcpy(page + content_start, cell, size);
        cl_put16(page + CL_INTERIOR_HEADER_SIZE + 2 * i, content_start);
    }
    seal_page(page, tree->shape->keyed_columns ? CL_PAGE_INDEX_INTERIOR : CL_PAGE_TABLE_INTERIOR,
              CL_INTERIOR_HEADER_SIZE, count - 1, content_start);
    cl_put32(page + CL_PAGE_RIGHT_CHILD, children[count - 1].page);
    return write_pages(tree->pages, number, page, 1, error);
}

/* A lone leaf must be the root itself, so its own page goes on the free list. */
static int move_to_root(cl_tree *tree, uint32_t leaf, cl_error *error)
{
    cl_pages *pages = tree->pages;
    uint8_t page[CL_PAGE_SIZE];
    if (cl_read_at(pages->fd, page, sizeof page, offset_of(leaf)))
        return cl_fail_errno(error, "%s: cannot read", pages->path);
    if (write_pages(pages, tree->root, page, 1, error))
        return -1;
    memset(page, 0, sizeof page);
    cl_put32(page, pages->free_list);
    pages->free_list = leaf;
    pages->free_count++;
    return write_pages(pages, leaf, page, 1, error);
}

static int check_ranges(cl_tree *tree, cl_error *error)
{
    cl_key_range *ranges = tree->ranges.items;
    if (tree->ranges.count)
        qsort(ranges, tree->ranges.count, sizeof *ranges, compare_rows);
    for (size_t i = 1; i < tree->ranges.count; i++) {
        if (!is_before(tree->shape, ranges[i - 1].last.values, ranges[i].first.values))
            return fail_for_order(tree, error);
    }
    return 0;
}

int cl_tree_finish(cl_tree *tree, cl_error *error)
{
    if (check_ranges(tree, error))
        return -1;
    cl_tree_child *children = tree->leaves.items;
    size_t count = tree->leaves.count;
    if (!count)
        return 0;
    qsort(children, count, sizeof *children, compare_rows);
    if (tree->shape->keyed_columns && cl_vec_push(&tree->leftovers, children[count - 1].separator))
        return cl_fail_memory(error);
    if (count == 1)
        return move_to_root(tree, children[0].page, error);

    while (count > FAN_OUT) {
        size_t parents = (count + FAN_OUT - 1) / FAN_OUT;
        for (size_t i = 0; i < parents; i++) {
            size_t first = count * i / parents;
            size_t end = count * (i + 1) / parents;
            uint32_t page = page_at(claim_places(tree->pages, 1));
            if (write_interior(tree, page, children + first, end - first, error))
                return -1;
            children[i] = (cl_tree_child){children[end - 1].separator, page};
        }
        count = parents;
    }
    return write_interior(tree, tree->root, children, count, error);
}

void cl_tree_free(cl_tree *tree)
{
    cl_vec_free(&tree->leaves);
    cl_vec_free(&tree->ranges);
    cl_vec_free(&tree->leftovers);
}

int cl_pages_finish(cl_pages *pages, cl_error *error)
{
    uint8_t counts[12];
    if (pages->used >= UINT32_MAX - 1)
        return cl_fail(error, "%s: larger than a database can be", pages->path);
    cl_put32(counts, page_at(pages->used));
    cl_put32(counts + (CL_HEADER_FREE_LIST - CL_HEADER_PAGE_COUNT), pages->free_list);
    cl_put32(counts + (CL_HEADER_FREE_COUNT - CL_HEADER_PAGE_COUNT), pages->free_count);
    if (cl_write_at(pages->fd, counts, sizeof counts, CL_HEADER_PAGE_COUNT))
        return cl_fail_errno(error, "%s: cannot write", pages->path);
    return 0;
}
