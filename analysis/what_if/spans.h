/* spans.h: a set of stretches of time, which says how much of any other stretch it covers.
 * `cl_spans spans = {0};` is an empty set. Add to it in any order, seal it, and then ask it.
 * Sealing costs a sort, and a question a binary search. Functions return 0, or -1 for no memory. */
#ifndef CRITLINE_ANALYSIS_WHAT_IF_SPANS_H
#define CRITLINE_ANALYSIS_WHAT_IF_SPANS_H

#include "base/sort.h"

typedef struct {
    cl_pairs list;           /* (start, stop); once sealed, in order, and they may touch */
    CL_VEC(int64_t) covered; /* once sealed, the total length up to each one's stop */
} cl_spans;

int cl_spans_add(cl_spans *spans, int64_t start, int64_t stop);
int cl_spans_seal(cl_spans *spans);

/* Fills an empty set with what two sealed ones share, and seals it. */
int cl_spans_intersect(cl_spans *shared, const cl_spans *first, const cl_spans *second);

int64_t cl_spans_overlap(const cl_spans *spans, int64_t start, int64_t stop);

/* The last time, up to `time`, at which a stretch ends; or INT64_MIN. A stretch that lies inside
 * another does not count. */
int64_t cl_spans_last_stop(const cl_spans *spans, int64_t time);

void cl_spans_free(cl_spans *spans);

#endif
