#include "analysis/what_if/moving/schedule.h"

#include "base/heap.h"

/* The heaps hold moments by their recorded time. One that has happened is dropped when it is met.
 */
typedef struct {
    cl_pairs resumers;
    cl_pairs own_starters;
    uint32_t next_listed; /* in its pool's list of seats that may be free */
    bool is_listed;
    bool is_free;
} seat_state;

typedef struct {
    cl_pairs starters;
    uint32_t first_listed;
} pool_state;

typedef struct {
    cl_pairs askers; /* by when they asked */
    bool is_held;
} lock_state;

typedef struct {
    int64_t time; /* when it is ready, as far as is known; then when it happened */
    uint32_t needs;
    bool has_happened;
} moment_state;

typedef struct {
    cl_plan *plan;
    cl_graph *graph;
    cl_policy policy;
    bool is_changed;
    CL_VEC(moment_state) moments;
    CL_VEC(seat_state) seats;
    CL_VEC(pool_state) pools;
    CL_VEC(lock_state) locks;
    CL_VEC(uint32_t) task_seats;
    CL_VEC(uint32_t) unblocked; /* moments that need no other, and have not been looked at */
    /* A heap of the moments that take or free a seat or a lock. Its key is twice their time, plus 1
     * for those that free one: all that is ready by then must be queued before the seat chooses. */
    cl_pairs agenda;
    cl_pairs scratch;
} play;

static void push(play *game, cl_pairs *heap, int64_t key, uint32_t moment)
{
    cl_graph_allocated(game->graph, cl_heap_push(heap, (cl_pair){key, moment}));
}

/* 0 if none is left. */
static uint32_t pop_waiting(const play *game, cl_pairs *heap)
{
    while (heap->count) {
        uint32_t moment = (uint32_t)cl_heap_pop(heap).value;
        if (!game->moments.items[moment].has_happened)
            return moment;
    }
    return 0;
}

/* Lets a moment happen, once it has had all that it needs since `time`. */
static void happen(play *game, uint32_t number, int64_t time)
{
    const cl_plan *plan = game->plan;
    const cl_moment *moment = &plan->moments.items[number];
    time = cl_bounded_time(time + cl_length_of(moment->opening, game->is_changed));
    game->moments.items[number] = (moment_state){time, .has_happened = true};
    for (uint32_t at = moment->first_arrow; at; at = plan->arrows.items[at].next) {
        const cl_arrow *arrow = &plan->arrows.items[at];
        moment_state *effect = &game->moments.items[arrow->to];
        if (effect->has_happened ||
            (arrow->is_for_lock && game->policy.locking != CL_LOCKS_AS_RECORDED))
            continue;
        int64_t arrival = cl_bounded_time(time + cl_length_of(arrow->lag, game->is_changed));
        effect->time = CL_MAX(effect->time, arrival);
        if (!--effect->needs)
            cl_graph_allocated(game->graph, cl_vec_push(&game->unblocked, arrow->to));
    }
}

static void give_seat(play *game, uint32_t seat, uint32_t moment, int64_t time)
{
    game->seats.items[seat].is_free = false;
    game->task_seats.items[game->plan->moments.items[moment].subject] = seat;
    happen(game, moment, CL_MAX(time, game->moments.items[moment].time));
}

static pool_state *pool_of(const play *game, uint32_t seat)
{
    return &game->pools.items[game->plan->seating.seats.items[seat]];
}

/* 0 if the pool has none. */
static uint32_t find_free_seat(play *game, pool_state *pool)
{
    while (pool->first_listed && !game->seats.items[pool->first_listed].is_free) {
        seat_state *taken = &game->seats.items[pool->first_listed];
        taken->is_listed = false;
        pool->first_listed = taken->next_listed;
    }
    return pool->first_listed;
}

static void ask_for_seat(play *game, uint32_t number, int64_t time)
{
    const cl_moment *moment = &game->plan->moments.items[number];
    cl_taking taking = game->policy.taking;
    uint32_t seat = game->task_seats.items[moment->subject];
    seat_state *own = &game->seats.items[seat];
    pool_state *pool = pool_of(game, seat);
    bool may_move = moment->sort == CL_MOMENT_START && taking != CL_TAKES_OWN;
    if (!own->is_free)
        seat = may_move ? find_free_seat(game, pool) : 0;
    if (seat) {
        give_seat(game, seat, number, time);
        return;
    }
    if (moment->sort == CL_MOMENT_RESUME)
        push(game, &own->resumers, moment->recorded, number);
    else if (taking != CL_TAKES_EARLIEST)
        push(game, &own->own_starters, moment->recorded, number);
    if (may_move)
        push(game, &pool->starters,
             taking == CL_TAKES_EARLIEST ? moment->recorded : -moment->recorded, number);
}

