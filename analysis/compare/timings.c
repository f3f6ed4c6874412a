#include "analysis/compare/timings.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "base/sort.h"

enum {
    ENOUGH_ITERATIONS = 12, /* with fewer the spread is itself unsure, and so is widened */
    FEWEST_RECURRENCES = 3,
    RECURRENCE_RATIO = 4,
};

/* Two runs of one program differ by this much, however steady each is. */
static const double share_of_own = 0.05;
static const double share_of_iteration = 0.02;

/* Where branches are about as long as each other, chance decides which of them the path takes. */
static const double share_of_unchanged_iteration = 0.05;

/* Of an iteration: how far a long time must stand out, and how much such times must add to the
 * mean. A busy machine makes a few of its own. */
static const double share_that_stands_out = 0.1;

static double time_at(const cl_timings *timings, int64_t rank)
{
    int64_t zeros = timings->count - (int64_t)timings->times.count;
    return rank < zeros ? 0 : (double)timings->times.items[rank - zeros];
}

static double quantile(const cl_timings *timings, double share)
{
    double rank = share * (double)(timings->count - 1);
    double below = time_at(timings, (int64_t)floor(rank));
    return below + (rank - floor(rank)) * (time_at(timings, (int64_t)ceil(rank)) - below);
}

void cl_timings_sum_up(cl_timings *timings)
{
    assert(timings->count > 0 && timings->count >= (int64_t)timings->times.count);
    if (timings->times.count)
        qsort(timings->times.items, timings->times.count, sizeof(int64_t), cl_compare_integers);
    double sum = 0;
    for (size_t i = 0; i < timings->times.count; i++)
        sum += (double)timings->times.items[i];
    timings->mean = llround(sum / (double)timings->count);
    timings->median = llround(quantile(timings, 0.5));
    timings->spread = llround(quantile(timings, 0.75) - quantile(timings, 0.25));
}

/* Iterations of one run share its luck, so more of them do not narrow the spread. */
static bool medians_differ(const cl_timings *a, const cl_timings *b, double least)
{
    double widening = fmax(1, ENOUGH_ITERATIONS / (double)CL_MIN(a->count, b->count));
    double spread = widening * ((double)a->spread + (double)b->spread) / 2;
    return fabs((double)(b->median - a->median)) > fmax(least, spread);
}

static int64_t count_above(const cl_timings *timings, double limit)
{
    int64_t count = 0;
    while (count < timings->count && time_at(timings, timings->count - 1 - count) > limit)
        count++;
    return count;
}

/* Any run can be held up once or twice. This asks for several times far beyond the other's worst.
 */
static bool stands_out_often(const cl_timings *longer, const cl_timings *other, int64_t iteration)
{
    double usual = (double)CL_MAX(longer->median, other->median);
    double worst = time_at(other, other->count - 1 - other->count / 100);
    double limit = usual + 2 * fmax(worst - usual, 0) + share_that_stands_out * (double)iteration;
    double expected =
        (double)count_above(other, limit) * (double)longer->count / (double)other->count;
    return (double)count_above(longer, limit) >= FEWEST_RECURRENCES + RECURRENCE_RATIO * expected;
}

cl_shift cl_timings_shift(const cl_timings *a, const cl_timings *b, cl_yardstick against)
{
    int64_t iteration = against.iteration;
    double share = against.is_unchanged ? share_of_unchanged_iteration : share_of_iteration;
    cl_shift shift = {CL_WITHIN_SPREAD, b->mean - a->mean};
    if (CL_MIN(a->count, b->count) < CL_FEWEST_TO_JUDGE)
        return shift;
    double least =
        fmax(share_of_own * (double)CL_MAX(a->median, b->median), share * (double)iteration);
    if (medians_differ(a, b, least))
        return (cl_shift){CL_IN_TYPICAL, b->median - a->median};
    bool b_is_longer = shift.effect > 0;
    if (fabs((double)shift.effect) > fmax(least, share_that_stands_out * (double)iteration) &&
        stands_out_often(b_is_longer ? b : a, b_is_longer ? a : b, iteration))
        shift.extent = CL_IN_OCCASIONAL;
    return shift;
}
