/* Finds, in the other logs, the items and events that each log only refers to. */
#include <stdlib.h>

#include "importer/builder/steps.h"

/* Several logs may define one id. The lowest rank wins, and of equal ones the lowest node; but all
 * arrivals at a barrier count. */
typedef enum { RANK_ITEM, RANK_FOLDED, RANK_EVENT, RANK_BARRIER } rank;

/* An edge that whatever waits for an id should get. */
typedef struct {
    int64_t request; /* the position of the first request for the id */
    int64_t from;
    int64_t at;
    cl_edge_kind kind;
    rank rank;
} answer;

typedef CL_VEC(answer) answers;

typedef struct {
    cl_build *build;
    cl_pairs
        requests; /* (the id asked for, cl_id(the asker's position, the place in its `wanted`)) */
    answers *by_node;
} linking;

static int answer_key(const cl_node_build *node, cl_key key, size_t request, answers *out)
{
    const cl_part *part = &node->part;
    cl_edge edges[CL_MAX_FOLDED];
    size_t count = 0;
    rank found = RANK_BARRIER;
    uint32_t wanted = cl_part_slot(part, key, CL_SLOT_WANTED);
    if (!wanted) {
        uint32_t event = cl_part_slot(part, key, CL_SLOT_EVENT);
        count = cl_fold_event(node, key, CL_EDGE_PRECONDITION, edges);
        found = !event ? RANK_ITEM : part->events.items[event].index ? RANK_EVENT : RANK_FOLDED;
    } else if (node->wanted.items[wanted - 1].arrivals) {
        int64_t arrivals = cl_id(part->node, node->wanted.items[wanted - 1].arrivals);
        edges[count++] = (cl_edge){arrivals, 0, CL_NO_TIME, CL_EDGE_PRECONDITION};
    }
    for (size_t i = 0; i < count; i++) {
        answer given = {(int64_t)request, edges[i].from, edges[i].at, edges[i].kind, found};
        if (cl_vec_push(out, given))
            return -1;
    }
    return 0;
}

static int answer_block(linking *link, size_t position, size_t block, cl_error *error)
{
    cl_node_build *node = &link->build->nodes[position];
    cl_part *part = &node->part;
    const cl_pair *requests = link->requests.items;
    uint64_t block_id = part->blocks.items[block];
    int64_t first_id = (int64_t)(block_id << CL_BLOCK_SHIFT);
    size_t first = cl_pairs_lower_bound(requests, link->requests.count, first_id);
    for (size_t at = first; at < link->requests.count; at++) {
        uint64_t id = (uint64_t)requests[at].key;
        if (id >> CL_BLOCK_SHIFT != block_id)
            break;
        if (at > first && requests[at].key == requests[at - 1].key)
            continue;
        cl_stash *stash = &link->build->stash;
        if (!part->slots.count && (cl_stash_get(stash, &part->slots, &node->parked_slots, error) ||
                                   cl_stash_get(stash, &part->events, &node->parked_events, error)))
            return -1;
        cl_key key = (cl_key)(block << CL_BLOCK_SHIFT | id % CL_BLOCK_KEYS);
        if (answer_key(node, key, at, &link->by_node[position]))
            return cl_fail_memory(error);
    }
    return 0;
}

static int answer_requests(void *context, size_t position, cl_error *error)
{
    linking *link = context;
    cl_node_build *node = &link->build->nodes[position];
    cl_part *part = &node->part;
    int status = cl_stash_get(&link->build->stash, &part->blocks, &node->parked_blocks, error);
    for (size_t block = 0; block < part->blocks.count && link->requests.count && !status; block++)
        status = answer_block(link, position, block, error);
    cl_vec_free(&part->blocks);
    cl_vec_free(&part->slots);
    cl_vec_free(&part->companions);
    return status ? -1
                  : cl_stash_put(&link->build->stash, &part->events, &node->parked_events, error);
}