static void free_seat(play *game, uint32_t number, int64_t time)
{
    seat_state *seat = &game->seats.items[number];
    pool_state *pool = pool_of(game, number);
    cl_pairs *queues[] = {&seat->resumers, &seat->own_starters, &pool->starters};
    for (size_t i = 0; i < CL_COUNT(queues); i++) {
        uint32_t moment = pop_waiting(game, queues[i]);
        if (moment) {
            give_seat(game, number, moment, time);
            return;
        }
    }
    seat->is_free = true;
    if (!seat->is_listed) {
        seat->is_listed = true;
        seat->next_listed = pool->first_listed;
        pool->first_listed = number;
    }
}

static lock_state *lock_of(const play *game, uint32_t moment)
{
    return &game->locks.items[cl_plan_lock(game->plan, game->plan->moments.items[moment].subject)];
}

static void ask_for_lock(play *game, uint32_t moment, int64_t time)
{
    lock_state *lock = lock_of(game, moment);
    if (lock->is_held) {
        push(game, &lock->askers, time, moment);
        return;
    }
    lock->is_held = true;
    happen(game, moment, time);
}

static void free_lock(play *game, uint32_t moment, int64_t time)
{
    lock_state *lock = lock_of(game, moment);
    uint32_t next = pop_waiting(game, &lock->askers);
    lock->is_held = next != 0;
    if (next)
        happen(game, next, CL_MAX(time, game->moments.items[next].time));
}

static bool is_shared(const play *game, const cl_loop *loop)
{
    if (loop->schedule == CL_LOOP_UNKNOWN)
        return game->policy.sharing == CL_SHARES_ALL_LOOPS;
    return game->policy.sharing != CL_SHARES_NO_LOOPS;
}

/* Whether a moment has to wait for a seat or a lock, and whether it frees one. */
static bool asks(const play *game, cl_moment_sort sort)
{
    return sort == CL_MOMENT_START || sort == CL_MOMENT_RESUME ||
           (sort == CL_MOMENT_LOCK && game->policy.locking == CL_LOCKS_AS_ASKED);
}

static bool frees(const play *game, cl_moment_sort sort)
{
    return sort == CL_MOMENT_RELEASE ||
           (sort == CL_MOMENT_UNLOCK && game->policy.locking == CL_LOCKS_AS_ASKED);
}

static void share_loop(play *game, const cl_loop *loop)
{
    cl_loops *loops = &game->plan->loops;
    for (uint32_t at = loop->first_part; at; at = loops->parts.items[at].next)
        loops->parts.items[at].reached_at = game->moments.items[loops->parts.items[at].start].time;
    cl_graph_allocated(game->graph, cl_loop_share(loops, loop, game->is_changed, &game->scratch));
}

/* Takes up a moment whose causes have all come. */
static void take_up(play *game, uint32_t number)
{
    const cl_moment *moment = &game->plan->moments.items[number];
    const cl_loops *loops = &game->plan->loops;
    int64_t time = game->moments.items[number].time;
    if (asks(game, moment->sort)) {
        push(game, &game->agenda, 2 * time, number);
        return;
    }
    if (frees(game, moment->sort)) {
        push(game, &game->agenda, 2 * time + 1, number);
    } else if (moment->sort == CL_MOMENT_SHARE_LOOP) {
        share_loop(game, &loops->loops.items[moment->subject]);
    } else if (moment->sort == CL_MOMENT_END_LOOP) {
        const cl_loop_part *part = &loops->parts.items[moment->subject];
        if (is_shared(game, &loops->loops.items[part->loop]))
            time = part->finished_at;
    }
    happen(game, number, time);
}

