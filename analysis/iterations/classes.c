/* Which iterations are warm-up or slow, and whether they drift. Each is held against the trend
 * around it, and everything is a median, so that neither noise nor the slow ones move the measure.
 */
#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "analysis/iterations/iterations.h"
#include "base/sort.h"

enum {

    LEAST_FOR_A_TREND = 9,
    LEAST_BLOCK = 15, /* the trend bends from block to block, but not for a shorter burst */
    BLOCKS = 10,
    DEVIATIONS = 5, /* from the trend, at which an iteration stands out from the noise */
};

/* The shares of the trend from which a difference matters. A busy machine makes the odd iteration
 * a third longer, but never every tenth. */
static const double SLOW_EXCESS = 0.5;
static const double PERIODIC_EXCESSES[] = {0.25, 0.1};
static const double WARM_UP_EXCESS = 0.3;

static const double LEAST_DRIFT = 0.1; /* from the first third of the iterations to the last */
static const double DEVIATION_PER_MEDIAN = 1.4826; /* holds for normal noise */

typedef struct {
    size_t count;
    double *lengths;
    double *trend;
    double *scratch;
    double noise; /* the standard deviation around the trend */
} sample;

static int compare_doubles(const void *left, const void *right)
{
    return CL_COMPARE(*(const double *)left, *(const double *)right);
}

