#include <criterion/criterion.h>
#include <stdint.h>

#include "base/memory.h"
#include "base/vec.h"

/* Far enough to cross from malloc to a mapping, and to grow that mapping several times. */
static void grow_and_check(uint32_t count)
{
    CL_VEC(uint32_t) numbers = {0};
    size_t wrong = 0;
    for (uint32_t i = 0; i < count; i++)
        wrong += cl_vec_push(&numbers, i * 7) != 0;
    cr_assert_eq(wrong, 0);
    cr_assert_eq(cl_vec_resize(&numbers, (size_t)count * 2), 0);
    for (uint32_t i = 0; i < count * 2; i++)
        wrong += numbers.items[i] != (i < count ? i * 7 : 0);
    cr_assert_eq(wrong, 0);
    cl_vec_free(&numbers);
    cr_assert(!numbers.items && !numbers.count && !numbers.capacity);
}

Test(vec, growing_keeps_items_and_zeroes_the_rest)
{
    grow_and_check(3);
    grow_and_check(3 << 20);
}

Test(vec, the_same_holds_when_it_spills)
{
    cl_memory_configure(4 << 20, NULL);
    grow_and_check(3 << 20);
}

Test(vec, an_impossible_size_leaves_it_as_it_was)
{
    CL_VEC(int64_t) numbers = {0};
    cr_assert_eq(cl_vec_push(&numbers, 42), 0);
    cr_assert_eq(cl_vec_resize(&numbers, SIZE_MAX / 8 + 2), -1);
    cr_assert(numbers.count == 1 && numbers.items[0] == 42);
    cl_vec_free(&numbers);
}
