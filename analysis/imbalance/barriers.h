/* barriers.h: the barriers and collectives of a run, and the round that each one ends.
 * Waits that one arrival ended through an event are one barrier, if the last to arrive is among
 * them. So a broadcast or a reduction, which holds up only some, does not end a round.
 * A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_IMBALANCE_BARRIERS_H
#define CRITLINE_ANALYSIS_IMBALANCE_BARRIERS_H

#include "analysis/graph/points.h"
#include "analysis/imbalance/loads.h"

/* One thread's wait at a barrier. */
typedef struct {
    cl_point last_arrival;
    int64_t start;
    int64_t stop;
    cl_vertex_slot slot;
    cl_vertex_slot top;
    uint32_t worker;
    bool is_barrier; /* of the waits that are looked at, only those with this are visited */
    cl_point since;  /* where the thread's round began */
} cl_member;

typedef void cl_barrier_visitor(void *context, cl_member *members, size_t count);

/* Visits the barriers in order of time. */
void cl_barriers_visit(const cl_loads *loads, cl_barrier_visitor *visit, void *context);

#endif
