/* Tracks, names and metadata through the reader. */
#include <criterion/criterion.h>

#include "schema/metadata.h"
#include "schema/tracks.h"
#include "schema/writer.h"
#include "tests/unit/lane_model.h"
#include "tests/unit/scratch.h"

static cl_reader *reader;

/* Each of two nodes has these tracks, and an interval for each of these attributes. */
static const cl_track_row tracks[] = {
    {1, .kind = "node", .name = "Node"},
    {2, 1, .kind = "group", .name = "CPU"},
    {3, 2, .kind = "processor", .name = "CPU 0"},
    {4, 2, .kind = "processor", .name = "CPU 1"},
    {5, 1, .kind = "group", .name = "Memories"},
    {6, 5, .kind = "memory", .name = "System", .plot = "bytes", .capacity = 8, .peak = 4},
};
static const char *const attributes[] = {
    "{\"late\":false,\"note\":\"late\"}",
    "{\"late\":true,\"size\":3,\"share\":0.5,\"list\":[1,{}],\"none\":null,\"note\":\"a\\\"b\"}",
};

static void write_node(cl_writer *writer, int64_t node)
{
    cl_node_row row = {node, .stop = 1, .interval_count = 2, .tracked_count = 2};
    assert_ok(cl_writer_add_node(writer, &row, &test_error));
    for (size_t i = 0; i < CL_COUNT(tracks); i++) {
        cl_track_row track = tracks[i];
        track.id += cl_id(node, 0);
        track.parent_id += track.parent_id ? cl_id(node, 0) : 0;
        assert_ok(cl_writer_add_track(writer, &track, i ? NULL : "{ \"a\": 1 }", &test_error));
    }
}

static void write_profile(void)
{
    cl_writer *writer;
    assert_ok(cl_writer_open(scratch_path("run.db"), &writer, &test_error));
    cl_batch *batches[] = {cl_batch_begin(writer), cl_batch_begin(writer), cl_batch_begin(writer)};
    for (uint32_t i = 0; i < 4; i++) {
        uint32_t index = i % 2 + 1;
        int64_t id = cl_id(i / 2, index);
        cl_interval interval = {id, .created = CL_NO_TIME, .ready = CL_NO_TIME,
                                .attributes = index};
        cl_batch_add_interval(batches[0], &interval);
        cl_batch_add_attributes(batches[1], id, attributes[i % 2], strlen(attributes[i % 2]));
        cl_batch_add_name(batches[2], id, &"abcd"[i], 1);
    }
    for (size_t i = 0; i < CL_COUNT(batches); i++)
        assert_ok(cl_batch_end(batches[i], &test_error));
    assert_ok(cl_writer_seal(writer, &test_error));
    write_node(writer, 0);
    write_node(writer, 1);
    assert_ok(cl_writer_publish(writer, "model", 0, &test_error));
    cl_writer_close(writer);
    reader = open_reader(scratch_path("run.db"));
}

static void clean_up(void)
{
    close_reader(reader);
    scratch_remove();
}

TestSuite(tracks, .init = write_profile, .fini = clean_up, .timeout = 120);

Test(tracks, a_loop_goes_on_whatever_its_body_reads)
{
    const int64_t expected[] = {3, 4, cl_id(1, 3), cl_id(1, 4)};
    cl_track_row track = {0};
    for (size_t i = 0; i < CL_COUNT(expected); i++) {
        cr_assert_eq(cl_track_next(reader, "processor", &track, &test_error), 1);
        cr_assert_eq(track.id, expected[i]);
        cr_assert_str_eq(track.parent_name, "CPU");
        cl_track_row other = {.id = track.id};
        cr_assert_eq(cl_track_next(reader, "memory", &other, &test_error), 1);
        cr_assert_str_eq(other.parent_name, "Memories");
        cr_assert(other.capacity == 8 && other.peak == 4 && !strcmp(other.plot, "bytes"));
    }
    cr_assert_eq(cl_track_next(reader, "processor", &track, &test_error), 0);
    cr_assert_eq(cl_track_next(reader, "processor", &track, &test_error), 0);
}

Test(tracks, groups_are_found_by_name_on_every_node)
{
    cl_track_row group = {0};
    for (uint32_t node = 0; node < 2; node++) {
        cr_assert_eq(cl_group_next(reader, "Memories", &group, &test_error), 1);
        cr_assert_eq(group.id, cl_id(node, 5));
    }
    cr_assert_eq(cl_group_next(reader, "Memories", &group, &test_error), 0);
    group = (cl_track_row){0};
    cr_assert_eq(cl_group_next(reader, "GPU", &group, &test_error), 0);
}

Test(tracks, a_tree_is_a_track_and_all_below_it)
{
    const size_t sizes[] = {0, 6, 3, 1, 1, 2, 1, 0}; /* by id */
    for (uint32_t id = 0; id < CL_COUNT(sizes); id++) {
        cl_map set = {0};
        assert_ok(cl_tracks_add_tree(reader, id, &set, &test_error));
        cr_assert_eq(set.count, sizes[id]);
        for (uint32_t i = 0; i < sizes[id]; i++)
            cr_assert(cl_map_get(&set, id + i));
        cl_map_free(&set);
    }
}

Test(tracks, what_is_absent_is_null_or_not_found)
{
    cl_track_row track;
    assert_fails(cl_track_require(reader, 7, &track, &test_error), "there is no track 7");
    cr_assert_eq(test_error.code, CL_NOT_FOUND);
    cr_assert_str_eq(cl_track_details(reader, 1, &test_error), "{\"a\":1}");
    cr_assert_str_eq(cl_track_details(reader, 2, &test_error), "null");
    cr_assert_str_eq(cl_attributes_text(reader, 3, &test_error), "");
}

Test(tracks, names_come_in_order_across_nodes)
{
    int64_t id = 0;
    const char *name;
    for (const char *expected = "abcd"; *expected; expected++)
        cr_assert(cl_name_next(reader, &id, &name, &test_error) == 1 && *name == *expected);
    cr_assert_eq(id, cl_id(1, 2));
    cr_assert_eq(cl_name_next(reader, &id, &name, &test_error), 0);
}

static cl_visit add_member(void *object, int64_t id, const cl_datum *datum)
{
    cr_assert_eq(id, 2);
    return json_object_set_new(object, datum->key, cl_datum_json(datum));
}

Test(tracks, metadata_keeps_the_type_of_each_value)
{
    json_t *read = json_object();
    json_t *written = cl_json_parsed(attributes[1]);
    assert_ok(cl_metadata_visit(reader, 2, add_member, read, &test_error));
    cr_assert(json_equal(read, written));
    json_decref(read);
    json_decref(written);

    cl_datum datum;
    cr_assert_eq(cl_attribute_get(reader, 1, "late", &datum, &test_error), 1);
    cr_assert_str_eq(datum.text, "false");
    cr_assert_eq(cl_attribute_get(reader, 1, "size", &datum, &test_error), 0);
    cr_assert_eq(datum.type, CL_DATUM_NULL);
}

static cl_visit add_id(void *sum, const cl_interval *interval)
{
    cl_interval other;
    assert_ok(cl_interval_need(reader, 1, &other, &test_error));
    *(int64_t *)sum += interval->id;
    return CL_CONTINUE;
}

Test(tracks, only_a_key_that_is_true_marks_an_interval)
{
    int64_t sum = 0;
    assert_ok(cl_marked_visit(reader, "late", add_id, &sum, &test_error));
    cr_assert_eq(sum, 2 + cl_id(1, 2));
}
