/* The writer's checks of key order, and the fingerprints that it gives. */
#include <criterion/criterion.h>
#include <stdlib.h>

#include "base/map.h"
#include "schema/counters.h"
#include "tests/unit/lane_model.h"
#include "tests/unit/scratch.h"

TestSuite(writer, .fini = scratch_remove, .timeout = 120);

typedef void row_adder(cl_batch *batch, int64_t key);

static void add_interval(cl_batch *batch, int64_t key)
{
    cl_batch_add_interval(batch, &(cl_interval){key, 0, key, CL_NO_TIME, CL_NO_TIME, .name = 1});
}

static void add_name(cl_batch *batch, int64_t key)
{
    cl_batch_add_name(batch, key, "name", 4);
}

/* Only the second column of the key differs, and the other columns fall as it rises. */
static void add_operation(cl_batch *batch, int64_t key)
{
    cl_batch_add_operation(batch,
                           &(cl_operation_row){0, (uint64_t)key, .attributes_id = 100 - key});
}

/* Each digit is a key, and a space starts another batch. */
static int write_keys(row_adder *add, const char *keys)
{
    cl_writer *writer;
    assert_ok(cl_writer_open(scratch_path("keys.db"), &writer, &test_error));
    int status = 0;
    do {
        cl_batch *batch = cl_batch_begin(writer);
        for (; *keys > ' '; keys++)
            add(batch, *keys - '0');
        status |= cl_batch_end(batch, &test_error);
    } while (*keys++);
    if (!status)
        status = cl_writer_seal(writer, &test_error);
    cl_writer_close(writer);
    return status;
}

Test(writer, keys_must_rise_within_a_batch_and_batches_must_not_overlap)
{
    row_adder *const adders[] = {add_interval, add_name, add_operation};
    const char *const sound[] = {"", "123", "45 123", "7  1 9 23"};
    const char *const unsound[] = {"21", "122", "1243", "13 2", "13 24", "12 23", "5 5", "19 45"};
    for (size_t i = 0; i < CL_COUNT(adders); i++) {
        for (size_t j = 0; j < CL_COUNT(sound); j++)
            assert_ok(write_keys(adders[i], sound[j]));
        for (size_t j = 0; j < CL_COUNT(unsound); j++)
            assert_fails(write_keys(adders[i], unsound[j]), "are repeated or out of order");
    }
}

/* Writes a profile in which each of `n` is used in one place. */
enum { NUMBERS = 28 };
static uint64_t fingerprint_of(const int64_t *n, bool in_two_batches)
{
    static const char *const texts[] = {"{}", "{ }", "{  }", "{\"a\":1}"};
    cl_writer *writer;
    cl_error *error = &test_error;
    assert_ok(cl_writer_open(scratch_path("near.db"), &writer, error));
    cl_batch *batches[8];
    for (size_t i = 0; i < CL_COUNT(batches); i++)
        batches[i] = cl_batch_begin(writer);
    cl_interval first = {1, 10000 + n[0], 60000 + n[1], n[2], n[3], (uint64_t)n[4], .name = 1};
    cl_interval second = {2, n[5], 9, 0, 0, .name = (uint32_t)n[6], .kind = (cl_kind)n[7]};
    cl_batch_add_interval(batches[0], &first);
    cl_batch_add_interval(batches[in_two_batches], &second);
    cl_batch_add_edge(batches[2], &(cl_edge){1, 2, n[8], (cl_edge_kind)n[9]});
    cl_batch_add_name(batches[3], 1 + n[10], texts[n[11]], strlen(texts[n[11]]));
    cl_batch_add_attributes(batches[4], 1 + n[12], texts[n[13]], strlen(texts[n[13]]));
    cl_batch_add_operation(batches[5], &(cl_operation_row){n[14], 1, .attributes_id = n[15]});
    cl_batch_add_effects(batches[6], 1 + n[16], &n[17], 1);
    cl_batch_add_lane(batches[7], &(cl_lane){1, 1, 1, 2, .stop = n[18]});
    for (size_t i = 0; i < CL_COUNT(batches); i++)
        check(!cl_batch_end(batches[i], error), "%s", error->message);

    cl_node_row node = {.host = n[19] ? texts[n[19]] + strlen("{ }") : NULL, .offset = n[20]};
    cl_track_row track = {1, .name = texts[n[21]], .plot = "value", .capacity = n[22]};
    cl_pair sample = cl_sample(0, (double)n[23]);
    bool failed = cl_writer_seal(writer, error) || cl_writer_add_node(writer, &node, error) ||
                  cl_writer_add_track(writer, &track, NULL, error) ||
                  cl_writer_add_samples(writer, 1, &(cl_pairs){&sample, 1, 1}, error) ||
                  cl_writer_add_warning(writer, "code", n[24], "", error) ||
                  cl_writer_add_result(writer, "key", texts[n[25]], error) ||
                  cl_writer_publish(writer, texts[n[26]], n[27], error);
    check(!failed, "%s", error->message);
    cl_writer_close(writer);
    cl_reader *reader = open_reader(scratch_path("near.db"));
    uint64_t fingerprint = strtoull(cl_reader_profile(reader)->fingerprint, NULL, 16);
    close_reader(reader);
    return fingerprint;
}

static void check_unseen(cl_map *seen, const int64_t *numbers, size_t changed)
{
    uint64_t fingerprint = fingerprint_of(numbers, false);
    check(!cl_map_get(seen, fingerprint), "a change of number %zu went unnoticed", changed);
    check(!cl_map_put(seen, fingerprint, 1), "no memory");
}

Test(writer, any_change_of_the_content_changes_the_fingerprint)
{
    cl_map seen = {0};
    check_unseen(&seen, (int64_t[NUMBERS]){0}, 0);
    for (size_t i = 0; i < NUMBERS; i++) {
        int64_t numbers[NUMBERS] = {0};
        for (numbers[i] = 1; numbers[i] <= 2; numbers[i]++)
            check_unseen(&seen, numbers, i);
    }
    /* A weighted sum of the columns would let a later start and a shorter duration cancel out. */
    for (int bits = 1; bits < 15; bits++)
        check_unseen(&seen, (int64_t[NUMBERS]){3, 3 - (3 << bits)}, 0);
    cl_map_free(&seen);
}

Test(writer, the_fingerprint_does_not_depend_on_the_batches)
{
    const int64_t numbers[NUMBERS] = {0};
    cr_assert_eq(fingerprint_of(numbers, false), fingerprint_of(numbers, true));
}
