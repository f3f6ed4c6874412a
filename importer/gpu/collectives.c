#include "importer/gpu/collectives.h"

#include <assert.h>
#include <string.h>

/* These set the groups of kernels apart from each other, and from MPI's and gloo's. */
#define NAMED_GROUPS (INT64_C(1) << 48)
#define UNNAMED_KERNEL_GROUP (INT64_C(1) << 52)

/* Every member of a group runs one of these libraries' kernels for each collective. */
static const char *const libraries[] = {"nccl", "rccl", "xccl", "oneccl", "cross_device_reduce"};

/* Kernels with these in their names communicate too, but nothing says with whom. */
static const char *const unmatched_words[] = {"nvshmem", "deep_ep", "all_reduce", "allreduce"};

bool gpu_is_collective(const char *kernel_name)
{
    for (size_t i = 0; i < CL_COUNT(libraries); i++) {
        if (strstr(kernel_name, libraries[i]))
            return true;
    }
    return false;
}

/* The first row that fits holds. No log gives the root of a collective that has one, so any member
 * may wait for any other, but none need have. */
static const struct {
    const char *word;
    bool has_root;
} operations[] = {
    {"AllReduce", false},
    {"all_reduce", false},
    {"ReduceScatter", false},
    {"reduce_scatter", false},
    {"AllGather", false},
    {"all_gather", false},
    {"cross_device_reduce", false},
    {"SendRecv", false},
    {"Broadcast", true},
    {"Reduce", true},
    {"Gather", true},
    {"Scatter", true},
};

cl_side gpu_side_of_kernel(const char *kernel_name)
{
    uint32_t row = 0;
    while (row < CL_COUNT(operations) && !strcasestr(kernel_name, operations[row].word))
        row++;
    return (cl_side){
        .communicator = UNNAMED_KERNEL_GROUP,
        .size = CL_UNSTATED,
        .peer = CL_UNSTATED,
        .tag = CL_UNSTATED,
        .signature = row,
        .sort = CL_COLLECTIVE,
        .flow = CL_FLOW_ALL,
        .group = CL_GROUP_UNNAMED,
        .is_synchronous = row == CL_COUNT(operations) || !operations[row].has_root,
    };
}

int64_t gpu_named_group(uint64_t id)
{
    return NAMED_GROUPS | (int64_t)(id % NAMED_GROUPS);
}

void gpu_add_side(cl_part *part, uint32_t kernel, cl_side side)
{
    assert(kernel && kernel < part->items.count);
    cl_item span = part->items.items[kernel];
    if (!cl_shows_waits(&part->traits, CL_WAITS_FOR_RANKS))
        cl_part_declare(part, &(cl_trait){CL_TRAIT_VISIBLE_WAITS, .value = CL_WAITS_FOR_RANKS}, 1);
    side.call = kernel;
    side.posted = span.start;
    side.done =
        cl_part_add_completion(part, (cl_completion){span.start, span.stop, .call = kernel});
    cl_part_add_side(part, side);
}

void gpu_declare_unknown_job(cl_part *part)
{
    cl_part_declare(part, &(cl_trait){CL_TRAIT_UNSTATED, .value = CL_RANK_COUNT}, 1);
}

static void declare_communication(cl_part *part, const char *word, cl_kind kind)
{
    cl_part_declare(part, &(cl_trait){CL_TRAIT_COMMUNICATION, word, kind, .is_part = true}, 1);
}

/* A log does not mark communication, so the libraries' own names for it have to do. */
void gpu_declare_communication(cl_part *part)
{
    for (size_t i = 0; i < CL_COUNT(unmatched_words); i++)
        declare_communication(part, unmatched_words[i], CL_KIND_KERNEL);
    for (size_t i = 0; i < CL_COUNT(libraries); i++)
        declare_communication(part, libraries[i], CL_KIND_KERNEL);
    declare_communication(part, "Memcpy PtoP", CL_KIND_COPY);
}
