#include "schema/btree/cursor.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "base/file.h"
#include "base/sort.h"

/* Zeros after each page, so that a cell of integers that starts on it can be decoded unchecked. */
enum { SLACK = 512, MAX_BYTES = 1 << 30 };

enum { NEARBY_ROWS = 16, SCAN_PAGES = 8 };

static int damaged(cl_cursor *cursor, cl_error *error)
{
    cursor->on_row = false;
    return cl_fail_damaged(error, cursor->file->path);
}

int cl_page_file_init(cl_page_file *file, int fd, const char *path, uint8_t *header,
                      cl_error *error)
{
    struct stat status;
    if (fstat(fd, &status) || cl_read_at(fd, header, CL_HEADER_SIZE, 0) ||
        memcmp(header, "SQLite format 3", 16) != 0)
        return cl_fail(error, "%s: not a critline profile (make one with `critline import`)", path);
    size_t size = cl_get16(header + CL_HEADER_PAGE_SIZE);
    size = size == 1 ? 65536 : size;
    if (size < 512 || (size & (size - 1)))
        return cl_fail_damaged(error, path);
    *file = (cl_page_file){fd, path, size, size - header[CL_HEADER_RESERVED],
                           .page_count = status.st_size / (int64_t)size};
    if (file->page_count < cl_get32(header + CL_HEADER_PAGE_COUNT))
        return cl_fail(error, "%s: the profile is cut off at byte %lld", path,
                       (long long)status.st_size);
    return 0;
}

void cl_cursor_init(cl_cursor *cursor, const cl_page_file *file, uint32_t root, size_t columns,
                    bool keyed)
{
    *cursor = (cl_cursor){.file = file, .root = root, .columns = columns, .keyed = keyed};
}

void cl_cursor_free(cl_cursor *cursor)
{
    for (size_t i = 0; i < CL_MAX_TREE_DEPTH; i++)
        free(cursor->levels[i].bytes);
    for (size_t i = 0; i < CL_RECENT_PAGES; i++)
        free(cursor->recent[i].bytes);
    *cursor = (cl_cursor){0};
}

uint64_t cl_page_checksum(uint64_t seed, uint32_t number, const uint8_t *bytes, size_t size)
{
    return htole64(XXH3_64bits_withSeed(bytes, size, seed + number));
}

int cl_page_file_read(const cl_page_file *file, uint32_t number, uint8_t *bytes, cl_error *error)
{
    if (number < 1 || number > file->page_count)
        return cl_fail_damaged(error, file->path);
    int64_t size = (int64_t)file->page_size;
    int status = cl_read_at(file->fd, bytes, file->page_size, (number - 1) * size);
    if (!file->checksum_seed)
        return status ? cl_fail_errno(error, "%s: cannot read", file->path) : 0;
    uint64_t sum;
    int64_t sum_at = file->page_count * size + (number - 1) * (int64_t)sizeof sum;
    if (status || cl_read_at(file->fd, &sum, sizeof sum, sum_at) ||
        sum != cl_page_checksum(file->checksum_seed, number, bytes, file->page_size))
        return cl_fail_damaged(error, file->path);
    return 0;
}

/* Keeps a page that is being left. In its place it puts the wanted one if that is kept, and else
 * one to overwrite. */
static void exchange_page(cl_cursor *cursor, cl_cursor_page *page, uint32_t wanted)
{
    size_t place = 0;
    while (place < CL_RECENT_PAGES && cursor->recent[place].number != wanted)
        place++;
    if (place == CL_RECENT_PAGES) {
        /* A scan does not come back, so it should neither take memory nor push others out. */
        if (!page->number || cursor->pages_entered > SCAN_PAGES)
            return;
        place = cursor->oldest++ % CL_RECENT_PAGES;
    }
    cl_cursor_page left = *page;
    *page = cursor->recent[place];
    cursor->recent[place] = left;
}

