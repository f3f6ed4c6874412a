/* run.h: the exports of one run, and what their processes have in common. */
#ifndef CRITLINE_IMPORTER_NSIGHT_RUN_H
#define CRITLINE_IMPORTER_NSIGHT_RUN_H

#include "base/sort.h"
#include "importer/nsight/export.h"

typedef struct {
    nsight_export *export;
    nsight_process *process;
} nsight_node;

/* One rank's view of a communicator. */
typedef struct {
    int64_t rank, handle, created;
    uint32_t number; /* the same on all members; 0 is the world */
    uint32_t place;
    uint32_t size;
    bool is_ambiguous; /* nothing says which other ranks are its members */
} nsight_communicator;

typedef struct {
    CL_VEC(nsight_export) exports;
    CL_VEC(nsight_node) nodes;
    cl_stash stash; /* for the processes' rows */

    CL_VEC(nsight_communicator) communicators; /* by rank, then handle, then time */
    cl_map members;      /* the job's rank plus 1, by a communicator's number and a place in it */
    uint32_t world_size; /* or 0 if that is unknown */
    uint32_t communicator_count;

    uint32_t named_ranks; /* the highest rank that a file's name gives, plus 1; or 0 */

    /* NCCL counts GPUs, and a process may drive several. */
    uint32_t nccl_ranks;     /* how many processes ran collective kernels */
    uint32_t nccl_gpus;      /* and on how many GPUs */
    cl_map nccl_group_sizes; /* how many processes name each communicator */
    cl_map nccl_group_gpus;  /* and how many GPUs those have */

    /* If the making of a communicator was traced, its size, and the largest of those. */
    cl_map nccl_stated_sizes;
    uint32_t nccl_stated_ranks;
} nsight_run;

/* Returns 0, or -1 if there is no memory. */
int nsight_gather_communicators(nsight_run *run);

/* What a handle stood for at a time, or NULL. */
const nsight_communicator *nsight_find_communicator(const nsight_run *run, int64_t rank,
                                                    int64_t handle, int64_t time);

/* The job's rank of a member, or -1. */
int32_t nsight_rank_at(const nsight_run *run, const nsight_communicator *communicator,
                       int64_t place);

#endif
