/* distribution.h: what a set of durations is like, in bounded memory. `{0}` is an empty one.
 * It keeps the values while they are few, and then counts them in buckets, 128 to each doubling.
 * All sums are integers, so nothing depends on the order of adding and merging. */
#ifndef CRITLINE_ANALYSIS_STATISTICS_DISTRIBUTION_H
#define CRITLINE_ANALYSIS_STATISTICS_DISTRIBUTION_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

enum { CL_EXACT_VALUES = 4096, CL_MAX_BARS = 32 };

__extension__ typedef unsigned __int128 cl_wide_sum;

typedef struct {
    int64_t count;
    int64_t min;
    int64_t max;
    cl_wide_sum sum;
    cl_wide_sum squares;   /* may wrap */
    CL_VEC(int64_t) cells; /* the values or, beyond CL_EXACT_VALUES, the count in each bucket */
} cl_distribution;

/* Bar i holds the values from edges[i] up to, but not including, edges[i + 1]. Counts are exact. */
typedef struct {
    size_t bar_count;
    int64_t edges[CL_MAX_BARS + 1];
    int64_t counts[CL_MAX_BARS];
} cl_histogram;

/* Values are not negative. Both return 0, or -1 if there is no memory. */
int cl_distribution_add(cl_distribution *set, int64_t value);
int cl_distribution_merge(cl_distribution *set, const cl_distribution *other);

static inline bool cl_distribution_is_exact(const cl_distribution *set)
{
    return set->count <= CL_EXACT_VALUES;
}

/* These need a set that is not empty, and round to whole numbers. The deviation is a sample's. */
int64_t cl_distribution_mean(const cl_distribution *set);
int64_t cl_distribution_deviation(const cl_distribution *set);

/* The least value that `percent` of them do not exceed: exact if the set is, else within 0.4%. */
int64_t cl_distribution_percentile(cl_distribution *set, int percent);

void cl_distribution_histogram(const cl_distribution *set, cl_histogram *histogram);

void cl_distribution_free(cl_distribution *set);

#endif
