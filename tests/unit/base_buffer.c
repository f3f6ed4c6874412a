#include <criterion/criterion.h>
#include <string.h>

#include "base/buffer.h"

Test(buffer, an_empty_one_is_an_empty_text)
{
    cl_buffer buffer = {0};
    cl_buffer_add(&buffer, NULL, 0);
    cr_assert_str_eq(cl_buffer_text(&buffer), "");
    cl_buffer_free(&buffer);
}

Test(buffer, integers_keep_their_extremes)
{
    cl_buffer buffer = {0};
    const int64_t values[] = {0, -1, 10, INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        cl_buffer_add_integer(&buffer, values[i]);
        cl_buffer_add_text(&buffer, " ");
    }
    cr_assert_str_eq(cl_buffer_text(&buffer), "0 -1 10 9223372036854775807 -9223372036854775808 ");
    cl_buffer_free(&buffer);
}

Test(buffer, printf_fits_at_every_distance_from_the_end)
{
    for (int width = 1; width < 70; width++) {
        cl_buffer buffer = {0};
        cl_buffer_add_text(&buffer, "<");
        cl_buffer_printf(&buffer, "%*d", width, 7);
        cl_buffer_add_text(&buffer, ">");
        cr_assert_eq(strlen(cl_buffer_text(&buffer)), (size_t)width + 2);
        cr_assert_str_eq(cl_buffer_text(&buffer) + width, "7>");
        cl_buffer_free(&buffer);
    }
}

Test(buffer, a_failure_is_remembered)
{
    cl_buffer buffer = {0};
    cl_buffer_add_text(&buffer, "before");
    cr_assert_null(cl_buffer_room(&buffer, SIZE_MAX - 2));
    cl_buffer_add_text(&buffer, "after");
    cr_assert(buffer.failed);
    cr_assert_null(cl_buffer_text(&buffer));
    cl_buffer_free(&buffer);
}
