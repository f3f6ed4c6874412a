/* The format's row: loads a run's exports, and chooses the processes that become its nodes. */
#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

#include "importer/formats.h"
#include "importer/nsight/probe.h"
#include "importer/nsight/reader.h"
#include "importer/runs/file_names.h"
#include "schema/sqlite_header.h"

/* Past this many bytes of exports, the rows wait on disk until their node is built. */
enum { PARK_ON_DISK_FROM = 64 << 20 };

static int count_collective_gpus(const nsight_export *export, nsight_process *process)
{
    cl_map gpus = {0};
    int status = 0;
    for (size_t i = 0; i < process->rows.count && !status; i++) {
        const nsight_row *row = &process->rows.items[i];
        status =
            nsight_is_collective(export, row) && cl_map_put(&gpus, (uint64_t)row->gpu.device, 1);
    }
    process->collective_gpus = (uint32_t)gpus.count;
    cl_map_free(&gpus);
    return status ? -1 : 0;
}

/* With emit_nvtx, PyTorch puts a range around each operator. */
static bool has_operators(const nsight_export *export)
{
    for (uint32_t text = 1; text <= cl_intern_count(&export->texts); text++) {
        if (strncmp(cl_intern_get(&export->texts, text), "aten::", strlen("aten::")) == 0)
            return true;
    }
    return false;
}

static int load_export(void *context, size_t index, cl_error *error)
{
    const cl_bundle *bundle = context;
    nsight_run *run = bundle->loaded;
    nsight_export *export = &run->exports.items[index];
    export->path = bundle->paths[index];
    if (nsight_export_load(export, bundle->progress, error))
        return -1;
    export->has_operators = has_operators(export);
    for (size_t i = 0; i < export->processes.count; i++) {
        nsight_process *process = &export->processes.items[i];
        if (count_collective_gpus(export, process))
            return cl_fail_memory(error);
        if (cl_stash_put(&run->stash, &process->rows, &process->parked, error))
            return -1;
    }
    return 0;
}

/* The profiler also follows shells, launchers and helpers, which only call the system. */
static bool is_of_application(const nsight_process *process)
{
    return process->tables & ~(1U << NSIGHT_OS_CALL);
}

static bool uses_gpu(const nsight_process *process)
{
    return process->tables >> NSIGHT_KERNEL;
}

/* A launcher starts its ranks in order, so their pids rise. */
static int compare_processes(const void *left, const void *right)
{
    const nsight_process *a = left;
    const nsight_process *b = right;
    if (uses_gpu(a) != uses_gpu(b))
        return uses_gpu(a) ? -1 : 1;
    return CL_COMPARE(a->id, b->id);
}

static uint64_t identity_of(const nsight_export *export, const nsight_process *process)
{
    int64_t facts[] = {export->session_start, process->id, process->mpi_rank, process->first,
                       process->last};
    return XXH3_64bits(facts, sizeof facts);
}

static int add_to_count(cl_map *counts, uint64_t key, uint32_t more)
{
    return more ? cl_map_put(counts, key, cl_map_get(counts, key) + more) : 0;
}

static int add_node(cl_bundle *bundle, size_t file, nsight_process *process)
{
    nsight_run *run = bundle->loaded;
    nsight_export *export = &run->exports.items[file];
    cl_log_header header = {
        .node = process->mpi_rank,
        .zero_time = export->session_start,
        .origin = export->session_start,
        .host = file,
        .identity = identity_of(export, process),
        .movable = process->mpi_rank < 0,
        .member = run->nodes.count,
    };
    run->nccl_ranks += process->collective_gpus > 0;
    run->nccl_gpus += process->collective_gpus;
    for (size_t i = 0; i < process->nccl_groups.capacity; i++) {
        cl_map_slot group = process->nccl_groups.slots[i];
        if (group.value &&
            (add_to_count(&run->nccl_group_sizes, group.key, 1) ||
             add_to_count(&run->nccl_group_gpus, group.key, CL_MAX(process->collective_gpus, 1U))))
            return -1;
        if (group.value > 1 && cl_map_put(&run->nccl_stated_sizes, group.key, group.value))
            return -1;
        run->nccl_stated_ranks = CL_MAX(run->nccl_stated_ranks, group.value);
    }
    return cl_vec_push(&run->nodes, (nsight_node){export, process}) ||
           cl_vec_push(&bundle->nodes, (cl_bundle_node){file, header});
}

