/* sort.h: a stable sort of key-value pairs.
 * Logs are nearly in time order, or are a few ordered runs end to end. This merges the runs it
 * finds and moves only where they overlap, so such input costs about one pass. */
#ifndef CRITLINE_BASE_SORT_H
#define CRITLINE_BASE_SORT_H

#include <stdint.h>

#include "base/vec.h"

typedef struct {
    int64_t key;
    int64_t value;
} cl_pair;

typedef CL_VEC(cl_pair) cl_pairs;

/* Sorts by key, with scratch space of up to half the array. Returns 0, or -1 if that is lacking. */
int cl_sort_pairs(cl_pair *pairs, size_t count);

/* The position of the first sorted pair whose key is not less than `key`. */
size_t cl_pairs_lower_bound(const cl_pair *pairs, size_t count, int64_t key);

/* -1, 0 or 1, for qsort's comparisons. */
#define CL_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* For qsort and bsearch on int64_t. */
int cl_compare_integers(const void *left, const void *right);

#endif
