/* The slicer, segments and tiles of seeded random lanes, against a brute-force model. */
#include <criterion/criterion.h>
#include <stdio.h>

#include "base/varint.h"
#include "schema/tile.h"
#include "tests/unit/lane_model.h"
#include "tests/unit/random.h"
#include "tests/unit/scratch.h"

TestSuite(slicer, .fini = scratch_remove);

static lane_model model;
static cl_reader *reader;
static char place[200]; /* what is being tried, for messages */

static void assert_same(segment_list *found, const segment_list *expected)
{
    for (size_t i = 0; i < CL_MIN(found->count, expected->count); i++) {
        const cl_segment *a = &found->items[i];
        const cl_segment *b = &expected->items[i];
        check(same_segment(a, b), "%s: segment %zu is %u from %lld to %lld, not %u, %lld to %lld",
              place, i, a->interval, (long long)a->start, (long long)a->stop, b->interval,
              (long long)b->start, (long long)b->stop);
    }
    check(found->count == expected->count, "%s: %zu segments, not %zu", place, found->count,
          expected->count);
    cl_vec_free(found);
}

/* Small lanes have no stored tiles, middling ones those near the root, large ones many levels. */
static void for_each_lane(void (*try)(uint64_t *seed))
{
    static const int size_bits[] = {2, 4, 6, 10, 12, 15};
    for (uint64_t number = 0; number < 48; number++) {
        uint64_t seed = number;
        model_make(&model, number, size_bits[number % CL_COUNT(size_bits)]);
        reader = open_reader(model_write(&model, &(cl_summaries){0}));
        try(&seed);
        close_reader(reader);
        model_free(&model);
    }
}

Test(slicer, the_innermost_interval_owns_each_instant)
{
    for (uint64_t seed = 0; seed < 3000; seed++) {
        segment_list found = {0};
        cl_slicer slicer;
        snprintf(place, sizeof place, "seed %d", (int)seed);
        model_make(&model, seed, 1 + (int)(seed % 7));
        cl_slicer_init(&slicer, collect_segment, &found, &test_error);
        for (size_t i = 0; i < model.boxes.count; i++)
            cl_slicer_add(&slicer, &model.boxes.items[i]);
        cl_slicer_flush(&slicer, INT64_MAX, INT64_MAX);
        assert_same(&found, &model.tile_slices);
        cl_slicer_free(&slicer);
        model_free(&model);
    }
}

/* The first round is the whole lane, and the second all of time. */
static segment_list choose_window(uint64_t *seed, int round, int64_t *start, int64_t *stop)
{
    int64_t a = round ? model_time(&model, seed) : model.lane.start;
    int64_t b = round ? model_time(&model, seed) : model.lane.stop;
    if (round % 3 == 2)
        b = a + random_magnitude(seed, 30);
    *start = round == 1 ? INT64_MIN : CL_MIN(a, b);
    *stop = round == 1 ? INT64_MAX : CL_MAX(a, b);
    snprintf(place, sizeof place, "%zu intervals, from %lld to %lld", model.boxes.count,
             (long long)*start, (long long)*stop);

    segment_list clipped = {0};
    for (size_t i = 0; i < model.slices.count; i++) {
        const cl_segment *slice = &model.slices.items[i];
        int64_t from = CL_MAX(slice->start, *start);
        int64_t to = CL_MIN(slice->stop, *stop);
        if (from >= to)
            continue;
        cl_segment part = cl_box_segment(&model.boxes.items[slice->interval - 1], from, to);
        collect_segment(&clipped, &part);
    }
    return clipped;
}

static cl_visit join_segment(void *context, const cl_segment *segment)
{
    segment_list *list = context;
    cl_segment *last = list->count ? cl_vec_last(list) : NULL;
    if (!last || last->interval != segment->interval || last->stop != segment->start)
        return collect_segment(list, segment);
    *last = cl_box_segment(&model.boxes.items[last->interval - 1], last->start, segment->stop);
    return CL_CONTINUE;
}

static cl_visit collect_one(void *list, const cl_segment *segment)
{
    collect_segment(list, segment);
    return CL_STOP;
}