/* Maps each MPI rank to the place, from 1, of the first process to have run as it. */
static int find_rank_owners(const nsight_export *export, cl_map *owners)
{
    const nsight_process *processes = export->processes.items;
    for (size_t i = 0; i < export->processes.count; i++) {
        if (processes[i].mpi_rank < 0)
            continue;
        uint64_t rank = (uint64_t)processes[i].mpi_rank;
        uint32_t owner = cl_map_get(owners, rank);
        bool is_first = !owner || (is_of_application(&processes[i]) &&
                                   (!is_of_application(&processes[owner - 1]) ||
                                    processes[i].first < processes[owner - 1].first));
        if (is_first && cl_map_put(owners, rank, (uint32_t)i + 1))
            return -1;
    }
    return 0;
}

/* An export with no timings still gets a node, so that the profile can say why it is empty. */
static int add_nodes(cl_bundle *bundle, size_t file)
{
    nsight_export *export = &((nsight_run *)bundle->loaded)->exports.items[file];
    nsight_process *processes = export->processes.items;
    bool has_application = false;
    for (size_t i = 0; i < export->processes.count; i++)
        has_application |= is_of_application(&processes[i]);
    cl_map owners = {0};
    int status = find_rank_owners(export, &owners);
    for (size_t i = 0; i < export->processes.count && !status; i++) {
        int64_t rank = processes[i].mpi_rank;
        if (has_application && !is_of_application(&processes[i]))
            cl_warn(&export->warnings, "other_process", 1,
                    "%s: processes with no CUDA, NVTX or MPI, such as launchers, are left out",
                    export->path);
        else if (rank >= 0 && cl_map_get(&owners, (uint64_t)rank) != i + 1)
            cl_warn(&export->warnings, "repeated_rank", 1,
                    "%s: several processes are MPI rank %" PRId64 ", as when a script starts two "
                    "jobs; all but the earliest are left out",
                    export->path, rank);
        else
            status = add_node(bundle, file, &processes[i]);
    }
    cl_map_free(&owners);
    return status;
}

static int order_processes(nsight_export *export)
{
    if (!export->processes.count)
        return cl_vec_push(&export->processes, (nsight_process){.mpi_rank = -1});
    qsort(export->processes.items, export->processes.count, sizeof(nsight_process),
          compare_processes);
    return 0;
}

/* Returns the earlier file that is of the same session, or NULL. */
static const nsight_export *original_of(const nsight_run *run, const nsight_export *export)
{
    uint64_t identity = identity_of(export, export->processes.items);
    for (const nsight_export *other = run->exports.items; other < export; other++) {
        if (other->is_read && identity_of(other, other->processes.items) == identity)
            return other;
    }
    return NULL;
}

/* Without MPI's ranks, nothing else shows that two files of one hour are of different runs. */
static void check_overlap(const nsight_run *run, cl_warnings *warnings)
{
    const nsight_node *first = run->nodes.items;
    for (const nsight_node *node = first; node < first + run->nodes.count; node++) {
        const nsight_process *a = first->process;
        const nsight_process *b = node->process;
        int64_t shift = node->export->session_start - first->export->session_start;
        if (node->export == first->export || b != node->export->processes.items ||
            b->mpi_rank >= 0 || !a->tables || !b->tables)
            continue;
        if (b->first + shift > a->last || b->last + shift < a->first)
            cl_warn(warnings, "no_overlap", 1,
                    "%s and %s do not overlap in time, but are read as ranks of one run; give one "
                    "run at a time",
                    first->export->path, node->export->path);
    }
}

