#include "analysis/graph/order.h"

enum { UNSEEN, OPEN, DONE, PROGRESS_STEP = 4096 };

typedef struct {
    cl_graph *graph;
    cl_gate *gate;
    cl_order_visitor visitor;
    CL_VEC(uint8_t) states;
    CL_VEC(cl_vertex_slot) stack;
    CL_VEC(cl_lane) lanes;
    int64_t visited;
} ordering;

static bool push_unseen_causes(ordering *order)
{
    size_t before = order->stack.count;
    for (size_t i = 0; i < order->gate->links.count; i++) {
        cl_vertex_slot cause = order->gate->links.items[i].from.slot;
        if (order->states.items[cause] == UNSEEN)
            cl_graph_allocated(order->graph, cl_vec_push(&order->stack, cause));
    }
    return order->stack.count > before;
}

/* A gate stays on the stack while its causes are visited above it. */
static void visit_from(ordering *order, cl_vertex_slot root)
{
    cl_graph_allocated(order->graph, cl_vec_push(&order->stack, root));
    while (order->stack.count && cl_graph_rest(order->graph)) {
        cl_vertex_slot slot = *cl_vec_last(&order->stack);
        uint8_t *state = &order->states.items[slot];
        if (*state != DONE) {
            cl_gate_read(order->gate, slot);
            bool is_new = *state == UNSEEN;
            *state = OPEN;
            if (is_new && push_unseen_causes(order))
                continue;
            *state = DONE;
            order->visitor.visit(order->visitor.context, slot, order->gate);
            if (++order->visited % PROGRESS_STEP == 0)
                cl_progress_add(order->graph->progress, PROGRESS_STEP);
        }
        order->stack.count--;
    }
}

/* Most of a gate's causes come earlier in its own lane. So going forwards keeps the stack low, and
 * reads the profile nearly in order. */
static void visit_lane(ordering *order, const cl_lane *lane)
{
    cl_graph *graph = order->graph;
    cl_vertex_slot first = cl_graph_slot(graph, lane->first_id);
    cl_vertex_slot last = cl_graph_slot(graph, lane->first_id + lane->count - 1);
    bool in_goal = false;
    for (cl_vertex_slot slot = first; first && slot <= last && cl_graph_rest(graph); slot++) {
        if (!cl_vertex_at(graph, slot)->parent)
            in_goal = cl_vertex_may_end_run(graph, slot);
        if (!in_goal)
            continue;
        if (order->states.items[slot] == UNSEEN)
            visit_from(order, slot);
        bool ends_goal = slot == last || !cl_vertex_at(graph, slot + 1)->parent;
        if (ends_goal && !order->visitor.chosen_end.slot) {
            int64_t stop = cl_vertex_at(graph, cl_vertex_at(graph, slot)->top)->stop;
            order->visitor.reach(order->visitor.context, (cl_point){stop, slot});
        }
    }
}

static cl_visit add_lane(void *context, const cl_lane *lane)
{
    ordering *order = context;
    return cl_graph_allocated(order->graph, cl_vec_push(&order->lanes, *lane)) ? CL_CONTINUE
                                                                               : CL_FAILED;
}

void cl_visit_in_order(cl_gate *gate, cl_order_visitor visitor)
{
    cl_graph *graph = gate->origins.graph;
    ordering order = {.graph = graph, .gate = gate, .visitor = visitor};
    if (cl_graph_allocated(graph, cl_vec_resize(&order.states, graph->slot_count)))
        graph->failed = cl_lanes_visit(graph->reader, add_lane, &order, &graph->error) != 0;
    for (size_t i = 0; i < order.lanes.count && !graph->failed; i++)
        visit_lane(&order, &order.lanes.items[i]);
    if (visitor.chosen_end.slot && !graph->failed) {
        visit_from(&order, visitor.chosen_end.slot);
        visitor.reach(visitor.context, visitor.chosen_end);
    }
    cl_vec_free(&order.states);
    cl_vec_free(&order.stack);
    cl_vec_free(&order.lanes);
}
