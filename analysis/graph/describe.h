/* describe.h: an interval as a JSON object that is enough to show it and link to it. */
#ifndef CRITLINE_ANALYSIS_GRAPH_DESCRIBE_H
#define CRITLINE_ANALYSIS_GRAPH_DESCRIBE_H

#include "analysis/graph/graph.h"
#include "base/json.h"

/* {"interval_id", "node", "track_id", "row", "kind", "name", "start_ns", "stop_ns"}. On failure it
 * gives NULL, and may leave the cause in the graph. */
json_t *cl_vertex_json(cl_graph *graph, cl_vertex_slot slot);

#endif
