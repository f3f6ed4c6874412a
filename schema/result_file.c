/* Reading a result file. */
#include "schema/result_file.h"

#include <assert.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
#include "schema/btree/cursor.h"
#include "schema/btree/load.h"
#include "schema/result_layout.h"

enum { SMALL_FILE_PAGES = 32, CHECKSUM_SIZE = sizeof(uint64_t) };

struct cl_result_file {
    cl_result_layout layout;
    char *path;
    struct stat status;
    cl_page_file pages;
    cl_cursor cursors[CL_MAX_RESULT_TABLES + 1]; /* the one after the tables' is the texts' */
    int64_t last_keys[CL_MAX_RESULT_TABLES];     /* that were asked for */
    CL_VEC(char *) texts;                        /* that have been read */
    cl_map text_places;                          /* by number; from 1 */
};

static int fail_damaged(const cl_result_file *file, cl_error *error)
{
    return cl_fail_as(error, CL_DAMAGED, "%s: the stored results are damaged", file->path);
}

static int check_file(cl_result_file *file, cl_error *error)
{
    int fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    file->pages.fd = fd;
    if (fd < 0 || fstat(fd, &file->status))
        return cl_fail_errno(error, "%s: cannot read", file->path);
    cl_buffer sql = {0};
    uint64_t seed = cl_result_add_sql(&sql, &file->layout);
    bool lacks_memory = sql.failed;
    cl_buffer_free(&sql);
    if (lacks_memory)
        return cl_fail_memory(error);
    int64_t count = file->status.st_size / (CL_PAGE_SIZE + CHECKSUM_SIZE);
    file->pages = (cl_page_file){fd, file->path, CL_PAGE_SIZE, CL_PAGE_SIZE, count, seed};
    uint8_t page[CL_PAGE_SIZE];
    for (uint32_t number = 1; number == 1 || (number <= count && count <= SMALL_FILE_PAGES);
         number++) {
        if (cl_page_file_read(&file->pages, number, page, error))
            return fail_damaged(file, error);
    }
    return 0;
}

int cl_result_file_open(const char *path, const cl_result_layout *layout, cl_result_file **file,
                        cl_error *error)
{
    *file = NULL;
    cl_result_file *opened = calloc(1, sizeof *opened);
    if (!opened)
        return cl_fail_memory(error);
    opened->layout = *layout;
    opened->pages.fd = -1;
    opened->path = strdup(path);
    if (opened->path ? check_file(opened, error) : cl_fail_memory(error)) {
        cl_result_file_close(opened);
        return -1;
    }
    for (size_t i = 0; i <= layout->table_count; i++)
        cl_cursor_init(&opened->cursors[i], &opened->pages, (uint32_t)(CL_FIRST_RESULT_ROOT + i),
                       i < layout->table_count ? cl_result_width(layout->tables[i]) : 1, false);
    *file = opened;
    return 0;
}

void cl_result_file_close(cl_result_file *file)
{
    if (!file)
        return;
    for (size_t i = 0; i <= file->layout.table_count; i++)
        cl_cursor_free(&file->cursors[i]);
    for (size_t i = 0; i < file->texts.count; i++)
        free(file->texts.items[i]);
    cl_vec_free(&file->texts);
    cl_map_free(&file->text_places);
    if (file->pages.fd >= 0)
        close(file->pages.fd);
    free(file->path);
    free(file);
}

bool cl_result_files_are_one(const cl_result_file *first, const cl_result_file *second)
{
    return first->status.st_dev == second->status.st_dev &&
           first->status.st_ino == second->status.st_ino;
}

static int read_text(cl_result_file *file, int64_t number, const char **text, cl_error *error)
{
    uint32_t place = cl_map_get(&file->text_places, (uint64_t)number);
    if (place) {
        *text = file->texts.items[place - 1];
        return 0;
    }
    cl_cursor *cursor = &file->cursors[file->layout.table_count];
    int found = cl_cursor_find(cursor, &number, 1, error);
    if (found <= 0)
        return found ? -1 : fail_damaged(file, error);
    cl_buffer bytes = {0};
    int status = cl_cursor_bytes(cursor, &bytes, error);
    char *copy = !status && cl_buffer_text(&bytes) ? strdup(cl_buffer_text(&bytes)) : NULL;
    cl_buffer_free(&bytes);
    if (!copy || cl_vec_push(&file->texts, copy)) {
        free(copy);
        return status ? -1 : cl_fail_memory(error);
    }
    *text = copy;
    status = cl_map_put(&file->text_places, (uint64_t)number, (uint32_t)file->texts.count);
    return status ? cl_fail_memory(error) : 0;
}

static int read_real(cl_result_file *file, int64_t number, double *value, cl_error *error)
{
    const char *text;
    if (read_text(file, number, &text, error))
        return -1;
    *value = strtod(text, NULL);
    return isfinite(*value) ? 0 : fail_damaged(file, error);
}

static int unpack(cl_result_file *file, const cl_result_column *column, int64_t value, void *member,
                  cl_error *error)
{
    bool is_sound = true;
    switch (column->type) {
    case CL_STORED_INTEGER:
        *(int64_t *)member = value;
        break;
    case CL_STORED_TIME:
        *(int64_t *)member = value;
        is_sound = value >= -CL_MAX_RESULT_TIME && value <= CL_MAX_RESULT_TIME;
        break;
    case CL_STORED_ID:
        *(int64_t *)member = CL_MAX(value, 0);
        break;
    case CL_STORED_REAL:
        return read_real(file, value, member, error);
    case CL_STORED_FLAG:
        *(bool *)member = value;
        break;
    case CL_STORED_TEXT:
        return read_text(file, value, member, error);
    case CL_STORED_OPTIONAL_TEXT:
        *(const char **)member = NULL;
        return value == CL_NULL ? 0 : read_text(file, value, member, error);
    case CL_STORED_WORD:
        *(unsigned *)member = (unsigned)value;
        is_sound = (uint64_t)value < column->word_count;
        break;
    }
    return is_sound ? 0 : fail_damaged(file, error);
}

/* Most callers ask for rising keys, and so need this row or the next. */
static int move_to(cl_cursor *cursor, int64_t last_key, int64_t key, cl_error *error)
{
    if (cursor->on_row && key >= last_key && key <= cursor->values[0])
        return 1;
    if (cursor->on_row && key - 1 == cursor->values[0]) {
        cursor->pages_entered = 0;
        return cl_cursor_next(cursor, error);
    }
    return cl_cursor_seek(cursor, &key, 1, error);
}

int cl_result_file_row(cl_result_file *file, const cl_result_table *table, int64_t key, void *row,
                       cl_error *error)
{
    assert(key > 0);
    size_t place = cl_result_place(&file->layout, table);
    cl_cursor *cursor = &file->cursors[place];
    int found = move_to(cursor, file->last_keys[place], key, error);
    file->last_keys[place] = key;
    if (found <= 0)
        return found && error->code == CL_DAMAGED ? fail_damaged(file, error) : found;

    /* These checks keep a caller's loop over the keys finite. */
    const int64_t *value = cursor->values;
    if (table->is_keyed ? *value < key || *value == INT64_MAX : *value++ != key)
        return fail_damaged(file, error);
    for (const cl_result_column *column = table->columns; column->name; column++) {
        if (unpack(file, column, *value++, (char *)row + column->offset, error))
            return -1;
    }
    return 1;
}
