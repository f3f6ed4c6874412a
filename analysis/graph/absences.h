/* absences.h: the calls that may hold a wait for a rank that is not in the profile. */
#ifndef CRITLINE_ANALYSIS_GRAPH_ABSENCES_H
#define CRITLINE_ANALYSIS_GRAPH_ABSENCES_H

#include "analysis/graph/graph.h"

/* Puts their ids into an empty map. A failure is left in the graph. */
void cl_find_absences(cl_graph *graph, cl_map *calls);

#endif
