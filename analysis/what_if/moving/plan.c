#include "analysis/what_if/moving/plan.h"

#include "analysis/graph/order.h"

/* A point of the run, as a time after a moment. */
typedef struct {
    uint32_t moment;
    cl_length lag;
} offset;

/* Where a gate is: at a moment of its own, or so much running after the one before it. */
typedef struct {
    int64_t change;
    uint32_t moment;
} anchor;

typedef struct {
    cl_plan *plan;
    cl_graph *graph;
    cl_changes *changes;
    const cl_replay *replay;
    CL_VEC(anchor) anchors; /* by slot */
    cl_map schedules;       /* by the id of a loop's attributes, its schedule plus 1 */
    cl_map lock_places;     /* by the id of a name */
    cl_map part_numbers;    /* by the slot of a part of a loop */
    cl_map loop_counts;     /* by task and name, how many such loops it has reached */
    cl_intern loop_numbers; /* by pool, name and that count */
} planner;

/* Returns 0 on failure. */
static uint32_t add_moment(planner *maker, int64_t recorded, cl_moment_sort sort, uint32_t subject)
{
    cl_plan *plan = maker->plan;
    cl_moment moment = {.recorded = recorded, .subject = subject, .sort = sort};
    bool is_added = cl_graph_allocated(maker->graph, plan->moments.count >= INT32_MAX ||
                                                         cl_vec_push(&plan->moments, moment));
    return is_added ? (uint32_t)plan->moments.count - 1 : 0;
}

static void add_arrow(planner *maker, offset from, uint32_t to, bool is_for_lock)
{
    cl_plan *plan = maker->plan;
    cl_moment *source = &plan->moments.items[from.moment];
    cl_arrow arrow = {from.lag, to, is_for_lock, source->first_arrow};
    if (!cl_graph_allocated(maker->graph,
                            plan->arrows.count >= UINT32_MAX || cl_vec_push(&plan->arrows, arrow)))
        return;
    source->first_arrow = (uint32_t)plan->arrows.count - 1;
}

static offset later_by(offset at, int64_t recorded, int64_t change)
{
    return (offset){at.moment,
                    {at.lag.recorded + recorded, cl_bounded_time(at.lag.change + change)}};
}

/* Where a point would be if no loop had been shared anew since its gate. */
static offset offset_from_gate(planner *maker, cl_point point)
{
    anchor gate = maker->anchors.items[point.slot];
    int64_t since = point.time - maker->plan->moments.items[gate.moment].recorded;
    return later_by((offset){gate.moment, {since, gate.change}}, 0,
                    cl_change_of_running(maker->changes, point).likely);
}

/* `inside` is the last slot in the part. */
static uint32_t end_of_part(planner *maker, uint32_t number, cl_vertex_slot inside)
{
    cl_loops *loops = &maker->plan->loops;
    cl_loop_part *part = &loops->parts.items[number];
    if (!part->end) {
        int64_t stop = cl_vertex_at(maker->graph, part->slot)->stop;
        part->end = add_moment(maker, stop, CL_MOMENT_END_LOOP, number);
        add_arrow(maker, offset_from_gate(maker, (cl_point){stop, inside}), part->end, false);
        add_arrow(maker, (offset){loops->loops.items[part->loop].moment, CL_NO_LAG}, part->end,
                  false);
    }
    return part->end;
}

/* A loop's end is no gate, but what follows it moves with it. */
static offset offset_of(planner *maker, cl_point point)
{
    uint32_t ended = 0;
    for (cl_vertex_slot slot = point.slot; slot && maker->part_numbers.count && !ended;) {
        const cl_vertex *vertex = cl_vertex_at(maker->graph, slot);
        if (vertex->stop > point.time)
            break;
        ended = cl_map_get(&maker->part_numbers, slot);
        slot = vertex->parent;
    }
    if (!ended)
        return offset_from_gate(maker, point);
    uint32_t moment = end_of_part(maker, ended, point.slot);
    cl_point end = {maker->plan->moments.items[moment].recorded, point.slot};
    int64_t change = cl_change_of_running(maker->changes, point).likely -
                     cl_change_of_running(maker->changes, end).likely;
    return later_by((offset){.moment = moment}, point.time - end.time, change);
}

static uint32_t add_moment_at(planner *maker, cl_point point, cl_moment_sort sort, uint32_t subject)
{
    offset at = offset_of(maker, point);
    uint32_t moment = add_moment(maker, point.time, sort, subject);
    add_arrow(maker, at, moment, false);
    return moment;
}

