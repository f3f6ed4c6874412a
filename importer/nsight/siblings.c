/* One process may drive several GPUs, whose collective kernels then wait for each other.
 * importer/ranks/ joins only different nodes, so the waits within a node are added here. */
#include <assert.h>

#include "importer/nsight/reader.h"

enum {
    MOST_SIBLINGS = 64,
    TOGETHER_NS = 50000, /* kernels that end so near each other may be of one collective */
};

/* The kernels of one collective, each on a device of its own, in order of their ends. */
typedef struct {
    uint32_t kernels[MOST_SIBLINGS];
    size_t count;
    uint32_t last; /* the one that began last */
} siblings;

/* No member can end before all have begun, and their ends are at most a transfer apart. */
static bool belongs(const nsight_reader *reader, const siblings *group, uint32_t kernel)
{
    assert(group->count);
    const nsight_row *row = nsight_row_of(reader, kernel);
    const nsight_row *first = nsight_row_of(reader, group->kernels[0]);
    int64_t transfer = first->stop - CL_MAX(row->start, nsight_row_of(reader, group->last)->start);
    if (group->count == MOST_SIBLINGS || row->name != first->name || transfer <= 0 ||
        row->stop - first->stop > CL_MAX(transfer, TOGETHER_NS))
        return false;
    for (size_t i = 0; i < group->count; i++) {
        if (nsight_row_of(reader, group->kernels[i])->gpu.device == row->gpu.device)
            return false;
    }
    return true;
}

static void add_member(const nsight_reader *reader, siblings *group, uint32_t kernel)
{
    if (!group->count++ ||
        nsight_span(reader, kernel).start > nsight_span(reader, group->last).start)
        group->last = kernel;
    group->kernels[group->count - 1] = kernel;
}

/* A group of only some of the devices may be two that ran in step, so its edges are guesses. */
static void add_waits(nsight_reader *reader, const siblings *group, size_t devices)
{
    int64_t arrival = nsight_span(reader, group->last).start;
    cl_edge_kind kind = group->count == devices ? CL_EDGE_TRIGGER : CL_EDGE_INFERRED;
    for (size_t i = 0; i < group->count; i++) {
        uint32_t kernel = group->kernels[i];
        uint32_t wait = nsight_add_wait(reader, kernel, nsight_span(reader, kernel).start, arrival);
        nsight_add_cause(reader, group->last, wait, kind, arrival);
        reader->items.items[kernel].last_sibling = group->count > 1 ? group->last : 0;
    }
}

void nsight_join_siblings(nsight_reader *reader, cl_indexes *kernels)
{
    cl_part *part = reader->part;
    cl_map devices = {0};
    cl_pairs ends = {0};
    for (size_t i = 0; i < kernels->count; i++) {
        const nsight_row *row = nsight_row_of(reader, kernels->items[i]);
        part->failed |= cl_map_put(&devices, (uint64_t)row->gpu.device, 1) ||
                        cl_vec_push(&ends, (cl_pair){row->stop, kernels->items[i]});
    }
    if (devices.count > 1) {
        part->failed |= cl_sort_pairs(ends.items, ends.count) != 0;
        kernels->count = 0;
    }
    bool has_other_ranks = CL_MAX(reader->run->nccl_ranks, reader->run->world_size) > 1 ||
                           reader->run->named_ranks > 1 ||
                           reader->run->nccl_stated_ranks > devices.count;
    for (size_t i = 0; devices.count > 1 && i < ends.count && !part->failed;) {
        siblings group = {.count = 0};
        do
            add_member(reader, &group, (uint32_t)ends.items[i++].value);
        while (i < ends.count && belongs(reader, &group, (uint32_t)ends.items[i].value));
        add_waits(reader, &group, devices.count);
        if (has_other_ranks || group.count == 1)
            kernels->items[kernels->count++] = group.last;
    }
    cl_map_free(&devices);
    cl_vec_free(&ends);
}
