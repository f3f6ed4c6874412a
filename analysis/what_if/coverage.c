#include "analysis/what_if/coverage.h"

#include "analysis/ranks/places.h"
#include "analysis/what_if/before_calls.h"

/* A search goes out through no more scaled ranges than this, so that no log makes it quadratic. */
enum { MOST_RANGES = 64 };

/* In `starters`, these stand for a range that is still being looked for, and for none. */
#define SOUGHT UINT32_MAX
#define NO_RANGE (UINT32_MAX - 1)

typedef struct {
    cl_graph *graph;
    cl_targets *targets;
    const cl_scope *scope;
    cl_coverage *coverage;
    bool has_ranges;   /* whether a scale names any range or construct */
    cl_map last_waits; /* by the slot of such a range, that of the last wait inside it */
    /* By the slot of a top-level interval, the innermost such range behind its launch. */
    CL_VEC(cl_vertex_slot) starters;
    CL_VEC(cl_vertex_slot) passed; /* on the way to a starter */
} survey;

static bool is_scaled_range(const survey *all, cl_vertex_slot slot)
{
    cl_kind kind = cl_vertex_at(all->graph, slot)->kind;
    return all->coverage->by_slot.items[slot].is_named &&
           (kind == CL_KIND_RANGE || kind == CL_KIND_CONSTRUCT);
}

/* The innermost scaled range among an interval and its ancestors, or 0. */
static cl_vertex_slot range_around(const survey *all, cl_vertex_slot slot)
{
    for (; all->coverage->by_slot.items[slot].number; slot = cl_vertex_at(all->graph, slot)->parent)
        if (is_scaled_range(all, slot))
            return slot;
    return 0;
}

static void cover_by_nesting(survey *all, cl_vertex_slot slot)
{
    const cl_vertex *vertex = cl_vertex_at(all->graph, slot);
    cl_cover *covers = all->coverage->by_slot.items;
    cl_scale_number own = cl_scale_of_interval(all->targets, slot);
    if (own || covers[vertex->parent].number)
        covers[slot] = (cl_cover){own ? own : covers[vertex->parent].number, own != 0};
    all->has_ranges |= is_scaled_range(all, slot);
    cl_scale_number before = cl_scale_before(all->targets, slot);
    if (before && vertex->parent &&
        cl_scope_holds(all->scope, vertex->id, vertex->start, vertex->stop) &&
        cl_call_after(&all->targets->subjects, vertex->parent, vertex->start))
        all->coverage->places[before]++;
    if (vertex->kind != CL_KIND_BLOCKED || !all->has_ranges)
        return;
    cl_vertex_slot range = range_around(all, slot);
    for (int i = 0; range && i < MOST_RANGES; i++) {
        cl_graph_allocated(all->graph, cl_map_put(&all->last_waits, range, slot));
        range = range_around(all, cl_vertex_at(all->graph, range)->parent);
    }
}

static cl_vertex_slot known_starter(const survey *all, cl_vertex_slot top)
{
    cl_vertex_slot range = all->starters.items[top];
    return range == SOUGHT || range == NO_RANGE ? 0 : range;
}

/* Goes back from launch to launch, through the runtime's work too, until it meets a scaled range or
 * an interval whose answer is known. All that it passed have the same answer. */
static cl_vertex_slot find_starter(survey *all, cl_vertex_slot top)
{
    cl_graph *graph = all->graph;
    cl_vertex_slot range = 0;
    all->passed.count = 0;
    while (top && !range && !all->starters.items[top] && !graph->failed) {
        all->starters.items[top] = SOUGHT;
        cl_graph_allocated(graph, cl_vec_push(&all->passed, top));
        cl_point launch = cl_point_of_launch(graph, top);
        range = launch.slot ? range_around(all, cl_point_interval(graph, launch)) : 0;
        top = cl_vertex_at(graph, launch.slot)->top;
    }
    if (!range)
        range = known_starter(all, top);
    for (size_t i = 0; i < all->passed.count; i++)
        all->starters.items[all->passed.items[i]] = range ? range : NO_RANGE;
    return range;
}

/* Whether the range was still to finish a wait when the work was done. Work may let its waiter go a
 * little before its own logged end. */
static bool waits_for(const survey *all, cl_vertex_slot range, const cl_vertex *work)
{
    cl_vertex_slot wait = cl_map_get(&all->last_waits, range);
    int64_t nearly_done = work->stop - (work->stop - work->start) / 10;
    return wait && cl_vertex_at(all->graph, wait)->stop >= nearly_done;
}

/* The innermost range that waits for the work, out of `range` and the scaled ones behind it. */
static cl_vertex_slot find_waiter(survey *all, cl_vertex_slot range, const cl_vertex *work)
{
    for (int i = 0; range && i < MOST_RANGES; i++) {
        if (waits_for(all, range, work))
            return range;
        const cl_vertex *vertex = cl_vertex_at(all->graph, range);
        range = range_around(all, vertex->parent);
        if (!range)
            range = find_starter(all, vertex->top);
    }
    return 0;
}

static void cover_by_launch(survey *all, cl_vertex_slot slot)
{
    const cl_vertex *work = cl_vertex_at(all->graph, slot);
    cl_coverage *coverage = all->coverage;
    cl_cover *covers = coverage->by_slot.items;
    if (covers[slot].number)
        return;
    if (work->parent) {
        covers[slot].number = covers[work->parent].number;
        return;
    }
    cl_vertex_slot starter = cl_vertex_is_goal(all->graph, slot) ? find_starter(all, slot) : 0;
    if (!starter)
        return;
    cl_vertex_slot waiter = find_waiter(all, starter, work);
    covers[slot].number = covers[waiter].number;
    if (!cl_scope_holds(all->scope, work->id, work->start, work->stop))
        return;
    if (waiter)
        coverage->awaited[covers[waiter].number]++;
    else
        coverage->not_awaited[covers[starter].number]++;
}

static void visit_intervals(survey *all, void (*visit)(survey *, cl_vertex_slot))
{
    cl_graph *graph = all->graph;
    for (size_t i = 0; i < graph->profile->node_count; i++) {
        uint32_t count = graph->profile->nodes[i].tracked_count;
        for (uint32_t index = 1; index <= count && cl_graph_rest(graph); index++)
            visit(all, graph->node_starts.items[i] + index);
    }
}

void cl_coverage_find(cl_coverage *coverage, cl_targets *targets, const cl_scope *scope)
{
    cl_graph *graph = targets->names.graph;
    *coverage = (cl_coverage){0};
    survey all = {.graph = graph, .targets = targets, .scope = scope, .coverage = coverage};
    if (cl_graph_allocated(graph, cl_vec_resize(&coverage->by_slot, graph->slot_count)) &&
        targets->count)
        visit_intervals(&all, cover_by_nesting);
    cl_targets_require_lines(targets);
    cl_targets_require_places(targets);
    if (all.has_ranges &&
        cl_graph_allocated(graph, cl_vec_resize(&all.starters, graph->slot_count)))
        visit_intervals(&all, cover_by_launch);
    cl_map_free(&all.last_waits);
    cl_vec_free(&all.starters);
    cl_vec_free(&all.passed);
}

void cl_coverage_free(cl_coverage *coverage)
{
    cl_vec_free(&coverage->by_slot);
}
