/* Plots of seeded random step functions, against sums over their steps. */
#include <criterion/criterion.h>
#include <math.h>

#include "schema/plots.h"
#include "schema/tile.h"
#include "tests/unit/lane_model.h"
#include "tests/unit/random.h"
#include "tests/unit/scratch.h"

TestSuite(plots, .fini = scratch_remove);

static const int64_t track_id = (int64_t)MODEL_NODE << 32 | MODEL_TRACK;
static lane_model model;
static cl_pairs steps;
static cl_reader *reader;

/* The plot changes wherever the model's slices do. */
static void for_each_plot(void (*try)(uint64_t *seed))
{
    for (uint64_t number = 0; number < 24; number++) {
        uint64_t seed = number;
        model_make(&model, number, number % 2 ? 14 : 5);
        for (size_t i = 0; i < model.slices.count; i++) {
            const cl_segment *slice = &model.slices.items[i];
            steps.count -= steps.count && cl_vec_last(&steps)->key == slice->start;
            cl_pair rise = {slice->start, 1 + random_magnitude(&seed, number % 3 ? 3 : 40)};
            check(!cl_vec_push(&steps, rise) && !cl_vec_push(&steps, (cl_pair){slice->stop, 0}),
                  "no memory");
        }
        cl_summaries summaries = {0};
        assert_ok(cl_summarise_plot(&summaries, track_id, steps.items, steps.count, &test_error));
        reader = open_reader(model_write(&model, &summaries));
        try(&seed);
        close_reader(reader);
        cl_vec_free(&steps);
        model_free(&model);
    }
}

static double area(int64_t start, int64_t stop, double *peak)
{
    double sum = 0;
    size_t at = cl_pairs_lower_bound(steps.items, steps.count, start);
    *peak = 0;
    for (at -= at > 0; at + 1 < steps.count && steps.items[at].key < stop; at++) {
        int64_t length = CL_MIN(steps.items[at + 1].key, stop) - CL_MAX(steps.items[at].key, start);
        if (length > 0) {
            sum += (double)length * (double)steps.items[at].value;
            *peak = fmax(*peak, (double)steps.items[at].value);
        }
    }
    return sum;
}

static bool is_near(double found, double expected)
{
    return fabs(found - expected) <= 1e-6 * expected;
}

static void check_tile(int level, int64_t index)
{
    float found[2][CL_TILE_PIXELS] = {0};
    cl_buffer packed = {0};
    check(!cl_plot_tile_read(reader, track_id, level, index, &packed, &test_error), "%s",
          test_error.message);
    check(!packed.size || packed.size == sizeof found, "%zu bytes", packed.size);
    if (packed.size)
        memcpy(found, packed.bytes, sizeof found);
    int64_t width = INT64_C(1) << level;
    for (int i = 0; i < CL_TILE_PIXELS; i++) {
        int64_t start = cl_tile_start(level, index) + i * width;
        double peak;
        double mean = area(start, start + width, &peak) / (double)width;
        check(is_near(found[0][i], mean) && is_near(found[1][i], peak),
              "%zu steps, tile %d/%lld, pixel %d: %g and %g, not %g and %g", steps.count, level,
              (long long)index, i, found[0][i], found[1][i], mean, peak);
    }
    cl_buffer_free(&packed);
}

static void try_tiles(uint64_t *seed)
{
    for (int level = 0; level <= CL_MAX_LEVEL; level++) {
        check_tile(level, cl_tile_index(level, model_time(&model, seed)));
        check_tile(level, cl_tile_index(level, level % 2 ? model.lane.start : model.lane.stop));
    }
}

Test(plots, tiles_hold_the_mean_and_the_peak_of_each_pixel)
{
    for_each_plot(try_tiles);
}

/* A bin's edges may be blurred by a quarter of a bin, and no more. */
static void try_means(uint64_t *seed)
{
    for (int round = 0; round < 20; round++) {
        double means[512];
        double peak;
        int64_t bins = 1 + random_magnitude(seed, 9);
        int64_t width = 1 + random_magnitude(seed, 36);
        int64_t start = model_time(&model, seed) - width * (bins / 2);
        assert_ok(cl_plot_means(reader, track_id, start, start + width * bins, (size_t)bins, means,
                                &test_error));
        for (int64_t i = 0; i < bins; i++, start += width) {
            double least = area(start + width / 4, start + width - width / 4, &peak);
            double most = area(start - width / 4, start + width + width / 4, &peak);
            double found = means[i] * (double)width;
            check(found >= least * (1 - 1e-6) && found <= most * (1 + 1e-6),
                  "%zu steps, bin at %lld: %g is not from %g to %g", steps.count, (long long)start,
                  found, least, most);
        }
    }
}

Test(plots, means_follow_the_steps)
{
    for_each_plot(try_means);
}

static void try_total(uint64_t *seed)
{
    double means[7];
    double peak;
    double sum = 0;
    int64_t margin = model.lane.stop - model.lane.start + 1 + random_magnitude(seed, 40);
    int64_t start = model.lane.start - margin;
    int64_t stop = model.lane.stop + margin;
    assert_ok(cl_plot_means(reader, track_id, start, stop, CL_COUNT(means), means, &test_error));
    for (size_t i = 0; i < CL_COUNT(means); i++)
        sum += means[i] * (double)(stop - start) / 7;
    cr_assert(is_near(sum, area(start, stop, &peak)));

    assert_ok(cl_plot_means(reader, track_id + 1, start, stop, 1, means, &test_error));
    cr_assert(means[0] == 0, "a track without a plot is not 0");
}

Test(plots, means_keep_the_whole_area)
{
    for_each_plot(try_total);
}
