/* utilization.h: plots in equal bins, as fractions of their capacity. */
#ifndef CRITLINE_ANALYSIS_MACHINE_UTILIZATION_H
#define CRITLINE_ANALYSIS_MACHINE_UTILIZATION_H

#include "analysis/scope/scope.h"
#include "schema/tracks.h"

typedef struct {
    int64_t track_id;
    int64_t capacity;
    const double *fractions; /* one for each bin */
    bool of_peak;            /* a capacity is unknown, and the peak stands in for it */
} cl_binned_plot;

typedef void cl_binned_plot_visitor(void *context, const cl_binned_plot *plot);

/* The caller fills in the first part. Free it whether or not anything succeeds. */
typedef struct {
    cl_scope scope; /* its window is not empty, and lies within CL_MAX_TIME of 0 */
    size_t bins;
    cl_binned_plot_visitor *visit; /* told of each plot that is added; may be NULL */
    void *context;

    size_t plot_count;
    int64_t capacity; /* of all the plots that were added */
    bool of_peak;     /* for any of them */
    CL_VEC(double) sums;
    CL_VEC(double) scratch;
} cl_utilization;

/* For an id that a user gave. A track that is not there, or has no plot, is CL_NOT_FOUND. */
int cl_plot_require(cl_reader *reader, int64_t id, cl_track_row *track, cl_error *error);

int cl_utilization_add_track(cl_utilization *all, cl_reader *reader, const cl_track_row *track,
                             cl_error *error);

/* Adds the group with this name from each of the scope's nodes. A `*` stands for any number. */
int cl_utilization_add_groups(cl_utilization *all, cl_reader *reader, const char *name,
                              cl_error *error);

/* All the plots together. At least one must have been added. It lasts until the next is. */
cl_binned_plot cl_utilization_total(cl_utilization *all);

void cl_utilization_free(cl_utilization *all);

#endif
