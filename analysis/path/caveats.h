/* caveats.h: what the run's own path knows against a link of a trail: that a gap in it is a stall,
 * or that the logs were blind during it. The path is opened, and if need be found, only where it
 * could have something to say. A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_PATH_CAVEATS_H
#define CRITLINE_ANALYSIS_PATH_CAVEATS_H

#include "analysis/graph/running.h"
#include "analysis/path/path.h"

/* Start with `{graph}`. */
typedef struct {
    cl_graph *graph;
    cl_path path;
    bool is_open;
    cl_lanes lanes; /* all of them, once any have been needed */

    /* One who asks about many gaps may list the slots of the top-level intervals that the path
     * stalls in. That spares reading the path for most gaps, and changes no answer. */
    const cl_map *stalled_tops;
} cl_caveats;

void cl_caveats_free(cl_caveats *caveats);

/* `gap` lasts until `stop`. Off the run's path, it is held to that path's threshold. */
bool cl_caveats_is_stall(cl_caveats *caveats, const cl_walk_step *gap, int64_t stop);

typedef struct {
    int64_t time;
    int64_t start; /* of the step that was blind for longest, with its parts that were not */
    int64_t stop;
} cl_blind_time;

/* How much of a stretch the run's path spent blind in the top-level interval that holds `slot`. */
cl_blind_time cl_caveats_blind(cl_caveats *caveats, cl_vertex_slot slot, int64_t start,
                               int64_t stop);

/* Appends the lanes for which a blind step of `slot` may have been waiting. */
void cl_caveats_unlinked_lanes(cl_caveats *caveats, cl_vertex_slot slot, cl_lanes *lanes);

#endif
