/* The excess of what threads or ranks do before a barrier or a collective.
 * Waits that one arrival ended through an event are one barrier, if the last to arrive is among
 * them. So a broadcast or a reduction, which holds up only some, does not end a round. */
#include <math.h>
#include <stdlib.h>

#include "analysis/graph/origins.h"
#include "analysis/graph/running.h"
#include "analysis/imbalance/excess.h"

enum {
    BRIEF_PART = 100,          /* a thread that ran for less of a wait before it was only parked */
    LEAST_PART_CHARGED = 1000, /* of the excess; a smaller surplus comes from rounding */
};

/* One member's wait at a barrier, or a wait that parked it until a team needed it. */
typedef struct {
    cl_point last_arrival; /* its slot is 0 if the member was only parked */
    int64_t start;
    int64_t stop;
    cl_vertex_slot slot;
    cl_vertex_slot top;
    uint32_t worker;
    bool is_barrier;
    cl_point since; /* where the member's round began */
} member;

typedef struct {
    cl_excess *excess;
    cl_graph *graph;
    CL_VEC(member) members;
    CL_VEC(int64_t) surplus; /* of the round at hand, by name; zeros between rounds */
    CL_VEC(uint32_t) names;  /* that have a surplus */
    int64_t judged_until;    /* so that no stretch of the path counts twice */
} barriers;

