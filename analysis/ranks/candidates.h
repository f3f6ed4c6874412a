/* candidates.h: telling a late rank from one that noise has made last. It is for lateness.c. */
#ifndef CRITLINE_ANALYSIS_RANKS_CANDIDATES_H
#define CRITLINE_ANALYSIS_RANKS_CANDIDATES_H

#include "analysis/ranks/lateness.h"
#include "analysis/sources/subjects.h"

/* What one hold-up says of one step of the path. */
typedef struct {
    cl_late_stretch row;
    cl_subject subject;
    uint32_t waiter_count;
    bool is_longest; /* of the steps that its hold-up has of that subject */
    bool is_clear;   /* noise would not give such an excess */
    bool is_notable; /* it counts if its rank is late more often than chance would have it */
} cl_late_candidate;

typedef CL_VEC(cl_late_candidate) cl_late_candidates;
typedef CL_VEC(cl_late_stretch) cl_late_stretches;

/* Lists the stretches that count, in order of start. Those of one step are all as the median of its
 * waiters has it. It changes the candidates. A failure is left in the graph. */
void cl_sift_candidates(cl_graph *graph, cl_late_candidates *candidates,
                        cl_late_stretches *stretches);

#endif
