#include <criterion/criterion.h>
#include <stdlib.h>

#include "base/heap.h"
#include "base/sort.h"
#include "tests/unit/random.h"
#include "tests/unit/scratch.h"

enum { RANDOM, FEW_KEYS, RISING, FALLING, NEARLY_RISING, SAWTOOTH, EXTREMES, SHAPE_COUNT };

static int64_t key_at(int shape, int64_t position, uint64_t *seed)
{
    static const int64_t extremes[] = {INT64_MIN, INT64_MIN + 1, 0, INT64_MAX - 1, INT64_MAX};
    const int64_t keys[SHAPE_COUNT] = {
        [RANDOM] = (int64_t)random_next(seed),
        [FEW_KEYS] = random_between(seed, -2, 2),
        [RISING] = position,
        [FALLING] = -position / 3,
        [NEARLY_RISING] = position - random_magnitude(seed, 8),
        [SAWTOOTH] = position % 701,
        [EXTREMES] = extremes[random_between(seed, 0, CL_COUNT(extremes) - 1)],
    };
    return keys[shape];
}

static int by_key_then_value(const void *left, const void *right)
{
    const cl_pair *a = left;
    const cl_pair *b = right;
    return a->key != b->key ? CL_COMPARE(a->key, b->key) : CL_COMPARE(a->value, b->value);
}

Test(sort, is_stable_on_every_shape_and_size)
{
    static const size_t counts[] = {0, 1, 2, 31, 32, 33, 64, 65, 97, 1000, 40000};
    static cl_pair pairs[40000];
    static cl_pair expected[40000];
    uint64_t seed = 1;
    for (int shape = 0; shape < SHAPE_COUNT; shape++) {
        for (const size_t *count = counts; count < counts + CL_COUNT(counts); count++) {
            for (size_t i = 0; i < *count; i++)
                expected[i] = pairs[i] = (cl_pair){key_at(shape, (int64_t)i, &seed), (int64_t)i};
            qsort(expected, *count, sizeof *expected, by_key_then_value);
            cr_assert_eq(cl_sort_pairs(pairs, *count), 0);
            cr_assert(!memcmp(pairs, expected, *count * sizeof *pairs), "shape %d, %zu pairs",
                      shape, *count);
        }
    }
}

Test(sort, the_lower_bound_is_the_first_of_equal_keys)
{
    const cl_pair pairs[] = {{1, 0}, {3, 0}, {3, 0}, {3, 0}, {5, 0}};
    const size_t expected[] = {0, 0, 1, 1, 4, 4, 5};
    for (size_t key = 0; key < CL_COUNT(expected); key++)
        cr_assert_eq(cl_pairs_lower_bound(pairs, CL_COUNT(pairs), (int64_t)key), expected[key]);
    cr_assert_eq(cl_pairs_lower_bound(NULL, 0, 7), 0);
}

Test(heap, always_gives_the_least_key)
{
    enum { KEYS = 50 };
    size_t held[KEYS] = {0};
    cl_pairs heap = {0};
    uint64_t seed = 2;
    for (int step = 0; step < 20000 || heap.count; step++) {
        int64_t key = random_between(&seed, 0, KEYS - 1);
        int64_t choice = step < 20000 ? random_between(&seed, 0, 4) : 0;
        if (!heap.count || choice > 2) {
            check(!cl_heap_push(&heap, (cl_pair){key, -key}), "no memory");
            held[key]++;
            continue;
        }
        int64_t least = 0;
        while (!held[least])
            least++;
        cl_pair first = choice == 2 ? heap.items[0] : cl_heap_pop(&heap);
        check(first.key == least && first.value == -least, "step %d", step);
        held[least]--;
        if (choice == 2) {
            cl_heap_replace(&heap, (cl_pair){key, -key});
            held[key]++;
        }
    }
    cr_assert(!memcmp(held, (size_t[KEYS]){0}, sizeof held));
    cl_vec_free(&heap);
}
