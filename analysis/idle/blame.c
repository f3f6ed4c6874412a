#include "analysis/idle/blame.h"

#include "analysis/path/hop.h"

typedef struct {
    cl_tracer *tracer;
    cl_graph *graph;
    int64_t start;           /* of the stretch */
    int64_t time;            /* it is accounted for from here on */
    cl_vertex_slot launcher; /* the task at hand, if it was reached through a launch */
} trace;

static void blame_since(trace *at, int64_t start, cl_idle_cause cause, cl_vertex_slot slot)
{
    start = CL_MAX(start, at->start);
    if (start >= at->time)
        return;
    at->tracer->visit(at->tracer->context, (cl_blame){cause, slot, start, at->time});
    at->time = start;
}

static cl_idle_cause cause_of_running(const trace *at, const cl_vertex *vertex)
{
    if (vertex->kind == CL_KIND_MAPPER_CALL)
        return CL_IDLE_MAPPER;
    if (vertex->kind == CL_KIND_COPY || vertex->kind == CL_KIND_FILL)
        return CL_IDLE_COPY;
    if (vertex->in_runtime || vertex->kind == CL_KIND_INSTANCE)
        return CL_IDLE_RUNTIME;
    return vertex->top == at->launcher ? CL_IDLE_LAUNCHER_BUSY : CL_IDLE_WORK;
}

/* After the gate of `slot` the thread was in that interval, and then in those around it. */
static void blame_running(trace *at, cl_vertex_slot slot)
{
    int64_t opened = cl_gate_time(cl_vertex_at(at->graph, slot));
    while (at->time > CL_MAX(opened, at->start) && !at->graph->failed) {
        int64_t since = opened;
        cl_vertex_slot inner = slot;
        cl_vertex vertex = *cl_vertex_at(at->graph, inner);
        for (; vertex.parent && vertex.stop < at->time; vertex = *cl_vertex_at(at->graph, inner)) {
            since = CL_MAX(since, vertex.stop);
            inner = vertex.parent;
        }
        blame_since(at, since, cause_of_running(at, &vertex), inner);
    }
}

static void blame_gap(trace *at, int64_t start, cl_gap_reason reason, cl_vertex_slot held_up)
{
    cl_kind kind = at->tracer->gate.vertex.kind;
    int64_t stall = at->tracer->shortest_stall;
    cl_idle_cause cause = at->tracer->lacks_events ? CL_IDLE_UNKNOWN : CL_IDLE_RUNTIME;
    if (held_up == at->launcher && kind == CL_KIND_RANGE && reason != CL_GAP_UNKNOWN)
        cause = CL_IDLE_LAUNCHER_BUSY; /* in the code between a thread's spans */
    else if (reason == CL_GAP_UNKNOWN || (stall > 0 && at->time - start >= stall))
        cause = CL_IDLE_UNKNOWN;
    else if (reason == CL_GAP_NETWORK)
        cause = CL_IDLE_MESSAGE;
    else if (kind == CL_KIND_COPY || kind == CL_KIND_FILL)
        cause = CL_IDLE_COPY;
    blame_since(at, start, cause, held_up);
}

/* Crosses a gate to its cause, and returns the slot to go on from, or 0. */
static cl_vertex_slot cross_gate(trace *at, cl_vertex_slot slot)
{
    cl_gate *gate = &at->tracer->gate;
    cl_vertex vertex = *cl_vertex_at(at->graph, slot);
    if (vertex.top == at->launcher && cl_kind_is_wait(vertex.kind)) {
        blame_since(at, vertex.start, CL_IDLE_LAUNCHER_BLOCKED, slot);
        return slot - 1;
    }
    cl_gate_read(gate, slot);
    cl_hop hop = cl_hop_from(gate, at->time, false);
    blame_gap(at, hop.ready, CL_GAP_DISPATCH, slot);
    if (!hop.link) {
        /* Only what is first on its processor, as a rank's thread is, has no cause at all. */
        if (cl_kind_is_work(vertex.kind) && !vertex.previous && vertex.created == CL_NO_TIME)
            blame_since(at, at->start, CL_IDLE_START_UP, 0);
        return 0;
    }
    blame_gap(at, hop.source.time, hop.reason, slot);
    if (hop.link->sort != CL_LINK_OWN) {
        const cl_vertex *source = cl_vertex_at(at->graph, hop.source.slot);
        bool is_launch = hop.link->sort == CL_LINK_LAUNCH && !vertex.parent;
        const cl_vertex *top = cl_vertex_at(at->graph, source->top);

        /* A launching thread with no task of its own is a chain of top-level ranges. */
        bool goes_on =
            slot == at->launcher && vertex.kind == CL_KIND_RANGE && top->kind == CL_KIND_RANGE;
        at->launcher = (is_launch || goes_on) && !top->in_runtime ? source->top : 0;
    }
    return hop.source.slot;
}

void cl_trace_idle(cl_tracer *tracer, cl_vertex_slot slot, int64_t start, int64_t most_gates)
{
    cl_graph *graph = tracer->gate.origins.graph;
    trace at = {tracer, graph, start, .time = cl_gate_time(cl_vertex_at(graph, slot))};
    cl_vertex_slot next = slot;
    for (; next && most_gates > 0 && at.time > start && cl_graph_rest(graph); most_gates--) {
        next = cross_gate(&at, next);
        if (next)
            blame_running(&at, next);
    }
    blame_since(&at, start, CL_IDLE_UNKNOWN, slot);
}
