/* A written profile through SQL and through the readers, whole and damaged. */
#include <criterion/criterion.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "schema/plots.h"
#include "schema/reader.h"
#include "schema/tile.h"
#include "tests/unit/lane_model.h"
#include "tests/unit/random.h"
#include "tests/unit/scratch.h"

enum { USER_VERSION_AT = 60, APPLICATION_ID_AT = 68, PAGE_SIZE = 16384 };

static lane_model model;
static char path[4096];

static void write_profile(void)
{
    cl_summaries summaries = {0};
    model_make(&model, 7, 12);
    cl_pair steps[] = {{model.lane.start, 3}, {model.lane.stop, 0}};
    assert_ok(cl_summarise_plot(&summaries, model.lane.track_id, steps, 2, &test_error));
    snprintf(path, sizeof path, "%s", model_write(&model, &summaries));
}

static void clean_up(void)
{
    model_free(&model);
    scratch_remove();
}

TestSuite(profile, .init = write_profile, .fini = clean_up, .timeout = 120);

static cl_visit keep_edge(void *kept, const cl_edge *edge)
{
    *(cl_edge *)kept = *edge;
    return CL_CONTINUE;
}

static void check_through_readers(cl_reader *reader, const cl_box *box)
{
    int64_t id = cl_id(MODEL_NODE, box->index);
    cl_interval row;
    cl_lane lane;
    cl_edge edge = {0};
    check(cl_interval_get(reader, id, &row, &test_error) == 1 && row.start == box->start &&
              row.stop == box->stop && row.parent == box->parent && row.kind == box->kind &&
              row.created == box->start - box->name && row.ready == CL_NO_TIME && !row.previous,
          "interval %u", box->index);
    check(strlen(cl_name_get(reader, MODEL_NODE, row.name, &test_error)) == box->name, "name");
    check(cl_lane_of(reader, &row, &lane, &test_error) == 1 && lane.count == model.lane.count,
          "lane");
    check(!cl_causes_visit(reader, id, keep_edge, &edge, &test_error), "%s", test_error.message);
    check(box->index == 1 ? !edge.to
                          : edge.to == id && edge.from == cl_id(MODEL_NODE, box->index / 2) &&
                                edge.at == (box->index % 2 ? box->start : CL_NO_TIME),
          "edge into %u", box->index);
}

Test(profile, sql_and_the_readers_give_the_rows_that_were_written)
{
    cl_reader *reader = open_reader(path);
    sqlite3_stmt *query = cl_reader_statement(reader, "PRAGMA integrity_check", &test_error);
    cr_assert_eq(cl_reader_step(reader, query, &test_error), 1);
    cr_assert_str_eq((const char *)sqlite3_column_text(query, 0), "ok");

    query = cl_reader_statement(reader,
                                "SELECT i.kind, start_ns - 1000, stop_ns - 1000, length(name),"
                                " parent_id, from_id, d.kind IS 'launch' FROM named_intervals i"
                                " LEFT JOIN dependencies d ON to_id = id ORDER BY id",
                                &test_error);
    for (const cl_box *box = model.boxes.items; box <= cl_vec_last(&model.boxes); box++) {
        int64_t parent = box->parent ? cl_id(MODEL_NODE, box->parent) : 0;
        int64_t cause = box->index > 1 ? cl_id(MODEL_NODE, box->index / 2) : 0;
        int64_t expected[] = {box->start, box->stop, box->name, parent, cause, cause != 0};
        check(cl_reader_step(reader, query, &test_error) == 1, "row %u", box->index);
        check(cl_kind_named((const char *)sqlite3_column_text(query, 0)) == box->kind, "kind");
        for (int i = 0; i < (int)CL_COUNT(expected); i++)
            check(sqlite3_column_int64(query, i + 1) == expected[i], "row %u, %d", box->index, i);
        check_through_readers(reader, box);
    }
    cr_assert_eq(cl_reader_step(reader, query, &test_error), 0);
    close_reader(reader);
}

Test(profile, what_is_absent_is_not_an_error)
{
    cl_reader *reader = open_reader(path);
    cl_interval row;
    cl_lane lane;
    const int64_t ids[] = {INT64_MIN, -1, 0, model.lane.first_id + model.lane.count, INT64_MAX};
    for (size_t i = 0; i < CL_COUNT(ids); i++) {
        cr_assert_eq(cl_interval_get(reader, ids[i], &row, &test_error), 0);
        cr_assert_eq(cl_lane_get(reader, ids[i], 0, &lane, &test_error), 0);
    }
    cr_assert_eq(cl_lane_get(reader, model.lane.track_id, 0, &lane, &test_error), 1);
    cr_assert_eq(cl_lane_get(reader, model.lane.track_id, 1, &lane, &test_error), 0);
    close_reader(reader);
}