/* Counting the pages entered stops a walk through pages that share children. */
static int enter(cl_cursor *cursor, size_t level, uint32_t number, cl_error *error)
{
    const cl_page_file *file = cursor->file;
    cursor->on_row = false;
    if (level >= CL_MAX_TREE_DEPTH || ++cursor->pages_entered > file->page_count)
        return damaged(cursor, error);
    cl_cursor_page *page = &cursor->levels[level];
    cursor->top = level;
    if (page->number != number)
        exchange_page(cursor, page, number);
    page->position = 0;
    if (number && page->number == number)
        return 0;

    page->number = 0;
    if (!page->bytes)
        page->bytes = calloc(1, file->page_size + SLACK);
    if (!page->bytes)
        return cl_fail_memory(error);
    if (cl_page_file_read(file, number, page->bytes, error))
        return -1;
    int type = page->bytes[0];
    page->leaf = type == (cursor->keyed ? CL_PAGE_INDEX_LEAF : CL_PAGE_TABLE_LEAF);
    page->cell_count = cl_get16(page->bytes + CL_PAGE_CELL_COUNT);
    bool interior = type == (cursor->keyed ? CL_PAGE_INDEX_INTERIOR : CL_PAGE_TABLE_INTERIOR);
    if ((!page->leaf && !interior) ||
        CL_INTERIOR_HEADER_SIZE + 2 * (size_t)page->cell_count > file->usable_size)
        return damaged(cursor, error);
    page->number = number;
    return 0;
}

static inline const uint8_t *cell_at(const cl_cursor *cursor, const cl_cursor_page *page,
                                     size_t position)
{
    size_t header = page->leaf ? CL_LEAF_HEADER_SIZE : CL_INTERIOR_HEADER_SIZE;
    size_t offset = cl_get16(page->bytes + header + 2 * position);
    return page->bytes + (offset & (cursor->file->page_size - 1));
}

static uint32_t child_of(const cl_cursor *cursor, const cl_cursor_page *page)
{
    return cl_get32(page->position < page->cell_count ? cell_at(cursor, page, page->position)
                                                      : page->bytes + CL_PAGE_RIGHT_CHILD);
}

/* Stops at the first value that is neither an integer nor NULL. */
static inline void decode_record(const uint8_t *record, int64_t *values, size_t count)
{
    static const uint8_t sizes[10] = {0, 1, 2, 3, 4, 6, 8, 8, 0, 0};
    size_t header_size = record[0] & 0x7fU;
    const uint8_t *data = record + header_size;
    size_t i = 0;
    for (; i < count && i + 1 < header_size && record[i + 1] <= CL_SERIAL_ONE; i++) {
        uint8_t type = record[i + 1];
        size_t size = sizes[type];
        uint64_t bytes;
        memcpy(&bytes, data, sizeof bytes);
        if (size)
            values[i] = (int64_t)be64toh(bytes) >> (64 - 8 * size);
        else
            values[i] = type ? type - CL_SERIAL_ZERO : CL_NULL;
        data += size;
    }
    for (; i < count; i++)
        values[i] = CL_NULL;
}

static inline void decode_cell(const cl_cursor *cursor, const cl_cursor_page *page, size_t position,
                               int64_t *values, size_t count)
{
    const uint8_t *at = cell_at(cursor, page, position) + (page->leaf ? 0 : 4);
    uint64_t number = 0;
    if (page->leaf || cursor->keyed)
        at = cl_sqlite_varint_get(at, &number);
    if (cursor->keyed) {
        decode_record(at, values, count);
        return;
    }
    at = cl_sqlite_varint_get(at, &number);
    if (count > 1)
        decode_record(at, values, count);
    values[0] = (int64_t)number;
}

static int compare_key(const int64_t *values, const int64_t *key, size_t key_size)
{
    for (size_t i = 0; i < key_size; i++) {
        if (values[i] != key[i])
            return CL_COMPARE(values[i], key[i]);
    }
    return 0;
}

static bool is_before_key(const cl_cursor *cursor, const cl_cursor_page *page, uint32_t position,
                          const int64_t *key, size_t key_size)
{
    int64_t values[CL_MAX_COLUMNS];
    decode_cell(cursor, page, position, values, key_size);
    return compare_key(values, key, key_size) < 0;
}

