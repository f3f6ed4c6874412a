/* A node's rows in `dependencies`, and the same edges by cause in `packed_effects`. */
#include "importer/builder/steps.h"

#include "base/varint.h"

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
    cl_run run;
    cl_writer_begin_run(build->writer, CL_TABLE_DEPENDENCIES, &run);
    int64_t last_to = 0;
    int64_t position = 0;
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
        position = edge.to == last_to ? position + 1 : 0;
        last_to = edge.to;
        cl_run_add_edge(&run, &edge, position);
    }
    cl_vec_free(&copy);
    return cl_run_end(&run, error);
}

/* The targets of interval i are `targets` from `ends[i - 1]` to `ends[i]`. */
typedef struct {
    CL_VEC(uint32_t) ends;
    CL_VEC(uint32_t) targets;
} reversed;

/* With no room for targets yet, it only counts them. */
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
    node->edge_count = (int64_t)(total + node->linked.count);
    if (total > UINT32_MAX || cl_vec_resize(&effects->targets, total + 1))
        return cl_fail_memory(error);
    return scatter(build, node, effects, error);
}

typedef struct {
    const cl_node_build *node;
    reversed effects;
    size_t next_outgoing;
    CL_VEC(int64_t) targets; /* of one interval, each once */
    cl_buffer packed;
} packer;

static void add_target(packer *pack, int64_t id)
{
    bool repeated = pack->targets.count && *cl_vec_last(&pack->targets) == id;
    if (!repeated && cl_vec_push(&pack->targets, id))
        pack->packed.failed = true;
}

static void pack_interval(packer *pack, uint32_t index)
{
    const cl_node_build *node = pack->node;
    pack->targets.count = 0;
    if (index && index <= node->interval_count) {
        const uint32_t *ends = pack->effects.ends.items;
        for (size_t i = ends[index - 1]; i < ends[index]; i++)
            add_target(pack, cl_id(node->part.node, pack->effects.targets.items[i]));
    }
    while (pack->next_outgoing < node->outgoing.count &&
           node->outgoing.items[pack->next_outgoing].key == index)
        add_target(pack, node->outgoing.items[pack->next_outgoing++].value);

    uint8_t *out = cl_buffer_room(&pack->packed, (pack->targets.count + 1) * CL_VARINT_MAX);
    if (!out)
        return;
    out = cl_varint_put(out, pack->targets.count);
    int64_t before = cl_id(node->part.node, index);
    for (size_t i = 0; i < pack->targets.count; i++) {
        out = cl_varint_put(out, cl_zigzag(pack->targets.items[i] - before));
        before = pack->targets.items[i];
    }
    pack->packed.size = (size_t)(out - pack->packed.bytes);
}

int cl_write_effects(cl_build *build, cl_node_build *node, cl_error *error)
{
    enum { PER_ROW = 1 << CL_EFFECTS_SHIFT };
    packer pack = {.node = node};
    cl_run run;
    cl_writer_begin_run(build->writer, CL_TABLE_EFFECTS, &run);
    int status = reverse_edges(build, node, &pack.effects, error);
    for (uint32_t first = 0; first <= node->interval_count && !status; first += PER_ROW) {
        pack.packed.size = 0;
        for (uint32_t index = first; index < first + PER_ROW; index++)
            pack_interval(&pack, index);
        if (pack.packed.failed)
            status = cl_fail_memory(error);
        else if (pack.packed.size > PER_ROW)
            cl_run_add_bytes(&run, cl_id(node->part.node, first) >> CL_EFFECTS_SHIFT,
                             pack.packed.bytes, pack.packed.size, false);
    }
    cl_vec_free(&pack.effects.ends);
    cl_vec_free(&pack.effects.targets);
    cl_vec_free(&pack.targets);
    cl_buffer_free(&pack.packed);
    return status | cl_run_end(&run, error);
}
