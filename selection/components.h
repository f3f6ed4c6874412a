/* components.h: a linked call graph with each cycle collapsed into one component.
 * Components are numbered from 0, each after all that it calls. */
#ifndef CRITLINE_SELECTION_COMPONENTS_H
#define CRITLINE_SELECTION_COMPONENTS_H

#include "selection/call_graph.h"

typedef struct {
    uint32_t count;
    CL_VEC(uint32_t) of; /* by function */
    cl_functions order;  /* all functions, by rising component */
} cl_components;

/* Returns 0, or -1 if there is no memory. Free them in either case. */
int cl_components_find(const cl_call_graph *graph, cl_components *components);
void cl_components_free(cl_components *components);

#endif
