#include "importer/gpu/collectives.h"

#include <assert.h>
#include <string.h>

/* No MPI communicator has this number. */
#define UNNAMED_KERNEL_GROUP (INT64_C(1) << 52)

/* Every member of a group runs one of these libraries' kernels for each collective. */
#define COLLECTIVE_LIBRARIES(X) X("nccl") X("rccl") X("xccl") X("oneccl") X("cross_device_reduce")

bool gpu_is_collective(const char *kernel_name)
{
#define AS_TEXT(name) name,
    static const char *const libraries[] = {COLLECTIVE_LIBRARIES(AS_TEXT)};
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

/* A log does not mark communication, so the libraries' own names for it have to do. */
void gpu_declare_communication(cl_part *part)
{
#define AS_TRAIT(name) {CL_TRAIT_COMMUNICATION, name, CL_KIND_KERNEL, .is_part = true},
    static const cl_trait traits[] = {
        AS_TRAIT("nvshmem") AS_TRAIT("deep_ep") AS_TRAIT("all_reduce") AS_TRAIT("allreduce")
            COLLECTIVE_LIBRARIES(AS_TRAIT){CL_TRAIT_COMMUNICATION, "Memcpy PtoP", CL_KIND_COPY,
                                           .is_part = true},
    };
    cl_part_declare(part, traits, CL_COUNT(traits));
}
