/* The sides of NCCL's kernels. A kernel's name gives its operation. If the export has payloads, the
 * NVTX ranges that NCCL wrote before the launch give the communicator and the size. */
#include "importer/gpu/collectives.h"
#include "importer/nsight/reader.h"

typedef struct {
    int64_t communicator; /* or NSIGHT_NONE */
    int64_t size;
    uint32_t count; /* of the ranges that it sums up */
} payload;

typedef struct {
    nsight_reader *reader;
    cl_map launches; /* the kernel of each launch that started a collective one */
    CL_VEC(payload) payloads;
    cl_map described; /* places in `payloads`, plus 1, by kernel */
} nccl_reader;

static uint32_t launch_of(const nsight_reader *reader, const gpu_work *work)
{
    return cl_map_get(&reader->gpu.call_items, (uint64_t)work->correlation);
}

/* One kernel may serve several calls of a group. It has a communicator only if all have one. */
static void add_range(payload *sum, const nsight_row *range)
{
    if (range->nvtx.communicator == NSIGHT_NONE || range->nvtx.size < 0 ||
        range->nvtx.size > CL_LARGEST_MESSAGE)
        return;
    bool agrees = !sum->count++ || sum->communicator == range->nvtx.communicator;
    sum->communicator = agrees ? range->nvtx.communicator : NSIGHT_NONE;
    sum->size = CL_MIN(sum->size + range->nvtx.size, CL_LARGEST_MESSAGE + 1);
}

static void read_payloads(nccl_reader *nccl, const nsight_thread *thread)
{
    nsight_reader *reader = nccl->reader;
    payload sum = {0};
    for (size_t i = 0; i < thread->rows.count; i++) {
        const nsight_row *row = &reader->process->rows.items[thread->rows.items[i].value];
        uint32_t kernel =
            cl_map_get(&nccl->launches, reader->row_items.items[thread->rows.items[i].value]);
        if (row->table == NSIGHT_NVTX)
            add_range(&sum, row);
        if (!kernel || !sum.count)
            continue;

        /* The ranges before a graph's launch are of its capture, and say nothing of one kernel. */
        if (gpu_sort_of_call(nsight_name_of(reader, row)) != GPU_GRAPH_LAUNCH)
            reader->part->failed |=
                cl_vec_push(&nccl->payloads, sum) ||
                cl_map_put(&nccl->described, kernel, (uint32_t)nccl->payloads.count);
        sum = (payload){0};
    }
}

/* The calls of a process's GPUs all come before the first launch, which need not be of the kernel
 * that stands for them. */
static void describe_last_siblings(nccl_reader *nccl)
{
    nsight_reader *reader = nccl->reader;
    for (size_t i = 0; i < reader->gpu.works.count && nccl->described.count; i++) {
        uint32_t kernel = reader->gpu.works.items[i].item;
        uint32_t last = reader->items.items[kernel].last_sibling;
        uint32_t place = last ? cl_map_get(&nccl->described, kernel) : 0;
        if (place && !cl_map_get(&nccl->described, last))
            reader->part->failed |= cl_map_put(&nccl->described, last, place) != 0;
    }
}

/* A process is one member, however many GPUs it drives. So is each GPU that no export shows. */
static uint32_t count_members(uint32_t processes, uint32_t gpus, uint32_t stated_gpus)
{
    return processes + CL_MAX(stated_gpus, gpus) - gpus;
}

static void add_side(nccl_reader *nccl, uint32_t kernel)
{
    enum { FEWEST_MEMBERS = 2 };
    nsight_reader *reader = nccl->reader;
    const nsight_run *run = reader->run;
    const char *name = nsight_name_of(reader, nsight_row_of(reader, kernel));
    cl_side side = gpu_side_of_kernel(name);
    side.members = CL_MAX(count_members(run->nccl_ranks, run->nccl_gpus, run->nccl_stated_ranks),
                          CL_MAX(run->world_size, run->named_ranks));
    uint32_t place = cl_map_get(&nccl->described, kernel);
    const payload *known = place ? &nccl->payloads.items[place - 1] : NULL;
    if (known)
        side.size = known->size;
    if (known && known->communicator != NSIGHT_NONE) {
        uint64_t id = (uint64_t)known->communicator;
        side.communicator = gpu_named_group(id);
        side.members = count_members(cl_map_get(&run->nccl_group_sizes, id),
                                     cl_map_get(&run->nccl_group_gpus, id),
                                     cl_map_get(&run->nccl_stated_sizes, id));

        /* Sends and receives need not involve all of their communicator. */
        side.group = strstr(name, "SendRecv") ? CL_GROUP_UNNAMED : CL_GROUP_NAMED;
    }

    /* Such a kernel has a partner, even if the profile shows none. */
    if (!reader->items.items[kernel].last_sibling)
        side.members = CL_MAX(side.members, FEWEST_MEMBERS);
    gpu_add_side(reader->part, kernel, side);
}

void nsight_add_collective_kernels(nsight_reader *reader)
{
    cl_part *part = reader->part;
    if (reader->gpu.works.count)
        gpu_declare_communication(part);
    if (!reader->process->collective_gpus)
        return;
    if (!reader->run->world_size && !reader->run->nccl_stated_ranks)
        gpu_declare_unknown_job(part);
    nccl_reader nccl = {.reader = reader};
    cl_indexes kernels = {0};
    for (size_t i = 0; i < reader->gpu.works.count; i++) {
        const gpu_work *work = &reader->gpu.works.items[i];
        if (!nsight_is_collective(reader->export, nsight_row_of(reader, work->item)))
            continue;
        uint32_t launch = launch_of(reader, work);
        part->failed |= cl_vec_push(&kernels, work->item) ||
                        (launch && cl_map_put(&nccl.launches, launch, work->item));
    }
    for (size_t i = 0; i < reader->threads.count && reader->process->nccl_groups.count; i++)
        read_payloads(&nccl, &reader->threads.items[i]);
    nsight_join_siblings(reader, &kernels);
    describe_last_siblings(&nccl);
    for (size_t i = 0; i < kernels.count && !part->failed; i++)
        add_side(&nccl, kernels.items[i]);
    cl_vec_free(&kernels);
    cl_map_free(&nccl.launches);
    cl_vec_free(&nccl.payloads);
    cl_map_free(&nccl.described);
}
