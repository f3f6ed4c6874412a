#include <criterion/criterion.h>
#include <stdio.h>

#include "base/intern.h"
#include "base/map.h"
#include "tests/unit/scratch.h"

Test(map, keeps_the_last_value_of_every_key)
{
    enum { COUNT = 50000 };
    for (int shift = 0; shift <= 47; shift += 47) {
        cl_map map = {0};
        cr_assert_eq(cl_map_get(&map, 0), 0);
        for (uint32_t i = 0; i < 2 * COUNT; i++)
            check(!cl_map_put(&map, (uint64_t)(i % COUNT) << shift, i + 1), "no memory");
        cr_assert_eq(map.count, COUNT);
        for (uint32_t i = 0; i < 2 * COUNT; i++)
            check(cl_map_get(&map, (uint64_t)i << shift) == (i < COUNT ? COUNT + i + 1 : 0),
                  "key %u", i);
        cl_map_free(&map);
    }
}

/* Realm keeps a node, an index and a generation in separate bits of an id. */
Test(map, keys_that_differ_in_any_bits_spread_out)
{
    enum { COUNT = 40000 };
    for (int shift = 0; shift <= 48; shift++) {
        cl_map map = {0};
        size_t distance = 0;
        for (uint64_t i = 0; i < COUNT; i++)
            check(!cl_map_put(&map, i << shift, 1), "no memory");
        for (uint64_t i = 0; i < COUNT; i++) {
            size_t slot = (size_t)(cl_map_probe(&map, i << shift) - map.slots);
            distance += (slot - cl_mix(i << shift)) & (map.capacity - 1);
        }
        cr_expect_lt(distance, 10 * COUNT, "shift %d: %zu probes a key", shift, distance / COUNT);
        cl_map_free(&map);
    }
}

Test(intern, numbers_strings_in_order_of_first_sight)
{
    enum { COUNT = 30000 };
    cl_intern set = {0};
    cr_assert_eq(cl_intern_find(&set, "a", 1), 0);
    for (uint32_t i = 0; i < 2 * COUNT; i++) {
        char text[64];
        size_t size = (size_t)snprintf(text, sizeof text, "%0*u", (int)(i % 30), i % COUNT);
        uint32_t number = i % COUNT + 1;
        check(cl_intern_find(&set, text, size) == (i < COUNT ? 0 : number), "finding %s", text);
        check(cl_intern_add_text(&set, text) == number, "adding %s", text);
        const char *stored = cl_intern_get(&set, number);
        check(!strcmp(stored, text) && cl_intern_size(&set, number) == size, "reading %s", text);
        check((uintptr_t)stored % 8 == 0, "%s is not aligned", text);
    }
    cr_assert_eq(cl_intern_count(&set), COUNT);
    cl_intern_free(&set);
}

Test(intern, runs_of_zeros_differ_by_their_length)
{
    const char zeros[20] = {0};
    cl_intern set = {0};
    for (uint32_t size = 0; size <= sizeof zeros; size++)
        cr_assert_eq(cl_intern_add(&set, zeros, size), size + 1);
    cr_assert_eq(cl_intern_add(&set, NULL, 0), 1);
    cl_intern_free(&set);
}
