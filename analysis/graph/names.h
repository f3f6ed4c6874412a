/* names.h: one number for each name, on whichever node. In a profile each node numbers its own.
 * `cl_names names = {.graph = graph};` is an empty one. A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_GRAPH_NAMES_H
#define CRITLINE_ANALYSIS_GRAPH_NAMES_H

#include "analysis/graph/graph.h"
#include "base/intern.h"
#include "base/json.h"

typedef struct {
    cl_graph *graph;
    cl_intern texts;
    cl_map numbers; /* by the id of a name in the profile */
} cl_names;

/* These give 0 on failure. `index` is a node's own number for the name. */
uint32_t cl_names_of_text(cl_names *names, const char *text);
uint32_t cl_names_of_index(cl_names *names, int64_t node, uint32_t index);
uint32_t cl_names_of_vertex(cl_names *names, cl_vertex_slot slot);

const char *cl_names_text(const cl_names *names, uint32_t number);

/* The text as a JSON string, or null for 0. */
json_t *cl_names_json(const cl_names *names, uint32_t number);

void cl_names_free(cl_names *names);

/* It ends a name that has been cut short. */
#define CL_ELLIPSIS "…"

/* The length of the shortest start of `name` that no other name in the profile has, or that of the
 * whole name if there is none. */
size_t cl_names_telling_length(cl_names *names, const char *name);

/* Refuses a name that the profile does not have, and suggests one that contains it. */
int cl_name_require(cl_reader *reader, const char *wanted, cl_error *error);

#endif