static void list_waits(barriers *all, cl_origins *origins, const cl_lane *lane, uint32_t worker)
{
    cl_graph *graph = all->graph;
    cl_vertex_slot last = cl_graph_slot(graph, lane->first_id + lane->count - 1);
    for (cl_vertex_slot slot = cl_graph_slot(graph, lane->first_id);
         slot && slot <= last && cl_graph_rest(graph); slot++) {
        cl_vertex wait = *cl_vertex_at(graph, slot);
        if (wait.kind != CL_KIND_BLOCKED || !wait.edge_count)
            continue;
        member own = {.start = wait.start, wait.stop, slot, wait.top, worker};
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

static void list_members(barriers *all)
{
    cl_lanes lanes = {0};
    cl_origins origins;
    cl_origins_init(&origins, all->graph);
    cl_lanes_list(all->graph, &lanes);
    for (size_t i = 0; i < lanes.count && !all->graph->failed; i++) {
        uint32_t place = cl_map_get(&all->excess->loads->places, (uint64_t)lanes.items[i].track_id);
        if (place)
            list_waits(all, &origins, &lanes.items[i], place - 1);
    }
    cl_origins_free(&origins);
    cl_vec_free(&lanes);
}

static int compare_slots(const void *left, const void *right)
{
    return CL_COMPARE(((const member *)left)->slot, ((const member *)right)->slot);
}

static int compare_points(cl_point a, cl_point b)
{
    return a.time != b.time ? CL_COMPARE(a.time, b.time) : CL_COMPARE(a.slot, b.slot);
}

static int compare_arrivals(const void *left, const void *right)
{
    int order =
        compare_points(((const member *)left)->last_arrival, ((const member *)right)->last_arrival);
    return order ? order : compare_slots(left, right);
}

/* Calls `visit` for each run of members with one last arrival, in order of time. */
static void visit_groups(barriers *all, void (*visit)(barriers *, member *, size_t))
{
    member *members = all->members.items;
    qsort(members, all->members.count, sizeof(member), compare_arrivals);
    for (size_t first = 0, end = 0; first < all->members.count && cl_graph_rest(all->graph);
         first = end) {
        while (end < all->members.count &&
               !compare_points(members[end].last_arrival, members[first].last_arrival))
            end++;
        if (members[first].last_arrival.slot && members[first].top != members[end - 1].top)
            visit(all, members + first, end - first);
    }
}

/* The member on whose worker the last arrival happened, in its own task or in one that it ran
 * while it waited. NULL if there is none. */
static const member *last_member(barriers *all, const member *members, size_t count)
{
    cl_graph *graph = all->graph;
    const cl_vertex *origin = cl_vertex_at(graph, members->last_arrival.slot);
    for (size_t i = 0; i < count; i++) {
        if (members[i].top == origin->top)
            return &members[i];
    }
    cl_interval interval;
    int found = cl_interval_get(graph->reader, origin->id, &interval, &graph->error);
    cl_lane lane;
    found = found > 0 ? cl_lane_of(graph->reader, &interval, &lane, &graph->error) : found;
    graph->failed |= found < 0;
    for (size_t i = 0; i < count && found > 0; i++) {
        if (all->excess->loads->workers.items[members[i].worker].track_id == lane.track_id)
            return &members[i];
    }
    return NULL;
}

static void mark_barrier(barriers *all, member *members, size_t count)
{
    bool is_barrier = last_member(all, members, count) != NULL;
    for (size_t i = 0; i < count; i++)
        members[i].is_barrier = is_barrier;
}

/* A member's round begins with its task, after its previous barrier, or when it is unparked. */
static void find_beginnings(barriers *all)
{
    qsort(all->members.items, all->members.count, sizeof(member), compare_slots);
    cl_point since = {0};
    for (size_t i = 0; i < all->members.count && cl_graph_rest(all->graph); i++) {
        member *own = &all->members.items[i];
        if (!i || own->top != own[-1].top)
            since = (cl_point){cl_vertex_at(all->graph, own->top)->start, own->top};
        own->since = since;
        bool was_parked = !own->last_arrival.slot &&
                          own->start - since.time < (own->stop - own->start) / BRIEF_PART;
        if (own->is_barrier || was_parked)
            since = (cl_point){own->stop, own->slot};
    }
}

/* What one member does before any other has begun is serial work, and not part of the round. */
static int64_t start_of_round(const member *members, size_t count)
{
    int64_t first = INT64_MAX;
    int64_t second = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        second = CL_MIN(second, CL_MAX(first, members[i].since.time));
        first = CL_MIN(first, members[i].since.time);
    }
    return second;
}

static uint32_t name_at(const barriers *all, cl_vertex_slot slot)
{
    return slot ? cl_names_of_vertex(&all->excess->loads->names, slot) : 0;
}

/* Adds to a name's surplus, if the path has any time in that name. */
static void adjust(barriers *all, uint32_t name, int64_t time)
{
    if (name < all->surplus.count && all->surplus.items[name])
        all->surplus.items[name] = CL_MAX(all->surplus.items[name] + time, 1);
}

/* Takes from each name's surplus one member's part of the mean time spent in that name itself. The
 * time of inner intervals is given back first, so that no surplus is cut off on the way. */
static void subtract_member(barriers *all, const member *own, int64_t start, int64_t count,
                            bool gives_back)
{
    cl_scope round = {.start = CL_MAX(start, own->since.time), .stop = own->start};
    for (cl_vertex_slot slot = own->since.slot; slot < own->slot && cl_graph_rest(all->graph);
         slot++) {
        cl_vertex vertex = *cl_vertex_at(all->graph, slot);
        int64_t part = cl_scope_overlap(&round, vertex.start, vertex.stop) / count;
        adjust(all, name_at(all, gives_back ? vertex.parent : slot), gives_back ? part : -part);
    }

    /* The intervals around the previous barrier began before it. */
    for (cl_vertex_slot slot = cl_vertex_at(all->graph, own->since.slot)->parent; slot;) {
        cl_vertex vertex = *cl_vertex_at(all->graph, slot);
        int64_t part = cl_scope_overlap(&round, vertex.start, vertex.stop) / count;
        adjust(all, name_at(all, gives_back ? vertex.parent : slot), gives_back ? part : -part);
        slot = vertex.parent;
    }
}

/* The steps of the path in a round, which lie one after another in the list of all. */
typedef struct {
    size_t first;
    size_t end;
    int64_t start;
    int64_t stop;
} path_part;

static path_part find_path_part(const cl_work_steps *steps, int64_t start, int64_t stop)
{
    path_part part = {.start = start, .stop = stop};
    for (size_t high = steps->count; part.first < high;) {
        size_t middle = part.first + (high - part.first) / 2;
        if (steps->items[middle].start < stop)
            part.first = middle + 1;
        else
            high = middle;
    }
    part.end = part.first;
    return part;
}

static cl_work_step step_of(const barriers *all, const path_part *part, size_t place)
{
    cl_work_step step = all->excess->steps.items[place];
    return (cl_work_step){CL_MAX(step.start, part->start), CL_MIN(step.stop, part->stop), step.id};
}

/* Starts each name's surplus as the path's time in it. */
static void add_path_names(barriers *all, const path_part *part)
{
    cl_graph *graph = all->graph;
    for (size_t i = part->first; i < part->end && cl_graph_rest(graph); i++) {
        cl_work_step step = step_of(all, part, i);
        uint32_t name = name_at(all, cl_graph_slot(graph, step.id));
        size_t names = CL_MAX(all->surplus.count, (size_t)name + 1);
        if (!cl_graph_allocated(graph, cl_vec_resize(&all->surplus, names)))
            return;
        if (!all->surplus.items[name])
            cl_graph_allocated(graph, cl_vec_push(&all->names, name));
        all->surplus.items[name] += CL_MAX(step.stop - step.start, 0);
    }
}

/* The excess goes to the names in which the path spent longer than the average member did. */
static void share_out(barriers *all, const member *members, const path_part *part,
                      cl_excess_row round, int64_t time)
{
    add_path_names(all, part);
    for (int64_t i = 0; i < 2 * round.part_count; i++)
        subtract_member(all, &members[i % round.part_count], part->start, round.part_count,
                        i < round.part_count);
    if (all->graph->failed)
        return;
    double total = 0;
    for (size_t i = 0; i < all->names.count; i++)
        total += (double)all->surplus.items[all->names.items[i]];
    double scale = total > (double)time ? (double)time / total : 1;
    for (size_t i = 0; i < all->names.count; i++) {
        int64_t *surplus = &all->surplus.items[all->names.items[i]];
        *surplus = *surplus > time / LEAST_PART_CHARGED + 1 ? llround((double)*surplus * scale) : 0;
    }
    round.round = ++all->excess->round_count;
    for (size_t i = part->end; i-- > part->first && cl_graph_rest(all->graph);) {
        cl_work_step step = step_of(all, part, i);
        uint32_t name = name_at(all, cl_graph_slot(all->graph, step.id));
        int64_t *surplus = &all->surplus.items[name];
        if (*surplus > 0 && step.start < step.stop)
            *surplus -= cl_excess_add(all->excess, round, name, step, *surplus);
    }
    for (; all->names.count; all->names.count--)
        all->surplus.items[*cl_vec_last(&all->names)] = 0;
}

static cl_excess_row weigh_members(barriers *all, const member *members, size_t count,
                                   const path_part *part)
{
    cl_excess_row round = {.shape = CL_SHAPE_LATE_THREAD, .straggler_part_count = 1};
    const cl_load_worker *workers = all->excess->loads->workers.items;
    int64_t total = 0;
    for (const member *own = members; own < members + count; own++) {
        int64_t track_id = workers[own->worker].track_id;
        int64_t load = cl_busy_time(&all->excess->busy, own->worker, part->start, part->stop);
        total = cl_add_times(total, load);
        if (load > round.load) {
            round.load = load;
            round.track_id = track_id;
        }
        if (cl_id_node(track_id) != cl_id_node(workers[members->worker].track_id))
            round.shape = CL_SHAPE_LATE_RANK;
    }
    round.part_count = round.worker_count = round.peer_count = (int64_t)count;
    round.even_share = total / round.part_count;
    return round;
}

static void judge_round(barriers *all, member *members, size_t count)
{
    cl_graph *graph = all->graph;
    const cl_work_steps *steps = &all->excess->steps;
    int64_t start = CL_MAX(start_of_round(members, count), all->judged_until);
    path_part part = find_path_part(steps, start, members->last_arrival.time);
    if (!members->is_barrier || !part.end || part.start >= part.stop)
        return;
    cl_vertex_slot latest = cl_graph_slot(graph, steps->items[part.end - 1].id);
    if (cl_vertex_at(graph, latest)->top != cl_vertex_at(graph, members->last_arrival.slot)->top)
        return; /* the path does not pass through this barrier */
    all->judged_until = part.stop;
    int64_t on_path = 0;
    while (part.first && steps->items[part.first - 1].stop > part.start) {
        cl_work_step step = step_of(all, &part, --part.first);
        on_path = cl_add_times(on_path, CL_MAX(step.stop - step.start, 0));
    }
    cl_excess_row round = weigh_members(all, members, count, &part);
    on_path = CL_MIN(on_path, round.load);
    if (cl_exceeds_share(on_path, round.even_share))
        share_out(all, members, &part, round, on_path - round.even_share);
}

void cl_find_barrier_excess(cl_excess *excess)
{
    barriers all = {excess, excess->loads->graph, .judged_until = INT64_MIN};
    const cl_traits *traits = &all.graph->profile->traits;
    if (excess->loads->workers.count > 1 &&
        (cl_run_uses(traits, CL_USES_OPENMP) || cl_run_uses(traits, CL_USES_MPI)))
        list_members(&all);
    if (all.members.count) {
        visit_groups(&all, mark_barrier);
        find_beginnings(&all);
        visit_groups(&all, judge_round);
    }
    cl_vec_free(&all.members);
    cl_vec_free(&all.surplus);
    cl_vec_free(&all.names);
}
