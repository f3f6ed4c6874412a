/* export.h: what is kept of one export's tables, by process. See docs/nsight.md.
 * An export also holds the job's environment and command lines. So only the tables and columns in
 * tables.c are read, and of the strings only those that a kept row names. */
#ifndef CRITLINE_IMPORTER_NSIGHT_EXPORT_H
#define CRITLINE_IMPORTER_NSIGHT_EXPORT_H

#include "base/intern.h"
#include "base/map.h"
#include "base/stash.h"
#include "importer/nsight/database.h"
#include "importer/warnings.h"

/* Of two rows of a thread that have one span, that of the earlier table is the outer. */
typedef enum {
    NSIGHT_NVTX,
    NSIGHT_MPI_MESSAGE,
    NSIGHT_MPI_COLLECTIVE,
    NSIGHT_MPI_REQUEST, /* it starts a request, or waits for one */
    NSIGHT_MPI_OTHER,
    NSIGHT_CUDA_CALL,
    NSIGHT_OVERHEAD,
    NSIGHT_OS_CALL,

    /* The rest belong to a process, and not to one of its threads. */
    NSIGHT_KERNEL,
    NSIGHT_GRAPH,
    NSIGHT_COPY,
    NSIGHT_FILL,
    NSIGHT_SYNC,
    NSIGHT_CUDA_EVENT,
    NSIGHT_TABLE_COUNT
} nsight_table_id;

static inline bool nsight_is_of_thread(nsight_table_id table)
{
    return table < NSIGHT_KERNEL;
}

static inline bool nsight_is_mpi(nsight_table_id table)
{
    return table >= NSIGHT_MPI_MESSAGE && table <= NSIGHT_MPI_OTHER;
}

enum { NSIGHT_FIELDS = 7, NSIGHT_MOST_DETAILS = 10 };

/* Times count from the session's start. Any field may be NSIGHT_NONE. */
typedef struct {
    int64_t start;
    int64_t stop; /* NSIGHT_NONE for a range that was never closed */
    uint32_t thread;
    uint32_t name;    /* a string of the export, or 0 */
    uint32_t details; /* a tuple of the export, or 0 */
    uint32_t table;

    /* Each table's fields are in the order of its columns in tables.c. */
    union {
        int64_t fields[NSIGHT_FIELDS];
        struct {
            int64_t correlation, device, context, stream;
            union {
                struct {
                    int64_t direction, from_memory, to_memory;
                };
                struct {
                    int64_t event, event_turn;
                };
                int64_t graph;
            };
        } gpu;
        struct {
            int64_t request, communicator, peer, size, tag;
        } mpi;
        struct {
            int64_t type, ending_thread;
            int64_t communicator, size; /* these two are from NCCL's payloads */
        } nvtx;
    };
} nsight_row;

typedef struct {
    int64_t id; /* the machine's number and the pid, as the export joins them */
    int64_t pid;
    int64_t mpi_rank; /* or -1 */
    int64_t first;    /* its earliest and latest time, the profiler's own aside */
    int64_t last;
    uint32_t tables; /* the set of those in which it has rows */
    CL_VEC(nsight_row) rows;
    cl_ticket parked;
    cl_map thread_names;      /* strings, by tid */
    cl_map nccl_groups;       /* the communicators that its payloads name: the size of each, or 1 */
    uint32_t collective_gpus; /* how many of its GPUs ran collective kernels */
} nsight_process;

/* One rank's row of MPI_COMMUNICATORS. */
typedef struct {
    int64_t rank, handle, created, place, size, parent;
    int64_t identity[4]; /* the same on all members */
    bool is_anonymous;   /* it has neither an id nor a root, so `identity` is only its size */
} nsight_membership;

typedef struct {
    const char *path;
    bool is_read;
    bool has_operators;    /* PyTorch's, as NVTX ranges */
    int64_t session_start; /* on the wall clock, or 0 */
    CL_VEC(nsight_process) processes;
    CL_VEC(nsight_membership) memberships;
    cl_intern texts;
    CL_VEC(uint32_t) strings; /* the text of each, or 0; the first place is unused */
    cl_map collective_names;  /* the set of the texts that would name a collective kernel */
    cl_intern tuples;         /* each holds a number for each of its table's details */
    cl_warnings warnings;
    cl_error problem; /* unless `is_read` */
} nsight_export;

/* A column that is only shown, as an attribute. */
typedef struct {
    const char *column;
    const char *key;
    bool is_string;
} nsight_detail;

typedef struct {
    const char *name;
    const char *start;
    const char *stop;
    const char *label; /* the column that names a row, or NULL */
    const char *fields[NSIGHT_FIELDS];
    nsight_detail details[NSIGHT_MOST_DETAILS];
} nsight_table;

extern const nsight_table nsight_tables[NSIGHT_TABLE_COUNT];

/* The values of `nvtx.type`. */
enum {
    NSIGHT_NVTX_MARK = 34,
    NSIGHT_NVTX_THREAD_NAME = 39,
    NSIGHT_NVTX_PUSHED = 59,
    NSIGHT_NVTX_STARTED = 60,
};

enum { NSIGHT_ID_BITS = 24, NSIGHT_ID_MASK = (1 << NSIGHT_ID_BITS) - 1 };

/* Fails with a message for the user unless the database is an export. */
int nsight_check_tables(nsight_database *database, cl_error *error);

/* Set `path`, and leave the rest as zeros. It fails only for want of memory, or if it is cancelled;
 * a file that is of no use gets a `problem`. Free the export in any case. */
int nsight_export_load(nsight_export *export, cl_progress *progress, cl_error *error);
void nsight_export_free(nsight_export *export);
void nsight_process_free(nsight_process *process);

/* NULL if the export lacks the string. */
static inline const char *nsight_string(const nsight_export *export, uint32_t string)
{
    uint32_t text = string ? export->strings.items[string] : 0;
    return text ? cl_intern_get(&export->texts, text) : NULL;
}

/* Whether a row is of a kernel of NCCL or the like. */
bool nsight_is_collective(const nsight_export *export, const nsight_row *row);

#endif
