/* metacg.h: MetaCG's call graphs, in versions 1, 2 and 4. No tree of the JSON is built. */
#ifndef CRITLINE_SELECTION_METACG_H
#define CRITLINE_SELECTION_METACG_H

#include "selection/call_graph.h"

/* Both want an empty graph, and leave it unlinked. */
int cl_metacg_read(cl_call_graph *graph, const char *path, cl_error *error);

/* The same for text in memory. It appends padding to `content`. */
int cl_metacg_parse(cl_call_graph *graph, cl_buffer *content, cl_error *error);

#endif
