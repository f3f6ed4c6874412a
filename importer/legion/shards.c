/* Finds the launches that the shards of a replicated task have in common. No record ties a shard to
 * its siblings. But Legion requires all of them to make the same launches in the same order, so a
 * shard is known by its whole series of launches, and a launch by its place in that. */
#include <assert.h>

#include "importer/legion/reader.h"

static uint64_t combine(uint64_t hash, uint64_t value)
{
    return cl_mix(cl_mix(hash) + value + 1);
}

/* `own` are (shard, position in `launches`), all of one shard. Shards of one node that have the
 * same series are told apart by their order, which `seen` counts. */
static void add_shard(cl_part *part, const lg_index_launch *launches, const cl_pair *own,
                      size_t count, cl_map *seen)
{
    assert(count > 0);
    uint64_t series = 0;
    for (size_t i = 0; i < count; i++)
        series = combine(series, launches[own[i].value].task);
    uint32_t earlier = cl_map_get(seen, series);
    part->failed |= cl_map_put(seen, series, earlier + 1) != 0;
    uint64_t shard = combine(series, earlier);
    for (size_t i = 0; i < count; i++) {
        cl_pair launch = {(int64_t)launches[own[i].value].operation, (int64_t)combine(shard, i)};
        part->failed |= cl_vec_push(&part->shard_launches, launch) != 0;
    }
}

void lg_list_shard_launches(lg_reader *reader, const lg_index_launch *launches, size_t count)
{
    cl_part *part = reader->part;
    cl_pairs order = {0};
    for (size_t i = 0; i < count; i++)
        lg_push(reader, &order, (cl_pair){(int64_t)launches[i].shard, (int64_t)i});
    part->failed |= cl_sort_pairs(order.items, order.count) != 0;
    cl_map seen = {0};
    for (size_t first = 0, end = 0; first < order.count; first = end) {
        while (end < order.count && order.items[end].key == order.items[first].key)
            end++;
        add_shard(part, launches, order.items + first, end - first, &seen);
    }
    part->failed |= cl_sort_pairs(part->shard_launches.items, part->shard_launches.count) != 0;
    cl_map_free(&seen);
    cl_vec_free(&order);
}
