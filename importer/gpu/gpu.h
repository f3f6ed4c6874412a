/* gpu.h: what work on a GPU waits for, and which calls wait for it, for any format.
 * A format adds one process's calls, work and syncs in any order, and then calls gpu_link once.
 * A call and its work share a correlation. Correlations rise in the order of the calls, so they
 * also tell what was launched before what. When memory runs out, the part's `failed` is set. */
#ifndef CRITLINE_IMPORTER_GPU_GPU_H
#define CRITLINE_IMPORTER_GPU_GPU_H

#include "importer/builder/part.h"
#include "importer/gpu/calls.h"

typedef enum {
    GPU_KERNEL_OR_FILL,
    GPU_COPY,
    GPU_COPY_FROM_PAGEABLE,
    GPU_COPY_TO_PAGEABLE,
} gpu_work_sort;

typedef struct {
    int64_t correlation;
    uint32_t item;
    uint32_t stream : 29; /* gpu_add_work sets it to a place in `streams`, plus 1 */
    uint32_t sort : 2;
    uint32_t is_launch_guessed : 1;
} gpu_work;

/* A record that says what a call waits for, or makes a stream wait for. */
typedef struct {
    gpu_call_sort sort;
    int64_t correlation;
    int64_t device;
    int64_t stream;
    int64_t recorded_on; /* the stream on which the awaited event was recorded */
    int64_t recorded_by; /* the correlation of the call that recorded it, or -1 */
} gpu_sync;

/* How the format adds to its part. */
typedef struct {
    void *context;

    /* A `blocked` interval directly inside a call. Returns its item, or 0 if it can hold none. */
    uint32_t (*add_wait)(void *context, uint32_t call, int64_t start, int64_t stop);

    /* An edge that leaves `cause` at `at`, or for a precondition at its end. */
    void (*add_cause)(void *context, uint32_t cause, uint32_t effect, cl_edge_kind kind,
                      int64_t at);
} gpu_output;

typedef struct {
    int64_t device;
    int64_t number;
    uint32_t any_item; /* of its work */
    cl_pairs launched; /* (the highest correlation so far, place in `works`), in order of start */
    cl_indexes latest; /* for each of those, the item that ends last so far */
    size_t deepest;    /* the most work that a launch ever found in its queue */
} gpu_stream;

typedef struct {
    uint8_t sort : 7;
    uint8_t is_linked : 1; /* it has been given its wait, or found to have none */
} gpu_call;

/* Set `part` and `output`, and leave the rest as zeros. */
typedef struct {
    cl_part *part;
    gpu_output output;

    cl_map call_items;      /* by correlation */
    CL_VEC(gpu_call) calls; /* by item */
    cl_pairs may_wait;      /* (correlation, item) of the calls that are syncs, or are slow */
    cl_pairs stream_waits;  /* the same, of the calls that make a stream wait for an event */
    CL_VEC(gpu_work) works;
    CL_VEC(gpu_sync) syncs;
    cl_intern stream_keys;
    CL_VEC(gpu_stream) streams;
    bool has_graphs;
    bool lacks_stream_waits; /* it has syncs, but not one for each wait of a stream */

    /* These are for gpu_link. */
    cl_pairs ends;          /* (stop, place in `works`), in order */
    cl_indexes same_stream; /* for each of those, how many just before it are of its stream */
    int64_t usual_launch;   /* how long a launch takes that is not held up, once `knows_usual` */
    bool knows_usual;
} gpu_trace;

void gpu_add_call(gpu_trace *trace, uint32_t item, int64_t correlation, gpu_call_sort sort);
void gpu_add_work(gpu_trace *trace, gpu_work work, int64_t device, int64_t stream);
void gpu_add_sync(gpu_trace *trace, gpu_sync sync);

/* Adds the waits and the edges. If there was any work, it declares the programming models. */
void gpu_link(gpu_trace *trace);
void gpu_free(gpu_trace *trace);

#endif