/* Without MPI, only its name can give the rank of a file's one process. */
static void take_ranks_from_names(cl_bundle *bundle)
{
    nsight_run *run = bundle->loaded;
    cl_bundle_node *nodes = bundle->nodes.items;
    size_t count = bundle->nodes.count;
    for (size_t i = 0; i < count; i++) {
        bool is_alone = (!i || nodes[i - 1].file != nodes[i].file) &&
                        (i + 1 == count || nodes[i + 1].file != nodes[i].file);
        if (!nodes[i].header.movable)
            continue;
        nodes[i].header.node = is_alone ? cl_rank_in_path(bundle->paths[nodes[i].file]) : -1;
        run->named_ranks = CL_MAX(run->named_ranks, (uint32_t)(nodes[i].header.node + 1));
        if (nodes[i].header.node < 0 && nodes[0].file != nodes[count - 1].file &&
            run->nodes.items[i].process->collective_gpus &&
            !cl_warn_again(bundle->warnings, "guessed_rank"))
            cl_warn(
                bundle->warnings, "guessed_rank", 1,
                "the exports do not give their ranks, so those are numbered by the names of the "
                "files and the pids; a name such as report_rank3.sqlite would give one");
    }
}

static int list_nodes(cl_bundle *bundle)
{
    nsight_run *run = bundle->loaded;
    for (size_t file = 0; file < run->exports.count; file++) {
        nsight_export *export = &run->exports.items[file];
        if (!export->is_read) {
            cl_warn(bundle->warnings, "unreadable_file", 1, "%s; the file is left out",
                    export->problem.message);
            continue;
        }
        if (order_processes(export))
            return -1;
        const nsight_export *original = original_of(run, export);
        if (original)
            cl_warn(bundle->warnings, "repeated_log", 1, "%s: the same log as %s; it is read once",
                    export->path, original->path);
        else if (add_nodes(bundle, file))
            return -1;
        cl_warnings_gather(bundle->warnings, &export->warnings);
    }
    return nsight_gather_communicators(run);
}

static int load(cl_bundle *bundle, cl_error *error)
{
    nsight_run *run = calloc(1, sizeof *run);
    bundle->loaded = run;
    if (!run || cl_vec_resize(&run->exports, bundle->count))
        return cl_fail_memory(error);
    if ((bundle->size > PARK_ON_DISK_FROM && cl_stash_open(&run->stash, error)) ||
        cl_parallel_for(bundle->workers, bundle->count, load_export, bundle, error))
        return -1;
    if (list_nodes(bundle))
        return cl_fail_memory(error);
    if (!run->nodes.count) {
        *error = run->exports.items->problem;
        return -1;
    }
    check_overlap(run, bundle->warnings);
    take_ranks_from_names(bundle);
    for (size_t i = 0; i < bundle->nodes.count; i++)
        bundle->nodes.items[i].header.node_count = run->world_size;
    return 0;
}

static int read_node(void *loaded, size_t member, cl_part *part, cl_error *error)
{
    nsight_run *run = loaded;
    nsight_node node = run->nodes.items[member];
    if (cl_stash_get(&run->stash, &node.process->rows, &node.process->parked, error))
        return -1;
    nsight_read_process(run, node, part);
    nsight_process_free(node.process);
    return part->failed ? cl_fail_memory(error) : 0;
}

static void free_run(void *loaded)
{
    nsight_run *run = loaded;
    if (!run)
        return;
    for (size_t i = 0; i < run->exports.count; i++)
        nsight_export_free(&run->exports.items[i]);
    cl_vec_free(&run->exports);
    cl_vec_free(&run->nodes);
    cl_vec_free(&run->communicators);
    cl_map_free(&run->members);
    cl_map_free(&run->nccl_group_sizes);
    cl_map_free(&run->nccl_group_gpus);
    cl_map_free(&run->nccl_stated_sizes);
    cl_stash_close(&run->stash);
    free(run);
}

static const cl_bundle_format bundle_format = {nsight_probe, load, read_node, free_run};

const cl_format cl_nsight_format = {
    .name = "nsight",
    .title = "an SQLite export of Nsight Systems",
    .why_empty = "profile with --trace=cuda,nvtx,osrt,mpi",
    .sniff = cl_sqlite_is_foreign,
    .sniffs_loosely = true,
    .bundle = &bundle_format,
    .probe_end = nsight_probe_packed,
};