static cl_loop_schedule schedule_of(cl_graph *graph, cl_map *known, cl_vertex_slot slot)
{
    if (!cl_vertex_has_role(graph, slot, CL_TRAIT_SHARED_LOOP))
        return CL_LOOP_FIXED;
    const cl_vertex *vertex = cl_vertex_at(graph, slot);
    uint64_t key = (uint64_t)cl_id(cl_id_node(vertex->id), vertex->attributes);
    uint32_t stored = cl_map_get(known, key);
    if (!stored) {
        stored = cl_loop_schedule_of(graph, slot) + 1;
        cl_graph_allocated(graph, cl_map_put(known, key, stored));
    }
    return stored - 1;
}

/* Every thread of a team reaches the same loops in the same order. Returns 0 on failure. */
static uint32_t loop_of(planner *maker, const cl_vertex *part, cl_loop_schedule schedule)
{
    cl_plan *plan = maker->plan;
    uint32_t task = cl_seating_task_of(&plan->seating, part->top);
    uint64_t counter = (uint64_t)task << 32 | part->name;
    uint32_t key[] = {plan->seating.seats.items[plan->seating.homes.items[task]], part->name,
                      cl_map_get(&maker->loop_counts, counter) + 1};
    uint32_t number = cl_intern_add(&maker->loop_numbers, key, sizeof key);
    if (!cl_graph_allocated(maker->graph,
                            !number || cl_map_put(&maker->loop_counts, counter, key[2])))
        return 0;
    if (number == plan->loops.loops.count) {
        cl_loop loop = {schedule,
                        .moment = add_moment(maker, part->start, CL_MOMENT_SHARE_LOOP, number)};
        cl_graph_allocated(maker->graph, cl_vec_push(&plan->loops.loops, loop));
    }
    return maker->graph->failed ? 0 : number;
}

static void add_loop_part(planner *maker, cl_vertex_slot slot, const cl_vertex *vertex,
                          cl_loop_schedule schedule)
{
    cl_loops *loops = &maker->plan->loops;
    uint32_t start = add_moment_at(maker, (cl_point){vertex->start, slot}, CL_MOMENT_PLAIN, 0);
    uint32_t loop = loop_of(maker, vertex, schedule);
    uint32_t number = (uint32_t)loops->parts.count;
    cl_loop_part part = {slot, loop, loops->loops.items[loop].first_part, .start = start};
    if (!cl_graph_allocated(maker->graph, cl_vec_push(&loops->parts, part) ||
                                              cl_map_put(&maker->part_numbers, slot, number)))
        return;
    loops->loops.items[loop].first_part = number;
    add_arrow(maker, (offset){.moment = start}, loops->loops.items[loop].moment, false);
}

uint32_t cl_plan_lock(cl_plan *plan, uint32_t place)
{
    uint32_t *same = plan->locks.items;
    while (same[place] != place)
        place = same[place] = same[same[place]];
    return place;
}

/* The place in the code of an interval that holds a lock. It is 0 for any other. */
static uint32_t lock_place(planner *maker, cl_vertex_slot slot)
{
    if (!cl_vertex_has_role(maker->graph, slot, CL_TRAIT_LOCK))
        return 0;
    const cl_vertex *holder = cl_vertex_at(maker->graph, slot);
    uint64_t name = (uint64_t)cl_id(cl_id_node(holder->id), holder->name);
    uint32_t place = cl_map_get(&maker->lock_places, name);
    if (place)
        return place;
    place = (uint32_t)maker->plan->locks.count;
    int status =
        cl_vec_push(&maker->plan->locks, place) || cl_map_put(&maker->lock_places, name, place);
    return cl_graph_allocated(maker->graph, status) ? place : 0;
}

/* Whether a link hands a lock to the interval after a wait. If so, it notes that both take one
 * lock. */
static bool note_handover(planner *maker, cl_vertex_slot wait, const cl_link *link)
{
    cl_graph *graph = maker->graph;
    const cl_vertex *blocked = cl_vertex_at(graph, wait);
    if (blocked->kind != CL_KIND_BLOCKED || link->sort != CL_LINK_PRECONDITION ||
        cl_vertex_at(graph, wait + 1)->start != blocked->stop)
        return false;
    uint32_t taker = lock_place(maker, wait + 1);
    uint32_t giver = taker ? lock_place(maker, cl_point_interval(graph, link->from)) : 0;
    if (giver) {
        uint32_t lock = cl_plan_lock(maker->plan, giver);
        maker->plan->locks.items[cl_plan_lock(maker->plan, taker)] = lock;
    }
    return taker != 0;
}

/* Lets go of the locks whose intervals end after the gate of `slot`, and before the next. */
static void add_unlocks(planner *maker, cl_vertex_slot slot)
{
    cl_graph *graph = maker->graph;
    cl_vertex_slot goes_on = cl_vertex_at(graph, slot + 1)->parent;
    for (cl_vertex_slot ended = slot; ended > goes_on; ended = cl_vertex_at(graph, ended)->parent) {
        uint32_t place = lock_place(maker, ended);
        if (place)
            add_moment_at(maker, (cl_point){cl_vertex_at(graph, ended)->stop, slot},
                          CL_MOMENT_UNLOCK, place);
    }
}

