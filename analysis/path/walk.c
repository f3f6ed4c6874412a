#include "analysis/path/walk.h"

#include <assert.h>

#include "analysis/path/hop.h"

#define REASON_TEXT(name, text) text,

const char *cl_gap_reason_name(cl_gap_reason reason)
{
    assert(reason < CL_GAP_COUNT);
    static const char *const names[] = {"", CL_GAP_REASONS(REASON_TEXT)};
    return names[reason];
}

typedef struct {
    cl_graph *graph;
    cl_walk *walk;
    cl_gate gate;
    CL_VEC(uint8_t) visits; /* by slot, whether the walk has been at its gate before */
    int64_t time;           /* the path is known from here on */
    cl_vertex_slot held_up; /* what ran first after that; a gap before it is charged to it */
    bool in_runtime;        /* whether that was the runtime's work */
    int64_t inferred_from;  /* the start of the last wait whose cause was inferred */
} walker;

/* Puts a step before those that are known, or lengthens the first if it is the same. */
static void add_piece(walker *at, int64_t start, cl_vertex_slot slot, cl_gap_reason gap)
{
    start = CL_MAX(start, at->walk->start);
    if (start >= at->time)
        return;
    if (!gap) {
        at->held_up = slot;
        at->in_runtime = cl_vertex_at(at->graph, slot)->in_runtime;
    }
    at->in_runtime &= gap != CL_GAP_UNKNOWN;
    at->time = start;
    bool inferred = start >= at->inferred_from && gap != CL_GAP_UNKNOWN;
    uint8_t doubt = inferred ? CL_DOUBT_INFERRED : CL_NO_DOUBT;
    cl_walk_step *last = at->walk->steps.count ? cl_vec_last(&at->walk->steps) : NULL;
    if (last && last->slot == slot && last->gap == gap && last->doubt == doubt) {
        last->start = start;
        return;
    }
    cl_walk_step step = {start, slot, (uint8_t)gap, at->in_runtime, doubt};
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a vector with room has items
    cl_graph_allocated(at->graph, cl_vec_push(&at->walk->steps, step));
}

/* Extends the path back to `start`, if that is earlier. The part that is inferred is its own step.
 */
static void add_step(walker *at, int64_t start, cl_vertex_slot slot, cl_gap_reason gap)
{
    if (start < at->inferred_from)
        add_piece(at, at->inferred_from, slot, gap);
    add_piece(at, start, slot, gap);
}

static void add_gap(walker *at, int64_t start, cl_gap_reason reason)
{
    add_step(at, start, at->held_up, reason);
}

/* Adds the running time back to the gate of `slot`. After that gate the thread was in `slot` until
 * it ended, then in its parent, and so on outwards. */
static void add_running(walker *at, cl_vertex_slot slot)
{
    int64_t gate_time = cl_gate_time(cl_vertex_at(at->graph, slot));
    while (at->time > CL_MAX(gate_time, at->walk->start) && !at->graph->failed) {
        int64_t start = gate_time;
        cl_vertex_slot running = slot;
        const cl_vertex *vertex = cl_vertex_at(at->graph, running);
        while (vertex->parent && vertex->stop < at->time) {
            start = CL_MAX(start, vertex->stop);
            running = vertex->parent;
            vertex = cl_vertex_at(at->graph, running);
        }
        add_step(at, start, running, vertex->kind == CL_KIND_INSTANCE ? CL_GAP_UNKNOWN : CL_NO_GAP);
    }
}

/* Since when a guess decides the path: the start of a wait or, for work that was late to start, the
 * last of its known causes. */
static int64_t guessed_since(const cl_gate *gate)
{
    int64_t known = CL_NO_TIME;
    for (size_t i = 0; i < gate->links.count; i++) {
        if (!gate->links.items[i].is_inferred)
            known = CL_MAX(known, gate->links.items[i].arrival);
    }
    return known == CL_NO_TIME ? gate->vertex.start : CL_MIN(known, gate->vertex.start);
}

/* Adds what lies between a gate and its cause, and returns the slot to go on from, or 0. */
static cl_vertex_slot pass_gate(walker *at, cl_vertex_slot slot)
{
    const cl_gate *gate = &at->gate;
    cl_gate_read(&at->gate, slot);
    uint8_t visits = at->visits.items[slot];
    at->visits.items[slot] = 1;
    at->walk->cycles += visits || gate->in_cycle;
    cl_hop hop = cl_hop_from(gate, at->time, visits);
    add_gap(at, hop.ready, CL_GAP_DISPATCH);
    if (!hop.link || hop.reason == CL_GAP_DISPATCH)
        return hop.source.slot;
    if (hop.link->is_inferred)
        at->inferred_from = CL_MIN(at->inferred_from, guessed_since(gate));
    at->walk->dead_ends += !gate->last;
    add_gap(at, hop.source.time, hop.reason);
    return hop.source.slot;
}

static void reverse_steps(cl_walk *walk)
{
    cl_walk_step *steps = walk->steps.items;
    for (size_t low = 0, high = walk->steps.count; low + 1 < high; low++, high--) {
        cl_walk_step first = steps[low];
        steps[low] = steps[high - 1];
        steps[high - 1] = first;
    }
}

void cl_walk_to(cl_graph *graph, cl_point end, cl_walk *walk)
{
    *walk = (cl_walk){.start = CL_MIN(graph->profile->start, end.time), .stop = end.time};
    walker at = {.graph = graph, .walk = walk, .time = end.time, .inferred_from = INT64_MAX};
    cl_gate_init(&at.gate, graph);
    cl_graph_allocated(graph, cl_vec_resize(&at.visits, graph->slot_count));
    cl_progress_begin(graph->progress, walk->stop - walk->start);
    at.held_up = cl_vertex_at(graph, end.slot)->top;
    /* A sound path passes each gate once, so this bound only stops one in a damaged file. */
    size_t gates_left = 2 * graph->slot_count;
    for (cl_vertex_slot slot = end.slot; slot && gates_left-- && cl_graph_rest(graph);) {
        int64_t before = at.time;
        add_running(&at, slot);
        slot = at.time > walk->start ? pass_gate(&at, slot) : 0;
        cl_progress_add(graph->progress, before - at.time);
    }
    add_gap(&at, walk->start, CL_GAP_UNKNOWN);
    reverse_steps(walk);
    cl_gate_free(&at.gate);
    cl_vec_free(&at.visits);
}
