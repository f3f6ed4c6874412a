/* cursor.h: reads one table of a database file straight from its pages.
 * A cursor keeps the pages on its way from the root, and some that it has left, so a look-up near a
 * recent one reads nothing. An analysis follows many lanes at once, each in its own part of a
 * table. The file is not trusted. Moving returns 1 on a row, 0 past the last, or -1. */
#ifndef CRITLINE_SCHEMA_BTREE_CURSOR_H
#define CRITLINE_SCHEMA_BTREE_CURSOR_H

#include "base/buffer.h"
#include "schema/btree/format.h"
#include "schema/model.h"

enum { CL_MAX_TREE_DEPTH = 12, CL_RECENT_PAGES = 64 };

typedef struct {
    int fd;
    const char *path; /* for messages */
    size_t page_size;
    size_t usable_size;
    int64_t page_count;
    uint64_t checksum_seed; /* 0, unless a checksum of each page follows the last page */
} cl_page_file;

typedef struct {
    uint8_t *bytes;
    uint32_t number; /* 0 if `bytes` holds none */
    uint32_t cell_count;
    uint32_t position;
    bool leaf;
} cl_cursor_page;

typedef struct {
    const cl_page_file *file;
    uint32_t root;
    size_t columns;
    bool keyed; /* WITHOUT ROWID */
    bool on_row;
    size_t top; /* the level that holds the current row */
    int64_t pages_entered;
    cl_cursor_page levels[CL_MAX_TREE_DEPTH];
    cl_cursor_page recent[CL_RECENT_PAGES];
    size_t oldest;                  /* the place in `recent` to fill next */
    int64_t values[CL_MAX_COLUMNS]; /* the row, as cl_load_add took it; CL_NULL if no integer */
} cl_cursor;

/* Reads the file's header into `header`, which holds CL_HEADER_SIZE bytes. */
int cl_page_file_init(cl_page_file *file, int fd, const char *path, uint8_t *header,
                      cl_error *error);

/* Pages are numbered from 1. The checksum is in the byte order that it is stored in. */
uint64_t cl_page_checksum(uint64_t seed, uint32_t number, const uint8_t *bytes, size_t size);

/* Reads a whole page, and checks it if the file has checksums. */
int cl_page_file_read(const cl_page_file *file, uint32_t number, uint8_t *bytes, cl_error *error);

void cl_cursor_init(cl_cursor *cursor, const cl_page_file *file, uint32_t root, size_t columns,
                    bool keyed);
void cl_cursor_free(cl_cursor *cursor);

/* Moves to the first row whose leading values are not less than the key. */
int cl_cursor_seek(cl_cursor *cursor, const int64_t *key, size_t key_size, cl_error *error);

/* As cl_cursor_seek, but returns 0 unless that row has the key. */
int cl_cursor_find(cl_cursor *cursor, const int64_t *key, size_t key_size, cl_error *error);

int cl_cursor_next(cl_cursor *cursor, cl_error *error);

/* Appends the text or blob of the current row, in a table of a rowid and that one column. */
int cl_cursor_bytes(cl_cursor *cursor, cl_buffer *out, cl_error *error);

#endif
