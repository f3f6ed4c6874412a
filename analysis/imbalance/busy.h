/* busy.h: how much the workers ran in any stretch of time.
 * `cl_busy busy = {loads};` is ready for use. The first question scans the workers, and each one
 * after that is a binary search. A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_IMBALANCE_BUSY_H
#define CRITLINE_ANALYSIS_IMBALANCE_BUSY_H

#include "analysis/imbalance/loads.h"
#include "analysis/machine/spells.h"

/* The running time of some workers, summed from the start of the run. */
typedef struct {
    int64_t worker_count; /* 0 until it has been made */
    cl_pairs changes;     /* (a time, how many run from then on), in order */
    CL_VEC(double) sums;  /* up to each of those */
} cl_busy_curve;

typedef struct {
    const cl_loads *loads;
    CL_VEC(cl_spells) spells;        /* by worker */
    CL_VEC(cl_busy_curve) of_worker; /* by worker */
    CL_VEC(cl_busy_curve) of_sort;   /* by the number of the sort's name */
} cl_busy;

void cl_busy_free(cl_busy *busy);

/* How long one worker ran. */
int64_t cl_busy_time(cl_busy *busy, uint32_t worker, int64_t start, int64_t stop);

/* How long the average worker of that one's sort ran nothing. */
int64_t cl_mean_idle_time(cl_busy *busy, uint32_t worker, int64_t start, int64_t stop);

#endif
