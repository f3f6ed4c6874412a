/* totals.h: each rank's time in each name, over the whole run and without what is nested in it.
 * Start with `{names}`, add every interval, and then seal. A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_RANKS_TOTALS_H
#define CRITLINE_ANALYSIS_RANKS_TOTALS_H

#include "analysis/graph/names.h"

typedef struct {
    uint32_t name;
    int64_t node;
    int64_t time;
    int64_t count; /* of its intervals */
} cl_rank_total;

/* This stands for a name under which each rank has all of its own work. */
#define CL_ALL_WORK UINT32_MAX

typedef struct {
    cl_names *names;
    CL_VEC(cl_rank_total) list; /* once sealed, by name and then by time */
    cl_map places;              /* from 1: by the id of a name; once sealed, by node and name */
    CL_VEC(bool) is_work;       /* until sealed, for each entry of `list` */
    cl_map medians; /* by name, the place of the median among the ranks that have a share of it */
} cl_rank_totals;

/* False for waits, transfers, start-up and calls that may hide a wait. */
bool cl_is_ranks_work(cl_graph *graph, cl_vertex_slot slot);

void cl_rank_totals_add(cl_rank_totals *totals, cl_vertex_slot slot);
void cl_rank_totals_seal(cl_rank_totals *totals);
void cl_rank_totals_free(cl_rank_totals *totals);

cl_rank_total cl_rank_total_of(const cl_rank_totals *totals, uint32_t name, int64_t node);

/* The lower median of the ranks that share a name, or 0 if one has nearly all of it. */
int64_t cl_shared_total_of(const cl_rank_totals *totals, uint32_t name);

#endif
