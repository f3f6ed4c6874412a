/* The excess of what threads or ranks do before a barrier or a collective.
 * Only the path's time in the last member's own code counts. A chain of tasks or of locks is long
 * because each part needs the one before, and sharing would not shorten it. */
#include <math.h>

#include "analysis/imbalance/barriers.h"
#include "analysis/imbalance/excess.h"

enum {
    LEAST_PART_SHARED = 100,   /* of the path's time in a name, for the others to have had some */
    LEAST_PART_CHARGED = 1000, /* of the excess; a smaller surplus is not worth a row */
};

/* One name's time in a round, without that of the intervals inside it. */
typedef struct {
    int64_t on_path;
    int64_t of_last;   /* on the member that came last */
    int64_t of_others; /* on all the other members together */
    bool is_in_loop;   /* the path's is in a loop that the team shares */
    int64_t surplus;
} name_time;

typedef struct {
    cl_excess *excess;
    cl_graph *graph;
    cl_work_steps steps;     /* of the round at hand, the latest first */
    CL_VEC(name_time) times; /* in that round, by name; zeros between rounds */
    CL_VEC(uint32_t) names;  /* that the path has time in */
    int64_t judged_until;    /* so that no stretch of the path counts twice */
} barriers;

/* What one member does before any other has begun is serial work, and not part of the round. */
static int64_t start_of_round(const cl_member *members, size_t count)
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