/* A wait may be logged as blocked and then as ready. Its task lends its seat once for both. */
static bool are_one_wait(cl_graph *graph, cl_vertex_slot first)
{
    const cl_vertex *blocked = cl_vertex_at(graph, first);
    const cl_vertex *ready = cl_vertex_at(graph, first + 1);
    return blocked->kind == CL_KIND_BLOCKED && ready->kind == CL_KIND_READY &&
           blocked->stop == ready->start;
}

/* The moment of a gate, with no arrows yet. */
static uint32_t add_gate_moment(planner *maker, cl_vertex_slot slot, const cl_gate *gate)
{
    cl_seating *seating = &maker->plan->seating;
    const cl_vertex *vertex = &gate->vertex;
    uint32_t task = vertex->parent ? 0 : cl_seating_admit(seating, slot);
    if (task)
        return add_moment(maker, gate->time, CL_MOMENT_START, task);
    if (!vertex->parent || !cl_kind_is_wait(vertex->kind) || !cl_seating_is_lent(seating, slot))
        return add_moment(maker, gate->time, CL_MOMENT_PLAIN, 0);
    task = cl_seating_task_of(seating, vertex->top);
    if (!are_one_wait(maker->graph, slot - 1))
        add_moment_at(maker, (cl_point){vertex->start, slot - 1}, CL_MOMENT_RELEASE, task);
    bool goes_on_waiting = are_one_wait(maker->graph, slot);
    return add_moment(maker, gate->time, goes_on_waiting ? CL_MOMENT_PLAIN : CL_MOMENT_RESUME,
                      task);
}

/* What waits for a seat follows the work before it only if that is the runtime's and held it up, or
 * if the logs do not say what else it waited for. */
static bool keeps_processor_link(planner *maker, cl_vertex_slot slot, const cl_gate *gate,
                                 cl_moment_sort sort)
{
    if (sort == CL_MOMENT_PLAIN || (gate->uncertain && maker->plan->seating.of_processors))
        return !maker->replay->goes_first.items[slot];
    const cl_vertex *previous = cl_vertex_at(maker->graph, gate->vertex.previous);
    return cl_vertex_at(maker->graph, previous->top)->in_runtime && cl_gate_is_contended(gate);
}

static void add_links(planner *maker, cl_vertex_slot slot, const cl_gate *gate, uint32_t moment)
{
    cl_changes *changes = maker->changes;
    cl_moment_sort sort = maker->plan->moments.items[moment].sort;
    const cl_link *processor = cl_gate_processor_link(gate);
    int64_t queued = cl_gate_is_contended(gate) ? processor->arrival - gate->ready : 0;
    cl_gap until_ready = cl_gap_until_ready(changes, gate);
    cl_length noticing = {0, cl_change_of_gap(changes, slot, until_ready).likely};
    cl_length opening = {gate->time - gate->ready - queued,
                         cl_change_of_gap(changes, slot, cl_gap_until_open(changes, gate)).likely};
    if (maker->replay->goes_first.items[slot])
        opening.recorded += queued;
    /* A thread looks for other work only while its own wait is not over, so it claims its seat as
     * soon as the last cause has come. */
    if (sort == CL_MOMENT_RESUME && !maker->plan->seating.of_processors) {
        int64_t latency = until_ready.stop - until_ready.start;
        opening = (cl_length){opening.recorded + latency, opening.change + noticing.change};
        noticing = (cl_length){.recorded = -latency};
    }
    maker->plan->moments.items[moment].opening = opening;

    bool has_arrow = false;
    for (size_t i = 0; i < gate->links.count; i++) {
        const cl_link *link = &gate->links.items[i];
        if (link == processor && !keeps_processor_link(maker, slot, gate, sort))
            continue;
        int64_t lag = gate->ready + queued - link->slack - link->from.time;
        offset from = later_by(offset_of(maker, link->from), lag, 0);
        if (link != processor) {
            cl_gap transit = cl_gap_in_transit(changes, gate, link);
            from = later_by(from, noticing.recorded,
                            noticing.change + cl_change_of_gap(changes, slot, transit).likely);
        }
        add_arrow(maker, from, moment, note_handover(maker, slot, link));
        has_arrow = true;
    }
    if (!has_arrow)
        add_arrow(maker, (offset){0, {.recorded = gate->ready}}, moment, false);
}