/* Picks the winning answers for one id. The value of each of `places` is cl_id(a node's position,
 * the place among its answers). */
static int choose(const linking *link, const cl_pair *places, size_t count, answers *chosen)
{
    chosen->count = 0;
    for (size_t i = 0; i < count; i++) {
        const answer *next =
            &link->by_node[cl_id_node(places[i].value)].items[cl_id_index(places[i].value)];
        const answer *best = chosen->items;
        if (chosen->count && next->rank < best->rank)
            chosen->count = 0;
        bool joins =
            !chosen->count ||
            (next->rank == best->rank &&
             (next->rank == RANK_BARRIER || cl_id_node(next->from) == cl_id_node(best->from)));
        if (joins && cl_vec_push(chosen, *next))
            return -1;
    }
    return 0;
}

/* The first stub of a barrier joins its arrivals, and the other stubs wait for that one. */
static int deliver(const linking *link, size_t first, answers *chosen)
{
    const cl_pair *requests = link->requests.items;
    for (size_t at = first; at < link->requests.count && requests[at].key == requests[first].key;
         at++) {
        cl_node_build *node = &link->build->nodes[cl_id_node(requests[at].value)];
        cl_wanted *wanted = &node->wanted.items[cl_id_index(requests[at].value)];
        wanted->found = true;
        if (chosen->items[0].rank == RANK_ITEM)
            wanted->actor_id = chosen->items[0].from;
        if (!wanted->stub)
            continue;
        int64_t stub = cl_id(node->part.node, wanted->stub);
        for (size_t i = 0; i < chosen->count; i++) {
            const answer *given = &chosen->items[i];
            if (cl_vec_push(&node->linked, (cl_edge){given->from, stub, given->at, given->kind}))
                return -1;
        }
        if (chosen->items[0].rank == RANK_BARRIER && chosen->count > 1) {
            chosen->items[0].from = stub;
            chosen->count = 1;
        }
    }
    return 0;
}

static int deliver_all(linking *link)
{
    cl_pairs places = {0};
    answers chosen = {0};
    int status = 0;
    for (size_t i = 0; i < link->build->node_count; i++) {
        for (uint32_t j = 0; j < link->by_node[i].count && !status; j++) {
            cl_pair place = {link->by_node[i].items[j].request, cl_id((int64_t)i, j)};
            status = cl_vec_push(&places, place);
        }
    }
    status = status || cl_sort_pairs(places.items, places.count);
    for (size_t first = 0, end = 1; first < places.count && !status; first = end++) {
        while (end < places.count && places.items[end].key == places.items[first].key)
            end++;
        status = choose(link, places.items + first, end - first, &chosen) ||
                 (chosen.count && deliver(link, (size_t)places.items[first].key, &chosen));
    }
    cl_vec_free(&places);
    cl_vec_free(&chosen);
    return status;
}

static int list_requests(linking *link)
{
    for (size_t i = 0; i < link->build->node_count; i++) {
        const cl_node_build *node = &link->build->nodes[i];
        for (uint32_t j = 0; j < node->wanted.count; j++) {
            cl_pair request = {(int64_t)node->wanted.items[j].id, cl_id((int64_t)i, j)};
            if (request.key && cl_vec_push(&link->requests, request))
                return -1;
        }
    }
    return cl_sort_pairs(link->requests.items, link->requests.count);
}

int cl_link_events(cl_build *build, cl_error *error)
{
    linking link = {.build = build, .by_node = calloc(build->node_count, sizeof *link.by_node)};
    int status = !link.by_node || list_requests(&link) ? cl_fail_memory(error) : 0;
    if (!status)
        status = cl_parallel_for(build->workers, build->node_count, answer_requests, &link, error);
    if (!status && deliver_all(&link))
        status = cl_fail_memory(error);
    for (size_t i = 0; link.by_node && i < build->node_count; i++)
        cl_vec_free(&link.by_node[i]);
    free(link.by_node);
    cl_vec_free(&link.requests);
    return status;
}