static size_t steps_before(const cl_work_steps *steps, int64_t time)
{
    size_t low = 0;
    for (size_t high = steps->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (steps->items[middle].start < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Lists the path's steps in a round that lie in one top-level interval, and returns their time. It
 * is 0 unless the path comes to the barrier through that interval. */
static int64_t list_steps(barriers *all, const cl_scope *round, cl_vertex_slot top)
{
    cl_graph *graph = all->graph;
    const cl_work_steps *path = &all->excess->steps;
    int64_t time = 0;
    all->steps.count = 0;
    for (size_t i = steps_before(path, round->stop);
         i-- && path->items[i].stop > round->start && cl_graph_rest(graph);) {
        cl_work_step step = path->items[i];
        bool is_own = cl_vertex_at(graph, cl_graph_slot(graph, step.id))->top == top;
        if (!is_own && !time)
            break;
        step.start = CL_MAX(step.start, round->start);
        step.stop = CL_MIN(step.stop, round->stop);
        if (is_own && step.start < step.stop &&
            cl_graph_allocated(graph, cl_vec_push(&all->steps, step)))
            time = cl_add_times(time, step.stop - step.start);
    }
    return time;
}

static bool is_in_shared_loop(cl_graph *graph, cl_vertex_slot slot)
{
    while (slot && !cl_vertex_has_role(graph, slot, CL_TRAIT_SHARED_LOOP))
        slot = cl_vertex_at(graph, slot)->parent;
    return slot != 0;
}

static void add_path_times(barriers *all)
{
    cl_graph *graph = all->graph;
    for (size_t i = 0; i < all->steps.count && cl_graph_rest(graph); i++) {
        cl_work_step step = all->steps.items[i];
        cl_vertex_slot slot = cl_graph_slot(graph, step.id);
        uint32_t name = name_at(all, slot);
        size_t names = CL_MAX(all->times.count, (size_t)name + 1);
        if (!cl_graph_allocated(graph, cl_vec_resize(&all->times, names)))
            return;
        name_time *own = &all->times.items[name];
        if (!own->on_path) {
            cl_graph_allocated(graph, cl_vec_push(&all->names, name));
            own->is_in_loop = is_in_shared_loop(graph, slot);
        }
        own->on_path = cl_add_times(own->on_path, step.stop - step.start);
    }
}

static void add_member_time(barriers *all, cl_vertex_slot slot, bool is_last, int64_t time)
{
    uint32_t name = name_at(all, slot);
    if (name >= all->times.count || !all->times.items[name].on_path)
        return;
    int64_t *sum = is_last ? &all->times.items[name].of_last : &all->times.items[name].of_others;
    *sum = CL_MAX(cl_add_times(*sum, time), -4 * CL_MAX_TIME);
}

/* Moves an interval's time in a round from its parent's name to its own. Returns the parent. */
static cl_vertex_slot add_interval(barriers *all, const cl_scope *round, cl_vertex_slot slot,
                                   bool is_last)
{
    cl_vertex vertex = *cl_vertex_at(all->graph, slot);
    int64_t time = cl_scope_overlap(round, vertex.start, vertex.stop);
    add_member_time(all, slot, is_last, time);
    add_member_time(all, vertex.parent, is_last, -time);
    return vertex.parent;
}

static void add_member_times(barriers *all, const cl_member *own, int64_t start, bool is_last)
{
    cl_scope round = {.start = CL_MAX(start, own->since.time), .stop = own->start};
    for (cl_vertex_slot around = own->since.slot; around;)
        around = add_interval(all, &round, around, is_last);
    for (cl_vertex_slot slot = own->since.slot + 1; slot < own->slot && cl_graph_rest(all->graph);
         slot++)
        add_interval(all, &round, slot, is_last);
}

/* A name's surplus is the path's time in it beyond the average member's. What one thread of a team
 * does alone, as in a `single`, is serial work and has none. Returns their sum. */
static double find_surpluses(barriers *all, const cl_excess_row *round)
{
    double total = 0;
    for (size_t i = 0; i < all->names.count; i++) {
        name_time *own = &all->times.items[all->names.items[i]];
        bool is_shared = round->shape == CL_SHAPE_LATE_RANK || own->is_in_loop ||
                         own->of_others > own->on_path / LEAST_PART_SHARED;
        int64_t mean = (own->of_last + own->of_others) / round->part_count;
        own->surplus = is_shared ? CL_MAX(own->on_path - mean, 0) : 0;
        total += (double)own->surplus;
    }
    return total;
}

/* The excess goes to the names in proportion to their surplus. */
static void share_out(barriers *all, cl_excess_row round, int64_t time)
{
    double total = find_surpluses(all, &round);
    double scale = total > (double)time ? (double)time / total : 1;
    for (size_t i = 0; i < all->names.count; i++) {
        int64_t *surplus = &all->times.items[all->names.items[i]].surplus;
        *surplus = *surplus > time / LEAST_PART_CHARGED ? llround((double)*surplus * scale) : 0;
    }
    round.round = ++all->excess->round_count;
    for (size_t i = 0; i < all->steps.count && cl_graph_rest(all->graph); i++) {
        cl_work_step step = all->steps.items[i];
        uint32_t name = name_at(all, cl_graph_slot(all->graph, step.id));
        int64_t *surplus = &all->times.items[name].surplus;
        if (*surplus > 0)
            *surplus -= cl_excess_add(all->excess, round, name, step, *surplus);
    }
}

static cl_excess_row weigh_members(barriers *all, const cl_member *members, size_t count,
                                   const cl_scope *part)
{
    cl_excess_row round = {.shape = CL_SHAPE_LATE_THREAD, .straggler_part_count = 1};
    const cl_load_worker *workers = all->excess->loads->workers.items;
    int64_t total = 0;
    for (const cl_member *own = members; own < members + count; own++) {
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

static void judge_round(void *context, cl_member *members, size_t count)
{
    barriers *all = context;
    cl_vertex_slot last = cl_vertex_at(all->graph, members->last_arrival.slot)->top;
    cl_scope span = {.start = CL_MAX(start_of_round(members, count), all->judged_until),
                     .stop = members->last_arrival.time};
    int64_t on_path = list_steps(all, &span, last);
    if (!on_path)
        return;
    all->judged_until = span.stop;
    cl_excess_row round = weigh_members(all, members, count, &span);
    if (!cl_exceeds_share(on_path, round.even_share))
        return;
    add_path_times(all);
    for (size_t i = 0; i < count; i++)
        add_member_times(all, &members[i], span.start, members[i].top == last);
    if (!all->graph->failed)
        share_out(all, round, on_path - round.even_share);
    for (; all->names.count; all->names.count--)
        all->times.items[*cl_vec_last(&all->names)] = (name_time){0};
}

void cl_find_barrier_excess(cl_excess *excess)
{
    barriers all = {excess, excess->loads->graph, .judged_until = INT64_MIN};
    cl_barriers_visit(excess->loads, judge_round, &all);
    cl_vec_free(&all.steps);
    cl_vec_free(&all.times);
    cl_vec_free(&all.names);
}