static void play_until_idle(play *game)
{
    while ((game->unblocked.count || game->agenda.count) && cl_graph_rest(game->graph)) {
        if (game->unblocked.count) {
            take_up(game, game->unblocked.items[--game->unblocked.count]);
            continue;
        }
        uint32_t number = (uint32_t)cl_heap_pop(&game->agenda).value;
        const cl_moment *moment = &game->plan->moments.items[number];
        int64_t time = game->moments.items[number].time;
        if (moment->sort == CL_MOMENT_RELEASE)
            free_seat(game, game->task_seats.items[moment->subject], time);
        else if (moment->sort == CL_MOMENT_UNLOCK)
            free_lock(game, number, time);
        else if (moment->sort == CL_MOMENT_LOCK)
            ask_for_lock(game, number, time);
        else
            ask_for_seat(game, number, time);
    }
}

static bool set_up(play *game)
{
    const cl_plan *plan = game->plan;
    const cl_seating *seating = &plan->seating;
    int status = cl_vec_resize(&game->moments, plan->moments.count) ||
                 cl_vec_resize(&game->seats, seating->seats.count) ||
                 cl_vec_resize(&game->pools, (size_t)cl_intern_count(&seating->pools) + 1) ||
                 cl_vec_resize(&game->locks, plan->locks.count) ||
                 cl_vec_resize(&game->task_seats, seating->homes.count);
    if (!cl_graph_allocated(game->graph, status))
        return false;
    for (size_t i = 0; i < plan->moments.count; i++)
        game->moments.items[i] = (moment_state){i ? -4 * CL_MAX_TIME : 0, .needs = 0};
    for (size_t i = 1; i < plan->arrows.count; i++) {
        const cl_arrow *arrow = &plan->arrows.items[i];
        game->moments.items[arrow->to].needs +=
            !arrow->is_for_lock || game->policy.locking == CL_LOCKS_AS_RECORDED;
    }
    for (size_t task = 0; task < seating->homes.count; task++)
        game->task_seats.items[task] = seating->homes.items[task];
    /* A processor starts out free, but a thread begins with work of its own. */
    for (uint32_t seat = 1; seat < seating->seats.count && seating->of_processors; seat++)
        free_seat(game, seat, 0);
    return true;
}

static void clear_up(play *game)
{
    for (size_t i = 0; i < game->seats.count; i++) {
        cl_vec_free(&game->seats.items[i].resumers);
        cl_vec_free(&game->seats.items[i].own_starters);
    }
    for (size_t i = 0; i < game->pools.count; i++)
        cl_vec_free(&game->pools.items[i].starters);
    for (size_t i = 0; i < game->locks.count; i++)
        cl_vec_free(&game->locks.items[i].askers);
    cl_vec_free(&game->locks);
    cl_vec_free(&game->moments);
    cl_vec_free(&game->seats);
    cl_vec_free(&game->pools);
    cl_vec_free(&game->task_seats);
    cl_vec_free(&game->unblocked);
    cl_vec_free(&game->agenda);
    cl_vec_free(&game->scratch);
}

static int64_t time_of(const play *game, const cl_plan_end *end)
{
    return cl_bounded_time(game->moments.items[end->after].time +
                           cl_length_of(end->lag, game->is_changed));
}

cl_finish cl_plan_play(cl_plan *plan, cl_policy policy, bool is_changed)
{
    assert(plan->ends.count);
    play game = {plan, plan->seating.graph, policy, .is_changed = is_changed};
    cl_finish finish = {0};
    bool is_set_up = set_up(&game);
    /* Moment 0 sets all the others going. But moved work can hold the very seat that what it waits
     * for needs. Moments come after their causes, so the first that is stuck goes on without one.
     */
    for (uint32_t number = 0; is_set_up && number < plan->moments.count && !game.graph->failed;
         number++) {
        const cl_moment *moment = &plan->moments.items[number];
        if (game.moments.items[number].has_happened)
            continue;
        if (asks(&game, moment->sort))
            happen(&game, number, game.moments.items[number].time);
        else
            take_up(&game, number);
        play_until_idle(&game);
    }
    for (size_t i = 0; i < plan->ends.count && !game.graph->failed; i++) {
        int64_t time = time_of(&game, &plan->ends.items[i]);
        if (!i || time > finish.time)
            finish = (cl_finish){time, .top = plan->ends.items[i].top};
    }
    for (size_t i = 0; i < CL_MARKS && !game.graph->failed; i++)
        finish.marks[i] = time_of(&game, &plan->marks[i]);
    clear_up(&game);
    return finish;
}
