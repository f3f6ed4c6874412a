/* Text as editors save it. */
#include <criterion/criterion.h>

#include "base/lines.h"
#include "base/text_file.h"
#include "tests/unit/scratch.h"

#define BYTES(literal)               \
    {                                \
        literal, sizeof(literal) - 1 \
    }

static cl_buffer content;

static void forget(void)
{
    cl_buffer_free(&content);
    scratch_remove();
}

TestSuite(text_file, .fini = forget);

static const char *read_back(const char *bytes, size_t size)
{
    cl_buffer_free(&content);
    return cl_text_file_read(scratch_write("t", bytes, size), 100, &content, &test_error);
}

Test(text_file, marks_utf16_and_line_ends_make_no_difference)
{
    static const struct {
        const char *bytes;
        size_t size;
    } forms[] = {
        BYTES("#\r\xc3\xa4\r"),
        BYTES("\xef\xbb\xbf#\r\n\xc3\xa4\n"),
        BYTES("\xff\xfe#\0\r\0\n\0\xe4\0\r\0\n\0"),
        BYTES("\0#\0\n\0\xe4\0\n"),
    };
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++)
        cr_assert_str_eq(read_back(forms[i].bytes, forms[i].size), "#\n\xc3\xa4\n");
    cr_assert_str_eq(read_back("", 0), "");
    cr_assert_null(read_back("ab\0c", 4));
}

Test(text_file, the_lines_of_a_stream_end_in_any_way)
{
    static const char text[] = "a\rb\0b\r\n\ncut";
    static const cl_line lines[] = {{1, 2}, {5, 7}, {7, 8}};
    cl_stream stream;
    cl_line line = {0};
    const char *path = scratch_write("t", text, sizeof text - 1);
    assert_ok(cl_stream_open(&stream, path, NULL, NULL, &test_error));
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        cr_assert(cl_find_line(&stream, line.next, &line));
        cr_assert(line.end == lines[i].end && line.next == lines[i].next);
    }
    cr_assert_not(cl_find_line(&stream, line.next, &line));
    cl_stream_close(&stream);
}