/* Nine tracks: track t has t rows, and each row holds two intervals. Interval 300 has two effects.
 */
static cl_reader *open_lanes_and_effects(void)
{
    cl_writer *writer;
    assert_ok(cl_writer_open(path, &writer, &test_error));
    cl_batch *batches[] = {cl_batch_begin(writer), cl_batch_begin(writer), cl_batch_begin(writer)};
    for (int64_t track = 1, id = 1; track <= 9; track++) {
        for (uint32_t row = 0; row < track; row++, id++)
            cl_batch_add_lane(batches[0], &(cl_lane){id, track, 2 * id - 1, 2, 0, 1, row, 1});
    }
    cl_batch_add_edge(batches[1], &(cl_edge){300, 298, 11, CL_EDGE_LAUNCH});
    cl_batch_add_edge(batches[1], &(cl_edge){300, 305, 22, CL_EDGE_TRIGGER});
    cl_batch_add_edge(batches[1], &(cl_edge){7, 305, 44, CL_EDGE_TRIGGER});
    cl_batch_add_effects(batches[2], 7, (int64_t[]){305}, 1);
    cl_batch_add_effects(batches[2], 300, (int64_t[]){305, 298}, 2);
    for (size_t i = 0; i < CL_COUNT(batches); i++)
        assert_ok(cl_batch_end(batches[i], &test_error));
    assert_ok(cl_writer_seal(writer, &test_error));
    assert_ok(
        cl_writer_add_node(writer, &(cl_node_row){0, "", "", 0, 0, 1, 305, 90, ""}, &test_error));
    assert_ok(cl_writer_publish(writer, "model", 0, &test_error));
    cl_writer_close(writer);
    return open_reader(path);
}

Test(profile, a_lane_is_found_by_its_row_or_by_an_interval)
{
    cl_reader *reader = open_lanes_and_effects();
    cl_lane lane;
    for (uint32_t track = 1, id = 1; track <= 9; track++) {
        for (uint32_t row = 0; row < track; row++, id++) {
            check(cl_lane_get(reader, track, row, &lane, &test_error) == 1 && lane.id == id,
                  "track %u, row %u", track, row);
            for (cl_interval in = {2 * id - 1, .track = track}; in.id <= 2 * id; in.id++)
                check(cl_lane_of(reader, &in, &lane, &test_error) == 1 && lane.id == id,
                      "an interval of lane %u", id);
        }
        cr_assert_eq(cl_lane_get(reader, track, track, &lane, &test_error), 0);
    }
    close_reader(reader);
}

static cl_visit add_time(void *sum, const cl_edge *edge)
{
    *(int64_t *)sum += edge->at;
    return CL_CONTINUE;
}

Test(profile, effects_are_the_edges_out_of_one_interval)
{
    cl_reader *reader = open_lanes_and_effects();
    for (int64_t id = 250; id <= 300; id++) {
        int64_t sum = 0;
        assert_ok(cl_effects_visit(reader, id, add_time, &sum, &test_error));
        cr_assert_eq(sum, id == 300 ? 11 + 22 : 0);
    }
    close_reader(reader);
}

Test(profile, the_clock_offset_applies_unless_the_clock_is_raw)
{
    for (cl_clock clock = CL_CLOCK_ALIGNED; clock <= CL_CLOCK_RAW; clock++) {
        cl_profile *profile;
        int64_t offset = clock == CL_CLOCK_RAW ? 0 : 1000;
        assert_ok(cl_profile_open(path, clock, &profile, &test_error));
        cr_assert_eq(profile->start, model.lane.start + offset);
        cr_assert_eq(cl_profile_offset(profile, model.lane.first_id), offset);
        cr_assert_null(cl_profile_node(profile, 0));
        cl_profile_close(profile);
    }
}

Test(profile, any_file_name_will_do)
{
    const char *odd = scratch_path("a b?mode=rw#%41.db");
    cr_assert_eq(rename(path, odd), 0);
    close_reader(open_reader(odd));
}

