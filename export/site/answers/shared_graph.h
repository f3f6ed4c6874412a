/* shared_graph.h: a run's graph, loaded once for many threads to read. Causes lie all over a run,
 * so each thread would otherwise load nearly all of it for itself, and most of it several times. A
 * run that does not fit in one graph's memory is not loaded. `= {0}` is empty. */
#ifndef CRITLINE_EXPORT_SITE_ANSWERS_SHARED_GRAPH_H
#define CRITLINE_EXPORT_SITE_ANSWERS_SHARED_GRAPH_H

#include "analysis/graph/lost_time.h"
#include "export/site/site.h"

enum { CL_SHARED_GRAPH_PARTS = 16 };

typedef struct {
    cl_graph parts[CL_SHARED_GRAPH_PARTS]; /* each owns the blocks that it loaded */
    cl_lost_time lost;
} cl_shared_graph;

/* Free it whether or not this succeeds. */
int cl_shared_graph_load(cl_shared_graph *shared, cl_site *site, cl_error *error);
void cl_shared_graph_free(cl_shared_graph *shared);

/* Lends the blocks to a graph that has loaded none, which never drops them. `lost` gets the lost
 * time for that graph, and must not be freed. */
void cl_shared_graph_lend(const cl_shared_graph *shared, cl_graph *graph, cl_lost_time *lost);

#endif
