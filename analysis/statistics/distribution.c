#include "analysis/statistics/distribution.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "base/sort.h"

enum { PRECISION_BITS = 7, PER_DOUBLING = 1 << PRECISION_BITS, BUCKET_COUNT = 64 * PER_DOUBLING };

static size_t bucket_of(int64_t value)
{
    if (value < PER_DOUBLING)
        return (size_t)value;
    int dropped = 63 - __builtin_clzll((uint64_t)value) - PRECISION_BITS;
    return (size_t)dropped * PER_DOUBLING + (size_t)(value >> dropped);
}

static int64_t bucket_start(size_t bucket)
{
    if (bucket < PER_DOUBLING)
        return (int64_t)bucket;
    size_t dropped = bucket / PER_DOUBLING - 1;
    cl_wide_sum start = (cl_wide_sum)(PER_DOUBLING + bucket % PER_DOUBLING) << dropped;
    return (int64_t)CL_MIN(start, (cl_wide_sum)INT64_MAX);
}

static int count_in_bucket(cl_distribution *set, size_t bucket, int64_t count)
{
    if (bucket >= BUCKET_COUNT)
        return -1;
    if (bucket >= set->cells.count && cl_vec_resize(&set->cells, bucket + 1))
        return -1;
    set->cells.items[bucket] += count;
    return 0;
}

static int count_values(cl_distribution *set, const cl_distribution *exact)
{
    for (size_t i = 0; i < exact->cells.count; i++) {
        if (count_in_bucket(set, bucket_of(exact->cells.items[i]), 1))
            return -1;
    }
    return 0;
}

/* Takes note of more values, whose cells the caller then adds. */
static int grow(cl_distribution *set, int64_t count, int64_t min, int64_t max)
{
    bool was_exact = cl_distribution_is_exact(set);
    set->min = set->count ? CL_MIN(set->min, min) : min;
    set->max = CL_MAX(set->max, max);
    set->count += count;
    if (!was_exact || cl_distribution_is_exact(set))
        return 0;
    cl_distribution exact = *set;
    set->cells = (cl_distribution){0}.cells;
    int status = count_values(set, &exact);
    cl_distribution_free(&exact);
    return status;
}

int cl_distribution_add(cl_distribution *set, int64_t value)
{
    assert(value >= 0);
    if (grow(set, 1, value, value))
        return -1;
    set->sum += (uint64_t)value;
    set->squares += (cl_wide_sum)(uint64_t)value * (uint64_t)value;
    if (cl_distribution_is_exact(set))
        return cl_vec_push(&set->cells, value);
    return count_in_bucket(set, bucket_of(value), 1);
}

int cl_distribution_merge(cl_distribution *set, const cl_distribution *other)
{
    if (!other->count)
        return 0;
    if (grow(set, other->count, other->min, other->max))
        return -1;
    set->sum += other->sum;
    set->squares += other->squares;
    bool stays_exact = cl_distribution_is_exact(set);
    if (!stays_exact && cl_distribution_is_exact(other))
        return count_values(set, other);
    for (size_t i = 0; i < other->cells.count; i++) {
        int64_t cell = other->cells.items[i];
        if (stays_exact ? cl_vec_push(&set->cells, cell) : count_in_bucket(set, i, cell))
            return -1;
    }
    return 0;
}

int64_t cl_distribution_mean(const cl_distribution *set)
{
    uint64_t count = (uint64_t)set->count;
    return (int64_t)((set->sum + count / 2) / count);
}

int64_t cl_distribution_deviation(const cl_distribution *set)
{
    if (set->count < 2)
        return 0;
    /* Squares about the mean's whole part are exact, even where the terms wrap. */
    uint64_t count = (uint64_t)set->count;
    cl_wide_sum whole = set->sum / count;
    double rest = (double)(set->sum % count);
    cl_wide_sum about_whole = set->squares - 2 * whole * set->sum + count * whole * whole;
    double about_mean = (double)about_whole - rest * rest / (double)count;
    return llround(fmin(sqrt(fmax(about_mean, 0) / (double)(count - 1)), (double)set->max));
}

int64_t cl_distribution_percentile(cl_distribution *set, int percent)
{
    assert(set->count > 0 && percent >= 0 && percent <= 100);
    int64_t rank = CL_MAX((set->count * percent + 99) / 100, 1);
    if (cl_distribution_is_exact(set)) {
        qsort(set->cells.items, set->cells.count, sizeof *set->cells.items, cl_compare_integers);
        return set->cells.items[rank - 1];
    }
    size_t bucket = 0;
    while (rank > set->cells.items[bucket])
        rank -= set->cells.items[bucket++];
    int64_t start = bucket_start(bucket);
    int64_t middle = start + (bucket_start(bucket + 1) - start) / 2;
    return CL_MAX(set->min, CL_MIN(middle, set->max));
}

void cl_distribution_histogram(const cl_distribution *set, cl_histogram *histogram)
{
    size_t first = bucket_of(set->min);
    size_t last = bucket_of(set->max);
    size_t per_bar = (last - first) / CL_MAX_BARS + 1;
    *histogram = (cl_histogram){.bar_count = (last - first) / per_bar + 1};
    for (size_t bar = 0; bar <= histogram->bar_count; bar++)
        histogram->edges[bar] = bucket_start(first + bar * per_bar);
    if (cl_distribution_is_exact(set)) {
        for (size_t i = 0; i < set->cells.count; i++)
            histogram->counts[(bucket_of(set->cells.items[i]) - first) / per_bar]++;
        return;
    }
    for (size_t bucket = first; bucket <= last; bucket++)
        histogram->counts[(bucket - first) / per_bar] += set->cells.items[bucket];
}

void cl_distribution_free(cl_distribution *set)
{
    cl_vec_free(&set->cells);
}