static void visit_exact(int64_t start, int64_t stop, cl_segment_visitor *visit, segment_list *list)
{
    check(!cl_segments_exact(reader, &model.lane, start, stop, visit, list, &test_error), "%s: %s",
          place, test_error.message);
}

static void try_exact(uint64_t *seed)
{
    for (int round = 0; round < 15; round++) {
        int64_t start;
        int64_t stop;
        segment_list expected = choose_window(seed, round, &start, &stop);
        segment_list found = {0};
        visit_exact(start, stop, collect_segment, &found);
        assert_same(&found, &expected);

        int64_t middle = model_time(&model, seed);
        middle = CL_MAX(start, CL_MIN(middle, stop));
        visit_exact(start, middle, collect_segment, &found);
        visit_exact(middle, stop, join_segment, &found);
        assert_same(&found, &expected);

        expected.count = CL_MIN(expected.count, 20);
        for (size_t i = 0; i < expected.count; i++)
            visit_exact(found.count ? cl_vec_last(&found)->stop : start, stop, collect_one, &found);
        assert_same(&found, &expected);
        cl_vec_free(&expected);
    }
}

Test(slicer, exact_windows_match_the_model_and_join_up)
{
    for_each_lane(try_exact);
}

/* Each summary must hold exactly the time of the slices under it, and together all of them. */
static void check_summaries(const segment_list *found, const segment_list *slices)
{
    size_t at = 0;
    int64_t position = INT64_MIN;
    for (const cl_segment *merged = found->items; merged < found->items + found->count; merged++) {
        int64_t times[2] = {0, 0};
        check(merged->start >= position && merged->stop > merged->start, "%s: overlap", place);
        for (; at < slices->count && slices->items[at].start < merged->stop; at++) {
            const cl_segment *slice = &slices->items[at];
            int64_t from = CL_MAX(slice->start, position);
            check(from >= merged->start, "%s: lost time at %lld", place, (long long)from);
            check(merged->count > 1 || merged->interval == slice->interval, "%s: owner", place);
            times[cl_kind_is_wait(slice->kind)] += CL_MIN(slice->stop, merged->stop) - from;
            if (slice->stop > merged->stop)
                break;
        }
        check(merged->busy == times[0] && merged->waiting == times[1],
              "%s: at %lld, busy for %lld, not %lld, and waiting for %lld, not %lld", place,
              (long long)merged->start, (long long)merged->busy, (long long)times[0],
              (long long)merged->waiting, (long long)times[1]);
        position = merged->stop;
    }
    check(at == slices->count, "%s: lost time at the end", place);
}

static void try_summarised(uint64_t *seed)
{
    for (int round = 0; round < 30; round++) {
        int64_t start;
        int64_t stop;
        int64_t pixels = 1 + random_magnitude(seed, 11);
        segment_list slices = choose_window(seed, round, &start, &stop);
        segment_list found = {0};
        check(!cl_segments_summarised(reader, &model.lane, start, stop, pixels, collect_segment,
                                      &found, &test_error),
              "%s: %s", place, test_error.message);
        check(found.count <= 2 * (size_t)pixels, "%s: %zu segments in %d pixels", place,
              found.count, (int)pixels);
        check(!found.count || (found.items[0].start >= start && cl_vec_last(&found)->stop <= stop),
              "%s: outside the window", place);
        check_summaries(&found, &slices);
        cl_vec_free(&found);
        cl_vec_free(&slices);
    }
}

Test(slicer, summaries_keep_busy_and_waiting_time_exactly)
{
    for_each_lane(try_summarised);
}

