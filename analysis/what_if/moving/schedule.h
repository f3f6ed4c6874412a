/* schedule.h: plays a plan in order of time, and gives ready work to seats as they come free.
 * It takes time in proportion to the moments, times the logarithm of those that queue. */
#ifndef CRITLINE_ANALYSIS_WHAT_IF_MOVING_SCHEDULE_H
#define CRITLINE_ANALYSIS_WHAT_IF_MOVING_SCHEDULE_H

#include "analysis/what_if/moving/plan.h"

/* Which ready task a free seat takes. With no change, each is close to what was recorded. */
typedef enum {
    CL_TAKES_OWN,      /* of those that it ran, the one that it ran first */
    CL_TAKES_EARLIEST, /* of its pool's, the one that ran first */
    CL_TAKES_STOLEN,   /* one of its own if it can, or else that of its pool's which ran last */
} cl_taking;

/* In which order threads get a lock. */
typedef enum {
    CL_LOCKS_AS_ASKED,
    CL_LOCKS_AT_ONCE, /* none is waited for, as when one place takes many different locks */
    CL_LOCKS_AS_RECORDED,
} cl_locking;

/* Which loops are shared anew. Chunks may be so large that even a dynamic one cannot be. */
typedef enum { CL_SHARES_KNOWN_LOOPS, CL_SHARES_ALL_LOOPS, CL_SHARES_NO_LOOPS } cl_sharing;

/* What a log leaves open about how the program would place its work. */
typedef struct {
    cl_taking taking;
    cl_locking locking;
    cl_sharing sharing;
} cl_policy;

typedef struct {
    int64_t time;
    cl_vertex_slot top;      /* the interval that ends last */
    int64_t marks[CL_MARKS]; /* when it reaches each */
} cl_finish;

/* The plan must have an end. A failure is left in the graph of its seating. */
cl_finish cl_plan_play(cl_plan *plan, cl_policy policy, bool is_changed);

#endif
