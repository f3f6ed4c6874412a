/* A node's rows in `dependencies`, and the same edges by cause in `packed_effects`. */
#include "importer/builder/steps.h"

const cl_local_edges *cl_chunk_edges(cl_build *build, const cl_edge_chunk *chunk,
                                     cl_local_edges *copy, cl_error *error)
{
    if (!chunk->ticket.parked)
        return &chunk->edges;
    cl_ticket ticket = chunk->ticket;
    return cl_stash_get(&build->stash, copy, &ticket, error) ? NULL : copy;
}

static size_t first_linked_to(const cl_node_build *node, int64_t id)
{
    size_t low = 0;
    for (size_t high = node->linked.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (node->linked.items[middle].to < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int cl_write_dependencies(cl_build *build, cl_node_build *node, size_t chunk, cl_error *error)
{
    cl_local_edges copy = {0};
    const cl_local_edges *local = cl_chunk_edges(build, &node->chunks.items[chunk], &copy, error);
    if (!local) {
        cl_vec_free(&copy);
        return -1;
    }
    int64_t first_id = cl_id(node->part.node, (uint32_t)chunk * CL_CHUNK);
    size_t linked = first_linked_to(node, first_id);
    size_t linked_end = first_linked_to(node, first_id + CL_CHUNK);
    cl_batch *batch = cl_batch_begin(build->writer);
    for (size_t i = 0; i < local->count || linked < linked_end;) {
        cl_edge edge = {.to = INT64_MAX};
        if (i < local->count) {
            const cl_local_edge *next = &local->items[i];
            edge = (cl_edge){cl_id(node->part.node, next->from), first_id + next->to_offset,
                             next->at, next->kind};
        }
        if (linked < linked_end && node->linked.items[linked].to < edge.to)
            edge = node->linked.items[linked++];
        else
            i++;
        cl_batch_add_edge(batch, &edge);
    }
    cl_vec_free(&copy);
    return cl_batch_end(batch, error);
}

/* The targets of interval i are `targets` from `ends[i - 1]` to `ends[i]`. */
typedef struct {
    CL_VEC(uint32_t) ends;
    CL_VEC(uint32_t) targets;
} reversed;

/* Runs twice: first, while `targets` is empty, to count each interval's edges, and then to place
 * them. */
static int scatter(cl_build *build, const cl_node_build *node, reversed *effects, cl_error *error)
{
    cl_local_edges copy = {0};
    const cl_local_edges *local = &copy;
    for (size_t chunk = 0; chunk < node->chunks.count && local; chunk++) {
        copy.count = 0;
        local = cl_chunk_edges(build, &node->chunks.items[chunk], &copy, error);
        for (size_t i = 0; local && i < local->count; i++) {
            uint32_t place = effects->ends.items[local->items[i].from]++;
            if (effects->targets.items)
                effects->targets.items[place] =
                    (uint32_t)chunk * CL_CHUNK + local->items[i].to_offset;
        }
    }
    cl_vec_free(&copy);
    return local ? 0 : -1;
}

static int reverse_edges(cl_build *build, cl_node_build *node, reversed *effects, cl_error *error)
{
    if (cl_vec_resize(&effects->ends, (size_t)node->interval_count + 1) ||
        cl_sort_pairs(node->outgoing.items, node->outgoing.count))
        return cl_fail_memory(error);
    if (scatter(build, node, effects, error))
        return -1;
    size_t total = 0;
    for (size_t i = 0; i < effects->ends.count; i++) {
        uint32_t own = effects->ends.items[i];
        effects->ends.items[i] = (uint32_t)total;
        total += own;
    }
    if (total > UINT32_MAX || cl_vec_resize(&effects->targets, total + 1))
        return cl_fail_memory(error);
    return scatter(build, node, effects, error);
}

typedef CL_VEC(int64_t) id_list;

/* Edges to one target are next to each other, so only the last id can be a repeat. */
static int add_target(id_list *targets, int64_t id)
{
    return targets->count && *cl_vec_last(targets) == id ? 0 : cl_vec_push(targets, id);
}

static int add_effects(cl_batch *batch, const cl_node_build *node, const reversed *effects)
{
    const uint32_t *ends = effects->ends.items;
    const cl_pairs *outgoing = &node->outgoing;
    size_t next = 0;
    id_list targets = {0};
    int status = 0;
    for (uint32_t index = 1; index <= node->interval_count && !status; index++) {
        targets.count = 0;
        for (size_t i = ends[index - 1]; i < ends[index]; i++)
            status |= add_target(&targets, cl_id(node->part.node, effects->targets.items[i]));
        for (; next < outgoing->count && outgoing->items[next].key == index; next++)
            status |= add_target(&targets, outgoing->items[next].value);
        if (targets.count)
            cl_batch_add_effects(batch, cl_id(node->part.node, index), targets.items,
                                 targets.count);
    }
    cl_vec_free(&targets);
    return status;
}

int cl_write_effects(cl_build *build, cl_node_build *node, cl_error *error)
{
    reversed effects = {0};
    cl_batch *batch = cl_batch_begin(build->writer);
    int status = reverse_edges(build, node, &effects, error);
    if (!status && add_effects(batch, node, &effects))
        status = cl_fail_memory(error);
    cl_vec_free(&effects.ends);
    cl_vec_free(&effects.targets);
    return status | cl_batch_end(batch, error);
}
