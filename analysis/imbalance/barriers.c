#include "analysis/imbalance/barriers.h"

#include <stdlib.h>

#include "analysis/graph/origins.h"
#include "analysis/graph/running.h"

enum { BRIEF_PART = 100 }; /* a thread that ran for less of a wait before it was only parked */

/* The waits that an event ended, and those that may have parked a thread. The latter have no last
 * arrival. */
typedef struct {
    const cl_loads *loads;
    cl_graph *graph;
    CL_VEC(cl_member) members;
    cl_barrier_visitor *visit;
    void *context;
} wait_list;

static void list_waits(wait_list *all, cl_origins *origins, const cl_lane *lane, uint32_t worker)
{
    cl_graph *graph = all->graph;
    cl_vertex_slot last = cl_graph_slot(graph, lane->first_id + lane->count - 1);
    for (cl_vertex_slot slot = cl_graph_slot(graph, lane->first_id);
         slot && slot <= last && cl_graph_rest(graph); slot++) {
        cl_vertex wait = *cl_vertex_at(graph, slot);
        if (wait.kind != CL_KIND_BLOCKED || !wait.edge_count)
            continue;
        cl_member own = {.start = wait.start, wait.stop, slot, wait.top, worker};
        for (uint32_t i = 0; i < wait.edge_count; i++) {
            cl_input_edge edge = cl_vertex_edges(graph, slot)[i];
            if (cl_vertex_at(graph, edge.from)->kind != CL_KIND_EVENT)
                continue;
            cl_origin origin = cl_origin_of(origins, edge);
            if (origin.slot && (!own.last_arrival.slot || origin.time > own.last_arrival.time))
                own.last_arrival = (cl_point){origin.time, origin.slot};
        }
        if (own.last_arrival.slot || wait.parent == wait.top)
            cl_graph_allocated(graph, cl_vec_push(&all->members, own));
    }
}

static void list_members(wait_list *all)
{
    cl_lanes lanes = {0};
    cl_origins origins;
    cl_origins_init(&origins, all->graph);
    cl_lanes_list(all->graph, &lanes);
    for (size_t i = 0; i < lanes.count && !all->graph->failed; i++) {
        uint32_t place = cl_map_get(&all->loads->places, (uint64_t)lanes.items[i].track_id);
        if (place)
            list_waits(all, &origins, &lanes.items[i], place - 1);
    }
    cl_origins_free(&origins);
    cl_vec_free(&lanes);
}

static int compare_slots(const void *left, const void *right)
{
    return CL_COMPARE(((const cl_member *)left)->slot, ((const cl_member *)right)->slot);
}

static int compare_points(cl_point a, cl_point b)
{
    return a.time != b.time ? CL_COMPARE(a.time, b.time) : CL_COMPARE(a.slot, b.slot);
}

static int compare_arrivals(const void *left, const void *right)
{
    int order = compare_points(((const cl_member *)left)->last_arrival,
                               ((const cl_member *)right)->last_arrival);
    return order ? order : compare_slots(left, right);
}

/* Calls `visit` for each run of members with one last arrival, in order of time. */
static void visit_groups(wait_list *all, cl_barrier_visitor *visit, void *context)
{
    cl_member *members = all->members.items;
    qsort(members, all->members.count, sizeof(cl_member), compare_arrivals);
    for (size_t first = 0, end = 0; first < all->members.count && cl_graph_rest(all->graph);
         first = end) {
        while (end < all->members.count &&
               !compare_points(members[end].last_arrival, members[first].last_arrival))
            end++;
        if (members[first].last_arrival.slot && members[first].top != members[end - 1].top)
            visit(context, members + first, end - first);
    }
}

static void mark_barrier(void *context, cl_member *members, size_t count)
{
    cl_vertex_slot last = cl_vertex_at(context, members->last_arrival.slot)->top;
    bool has_last = false;
    for (size_t i = 0; i < count; i++)
        has_last |= members[i].top == last;

    /* The last to arrive may be a task that a member ran while it waited. */
    has_last |= cl_vertex_has_role(context, members->slot, CL_TRAIT_SCHEDULING_POINT);
    for (size_t i = 0; i < count; i++)
        members[i].is_barrier = has_last;
}

/* Whether a thread had nothing to do until a team needed it. */
static bool was_parked(cl_graph *graph, const cl_member *wait)
{
    return !wait->last_arrival.slot &&
           wait->start - wait->since.time < (wait->stop - wait->start) / BRIEF_PART &&
           !cl_vertex_has_role(graph, wait->slot, CL_TRAIT_SCHEDULING_POINT) &&
           !cl_vertex_has_role(graph, wait->slot + 1, CL_TRAIT_LOCK);
}

/* A member's round begins with its task, after its previous barrier, or when it is unparked. */
static void find_beginnings(wait_list *all)
{
    qsort(all->members.items, all->members.count, sizeof(cl_member), compare_slots);
    cl_point since = {0};
    for (size_t i = 0; i < all->members.count && cl_graph_rest(all->graph); i++) {
        cl_member *own = &all->members.items[i];
        if (!i || own->top != own[-1].top)
            since = (cl_point){cl_vertex_at(all->graph, own->top)->start, own->top};
        own->since = since;
        if (own->is_barrier || was_parked(all->graph, own))
            since = (cl_point){own->stop, own->slot};
    }
}

static void offer(void *context, cl_member *members, size_t count)
{
    const wait_list *all = context;
    if (members->is_barrier)
        all->visit(all->context, members, count);
}

void cl_barriers_visit(const cl_loads *loads, cl_barrier_visitor *visit, void *context)
{
    wait_list all = {loads, loads->graph, .visit = visit, .context = context};
    const cl_traits *traits = &all.graph->profile->traits;
    if (loads->workers.count > 1 &&
        (cl_run_uses(traits, CL_USES_OPENMP) || cl_run_uses(traits, CL_USES_MPI)))
        list_members(&all);
    if (all.members.count) {
        visit_groups(&all, mark_barrier, all.graph);
        find_beginnings(&all);
        visit_groups(&all, offer, &all);
    }
    cl_vec_free(&all.members);
}
