/* Makes each task's `launch` the index launch that it is a point of.
 * A log names only the slice that holds the task. That may be a part of a larger slice, which may
 * have been sent from another node. And each shard of a replicated task logs every launch under an
 * id of its own, so the ids of the first shard are taken for all. */
#include "importer/builder/steps.h"

/* Only a damaged log has longer chains of slices, or circular ones. */
enum { MOST_SLICES = 64 };

int cl_climb_slices(cl_node_build *node, cl_error *error)
{
    cl_part *part = &node->part;
    size_t near = 0;
    for (size_t i = 0; i < part->operations.count; i++) {
        cl_operation *row = &part->operations.items[i];
        for (int climbed = 0; row->launch && climbed < MOST_SLICES; climbed++) {
            const cl_operation *above = cl_find_operation(part, row->launch, &near);
            if (!above && cl_vec_push(&node->foreign_slices, row->launch))
                return cl_fail_memory(error);
            if (!above || !above->launch)
                break;
            row->launch = above->launch;
        }
    }
    return 0;
}

typedef struct {
    cl_build *build;
    cl_pairs slices;     /* (a slice that another log refers to, its launch or 0), sorted */
    cl_map numbers;      /* by what a launch is on every shard, its place in `ids` plus 1 */
    CL_VEC(int64_t) ids; /* of the launches, as the first shard of each has them */
} joining;

/* The first pair with this key, or NULL. */
static cl_pair *find(const cl_pairs *pairs, uint64_t key)
{
    size_t at = pairs->count ? cl_pairs_lower_bound(pairs->items, pairs->count, (int64_t)key) : 0;
    return at < pairs->count && pairs->items[at].key == (int64_t)key ? &pairs->items[at] : NULL;
}

static int take_first_ids(joining *join, cl_part *part)
{
    for (size_t i = 0; i < part->shard_launches.count; i++) {
        cl_pair *launch = &part->shard_launches.items[i];
        uint32_t number = cl_map_get(&join->numbers, (uint64_t)launch->value);
        if (!number &&
            (cl_vec_push(&join->ids, launch->key) ||
             cl_map_put(&join->numbers, (uint64_t)launch->value, (uint32_t)join->ids.count)))
            return -1;
        launch->value = number ? join->ids.items[number - 1] : launch->key;
    }
    return 0;
}

/* A ticket is only for content that has not changed. */
static int park_again(cl_build *build, cl_node_build *node, cl_error *error)
{
    node->parked_operations = (cl_ticket){0};
    return cl_stash_put(&build->stash, &node->part.operations, &node->parked_operations, error);
}

/* Gives the node's rows the first shard's ids, and tells the other nodes what they ask of it. */
static int settle_own(joining *join, cl_node_build *node, cl_error *error)
{
    cl_part *part = &node->part;
    cl_stash *stash = &join->build->stash;
    if (cl_stash_get(stash, &part->shard_launches, &node->parked_shard_launches, error))
        return -1;
    if (!part->shard_launches.count && !join->slices.count)
        return 0;
    if (take_first_ids(join, part))
        return cl_fail_memory(error);
    if (cl_stash_get(stash, &part->operations, &node->parked_operations, error))
        return -1;
    for (size_t i = 0; i < part->operations.count; i++) {
        cl_operation *row = &part->operations.items[i];
        uint64_t own = row->launch ? row->launch : row->operation;
        cl_pair *asked = find(&join->slices, row->operation);
        const cl_pair *shared = row->launch || asked ? find(&part->shard_launches, own) : NULL;
        uint64_t launch = shared ? (uint64_t)shared->value : own;
        if (row->launch)
            row->launch = launch;
        if (asked && launch != row->operation)
            asked->value = (int64_t)launch;
    }
    cl_vec_free(&part->shard_launches);
    return park_again(join->build, node, error);
}

static int settle_foreign(const joining *join, cl_node_build *node, cl_error *error)
{
    cl_part *part = &node->part;
    if (cl_stash_get(&join->build->stash, &part->operations, &node->parked_operations, error))
        return -1;
    for (size_t i = 0; i < part->operations.count; i++) {
        cl_operation *row = &part->operations.items[i];
        for (int climbed = 0; row->launch && climbed < MOST_SLICES; climbed++) {
            const cl_pair *slice = find(&join->slices, row->launch);
            if (!slice || !slice->value)
                break;
            row->launch = (uint64_t)slice->value;
        }
    }
    return park_again(join->build, node, error);
}

static int list_foreign_slices(joining *join)
{
    for (size_t i = 0; i < join->build->node_count; i++) {
        const cl_node_build *node = &join->build->nodes[i];
        for (size_t j = 0; j < node->foreign_slices.count; j++) {
            if (cl_vec_push(&join->slices, (cl_pair){(int64_t)node->foreign_slices.items[j], 0}))
                return -1;
        }
    }
    return cl_sort_pairs(join->slices.items, join->slices.count);
}

int cl_link_index_launches(cl_build *build, cl_error *error)
{
    if (build->node_count == 1)
        return 0;
    joining join = {.build = build};
    int status = list_foreign_slices(&join) ? cl_fail_memory(error) : 0;
    for (size_t i = 0; i < build->node_count && !status; i++)
        status = settle_own(&join, &build->nodes[i], error);
    for (size_t i = 0; i < build->node_count && !status; i++) {
        if (build->nodes[i].foreign_slices.count)
            status = settle_foreign(&join, &build->nodes[i], error);
        cl_vec_free(&build->nodes[i].foreign_slices);
    }
    cl_vec_free(&join.slices);
    cl_map_free(&join.numbers);
    cl_vec_free(&join.ids);
    return status;
}
