/* spread.h: how unevenly time is shared, by the three metrics of LIDe. See docs/imbalance.md.
 * `cl_spread spread = {0};` has no shares, and all its metrics are 0. */
#ifndef CRITLINE_ANALYSIS_IMBALANCE_SPREAD_H
#define CRITLINE_ANALYSIS_IMBALANCE_SPREAD_H

#include "base/json.h"

typedef struct {
    int64_t count;
    int64_t most;
    double mean;
    double squares; /* of the distances from the mean */
} cl_spread;

void cl_spread_add(cl_spread *spread, int64_t share);

double cl_spread_percentage(const cl_spread *spread); /* 0 if even, 1 if one has it all */
double cl_spread_efficiency(const cl_spread *spread); /* the most over the mean */
double cl_spread_variation(const cl_spread *spread);

/* The most less the mean: what sharing evenly would save. */
int64_t cl_spread_gain(const cl_spread *spread);

bool cl_spread_is_uneven(const cl_spread *spread);

/* {"count", "max_ns", "mean_ns", "percentage", "efficiency", "variation"} */
json_t *cl_spread_json(const cl_spread *spread);

#endif