Test(profile, newer_foreign_and_cut_files_are_refused)
{
    cl_profile *profile;
    int fd = open(path, O_RDWR);
    cr_assert_eq(cl_write_at(fd, "\1", 1, USER_VERSION_AT), 0);
    assert_fails(cl_profile_open(path, CL_CLOCK_RAW, &profile, &test_error), "a newer critline");
    cr_assert_eq(cl_write_at(fd, "\1", 1, APPLICATION_ID_AT), 0);
    assert_fails(cl_profile_open(path, CL_CLOCK_RAW, &profile, &test_error), "but not a critline");
    cr_assert_eq(ftruncate(fd, 50000), 0);
    assert_fails(cl_profile_open(path, CL_CLOCK_RAW, &profile, &test_error), "off at byte 50000");
    cr_assert_eq(ftruncate(fd, 0), 0);
    assert_fails(cl_profile_open(path, CL_CLOCK_RAW, &profile, &test_error), "not a critline");
    close(fd);
}

Test(profile, a_writer_replaces_only_a_profile_and_only_on_publishing)
{
    cl_writer *writer;
    assert_fails(cl_writer_open(scratch_write("log", "text", 4), &writer, &test_error),
                 "left alone");
    assert_ok(cl_writer_open(path, &writer, &test_error));
    assert_ok(cl_writer_seal(writer, &test_error));
    cl_writer_close(writer);
    cr_assert_eq(scratch_file_count(), 2);
    cl_reader *reader = open_reader(path);
    cr_assert_eq(cl_reader_profile(reader)->interval_count, model.lane.count);
    close_reader(reader);
}

/* Returns 0, or -1 at the first failure. */
static int read_everything(cl_reader *reader, uint64_t *seed, cl_error *error)
{
    cl_lane lane;
    cl_edge edge;
    int found = cl_lane_get(reader, model.lane.track_id, 0, &lane, error);
    if (found <= 0)
        return found;
    int root = cl_root_level(model.lane.start, model.lane.stop);
    int level = (int)random_between(seed, CL_MAX(root - 6, 0), root + 1);
    int64_t index = cl_tile_index(level, model_time(&model, seed));
    segment_list list = {0};
    cl_buffer out = {0};
    bool failed =
        cl_tile_read(reader, &lane, CL_VIEW_STACKED, level, index, &out, error) ||
        cl_plot_tile_read(reader, lane.track_id, level, index, &out, error) ||
        cl_segments_summarised(reader, &lane, lane.start, lane.stop, 300, collect_segment, &list,
                               error) ||
        cl_segments_exact(reader, &lane, lane.start, lane.stop, collect_segment, &list, error) ||
        cl_edges_visit(reader, 0, INT64_MAX, keep_edge, &edge, error) ||
        !cl_name_get(reader, MODEL_NODE, 3, error);
    cl_vec_free(&list);
    cl_buffer_free(&out);
    return failed ? -1 : 0;
}

/* The sanitizers are the other half of this test. */
Test(profile, a_damaged_file_reads_or_fails_with_its_name)
{
    enum { ROUNDS = 400, SPAN = 8 };
    int fd = open(path, O_RDWR);
    int64_t pages = lseek(fd, 0, SEEK_END) / PAGE_SIZE;
    int failures = 0;
    uint64_t seed = 8;
    for (int round = 0; round < ROUNDS; round++) {
        uint8_t saved[SPAN];
        uint64_t rubbish = round % 3 ? random_next(&seed) : round % 2 ? 0 : UINT64_MAX;
        int64_t near = random_magnitude(&seed, 13);
        int64_t offset = random_between(&seed, 0, pages - 1) * PAGE_SIZE;
        offset += random_next(&seed) % 2 ? near : PAGE_SIZE - SPAN - near;
        check(!cl_read_at(fd, saved, SPAN, offset) &&
                  !cl_write_at(fd, &rubbish, (size_t)random_between(&seed, 1, SPAN), offset),
              "cannot damage the file");

        cl_profile *profile;
        cl_reader *reader = NULL;
        cl_error error = {0};
        if (cl_profile_open(path, CL_CLOCK_ALIGNED, &profile, &error) ||
            cl_reader_open(profile, &reader, &error) || read_everything(reader, &seed, &error)) {
            check(strstr(error.message, "model.db: "), "round %d: %s", round, error.message);
            failures++;
        }
        cl_reader_close(reader);
        cl_profile_close(profile);
        check(!cl_write_at(fd, saved, SPAN, offset), "cannot mend the file");
    }
    cr_assert_gt(failures, ROUNDS / 20, "the damage seldom reached what is read");
    close(fd);
}