/* The first position from `low` up to `high` that is not before the key, or `high`. */
static uint32_t lower_bound(const cl_cursor *cursor, const cl_cursor_page *page, uint32_t low,
                            uint32_t high, const int64_t *key, size_t key_size)
{
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (is_before_key(cursor, page, middle, key, key_size))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int enter_leftmost(cl_cursor *cursor, cl_error *error)
{
    while (!cursor->levels[cursor->top].leaf) {
        if (enter(cursor, cursor->top + 1, child_of(cursor, &cursor->levels[cursor->top]), error))
            return -1;
    }
    return 0;
}

/* From a position that may be past the end of its leaf, to the row there or after it. Only in a
 * keyed table are the cells of interior pages rows. */
static int settle(cl_cursor *cursor, cl_error *error)
{
    for (;;) {
        cl_cursor_page *page = &cursor->levels[cursor->top];
        if (page->position >= page->cell_count) {
            cursor->on_row = false;
            if (!cursor->top)
                return 0;
            cursor->top--;
        } else if (page->leaf || cursor->keyed) {
            decode_cell(cursor, page, page->position, cursor->values, cursor->columns);
            cursor->on_row = true;
            return 1;
        } else {
            page->position++;
            if (enter_leftmost(cursor, error))
                return -1;
        }
    }
}

/* Rowids are mostly consecutive, so the wanted one is often a known distance along this leaf. */
static bool step_within_leaf(cl_cursor *cursor, int64_t rowid)
{
    cl_cursor_page *page = &cursor->levels[cursor->top];
    uint64_t position = page->position + (uint64_t)rowid - (uint64_t)cursor->values[0];
    if (position >= page->cell_count)
        return false;
    decode_cell(cursor, page, position, cursor->values, cursor->columns);
    page->position = (uint32_t)position;
    return cursor->values[0] == rowid;
}

/* Keys are mostly sought near the last one. Rows on both sides of it then spare the way down. */
static bool search_nearby(cl_cursor *cursor, const int64_t *key, size_t key_size)
{
    cl_cursor_page *page = &cursor->levels[cursor->top];
    if (!page->leaf)
        return false;
    uint32_t low = page->position - CL_MIN(page->position, (uint32_t)NEARBY_ROWS);
    uint32_t high = CL_MIN(page->position + NEARBY_ROWS, page->cell_count - 1);
    if (!is_before_key(cursor, page, low, key, key_size) ||
        is_before_key(cursor, page, high, key, key_size))
        return false;
    page->position = lower_bound(cursor, page, low + 1, high, key, key_size);
    return true;
}

int cl_cursor_seek(cl_cursor *cursor, const int64_t *key, size_t key_size, cl_error *error)
{
    cursor->pages_entered = 0;
    if (!cursor->keyed && cursor->on_row && step_within_leaf(cursor, key[0]))
        return 1;
    if (cursor->keyed && cursor->on_row && search_nearby(cursor, key, key_size))
        return settle(cursor, error);
    uint32_t number = cursor->root;
    for (size_t level = 0;; level++) {
        if (enter(cursor, level, number, error))
            return -1;
        cl_cursor_page *page = &cursor->levels[level];
        page->position = lower_bound(cursor, page, 0, page->cell_count, key, key_size);
        if (page->leaf)
            return settle(cursor, error);
        number = child_of(cursor, page);
    }
}

int cl_cursor_find(cl_cursor *cursor, const int64_t *key, size_t key_size, cl_error *error)
{
    int found = cl_cursor_seek(cursor, key, key_size, error);
    return found > 0 ? compare_key(cursor->values, key, key_size) == 0 : found;
}

int cl_cursor_next(cl_cursor *cursor, cl_error *error)
{
    if (!cursor->on_row)
        return 0;
    cursor->levels[cursor->top].position++;
    return enter_leftmost(cursor, error) ? -1 : settle(cursor, error);
}

static int add_overflow(const cl_page_file *file, uint32_t number, size_t size, cl_buffer *out,
                        cl_error *error)
{
    while (size) {
        size_t part = CL_MIN(size, file->usable_size - 4);
        uint8_t *room = cl_buffer_room(out, file->page_size);
        if (!room)
            return cl_fail_memory(error);
        if (cl_page_file_read(file, number, room, error))
            return -1;
        number = cl_get32(room);
        memmove(room, room + 4, part);
        out->size += part;
        size -= part;
    }
    return 0;
}

int cl_cursor_bytes(cl_cursor *cursor, cl_buffer *out, cl_error *error)
{
    const cl_page_file *file = cursor->file;
    const cl_cursor_page *page = &cursor->levels[cursor->top];
    uint64_t payload;
    uint64_t rowid;
    const uint8_t *record = cl_sqlite_varint_get(cell_at(cursor, page, page->position), &payload);
    record = cl_sqlite_varint_get(record, &rowid);
    if (payload > MAX_BYTES || payload > (uint64_t)file->page_count * file->page_size)
        return damaged(cursor, error);

    size_t local = cl_local_payload(payload, file->usable_size);
    size_t header_size = record[0];
    if (header_size > local || (size_t)(record - page->bytes) + local > file->page_size)
        return damaged(cursor, error);
    cl_buffer_add(out, record + header_size, local - header_size);
    if (out->failed)
        return cl_fail_memory(error);
    return add_overflow(file, cl_get32(record + local), payload - local, out, error);
}
