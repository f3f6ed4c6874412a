/* calls.h: what each call posted and completed, by the table `messages`.
 * A node's rows are read when one of its calls is first asked about. It then keeps a byte for each
 * vertex. A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_RANKS_CALLS_H
#define CRITLINE_ANALYSIS_RANKS_CALLS_H

#include "analysis/graph/graph.h"
#include "schema/messages.h"

/* A call's deeds are a set of these. */
enum {
    CL_POSTS_SEND = 1 << CL_SEND,
    CL_POSTS_RECEIVE = 1 << CL_RECEIVE,
    CL_POSTS_COLLECTIVE = 1 << CL_COLLECTIVE,
    CL_POSTS_ANY = CL_POSTS_SEND | CL_POSTS_RECEIVE | CL_POSTS_COLLECTIVE,
    CL_ENDS_SEND = CL_POSTS_SEND << CL_SIDE_SORTS,
    CL_ENDS_RECEIVE = CL_POSTS_RECEIVE << CL_SIDE_SORTS,
    CL_ENDS_COLLECTIVE = CL_POSTS_COLLECTIVE << CL_SIDE_SORTS,
    CL_ENDS_ANY = CL_POSTS_ANY << CL_SIDE_SORTS,
    CL_MISSES_RANK = CL_ENDS_COLLECTIVE << 1, /* it completes something with an absent rank */
};

typedef struct {
    cl_graph *graph;
    bool are_known; /* the profile has the table; if not, no call has any deeds */
    cl_map read_nodes;
    CL_VEC(uint8_t) deeds; /* by slot */
} cl_calls;

void cl_calls_init(cl_calls *calls, cl_graph *graph);
void cl_calls_free(cl_calls *calls);

/* The slot may be 0. */
uint32_t cl_call_deeds(cl_calls *calls, cl_vertex_slot slot);

#endif
