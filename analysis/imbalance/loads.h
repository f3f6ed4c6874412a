/* loads.h: what each of the application's processors ran, for the pass `imbalance`.
 * Memory grows with the application's intervals, not the runtime's. The scope's nodes are read from
 * end to end, since work outside a window tells whether what is in it is really uneven. A failure
 * is left in the graph. */
#ifndef CRITLINE_ANALYSIS_IMBALANCE_LOADS_H
#define CRITLINE_ANALYSIS_IMBALANCE_LOADS_H

#include <stdatomic.h>

#include "analysis/graph/names.h"
#include "analysis/imbalance/spread.h"
#include "analysis/passes/passes.h"

enum { CL_BUSY_BINS = 256 };

/* A processor, thread or stream. A GPU's streams do not share its work out, and nor do the threads
 * that drive it. So such a group counts as one worker, which is its first track. */
typedef struct {
    int64_t track_id;
    uint32_t first; /* the place in cl_loads.workers of the one that it counts as */
    uint32_t label; /* its name; this and `sort` are numbers in cl_loads.names */
    uint32_t sort;  /* its group's name, which it shares with its peers on every node */
    _Atomic int64_t busy[CL_BUSY_BINS]; /* its running time in each part of the window */
} cl_load_worker;

/* A task, kernel, construct or range that is not inside another of its name. */
typedef struct {
    int64_t id;
    int64_t start;
    int64_t stop;
    int64_t running;
    uint64_t launch; /* the index launch of a task or kernel, or 0 */
    uint32_t name;   /* this and `outer` are numbers in cl_loads.names */
    uint32_t outer;  /* the name of what it is in, or 0 */
    uint32_t worker; /* this and `track` are places in cl_loads.workers */
    uint32_t track;
    uint32_t inner_count; /* the intervals inside it, whose ids follow its own */
    uint8_t kind;
    bool is_replicated; /* it is, or is in, a top-level task that every node runs a copy of */
} cl_load;

/* In order of start, and then of id. */
typedef CL_VEC(cl_load) cl_load_list;

typedef struct {
    cl_graph *graph;
    const cl_scope *scope;
    cl_scope window; /* the same, cut to the run */
    bool has_window; /* the window leaves some of the run out */
    cl_names names;
    CL_VEC(cl_load_worker) workers; /* in order of id, and so of node */
    cl_map places;                  /* of workers by track, from 1 */
    cl_load_list whole;             /* all on the scope's nodes, whatever the window */
    cl_load_list clipped;           /* those in a window, with their running time in it */
    cl_map launchers; /* the operations that made others, if a task may be replicated */
    int64_t bin_length;
} cl_loads;

/* Free the loads whether or not this succeeds. */
void cl_loads_read(cl_loads *loads, cl_graph *graph, const cl_scope *scope);
void cl_loads_free(cl_loads *loads);

/* Whether a worker ran nothing for most of a stretch, which is cut to the window and then widened
 * to whole bins. */
bool cl_worker_was_idle(const cl_loads *loads, const cl_load_worker *worker, int64_t start,
                        int64_t stop);

/* {"interval_id", "node", "track_id", "track", "start_ns", "stop_ns"} */
json_t *cl_load_json(const cl_loads *loads, const cl_load *load);

static inline int64_t cl_add_times(int64_t a, int64_t b)
{
    return CL_MIN(a + b, 4 * CL_MAX_TIME);
}

/* What the index launches of one name add up to. */
typedef struct {
    int64_t count;
    int64_t uneven_count;
    int64_t gain;         /* of the uneven ones; time that several would gain counts once */
    int64_t counted_from; /* the earliest time that is part of `gain` so far */
    int64_t worst_gain;
    const cl_load *straggler; /* of the worst */
} cl_launch_sum;

typedef struct cl_excess cl_excess;

/* The two lists of the document. `sums` has an item for each name's number. The first function
 * fills those in, and adds the facts. The second reads them, and adds the table's rows. */
json_t *cl_launches_json(cl_excess *excess, cl_launch_sum *sums);
json_t *cl_name_loads_json(const cl_excess *excess, const cl_launch_sum *sums);

#endif
