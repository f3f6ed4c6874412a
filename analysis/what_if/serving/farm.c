#include "analysis/what_if/serving/farm.h"

#include <stdlib.h>

#include "base/heap.h"

enum {
    AGREEMENT_PARTS = 20, /* two plays agree if they differ by under this part of the farm's time */
    LAST_JOB_PARTS = 8,
};

/* No log says which of these a program does. */
typedef enum {
    KEPT,    /* each worker does the jobs that it did, at its own pace */
    BY_RANK, /* a job goes to the first to ask, and takes as long as that worker's jobs do */
    BY_JOB,  /* the same, but it takes as long on any worker */
} sharing;

enum { RECORDED, PREDICTED, VERSIONS };

/* A request that was answered, or a worker's last. Any other is a part of the next job. */
typedef struct {
    size_t request;
    size_t next;               /* the worker's next turn; or 0, if this one gave it no job */
    int64_t service[VERSIONS]; /* the master's time on it */
    int64_t absence[VERSIONS]; /* from its taking until the worker's next request */
} turn;

typedef struct {
    size_t first; /* these three are turns */
    size_t last;
    size_t own; /* that it takes after next, in a play */
    int64_t arrived[VERSIONS];
} worker;

typedef struct {
    cl_graph *graph;
    const cl_replay *replay;
    const cl_request *requests;
    size_t count;
    CL_VEC(turn) turns;
    CL_VEC(worker) workers;
    int64_t start[VERSIONS];
    cl_pairs asking; /* a heap of (time, worker) */
} farm;

static cl_request_times times_of(const farm *all, int version, size_t request)
{
    return cl_request_times_of(all->graph, version == PREDICTED ? all->replay : NULL,
                               &all->requests[request]);
}

static void list_turns(farm *all)
{
    cl_map lasts = {0};  /* by sender, its last request, plus 1 */
    cl_map places = {0}; /* by sender, its place among the workers, plus 1 */
    int status = 0;
    for (size_t i = 0; i < all->count; i++)
        status |= cl_map_put(&lasts, (uint64_t)all->requests[i].sender, (uint32_t)i + 1);
    for (size_t i = 0; i < all->count && !status; i++) {
        uint64_t sender = (uint64_t)all->requests[i].sender;
        if (!all->requests[i].answer && cl_map_get(&lasts, sender) != i + 1)
            continue;
        size_t number = all->turns.count;
        uint32_t place = cl_map_get(&places, sender);
        status = cl_vec_push(&all->turns, (turn){.request = i});
        if (place) {
            worker *own = &all->workers.items[place - 1];
            own->last = all->turns.items[own->last].next = number;
        } else {
            status = status || cl_vec_push(&all->workers, (worker){number, .last = number}) ||
                     cl_map_put(&places, sender, (uint32_t)all->workers.count);
        }
    }
    cl_graph_allocated(all->graph, status);
    cl_map_free(&lasts);
    cl_map_free(&places);
}

static void time_turn(farm *all, int version, size_t number)
{
    turn *own = &all->turns.items[number];
    size_t end = number + 1 < all->turns.count ? own[1].request : own->request;
    for (size_t i = own->request; i < end; i++) {
        int64_t between = times_of(all, version, i + 1).awaited - times_of(all, version, i).taken;
        own->service[version] = cl_bounded_time(own->service[version] + CL_MAX(between, 0));
    }
    if (!own->next)
        return;
    int64_t back = times_of(all, version, all->turns.items[own->next].request).arrived;
    own->absence[version] =
        cl_bounded_time(CL_MAX(back - times_of(all, version, own->request).taken, 0));
}

static void time_turns(farm *all, int version)
{
    all->start[version] = times_of(all, version, 0).awaited;
    for (size_t i = 0; i < all->turns.count && cl_graph_rest(all->graph); i++)
        time_turn(all, version, i);
    for (worker *own = all->workers.items; own < all->workers.items + all->workers.count; own++)
        own->arrived[version] =
            times_of(all, version, all->turns.items[own->first].request).arrived;
}

/* The turn that a worker's request is like. `shared` is where the next job is sought. */
static const turn *take_turn(farm *all, sharing how, worker *asker, size_t *shared)
{
    const turn *turns = all->turns.items;
    while (*shared < all->turns.count && !turns[*shared].next)
        (*shared)++;
    if (how != KEPT && *shared == all->turns.count)
        return &turns[asker->last];
    const turn *job = how == KEPT ? NULL : &turns[(*shared)++];
    if (how == BY_JOB || (job && asker->first == asker->last))
        return job;
    const turn *own = &turns[job && asker->own == asker->last ? asker->first : asker->own];
    asker->own = own->next;
    return own;
}

/* When the master takes the last request. */
static int64_t play(farm *all, sharing how, int version)
{
    for (size_t i = 0; i < all->workers.count; i++) {
        worker *own = &all->workers.items[i];
        own->own = own->first;
        cl_graph_allocated(
            all->graph, cl_heap_push(&all->asking, (cl_pair){own->arrived[version], (int64_t)i}));
    }
    int64_t taken = 0;
    int64_t free_at = all->start[version];
    for (size_t shared = 0; all->asking.count;) {
        cl_pair first = all->asking.items[0];
        const turn *own = take_turn(all, how, &all->workers.items[first.value], &shared);
        taken = CL_MAX(free_at, first.key);
        free_at = cl_bounded_time(taken + own->service[version]);
        if (own->next)
            cl_heap_replace(&all->asking,
                            (cl_pair){cl_bounded_time(taken + own->absence[version]), first.value});
        else
            cl_heap_pop(&all->asking);
    }
    return taken;
}

static int64_t delay_if(farm *all, sharing how)
{
    return cl_bounded_time(play(all, how, PREDICTED) - play(all, how, RECORDED));
}

static bool are_certain(const farm *all)
{
    bool are = true;
    for (size_t i = 0; i < all->count; i++)
        are &= all->requests[i].is_certain;
    return are;
}

static cl_estimate estimate_delay(farm *all)
{
    int64_t kept = delay_if(all, KEPT);

    /* If sharing the jobs would have ended the recorded run sooner, they were not shared. */
    int64_t recorded_end = play(all, KEPT, RECORDED);
    if (recorded_end - play(all, BY_RANK, RECORDED) >
        (recorded_end - all->start[RECORDED]) / AGREEMENT_PARTS)
        return (cl_estimate){kept, kept, kept};
    int64_t by_rank = delay_if(all, BY_RANK);
    int64_t by_job = delay_if(all, BY_JOB);

    /* Which worker gets the last job is a matter of luck. */
    int64_t luck = llabs(by_rank - kept) / LAST_JOB_PARTS;
    return (cl_estimate){CL_MIN(CL_MIN(kept, by_job), by_rank - luck),
                         are_certain(all) ? by_rank : kept,
                         CL_MAX(CL_MAX(kept, by_job), by_rank + luck)};
}

bool cl_farm_delay(const cl_replay *replay, const cl_request *requests, size_t count,
                   cl_estimate *delay)
{
    farm all = {replay->changes->graph, replay, requests, .count = count};
    list_turns(&all);
    bool is_farm =
        !all.graph->failed && all.workers.count > 1 && all.turns.count >= 2 * all.workers.count;
    if (is_farm) {
        time_turns(&all, RECORDED);
        time_turns(&all, PREDICTED);
        *delay = estimate_delay(&all);
    }
    cl_vec_free(&all.turns);
    cl_vec_free(&all.workers);
    cl_vec_free(&all.asking);
    return is_farm;
}
