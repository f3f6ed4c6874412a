#include "tests/unit/logs.h"

#include <criterion/criterion.h>
#include <inttypes.h>

#include "schema/writer.h"

const cl_format *log_format;
cl_log_header log_header;
cl_part log_part;

static cl_buffer text;

static void free_part(void)
{
    cl_part_free(&log_part);
    log_part = (cl_part){0};
}

static int probe(const char *path)
{
    cl_stream stream;
    check(!cl_stream_open(&stream, path, NULL, NULL, &test_error), "%s", test_error.message);
    cl_stream_need(&stream, CL_SNIFF_SIZE);
    log_format = cl_format_sniff(stream.at, cl_stream_left(&stream));
    log_header = (cl_log_header){0};
    int status = log_format ? log_format->probe(&stream, &log_header, &test_error)
                            : cl_fail(&test_error, "no format knows it");
    cl_stream_close(&stream);
    return status;
}

int log_read(const void *bytes, size_t size)
{
    free_part();
    const char *path = scratch_write("log", bytes, size);
    if (probe(path))
        return -1;
    check(!cl_part_init(&log_part, CL_MAX(log_header.node, 0), "log"), "no memory");
    log_part.origin = log_part.own_origin = log_header.origin;
    cl_stream stream;
    check(!cl_stream_open(&stream, path, NULL, NULL, &test_error), "%s", test_error.message);
    /* A format that does not describe its attributes later writes them as it reads. */
    if (!log_format->describe_attributes)
        assert_ok(cl_writer_open(scratch_path("unpublished.db"), &log_part.writer, &test_error));
    int status = log_format->read(&stream, &log_part, &test_error);
    cl_writer_close(log_part.writer);
    cl_stream_close(&stream);
    return status;
}

int log_read_text(const char *log)
{
    return log_read(log, strlen(log));
}

void log_forget(void)
{
    free_part();
    cl_buffer_free(&text);
    scratch_remove();
}

static const cl_item *next_item(size_t *number, cl_kind kind)
{
    while (++*number < log_part.items.count) {
        const cl_item *item = &log_part.items.items[*number];
        if (cl_item_style(&log_part, item)->kind == kind)
            return item;
    }
    return NULL;
}

const char *log_spans(cl_kind kind)
{
    text.size = 0;
    size_t number = 0;
    for (const cl_item *item; (item = next_item(&number, kind));)
        cl_buffer_printf(&text, "%" PRId64 "-%" PRId64 " ", item->start, item->stop);
    return cl_buffer_text(&text);
}

const char *warnings_text(const cl_warnings *warnings)
{
    text.size = 0;
    for (size_t i = 0; i < warnings->list.count; i++)
        cl_buffer_printf(&text, "%s %" PRId64 " ", warnings->list.items[i].code,
                         warnings->list.items[i].count);
    return cl_buffer_text(&text);
}

void log_check_every_cut(const void *bytes, size_t first, size_t size, cl_kind kind)
{
    bool was_read = false;
    size_t most = 0;
    for (size_t cut = first; cut <= size; cut++) {
        *test_error.message = '\0';
        if (log_read(bytes, cut)) {
            check(*test_error.message && !was_read, "byte %zu: %s", cut, test_error.message);
            continue;
        }
        size_t count = 0;
        for (size_t number = 0; next_item(&number, kind);)
            count++;
        check(count >= most, "byte %zu: %zu items, after %zu", cut, count, most);
        was_read = true;
        most = count;
    }
    cr_assert_gt(most, 0);
}
