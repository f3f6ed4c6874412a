/* Writing a result file. */
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/intern.h"
#include "schema/btree/bulk.h"
#include "schema/btree/cursor.h"
#include "schema/result_layout.h"

enum { APPLICATION_ID = 0x43727452 }; /* "CrtR" */

_Static_assert((int)CL_MAX_RESULT_COLUMNS < (int)CL_MAX_COLUMNS, "a row also has its number");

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
        made->shapes[i] =
            (cl_table_shape){made->names[i], .columns = table ? cl_result_width(table) : 1};
    }
    cl_buffer sql = {0};
    made->seed = cl_result_add_sql(&sql, layout);
    cl_bulk_layout bulk = {APPLICATION_ID, 1, cl_buffer_text(&sql), made->shapes, count};
    made->file.draft.fd = -1;
    int status = bulk.sql ? cl_bulk_open(&made->file, path, &bulk, error) : cl_fail_memory(error);
    cl_buffer_free(&sql);
    made->file.pages.is_cache = true;
    for (; !status && made->open_loads < count; made->open_loads++) {
        cl_tree *tree = &made->file.trees[made->open_loads];
        assert(tree->root == CL_FIRST_RESULT_ROOT + made->open_loads);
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
    cl_load *load = &writer->loads[cl_result_place(&writer->layout, table)];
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
