/* streams.h: what the files of this folder share. */
#ifndef CRITLINE_IMPORTER_GPU_STREAMS_H
#define CRITLINE_IMPORTER_GPU_STREAMS_H

#include "importer/gpu/gpu.h"

enum {
    GPU_PROMPT_NS = 50000,  /* an effect follows its cause this soon, clock error included */
    GPU_SLOW_NS = 10000,    /* a shorter call is taken not to have waited, unless it is a sync */
    GPU_MOST_SEARCHED = 64, /* ends of work that one search looks at, to keep it from being slow */
};

static inline cl_item gpu_item(const gpu_trace *trace, uint32_t item)
{
    return trace->part->items.items[item];
}

static inline gpu_stream *gpu_stream_of(const gpu_trace *trace, const gpu_work *work)
{
    return &trace->streams.items[work->stream - 1];
}

static inline uint32_t gpu_call_of(const gpu_trace *trace, const gpu_work *work)
{
    return cl_map_get(&trace->call_items, (uint64_t)work->correlation);
}

/* streams.c. Call gpu_order_streams before the searches below it. */
void gpu_order_streams(gpu_trace *trace);

/* NULL if no work ran there. */
gpu_stream *gpu_find_stream(const gpu_trace *trace, int64_t device, int64_t stream);

/* How much work was launched on a stream before a call. */
size_t gpu_count_before(const gpu_stream *stream, int64_t correlation);

/* Of that work, the item that ends last, or 0. `stream` may be NULL. */
uint32_t gpu_last_before(const gpu_stream *stream, int64_t correlation);

/* How much of that work had yet to end at `time`. */
size_t gpu_queue_length(const gpu_trace *trace, const gpu_stream *stream, int64_t correlation,
                        int64_t time);

/* How much work, on all streams, has ended by `time`. */
size_t gpu_count_ended(const gpu_trace *trace, int64_t time);

/* Of the work that was launched on a device before a call and has ended by `time`, that which
 * ended last, or NULL. A device of -1 stands for all. */
const gpu_work *gpu_last_ended(const gpu_trace *trace, int64_t device, int64_t correlation,
                               int64_t time);

/* The work that an event stands for, or 0. */
uint32_t gpu_recorded_work(const gpu_trace *trace, const gpu_sync *sync);

/* An edge from the end of `cause`. Either item may be 0. */
void gpu_add_precondition(const gpu_trace *trace, uint32_t cause, uint32_t effect, bool is_guess);

/* waits.c. The first gives the call that launched some work its wait, if it has one, and returns
 * when it handed the work over. The second then does so for the calls that launched none. */
int64_t gpu_link_launching_call(gpu_trace *trace, uint32_t call, const gpu_work *work);
void gpu_link_other_calls(gpu_trace *trace);

#endif
