/* Which iterations are warm-up or slow, and whether they drift. Each is held against the trend
 * around it, and everything is a median, so that neither noise nor the slow ones move the measure.
 */
#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "analysis/iterations/iterations.h"
#include "base/sort.h"

enum {
    LEAST_JUDGED = 3,
    LEAST_FOR_A_TREND = 9,
    LEAST_BLOCK = 15, /* the trend bends from block to block, but not for a shorter burst */
    BLOCKS = 10,
    DEVIATIONS = 5, /* from the trend, at which an iteration stands out from the noise */
};

static const double LEAST_EXCESS = 0.3; /* of the trend, at which the difference matters */
static const double LEAST_DRIFT = 0.1;  /* from the first third of the iterations to the last */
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

static double margin_of(const sample *of, size_t i)
{
    return fmax(LEAST_EXCESS * of->trend[i], DEVIATIONS * of->noise);
}

/* The first may also be short: it waits for no iteration before it, or was recorded in part. */
static size_t count_warm_up(const sample *of)
{
    size_t most = CL_MAX(of->count / 3, 1U);
    size_t count = of->trend[0] - of->lengths[0] > fmax(margin_of(of, 0), of->trend[0] / 2);
    while (count < most && of->lengths[count] - of->trend[count] > margin_of(of, count))
        count++;
    return count;
}

/* Each third must be longer than the one before, which a single step up is not. */
static bool drifts(const sample *of, size_t first)
{
    size_t third = (of->count - first) / 3;
    if (third * 3 < LEAST_FOR_A_TREND)
        return false;
    double early = level_of(of, first, first + third, 0);
    double middle = level_of(of, first + third, of->count - third, 0);
    double late = level_of(of, of->count - third, of->count, 0);
    double growth = late - early;
    double by_chance = of->noise * fmax(8 / sqrt((double)third), 1);
    return growth > fmax(LEAST_DRIFT * early, by_chance) &&
           fmin(middle - early, late - middle) > growth / 6;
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

static void summarise(cl_iterations *iterations, const sample *of, size_t first)
{
    const cl_iteration *list = iterations->list.items;
    iterations->median = llround(level_of(of, first, of->count, 0));
    iterations->mean =
        (list[of->count - 1].stop - list[first].start) / (int64_t)(of->count - first);
    iterations->drifts = drifts(of, first);
    iterations->slow_period = period_of(iterations);
}

int cl_iterations_classify(cl_iterations *iterations)
{
    size_t count = iterations->list.count;
    CL_VEC(double) room = {0};
    if (!count || cl_vec_resize(&room, 3 * count))
        return count ? -1 : 0;
    sample of = {count, room.items, room.items + count, room.items + 2 * count, 0};
    cl_iteration *list = iterations->list.items;
    for (size_t i = 0; i < count; i++)
        of.lengths[i] = (double)(list[i].stop - list[i].start);
    fit_trend(&of);
    size_t warm_up = count < LEAST_JUDGED ? 0 : count_warm_up(&of);
    for (size_t i = 0; i < count; i++) {
        bool is_slow = count >= LEAST_JUDGED && of.lengths[i] - of.trend[i] > margin_of(&of, i);
        list[i].class = i < warm_up ? CL_WARM_UP : is_slow ? CL_SLOW : CL_STEADY;
    }
    summarise(iterations, &of, warm_up);
    cl_vec_free(&room);
    return 0;
}
