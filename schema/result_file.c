#include "schema/result_file.h"

#include <assert.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/intern.h"
#include "base/map.h"
#include "schema/btree/bulk.h"
#include "schema/btree/cursor.h"

enum {
    APPLICATION_ID = 0x43727452, /* "CrtR" */
    FIRST_ROOT = 2,              /* tables are created first, so their roots follow in order */
    SMALL_FILE_PAGES = 32,
    CHECKSUM_SIZE = sizeof(uint64_t),
};

_Static_assert((int)CL_MAX_RESULT_COLUMNS < (int)CL_MAX_COLUMNS, "a row also has its number");

static const cl_result_column fact_columns[] = {
    {"interval_id", CL_ID_AT(cl_fact, interval_id)},
    {"value", CL_INTEGER_AT(cl_fact, value)},
    {0},
};

const cl_result_table cl_fact_table = {"facts", NULL, fact_columns, true};

static size_t place_of(const cl_result_layout *layout, const cl_result_table *table)
{
    size_t place = 0;
    while (place < layout->table_count && layout->tables[place] != table)
        place++;
    assert(place < layout->table_count);
    return place;
}

/* How many values a stored row has, with its key. */
static size_t width_of(const cl_result_table *table)
{
    size_t count = 0;
    for (; table->columns[count].name; count++)
        assert(table->columns[count].offset + sizeof(int64_t) <= sizeof(cl_any_row));
    assert(count <= CL_MAX_RESULT_COLUMNS);
    return count + !table->is_keyed;
}

static void add_table_sql(cl_buffer *sql, const cl_result_table *table)
{
    cl_buffer_printf(sql, "CREATE TABLE packed_%s(\"%s\" INTEGER PRIMARY KEY", table->name,
                     table->is_keyed ? table->columns->name : "row_number");
    for (const cl_result_column *column = table->columns + table->is_keyed; column->name; column++)
        cl_buffer_printf(sql, ", \"%s\" INTEGER", column->name);
    cl_buffer_add_text(sql, ");\n");
}

static void add_column_sql(cl_buffer *sql, const cl_result_column *column)
{
    if (column->type == CL_STORED_WORD) {
        cl_buffer_printf(sql, "CASE p.\"%s\"", column->name);
        for (size_t i = 0; i < column->word_count; i++) {
            if (column->words[i])
                cl_buffer_printf(sql, " WHEN %zu THEN '%s'", i, column->words[i]);
        }
        cl_buffer_add_text(sql, " END AS ");
    } else if (strcmp(cl_result_sql_type(column), "INTEGER") != 0) {
        cl_buffer_printf(sql, "(SELECT CAST(text AS %s) FROM packed_texts WHERE id = p.\"%s\") AS ",
                         cl_result_sql_type(column), column->name);
    }
    cl_buffer_printf(sql, "\"%s\"", column->name);
}

static void add_view_sql(cl_buffer *sql, const cl_result_table *table)
{
    cl_buffer_printf(sql, "CREATE VIEW %s AS SELECT ", table->name);
    for (const cl_result_column *column = table->columns; column->name; column++) {
        cl_buffer_add_text(sql, column == table->columns ? "" : ", ");
        add_column_sql(sql, column);
    }
    cl_buffer_printf(sql, " FROM packed_%s p;\n", table->name);
}

/* Returns the seed of the pages' checksums, which is never 0. */
static uint64_t add_layout_sql(cl_buffer *sql, const cl_result_layout *layout)
{
    for (size_t i = 0; i < layout->table_count; i++)
        add_table_sql(sql, layout->tables[i]);
    cl_buffer_add_text(sql, "CREATE TABLE packed_texts(id INTEGER PRIMARY KEY, text TEXT);\n");
    for (size_t i = 0; i < layout->table_count; i++)
        add_view_sql(sql, layout->tables[i]);
    if (layout->fact)
        cl_buffer_printf(sql,
                         "CREATE VIEW named_facts AS SELECT interval_id, '%s' AS key, value"
                         " FROM facts;\n",
                         layout->fact);
    cl_buffer_printf(sql, "CREATE VIEW stamp AS SELECT '%s' AS stamp;\n", layout->stamp);
    return XXH3_64bits(sql->bytes, sql->size) | 1;
}

/* Each array has a place for each table, and then one for the texts. */
struct cl_result_writer {
    cl_result_layout layout;
    uint64_t seed;
    cl_bulk_file file;
    cl_table_shape shapes[CL_MAX_RESULT_TABLES + 1];
    char names[CL_MAX_RESULT_TABLES + 1][64];
    cl_load loads[CL_MAX_RESULT_TABLES + 1];
    size_t open_loads;
    cl_intern texts;
    bool lacks_memory;
};

