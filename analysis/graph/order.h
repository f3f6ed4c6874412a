/* order.h: the gates that the application's work depends on, each after its causes.
 * Where there is a cycle, one of its gates comes before one of its causes. */
#ifndef CRITLINE_ANALYSIS_GRAPH_ORDER_H
#define CRITLINE_ANALYSIS_GRAPH_ORDER_H

#include "analysis/graph/gates.h"

typedef struct {
    /* Called once for each gate, which has been read. It may use the graph. */
    void (*visit)(void *context, cl_vertex_slot slot, const cl_gate *gate);

    /* Called for each top-level application interval, after all of its gates. */
    void (*reach)(void *context, cl_point end);
    void *context;

    /* If it has a slot, this point is reached in place of those, once all has been visited. */
    cl_point chosen_end;
} cl_order_visitor;

/* Adds 1 to the graph's progress for each interval. A failure is left in the graph. */
void cl_visit_in_order(cl_gate *gate, cl_order_visitor visitor);

#endif
