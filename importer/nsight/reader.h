/* reader.h: turns one process's rows into a part. The steps are declared in their order.
 * When memory runs out, functions return 0 and set the part's `failed`. */
#ifndef CRITLINE_IMPORTER_NSIGHT_READER_H
#define CRITLINE_IMPORTER_NSIGHT_READER_H

#include "importer/gpu/gpu.h"
#include "importer/nsight/run.h"

typedef struct {
    uint32_t id;
    uint32_t track;
    uint32_t side_track; /* for what has no place among its calls, or 0 */
    bool works;          /* the run may wait for it */
    cl_pairs rows;       /* (start, place in the process's rows), outer ones first */
    cl_pairs spans;      /* (start, item) of what is on `track`, in the same order */
} nsight_thread;

typedef struct {
    uint32_t row;          /* its place in the process's rows */
    uint32_t parent;       /* the item around it on its thread, even if it is set aside; or 0 */
    cl_key key;            /* or 0 until one is needed */
    uint32_t last_sibling; /* of a collective kernel that has some: the one that began last */
    bool is_aside;
    bool is_parent;
    bool is_resumed; /* it begins a turn that another thread has handed to its own */
} nsight_item;

typedef struct {
    const nsight_run *run;
    const nsight_export *export;
    const nsight_process *process;
    cl_part *part;
    int64_t shift; /* from the session's clock to the stored one */

    CL_VEC(nsight_thread) threads;
    CL_VEC(nsight_item) items; /* by number; waits have no entry */
    cl_indexes row_items;      /* by place in the rows: its item, or 0 */
    cl_intern style_keys;
    cl_indexes styles; /* for each of those */
    cl_buffer text;
    cl_map context_devices; /* plus 1 */
    gpu_trace gpu;
} nsight_reader;

#define NSIGHT_THREADS "CPU"
#define NSIGHT_OTHER_THREADS "Other threads"
#define NSIGHT_BESIDE "Inside calls"
#define NSIGHT_MIGRATIONS "Unified memory"
#define NSIGHT_NOT_FOLLOWED " (not followed)"

void nsight_read_process(const nsight_run *run, nsight_node node, cl_part *part);

void nsight_add_threads(nsight_reader *reader);
void nsight_link_threads(nsight_reader *reader);
void nsight_add_devices(nsight_reader *reader);
void nsight_add_mpi(nsight_reader *reader);
void nsight_add_collective_kernels(nsight_reader *reader);

/* Adds the waits between the collective kernels of one process's GPUs. It leaves in the list those
 * that may have waited for other processes: of each collective, the one that began last. */
void nsight_join_siblings(nsight_reader *reader, cl_indexes *kernels);

/* Moves an item that holds nothing off its thread's track. */
void nsight_set_aside(nsight_reader *reader, nsight_thread *thread, uint32_t item);

/* The rest are in items.c. */
static inline const nsight_row *nsight_row_of(const nsight_reader *reader, uint32_t item)
{
    return &reader->process->rows.items[reader->items.items[item].row];
}

static inline cl_item nsight_span(const nsight_reader *reader, uint32_t item)
{
    return reader->part->items.items[item];
}

/* "" if the row has none. */
const char *nsight_name_of(const nsight_reader *reader, const nsight_row *row);

/* Takes the name from `text`. */
uint32_t nsight_add_track(nsight_reader *reader, cl_track track, const char *group);

/* Adds a row's item, inside `outermost` unless that is 0. */
uint32_t nsight_add_item(nsight_reader *reader, uint32_t row, uint32_t track, uint32_t outermost);

/* Shows a side's peer, tag, communicator and size as the attributes of its call. */
void nsight_show_side(nsight_reader *reader, const cl_side *side);

/* Ends the name of a call with NSIGHT_NOT_FOLLOWED. */
void nsight_name_unfollowed(nsight_reader *reader, uint32_t call);

/* A `blocked` interval directly inside an item, or 0 if it would have no length. */
uint32_t nsight_add_wait(nsight_reader *reader, uint32_t item, int64_t start, int64_t stop);

/* Either item may be 0. */
void nsight_add_cause(nsight_reader *reader, uint32_t cause, uint32_t effect, cl_edge_kind kind,
                      int64_t at);

#endif
