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
static const double WARM_UP_EXCESS = 0.3;

/* A period is looked for at each in turn. The last finds one that many lesser delays hide. */
static const double PERIODIC_EXCESSES[] = {0.5, 0.25, 0.1, 1.5};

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
static bool has_period(const cl_iterations *iterations, size_t period, size_t slow, size_t fewest)
{
    const cl_iteration *list = iterations->list.items;
    size_t followed = 0;
    for (size_t i = 0; i + period < iterations->list.count; i++)
        followed += list[i].class == CL_SLOW && list[i + period].class == CL_SLOW;
    return followed + 1 >= fewest && (followed + 1) * 2 > slow &&
           (followed + 2) * 4 >= iterations->list.count / period * 3;
}

/* A stray slow iteration splits a period in two, so the distance to the next but one is tried too.
 */
static int64_t period_of(const cl_iterations *iterations, size_t fewest)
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
            if (period > 1 && (!best || period < best) &&
                has_period(iterations, period, slow, fewest))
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
    for (size_t tried = 0; tried < CL_COUNT(PERIODIC_EXCESSES) && !period; tried++) {
        excess = PERIODIC_EXCESSES[tried];
        mark_slow(iterations, of, first, excess);

        /* Three small delays often fall evenly by chance. */
        period = (size_t)period_of(iterations, excess < SLOW_EXCESS / 2 ? 4 : 3);
    }
    mark_slow(iterations, of, first, SLOW_EXCESS);
    for (size_t i = first; period && i + period < of->count; i++) {
        if (stands_out(of, i, excess) && stands_out(of, i + period, excess))
            iterations->list.items[i].class = iterations->list.items[i + period].class = CL_SLOW;
    }
    iterations->slow_period = (int64_t)period;
}

/* The standard deviation, from neighbours two apart. Neither a step nor alternation adds to it. */
static double local_noise(const sample *of)
{
    assert(of->count > 2);
    for (size_t i = 2; i < of->count; i++)
        of->scratch[i - 2] = fabs(of->lengths[i] - of->lengths[i - 2]);
    return DEVIATION_PER_MEDIAN * median(of->scratch, of->count - 2) / sqrt(2);
}

/* How much longer the odd iterations are than the even ones, or 0 if noise may explain it. */
static double alternation_of(const sample *of)
{
    if (of->count < LEAST_FOR_A_TREND)
        return 0;
    for (size_t i = 0; i < of->count / 2; i++)
        of->scratch[i] = of->lengths[2 * i + 1] - of->lengths[2 * i];
    double difference = median(of->scratch, of->count / 2);
    return fabs(difference) > DEVIATIONS * local_noise(of) ? difference : 0;
}

/* Adds to the longer of each two iterations. */
static void lift_alternate(sample *of, double alternation, double lift)
{
    for (size_t i = alternation > 0; i < of->count; i += 2)
        of->lengths[i] += lift;
}

/* Where a stretch above the limit ends. One or two quick iterations do not end it. */
static size_t end_of_stretch(const sample *of, size_t from, double limit, size_t *above)
{
    size_t end = from;
    *above = 0;
    for (size_t i = from; i < CL_MIN(end + 3, of->count); i++) {
        if (of->lengths[i] > limit) {
            end = i + 1;
            ++*above;
        }
    }
    return end;
}

/* Marks the stretches that stay well above the usual level, or above that at which the loop began.
 * Their lengths are then lowered to that level, so that they do not bend the trend. */
static void level_slowdowns(sample *of, bool *is_in_slowdown)
{
    if (of->count < 2 * (size_t)CL_LEAST_SLOWDOWN)
        return;
    size_t opening = CL_MAX(of->count / BLOCKS, (size_t)CL_LEAST_SLOWDOWN);
    double base = fmin(level_of(of, 0, of->count, 0), level_of(of, 0, opening, 0));
    double limit = base + fmax(SLOW_EXCESS * base, DEVIATIONS * local_noise(of));
    for (size_t from = 0; from < of->count; from++) {
        size_t above = 0;
        size_t end = of->lengths[from] > limit ? end_of_stretch(of, from, limit, &above) : from;
        if (above >= CL_LEAST_SLOWDOWN && above * 5 >= (end - from) * 4) {
            double lift = level_of(of, from, end, 0) - base;
            for (size_t i = from; i < end; i++) {
                of->lengths[i] = fmax(of->lengths[i] - lift, fmin(of->lengths[i], base));
                is_in_slowdown[i] = true;
            }
        }
        from = end;
    }
}

/* A slowdown with which the loop begins is its warm-up, unless it is too long for that. */
static size_t count_all_warm_up(const sample *of, const bool *is_in_slowdown)
{
    size_t opening = 0;
    while (opening < of->count && is_in_slowdown[opening])
        opening++;
    return CL_MAX(count_warm_up(of), opening <= of->count / 3 ? opening : 0);
}

/* Returns how many are warm-up. */
static size_t set_classes(cl_iterations *iterations, sample *of, bool *is_in_slowdown)
{
    double alternation = alternation_of(of);
    lift_alternate(of, alternation, -fabs(alternation));
    fit_trend(of);
    iterations->drifts = drifts(of, count_warm_up(of));
    if (!iterations->drifts) {
        level_slowdowns(of, is_in_slowdown);
        fit_trend(of);
    }
    size_t warm_up = count_all_warm_up(of, is_in_slowdown);
    lift_alternate(of, alternation, fabs(alternation));
    find_slow(iterations, of, warm_up);
    for (size_t i = 0; i < of->count; i++) {
        if (i < warm_up || is_in_slowdown[i])
            iterations->list.items[i].class = i < warm_up ? CL_WARM_UP : CL_SLOW;
    }
    return warm_up;
}

int cl_iterations_classify(cl_iterations *iterations)
{
    size_t count = iterations->list.count;
    if (!count)
        return 0;
    CL_VEC(double) room = {0};
    CL_VEC(bool) is_in_slowdown = {0};
    int status = cl_vec_resize(&room, 3 * count) || cl_vec_resize(&is_in_slowdown, count) ? -1 : 0;
    if (!status) {
        assert(room.items && is_in_slowdown.items);
        sample of = {count, room.items, room.items + count, room.items + 2 * count, 0};
        const cl_iteration *list = iterations->list.items;
        for (size_t i = 0; i < count; i++)
            of.lengths[i] = (double)(list[i].stop - list[i].start);
        size_t first = set_classes(iterations, &of, is_in_slowdown.items);
        iterations->mean = (list[count - 1].stop - list[first].start) / (int64_t)(count - first);
        cl_typical typical = {0};
        status = cl_find_typical(iterations, first, count - first, &typical);
        iterations->median = typical.median;
    }
    cl_vec_free(&is_in_slowdown);
    cl_vec_free(&room);
    return status;
}
