/* rank_traffic.h: the bytes and messages that went from each rank to each other one.
 * One pass over the table `messages`. Memory grows with the pairs of ranks that exchanged any. */
#ifndef CRITLINE_ANALYSIS_MEMORY_RANK_TRAFFIC_H
#define CRITLINE_ANALYSIS_MEMORY_RANK_TRAFFIC_H

#include "analysis/scope/scope.h"
#include "base/progress.h"

/* Targets that are no rank. A source may be unknown too. */
enum { CL_UNKNOWN_RANK = -1, CL_IN_COLLECTIVES = -2 };

typedef struct {
    int32_t source;
    int32_t target;
    int64_t bytes;
    int64_t count;
    int64_t unsized;  /* those whose size the log does not give */
    int64_t first_id; /* the call of one of them */
} cl_rank_flow;

typedef struct {
    CL_VEC(cl_rank_flow) flows; /* the heaviest first */
    int32_t width;              /* each end stands for this many ranks, from its number on */
    int64_t with_absent;        /* calls that involved a rank which the profile lacks */
} cl_rank_traffic;

/* A message counts if it was posted in the window, and if either end is one of the scope's nodes.
 * If there would be more than `most_flows`, neighbouring ranks are taken together. Free the flows
 * whether or not this succeeds. */
int cl_rank_traffic_read(cl_reader *reader, const cl_scope *scope, size_t most_flows,
                         cl_progress *progress, cl_rank_traffic *traffic, cl_error *error);

/* {"name", "sort", "width", "source", "source_node", "target", "target_node", "first_id"} */
json_t *cl_rank_flow_json(const cl_rank_traffic *traffic, const cl_rank_flow *flow);

#endif