static void plan_gate(void *context, cl_vertex_slot slot, const cl_gate *gate)
{
    planner *maker = context;
    const cl_vertex *vertex = &gate->vertex;
    if (maker->graph->failed)
        return;
    uint32_t place = vertex->parent ? lock_place(maker, slot) : 0;
    if (place) {
        uint32_t moment = add_moment_at(maker, gate->links.items[0].from, CL_MOMENT_LOCK, place);
        maker->anchors.items[slot] = (anchor){.moment = moment};
    } else if (vertex->parent && !cl_kind_is_wait(vertex->kind) && gate->links.count == 1) {
        offset at = offset_of(maker, gate->links.items[0].from);
        maker->anchors.items[slot] = (anchor){at.lag.change, at.moment};
    } else {
        uint32_t moment = add_gate_moment(maker, slot, gate);
        add_links(maker, slot, gate, moment);
        maker->anchors.items[slot] = (anchor){.moment = moment};
    }
    cl_loop_schedule schedule = schedule_of(maker->graph, &maker->schedules, slot);
    if (schedule != CL_LOOP_FIXED)
        add_loop_part(maker, slot, vertex, schedule);
    if (maker->plan->locks.count > 1)
        add_unlocks(maker, slot);

    if (cl_vertex_at(maker->graph, slot + 1)->parent ||
        !cl_seating_moves(&maker->plan->seating, vertex->top))
        return;
    cl_point end = {cl_vertex_at(maker->graph, vertex->top)->stop, slot};
    add_moment_at(maker, end, CL_MOMENT_RELEASE,
                  cl_seating_task_of(&maker->plan->seating, vertex->top));
}

static cl_plan_end end_at(planner *maker, cl_point point)
{
    offset at = offset_of(maker, point);
    return (cl_plan_end){at.lag, at.moment, cl_vertex_at(maker->graph, point.slot)->top};
}

static void plan_end(void *context, cl_point end)
{
    planner *maker = context;
    cl_plan_end goal = end_at(maker, end);
    cl_graph_allocated(maker->graph, cl_vec_push(&maker->plan->ends, goal));
}

bool cl_run_has_moving_work(cl_graph *graph)
{
    if (!cl_traits_get(&graph->profile->traits, CL_TRAIT_MOVABLE) &&
        !cl_traits_get(&graph->profile->traits, CL_TRAIT_SHARED_LOOP))
        return false;
    cl_map schedules = {0};
    bool is_found = false;
    for (cl_vertex_slot slot = 1; slot < graph->slot_count && !is_found && cl_graph_rest(graph);
         slot++)
        is_found = (!cl_vertex_at(graph, slot)->parent &&
                    cl_vertex_has_role(graph, slot, CL_TRAIT_MOVABLE)) ||
                   cl_vertex_has_role(graph, slot, CL_TRAIT_LOCK) ||
                   schedule_of(graph, &schedules, slot) != CL_LOOP_FIXED;
    cl_map_free(&schedules);
    return is_found;
}

void cl_plan_make(cl_plan *plan, const cl_replay *replay, cl_gate *gate)
{
    cl_changes *changes = replay->changes;
    cl_graph *graph = changes->graph;
    *plan = (cl_plan){0};
    planner maker = {.plan = plan, .graph = graph, .changes = changes, .replay = replay};
    cl_seating_init(&plan->seating, graph);
    int status = cl_vec_resize(&plan->moments, 1) || cl_vec_resize(&plan->arrows, 1) ||
                 cl_vec_resize(&plan->loops.loops, 1) || cl_vec_resize(&plan->loops.parts, 1) ||
                 cl_vec_resize(&plan->locks, 1) || cl_vec_resize(&maker.anchors, graph->slot_count);
    if (cl_graph_allocated(graph, status))
        cl_visit_in_order(gate,
                          (cl_order_visitor){plan_gate, plan_end, &maker, replay->chosen_end});
    for (size_t i = 0; i < CL_MARKS && !graph->failed; i++) {
        if (replay->marks[i].point.slot)
            plan->marks[i] = end_at(&maker, replay->marks[i].point);
    }
    for (size_t i = 1; i < plan->loops.loops.count && !graph->failed; i++)
        cl_loop_measure(&plan->loops, &plan->loops.loops.items[i], changes);
    cl_vec_free(&maker.anchors);
    cl_map_free(&maker.schedules);
    cl_map_free(&maker.lock_places);
    cl_map_free(&maker.part_numbers);
    cl_map_free(&maker.loop_counts);
    cl_intern_free(&maker.loop_numbers);
}

void cl_plan_free(cl_plan *plan)
{
    cl_vec_free(&plan->moments);
    cl_vec_free(&plan->arrows);
    cl_vec_free(&plan->loops.loops);
    cl_vec_free(&plan->loops.parts);
    cl_vec_free(&plan->ends);
    cl_vec_free(&plan->locks);
    cl_seating_free(&plan->seating);
}