/* Sorts the values. */
static double median(double *values, size_t count)
{
    assert(count);
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static double slope_of(const sample *of)
{
    if (of->count < LEAST_FOR_A_TREND)
        return 0;
    size_t half = of->count / 2;
    for (size_t i = 0; i + half < of->count; i++)
        of->scratch[i] = (of->lengths[i + half] - of->lengths[i]) / (double)half;
    return median(of->scratch, of->count - half);
}

/* The median length of some iterations, less the slope's part in it. */
static double level_of(const sample *of, size_t from, size_t to, double slope)
{
    for (size_t i = from; i < to; i++)
        of->scratch[i - from] = of->lengths[i] - slope * (double)i;
    return median(of->scratch, to - from);
}

/* A line, lifted block by block. A block takes the highest level near it, so that a lasting change
 * in its middle does not make its later half slow. */
static void fit_trend(sample *of)
{
    double slope = slope_of(of);
    size_t blocks = CL_MAX(CL_MIN(of->count / LEAST_BLOCK, (size_t)BLOCKS), 1U);
    double levels[BLOCKS];
    for (size_t block = 0; block < blocks; block++)
        levels[block] =
            level_of(of, of->count * block / blocks, of->count * (block + 1) / blocks, slope);
    for (size_t block = 0; block < blocks; block++) {
        double near = fmax(levels[block ? block - 1 : 0], levels[CL_MIN(block + 1, blocks - 1)]);
        for (size_t i = of->count * block / blocks; i < of->count * (block + 1) / blocks; i++) {
            of->scratch[i] = fabs(of->lengths[i] - levels[block] - slope * (double)i);
            of->trend[i] = fmax(fmax(levels[block], near) + slope * (double)i, 0);
        }
    }
    of->noise = DEVIATION_PER_MEDIAN * median(of->scratch, of->count);
}

static bool stands_out(const sample *of, size_t i, double excess)
{
    return of->lengths[i] - of->trend[i] > fmax(excess * of->trend[i], DEVIATIONS * of->noise);
}

/* Among a few iterations the warm-up would pass for noise, so the later half is the measure. */
static size_t count_warm_up_of_few(const sample *of)
{
    double level = level_of(of, of->count / 2, of->count, 0);
    double longest = 0;
    for (size_t i = of->count / 2; i < of->count; i++)
        longest = fmax(longest, of->lengths[i]);
    size_t count = of->count > 2 && of->lengths[0] < level / 2;
    while (count < of->count / 2 && of->lengths[count] > fmax(level * (1 + SLOW_EXCESS), longest))
        count++;
    return count;
}

/* The first may also be short: it waits for no iteration before it, or was recorded in part. */
static size_t count_warm_up(const sample *of)
{
    if (of->count < LEAST_FOR_A_TREND)
        return count_warm_up_of_few(of);
    size_t count = of->trend[0] - of->lengths[0] > fmax(of->trend[0] / 2, DEVIATIONS * of->noise);
    while (count < of->count / 3 && stands_out(of, count, WARM_UP_EXCESS))
        count++;
    return count;
}

/* Whether the level rises all along. One lasting step up shows in two of the parts at most. */
static bool keeps_rising(const sample *of, size_t first)
{
    enum { PARTS = 5 };
    size_t count = of->count - first;
    double levels[PARTS];
    for (size_t i = 0; i < PARTS; i++)
        levels[i] = level_of(of, first + count * i / PARTS, first + count * (i + 1) / PARTS, 0);
    int rises = 0;
    for (size_t i = 1; i < PARTS; i++)
        rises += levels[i] - levels[i - 1] > fabs(levels[PARTS - 1] - levels[0]) / 16;
    return rises > 2;
}

static bool drifts(const sample *of, size_t first)
{
    size_t third = (of->count - first) / 3;
    if (third * 3 < LEAST_FOR_A_TREND)
        return false;
    double early = level_of(of, first, first + third, 0);
    double late = level_of(of, of->count - third, of->count, 0);
    double by_chance = of->noise * fmax(8 / sqrt((double)third), 1);
    return late - early > fmax(LEAST_DRIFT * early, by_chance) && keeps_rising(of, first);
}

/* Whether most slow iterations are in one series with this period, which has few holes. */
static bool has_period(const cl_iterations *iterations, size_t period, size_t slow)
{
    const cl_iteration *list = iterations->list.items;
    size_t followed = 0;
    for (size_t i = 0; i + period < iterations->list.count; i++)
        followed += list[i].class == CL_SLOW && list[i + period].class == CL_SLOW;
    return followed >= 2 && (followed + 1) * 2 > slow &&
           (followed + 2) * 4 >= iterations->list.count / period * 3;
}

/* A stray slow iteration splits a period in two, so the distance to the next but one is tried too.
 */
static int64_t period_of(const cl_iterations *iterations)
{
    enum { TRIED = 16 };
    size_t places[TRIED];
    size_t slow = 0;
    for (size_t i = 0; i < iterations->list.count; i++) {
        if (iterations->list.items[i].class == CL_SLOW && slow++ < TRIED)
            places[slow - 1] = i;
    }
    size_t best = 0;
    for (size_t i = 1; i < CL_MIN(slow, (size_t)TRIED); i++) {
        for (size_t back = 1; back <= CL_MIN(i, 2U); back++) {
            size_t period = places[i] - places[i - back];
            if (period > 1 && (!best || period < best) && has_period(iterations, period, slow))
                best = period;
        }
    }
    return (int64_t)best;
}

static void mark_slow(cl_iterations *iterations, const sample *of, size_t first, double excess)
{
    for (size_t i = first; i < of->count; i++)
        iterations->list.items[i].class = stands_out(of, i, excess) ? CL_SLOW : CL_STEADY;
}

static void find_slow(cl_iterations *iterations, const sample *of, size_t first)
{
    size_t period = 0;
    double excess = SLOW_EXCESS;
    for (size_t tried = 0; tried <= CL_COUNT(PERIODIC_EXCESSES) && !period; tried++) {
        excess = tried ? PERIODIC_EXCESSES[tried - 1] : SLOW_EXCESS;
        mark_slow(iterations, of, first, excess);
        period = (size_t)period_of(iterations);
    }
    mark_slow(iterations, of, first, SLOW_EXCESS);
    for (size_t i = first; period && i + period < of->count; i++) {
        if (stands_out(of, i, excess) && stands_out(of, i + period, excess))
            iterations->list.items[i].class = iterations->list.items[i + period].class = CL_SLOW;
    }
    iterations->slow_period = (int64_t)period;
}

static void summarise(cl_iterations *iterations, const sample *of, size_t first)
{
    const cl_iteration *list = iterations->list.items;
    iterations->median = llround(level_of(of, first, of->count, 0));
    iterations->mean =
        (list[of->count - 1].stop - list[first].start) / (int64_t)(of->count - first);
    iterations->drifts = drifts(of, first);
}

int cl_iterations_classify(cl_iterations *iterations)
{
    size_t count = iterations->list.count;
    CL_VEC(double) room = {0};
    if (!count || cl_vec_resize(&room, 3 * count))
        return count ? -1 : 0;
    assert(room.items);
    sample of = {count, room.items, room.items + count, room.items + 2 * count, 0};
    cl_iteration *list = iterations->list.items;
    for (size_t i = 0; i < count; i++)
        of.lengths[i] = (double)(list[i].stop - list[i].start);
    fit_trend(&of);
    size_t warm_up = count_warm_up(&of);
    for (size_t i = 0; i < warm_up; i++)
        list[i].class = CL_WARM_UP;
    find_slow(iterations, &of, warm_up);
    summarise(iterations, &of, warm_up);
    cl_vec_free(&room);
    return 0;
}
