/* trail.h: a critical path that is followed one link at a time, as `why` follows it.
 * A link leads from a moment in an interval, back through that interval's undisturbed running, to
 * the gate that last held it up, and from there to the moment in the cause that decided it. The
 * links from any moment make up the path that ends there. */
#ifndef CRITLINE_ANALYSIS_PATH_TRAIL_H
#define CRITLINE_ANALYSIS_PATH_TRAIL_H

#include "analysis/graph/lost_time.h"
#include "analysis/path/caveats.h"
#include "analysis/path/hop.h"

typedef struct {
    int64_t start;
    int64_t stop;
    cl_gap_reason reason;
} cl_trail_gap;

enum { CL_MOST_TRAIL_GAPS = 4 }; /* a hop has two, and each may end in a lack of a core */

/* The members describe the gate that was passed last. */
typedef struct {
    cl_gate gate;
    cl_vertex_slot slot;
    cl_hop hop;
    cl_trail_gap gaps[CL_MOST_TRAIL_GAPS]; /* the hop's, in order of time; none is empty */
    size_t gap_count;
    int64_t unexplained; /* the time of those that are unknown or stalls */
    cl_caveats caveats;
    cl_map passed;      /* the slots of the gates that a cycle could lead back to */
    cl_lost_time *lost; /* the whole run's, from one who passes many gates; or NULL */
} cl_trail;

/* The links that were passed over on the way to a cause. */
typedef struct {
    int64_t count;
    int64_t time;
    int64_t unexplained; /* unknown gaps, stalls and blind stretches */
    cl_point longest;    /* where the longest of them leads from */
    int64_t longest_time;
} cl_skipped_links;

/* Here and below, a failure is left in the graph. */
void cl_trail_init(cl_trail *trail, cl_graph *graph);
void cl_trail_free(cl_trail *trail);

/* Forgets the gates that it has passed, and keeps what it has learned of the graph. */
void cl_trail_restart(cl_trail *trail);

/* Passes the gate of a vertex or an event, even if nothing held it up there. */
void cl_trail_pass(cl_trail *trail, cl_vertex_slot slot);

/* Whether the last gate held nothing up, as the start of a range does, or a wait for something that
 * was already over. */
bool cl_trail_ran_through(const cl_trail *trail);

/* Follows the link that leads from a moment. */
void cl_trail_follow(cl_trail *trail, cl_point moment);

/* Where to go on from, after the link that led from the time `from`; its slot is 0 where the trail
 * ends. It passes over causes that would bring the trail no further, so following it always ends.
 * If asked to, it also passes over the runtime's own work. */
cl_point cl_trail_onward(cl_trail *trail, int64_t from, bool skips_runtime,
                         cl_skipped_links *skipped);

/* Whether a moment is in a task of the runtime. A call that the application made is not one. */
bool cl_point_in_runtime(cl_graph *graph, cl_point point);

#endif
