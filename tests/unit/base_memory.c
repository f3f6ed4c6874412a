#include <criterion/criterion.h>
#include <sys/resource.h>

#include "base/memory.h"
#include "base/stash.h"
#include "base/vec.h"
#include "base/workers.h"
#include "tests/unit/random.h"
#include "tests/unit/scratch.h"

TestSuite(memory, .fini = scratch_remove);
TestSuite(stash, .fini = scratch_remove);

enum { MIB = 1 << 20 };

static bool is_all(const uint8_t *bytes, size_t size, uint8_t value)
{
    return !size || (bytes[0] == value && !memcmp(bytes, bytes + 1, size - 1));
}

/* Grows a block by uneven steps, through every kind of storage. */
static int grow_block(void *unused, size_t index, cl_error *error)
{
    (void)unused;
    uint64_t seed = index;
    uint8_t mark = (uint8_t)(index + 1);
    uint8_t *block = NULL;
    size_t size = 0;
    while (size < 5 * (size_t)MIB) {
        size_t larger = size + (size_t)random_magnitude(&seed, 22);
        block = cl_block_grow(block, size, larger);
        if (!block)
            return cl_fail_memory(error);
        if (!is_all(block, size, mark) || !is_all(block + size, larger - size, 0))
            return cl_fail(error, "wrong bytes on growing from %zu to %zu", size, larger);
        memset(block + size, mark, larger - size);
        size = larger;
    }
    cl_block_free(block, size);
    return 0;
}

Test(memory, blocks_keep_their_bytes_on_many_threads_under_any_cap)
{
    cl_workers workers;
    cl_workers_init(&workers, 4);
    for (size_t cap = MIB; cap <= 256 * (size_t)MIB; cap *= 16) {
        cl_memory_configure(cap, scratch_folder());
        assert_ok(cl_parallel_for(&workers, 6, grow_block, NULL, &test_error));
    }
    cr_assert_eq(scratch_file_count(), 0);
}

Test(memory, only_what_exceeds_the_cap_needs_the_spill_folder)
{
    cl_memory_configure(16 * MIB, scratch_path("missing"));
    for (int round = 0; round < 10; round++) {
        void *block = cl_block_grow(cl_block_grow(NULL, 0, 2 * MIB), 2 * MIB, 6 * MIB);
        cr_assert(block, "round %d: freed blocks still count", round);
        cr_assert_null(cl_block_grow(block, 6 * MIB, 20 * MIB));
        assert_fails(cl_fail_memory(&test_error), "missing (choose another folder with --tmpdir)");
        cl_block_free(block, 6 * MIB);
    }
}

Test(memory, a_full_spill_folder_leaves_the_block_as_it_was)
{
    cl_memory_configure(MIB, scratch_folder());
    limit_file_size(3 * MIB);
    uint8_t *block = cl_block_grow(NULL, 0, 2 * MIB);
    cr_assert(block);
    memset(block, 7, 2 * MIB);
    cr_assert_null(cl_block_grow(block, 2 * MIB, 8 * MIB));
    assert_fails(cl_fail_memory(&test_error), "File too large");
    cr_assert(is_all(block, 2 * MIB, 7));
    cl_block_free(block, 2 * MIB);
}

Test(memory, a_huge_spilled_block_grows_in_its_file)
{
    cl_memory_configure(MIB, scratch_folder());
    uint8_t *block = cl_block_grow(NULL, 0, 16 * MIB);
    cr_assert(block);
    memset(block, 7, 16 * MIB);
    cl_memory_configure(MIB, scratch_path("missing"));
    block = cl_block_grow(block, 16 * MIB, 20 * MIB);
    cr_assert(block && is_all(block, 16 * MIB, 7) && is_all(block + 16 * MIB, 4 * MIB, 0));
    cl_block_free(block, 20 * MIB);
}

Test(memory, spilled_blocks_do_not_use_up_descriptors)
{
    enum { BLOCKS = 100, SIZE = 256 << 10 };
    uint8_t *blocks[BLOCKS];
    cl_memory_configure(1, scratch_folder());
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}), 0);
    for (int i = 0; i < BLOCKS; i++) {
        blocks[i] = cl_block_grow(NULL, 0, SIZE);
        cr_assert(blocks[i], "block %d", i);
        memset(blocks[i], i, SIZE);
    }
    for (int i = 0; i < BLOCKS; i++) {
        uint8_t *grown = cl_block_grow(blocks[i], SIZE, 2 * SIZE);
        cr_assert(grown && is_all(grown, SIZE, (uint8_t)i) && is_all(grown + SIZE, SIZE, 0));
        cl_block_free(grown, 2 * SIZE);
    }
}

static int park_and_restore(void *stash, size_t index, cl_error *error)
{
    CL_VEC(uint8_t) bytes = {0};
    cl_ticket ticket = {0};
    size_t count = index * 20011;
    if (cl_vec_resize(&bytes, count))
        return cl_fail_memory(error);
    if (count)
        memset(bytes.items, (int)index, count);
    for (int round = 0; round < 2; round++) {
        if (cl_stash_put(stash, &bytes, &ticket, error))
            return -1;
        if (((cl_stash *)stash)->on_disk && bytes.capacity)
            return cl_fail(error, "vector %zu is still in memory", index);
        if (cl_stash_get(stash, &bytes, &ticket, error))
            return -1;
        if (bytes.count != count || !is_all(bytes.items, count, (uint8_t)index))
            return cl_fail(error, "vector %zu changed", index);
    }
    cl_vec_free(&bytes);
    return 0;
}

Test(stash, gives_back_what_threads_parked_in_memory_or_on_disk)
{
    cl_stash stash = {0};
    cl_workers workers;
    cl_workers_init(&workers, 4);
    cl_memory_configure(0, scratch_folder());
    assert_ok(cl_parallel_for(&workers, 20, park_and_restore, &stash, &test_error));
    assert_ok(cl_stash_open(&stash, &test_error));
    assert_ok(cl_parallel_for(&workers, 20, park_and_restore, &stash, &test_error));
    cr_assert_eq(stash.size, 190 * 20011, "parking again wrote again");
    cr_assert_eq(scratch_file_count(), 0);
    cl_stash_close(&stash);
}

Test(stash, a_full_disk_is_an_error_that_loses_nothing)
{
    cl_stash stash = {0};
    cl_ticket ticket = {0};
    CL_VEC(int) numbers = {0};
    cl_memory_configure(0, scratch_folder());
    assert_ok(cl_stash_open(&stash, &test_error));
    cr_assert_eq(cl_vec_resize(&numbers, MIB), 0);
    limit_file_size(MIB);
    assert_fails(cl_stash_put(&stash, &numbers, &ticket, &test_error), "cannot spill");
    cr_assert(numbers.count == MIB && !ticket.parked);
    cl_vec_free(&numbers);
    cl_stash_close(&stash);
}
