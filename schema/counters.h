/* counters.h: the samples of counter tracks. Only a profile that has any has their table.
 * A sample is a pair of a stored time and the bits of a finite double, which holds until the next.
 */
#ifndef CRITLINE_SCHEMA_COUNTERS_H
#define CRITLINE_SCHEMA_COUNTERS_H

#include <string.h>

#include "base/sort.h"
#include "schema/summaries.h"

static inline cl_pair cl_sample(int64_t time, double value)
{
    cl_pair sample = {.key = time};
    memcpy(&sample.value, &value, sizeof value);
    return sample;
}

static inline double cl_sample_value(int64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Appends the samples in a window. One from before it that still holds is moved to its start. */
int cl_counter_read(cl_reader *reader, int64_t track_id, int64_t start, int64_t stop,
                    cl_pairs *samples, cl_error *error);

/* The same, but that one keeps its own time, and the first after the window comes too. */
int cl_counter_read_unclipped(cl_reader *reader, int64_t track_id, int64_t start, int64_t stop,
                              cl_pairs *samples, cl_error *error);

/* Plots the samples, of which the last holds until `stop`. */
int cl_summarise_counter(cl_summaries *summaries, int64_t track_id, cl_pairs *samples, int64_t stop,
                         cl_error *error);

#endif