/* Reads one layer as docs/api.md describes it. */
static segment_list decode_layer(cl_varint_reader *in, int64_t tile_start)
{
    segment_list entries = {0};
    cl_segment entry = {.stop = tile_start};
    for (uint64_t left = cl_varint_get(in); left && !in->damaged; left--) {
        uint64_t head = cl_varint_get(in);
        int64_t start = entry.stop + (int64_t)cl_varint_get(in);
        int64_t stop = start + (int64_t)cl_varint_get(in);
        cl_box box = {.kind = (cl_kind)(head % 64)};
        box.index = (uint32_t)(entry.interval + cl_unzigzag(cl_varint_get(in)));
        box.name = (uint32_t)cl_varint_get(in);
        entry = cl_box_segment(&box, start, stop);
        entry.count = (int64_t)(head / 64);
        if (entry.count > 1) {
            entry.busy = (int64_t)cl_varint_get(in);
            entry.waiting = (int64_t)cl_varint_get(in);
            entry.longest = (int64_t)cl_varint_get(in);
        }
        collect_segment(&entries, &entry);
    }
    return entries;
}

static void expect_entry(segment_list *entries, const cl_segment *slice, int level, int64_t start)
{
    int64_t pixel = INT64_C(1) << level;
    if (slice->start < start && slice->stop > start) {
        cl_segment cut =
            cl_box_segment(&model.boxes.items[slice->interval - 1], start, slice->stop);
        cut.count = 0;
        collect_segment(entries, &cut);
    }
    if (slice->start < start || slice->start >= start + CL_TILE_PIXELS * pixel)
        return;
    cl_segment *last = entries->count ? cl_vec_last(entries) : NULL;
    if (!last || !last->count || slice->longest >= pixel ||
        (last->start - start) / pixel != (slice->start - start) / pixel) {
        collect_segment(entries, slice);
        return;
    }
    cl_segment merged = slice->longest > last->longest ? *slice : *last;
    merged.start = last->start;
    merged.stop = slice->stop;
    merged.busy = last->busy + slice->busy;
    merged.waiting = last->waiting + slice->waiting;
    merged.count = last->count + 1;
    *last = merged;
}

static segment_list expect_layer(cl_view view, uint32_t depth, int level, int64_t start)
{
    segment_list entries = {0};
    for (size_t i = 0; view == CL_VIEW_FLAT && !depth && i < model.tile_slices.count; i++)
        expect_entry(&entries, &model.tile_slices.items[i], level, start);
    for (size_t i = 0; view == CL_VIEW_STACKED && i < model.boxes.count; i++) {
        const cl_box *box = &model.boxes.items[i];
        if (model.depths.items[i] != depth)
            continue;
        cl_segment whole = cl_box_segment(box, box->start, box->stop);
        expect_entry(&entries, &whole, level, start);
    }
    return entries;
}

static void check_tile(cl_view view, int level, int64_t index)
{
    int64_t start = cl_tile_start(level, index);
    cl_buffer packed = {0};
    snprintf(place, sizeof place, "%zu intervals, view %d, tile %d/%lld", model.boxes.count, view,
             level, (long long)index);
    check(!cl_tile_read(reader, &model.lane, view, level, index, &packed, &test_error), "%s: %s",
          place, test_error.message);
    cl_varint_reader in = {packed.bytes, packed.bytes + packed.size, false};
    for (uint32_t depth = 0; depth < model.lane.depth; depth++) {
        segment_list expected = expect_layer(view, depth, level, start);
        if (!expected.count)
            continue;
        check(cl_varint_get(&in) == depth && !in.damaged, "%s: no layer %u", place, depth);
        segment_list found = decode_layer(&in, start);
        assert_same(&found, &expected);
        cl_vec_free(&expected);
    }
    check(in.at == in.end && !in.damaged, "%s: more layers than expected", place);
    cl_buffer_free(&packed);
}

static void try_tiles(uint64_t *seed)
{
    int root = cl_root_level(model.lane.start, model.lane.stop);
    for (int level = 0; level <= CL_MAX_LEVEL; level += level > root + 1 ? 7 : 1) {
        for (cl_view view = CL_VIEW_FLAT; view <= CL_VIEW_STACKED; view++) {
            check_tile(view, level, cl_tile_index(level, model_time(&model, seed)));
            if (level > root - 3)
                check_tile(view, level, cl_tile_index(level, model.lane.stop));
        }
    }
}

Test(slicer, tiles_match_the_model_whether_stored_or_not)
{
    for_each_lane(try_tiles);
}