int cl_result_writer_open(const char *path, const cl_result_layout *layout,
                          cl_result_writer **writer, cl_error *error)
{
    cl_result_writer *made = calloc(1, sizeof *made);
    *writer = made;
    if (!made)
        return cl_fail_memory(error);
    made->layout = *layout;
    size_t count = layout->table_count + 1;
    for (size_t i = 0; i < count; i++) {
        const cl_result_table *table = i < layout->table_count ? layout->tables[i] : NULL;
        (void)snprintf(made->names[i], sizeof made->names[i], "packed_%s",
                       table ? table->name : "texts");
        made->shapes[i] = (cl_table_shape){made->names[i], .columns = table ? width_of(table) : 1};
    }
    cl_buffer sql = {0};
    made->seed = add_layout_sql(&sql, layout);
    cl_bulk_layout bulk = {APPLICATION_ID, 1, cl_buffer_text(&sql), made->shapes, count};
    made->file.draft.fd = -1;
    int status = bulk.sql ? cl_bulk_open(&made->file, path, &bulk, error) : cl_fail_memory(error);
    cl_buffer_free(&sql);
    made->file.pages.is_cache = true;
    for (; !status && made->open_loads < count; made->open_loads++) {
        cl_tree *tree = &made->file.trees[made->open_loads];
        assert(tree->root == FIRST_ROOT + made->open_loads);
        cl_load_begin(&made->loads[made->open_loads], tree);
    }
    return status;
}

static int64_t number_text(cl_result_writer *writer, const char *text)
{
    if (!text)
        return CL_NULL;
    uint32_t number = cl_intern_add_text(&writer->texts, text);
    writer->lacks_memory |= !number;
    return number;
}

static int64_t number_real(cl_result_writer *writer, double value)
{
    char text[32];
    (void)snprintf(text, sizeof text, "%.17g", isfinite(value) ? value : 0);
    return number_text(writer, text);
}

static int64_t pack(cl_result_writer *writer, const cl_result_column *column, const void *member)
{
    switch (column->type) {
    case CL_STORED_TIME:
        return CL_MAX(CL_MIN(*(const int64_t *)member, CL_MAX_RESULT_TIME), -CL_MAX_RESULT_TIME);
    case CL_STORED_ID:
        return *(const int64_t *)member > 0 ? *(const int64_t *)member : CL_NULL;
    case CL_STORED_REAL:
        return number_real(writer, *(const double *)member);
    case CL_STORED_FLAG:
        return *(const bool *)member;
    case CL_STORED_TEXT:
    case CL_STORED_OPTIONAL_TEXT:
        assert(*(const char *const *)member || column->type == CL_STORED_OPTIONAL_TEXT);
        return number_text(writer, *(const char *const *)member);
    case CL_STORED_WORD:
        assert(*(const unsigned *)member < column->word_count);
        return *(const unsigned *)member;
    default:
        return *(const int64_t *)member;
    }
}

void cl_result_writer_add(cl_result_writer *writer, const cl_result_table *table, const void *row)
{
    cl_load *load = &writer->loads[place_of(&writer->layout, table)];
    int64_t values[CL_MAX_COLUMNS];
    values[0] = load->range.last.values[0] + 1;
    int64_t *value = table->is_keyed ? values : values + 1;
    for (const cl_result_column *column = table->columns; column->name; column++)
        *value++ = pack(writer, column, (const char *)row + column->offset);
    cl_load_add(load, values);
}

static int end_loads(cl_result_writer *writer, cl_error *error)
{
    int status = 0;
    while (writer->open_loads)
        status |= cl_load_end(&writer->loads[--writer->open_loads], error);
    return status;
}

static int append_checksums(const cl_result_writer *writer, cl_error *error)
{
    const cl_draft *draft = &writer->file.draft;
    cl_page_file pages;
    uint8_t page[CL_PAGE_SIZE];
    if (cl_page_file_init(&pages, draft->fd, draft->path, page, error))
        return -1;
    cl_buffer sums = {0};
    int status = 0;
    for (uint32_t number = 1; number <= pages.page_count && !status; number++) {
        status = cl_read_at(draft->fd, page, sizeof page, (int64_t)(number - 1) * CL_PAGE_SIZE);
        uint64_t sum = cl_page_checksum(writer->seed, number, page, sizeof page);
        cl_buffer_add(&sums, &sum, sizeof sum);
    }
    if (sums.failed)
        status = cl_fail_memory(error);
    else if (status ||
             cl_write_at(draft->fd, sums.bytes, sums.size, pages.page_count * CL_PAGE_SIZE))
        status = cl_fail_errno(error, "%s: cannot write", draft->path);
    cl_buffer_free(&sums);
    return status;
}

int cl_result_writer_publish(cl_result_writer *writer, cl_error *error)
{
    assert(writer->open_loads);
    if (writer->lacks_memory)
        return cl_fail_memory(error);
    const cl_intern *texts = &writer->texts;
    for (uint32_t number = 1; number <= cl_intern_count(texts); number++)
        cl_load_add_bytes(&writer->loads[writer->layout.table_count], number,
                          cl_intern_get(texts, number), cl_intern_size(texts, number), true);
    if (end_loads(writer, error) || cl_bulk_finish_trees(&writer->file, error) ||
        append_checksums(writer, error))
        return -1;
    return cl_draft_rename(&writer->file.draft, error);
}

void cl_result_writer_close(cl_result_writer *writer)
{
    if (!writer)
        return;
    cl_error ignored;
    end_loads(writer, &ignored);
    cl_bulk_close(&writer->file);
    cl_intern_free(&writer->texts);
    free(writer);
}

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
    uint64_t seed = add_layout_sql(&sql, &file->layout);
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
        cl_cursor_init(&opened->cursors[i], &opened->pages, (uint32_t)(FIRST_ROOT + i),
                       i < layout->table_count ? width_of(layout->tables[i]) : 1, false);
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
    size_t place = place_of(&file->layout, table);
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
