/* Which calls wait for the GPU, and for what. */
#include <assert.h>

#include "importer/gpu/streams.h"

enum {
    /* CUDA's queues hold about a thousand entries, some of which a trace does not show. */
    LEAST_FULL_QUEUE = 256,
    SURELY_FULL_QUEUE = 768,

    /* A launch goes on as soon as it has room. If more ended meanwhile, it was slow by itself. */
    MOST_ENDED_IN_STALL = 16,

    MOST_TIMED_LAUNCHES = 1024,
};

static void add_wait(const gpu_trace *trace, uint32_t call, int64_t start, int64_t stop,
                     uint32_t cause, bool is_guess)
{
    if (start < stop)
        gpu_add_precondition(trace, cause,
                             trace->output.add_wait(trace->output.context, call, start, stop),
                             is_guess);
}

/* For a call that does nothing but wait. `cause` may be 0. */
static void block_whole_call(const gpu_trace *trace, uint32_t call, uint32_t cause, bool is_guess)
{
    cl_item span = gpu_item(trace, call);
    if (cause && gpu_item(trace, cause).start <= span.stop)
        add_wait(trace, call, span.start, span.stop, cause, is_guess);
}

/* For a call that waits, and then does work of its own. `cause` may be 0. */
static void block_call_until(const gpu_trace *trace, uint32_t call, uint32_t cause, bool is_guess)
{
    cl_item span = gpu_item(trace, call);
    if (cause)
        add_wait(trace, call, span.start, CL_MIN(gpu_item(trace, cause).stop, span.stop), cause,
                 is_guess);
}

/* A queue's limit is not in the trace, but a queue that fills up stays near its greatest length. */
static bool is_full(const gpu_stream *stream, size_t length)
{
    return length >= LEAST_FULL_QUEUE && length >= stream->deepest - stream->deepest / 4;
}

/* The median of a sample of the launches that found room. */
static int64_t usual_launch(gpu_trace *trace)
{
    if (trace->knows_usual)
        return trace->usual_launch;
    cl_pair times[MOST_TIMED_LAUNCHES];
    size_t count = 0;
    size_t stride = trace->works.count / MOST_TIMED_LAUNCHES + 1;
    for (size_t i = 0; i < trace->works.count; i += stride) {
        const gpu_work *work = &trace->works.items[i];
        const gpu_stream *stream = gpu_stream_of(trace, work);
        uint32_t call = gpu_call_of(trace, work);
        cl_item span = gpu_item(trace, call);
        if (call &&
            !is_full(stream, gpu_queue_length(trace, stream, work->correlation, span.start)))
            times[count++] = (cl_pair){span.stop - span.start, 0};
    }
    trace->part->failed |= cl_sort_pairs(times, count) != 0;
    trace->knows_usual = true;
    trace->usual_launch = count ? times[count / 2].key : 0;
    return trace->usual_launch;
}

/* A call stalled on a stream if it found the queue full, and returned as soon as some work had left
 * it. The call keeps as much time of its own as a usual launch takes. Returns whether it stalled.
 */
static bool link_stall(gpu_trace *trace, uint32_t call, int64_t correlation,
                       const gpu_stream *stream)
{
    cl_item span = gpu_item(trace, call);
    if (span.stop - span.start < GPU_SLOW_NS || stream->deepest < LEAST_FULL_QUEUE)
        return false;
    size_t found = gpu_queue_length(trace, stream, correlation, span.start);
    size_t left = gpu_queue_length(trace, stream, correlation, span.stop);
    if (!is_full(stream, found) || left == found || found - left > MOST_ENDED_IN_STALL)
        return false;
    uint32_t cause = stream->latest.items[gpu_count_before(stream, correlation) - left - 1];
    int64_t freed = gpu_item(trace, cause).stop;
    int64_t own = usual_launch(trace);
    int64_t least_slowdown = found >= SURELY_FULL_QUEUE ? 2 : 10;
    if (span.stop - freed > GPU_PROMPT_NS || (span.stop - span.start) / least_slowdown < own)
        return false;
    add_wait(trace, call, span.start + CL_MAX(own - (span.stop - freed), 0), freed, cause, false);
    return true;
}

/* Pageable memory holds up even a call that is named asynchronous. */
static bool awaits_copy(gpu_call_sort sort, const gpu_work *work)
{
    return (sort == GPU_BLOCKING_COPY && work->sort != GPU_KERNEL_OR_FILL) ||
           (sort == GPU_ASYNC_COPY && work->sort == GPU_COPY_TO_PAGEABLE);
}

/* A copy from pageable memory is staged by its call, which may return before the copy ends. A large
 * one cannot be staged until it has its turn. Returns what the call waited behind, or 0. */
static uint32_t staged_behind(const gpu_trace *trace, uint32_t call, const gpu_work *work)
{
    cl_item span = gpu_item(trace, call);
    if (gpu_item(trace, work->item).start > span.stop + GPU_PROMPT_NS)
        return 0;
    uint32_t previous = gpu_last_before(gpu_stream_of(trace, work), work->correlation);
    return previous && gpu_item(trace, previous).stop - span.start > GPU_PROMPT_NS ? previous : 0;
}

int64_t gpu_link_launching_call(gpu_trace *trace, uint32_t call, const gpu_work *work)
{
    assert(call && call < trace->calls.count);
    cl_item span = gpu_item(trace, call);
    int64_t at = CL_MAX(CL_MIN(span.stop, gpu_item(trace, work->item).start), span.start);
    gpu_call_sort sort = trace->calls.items[call].sort;
    bool is_blocked = awaits_copy(sort, work) && gpu_item(trace, work->item).stop <= span.stop;
    if (trace->calls.items[call].is_linked)
        return is_blocked ? span.start : at;
    trace->calls.items[call].is_linked = true;
    if (is_blocked) {
        block_whole_call(trace, call, work->item, false);
        return span.start;
    }
    bool is_staged = awaits_copy(sort, work) || work->sort == GPU_COPY_FROM_PAGEABLE;
    uint32_t ahead = is_staged ? staged_behind(trace, call, work) : 0;
    if (ahead)
        block_call_until(trace, call, ahead, false);
    else
        link_stall(trace, call, work->correlation, gpu_stream_of(trace, work));
    return at;
}

/* The call launched no work that would tell its stream, so each is tried that had work end. */
static void link_stall_on_any_stream(gpu_trace *trace, uint32_t call, int64_t correlation)
{
    cl_item span = gpu_item(trace, call);
    size_t at = gpu_count_ended(trace, span.stop);
    for (size_t searched = 0; at && searched < GPU_MOST_SEARCHED; searched++) {
        cl_pair end = trace->ends.items[--at];
        if (end.key <= span.start || span.stop - end.key > GPU_PROMPT_NS ||
            link_stall(trace, call, correlation,
                       gpu_stream_of(trace, &trace->works.items[end.value])))
            return;
    }
}

static bool empties_its_stream(const gpu_trace *trace, const gpu_work *work, int64_t correlation)
{
    return gpu_last_before(gpu_stream_of(trace, work), correlation) == work->item;
}

/* The last work to end during a call, or NULL. The GPU's clock may put the end a little later. */
static const gpu_work *last_to_end_in(const gpu_trace *trace, cl_item span, int64_t correlation)
{
    const gpu_work *work = gpu_last_ended(trace, -1, correlation, span.stop);
    if (work && gpu_item(trace, work->item).stop <= span.start)
        work = NULL;
    if (work && span.stop - gpu_item(trace, work->item).stop <= GPU_PROMPT_NS)
        return work;
    const gpu_work *late = gpu_last_ended(trace, -1, correlation, span.stop + GPU_PROMPT_NS);
    if (!late || gpu_item(trace, late->item).stop <= span.stop ||
        gpu_item(trace, late->item).start > span.stop)
        return work;
    bool has_waited = span.stop - span.start > GPU_PROMPT_NS;
    return has_waited && empties_its_stream(trace, late, correlation) ? late : work;
}

/* Whether all the work that ended during a call was of one stream, which leaves nothing to guess.
 */
static bool has_one_candidate(const gpu_trace *trace, cl_item span, const gpu_work *cause)
{
    size_t before = gpu_count_ended(trace, span.start);
    size_t after = gpu_count_ended(trace, CL_MAX(span.stop, gpu_item(trace, cause->item).stop));
    assert(after > before);
    return trace->same_stream.items[after - 1] >= after - before - 1;
}

/* For a wait for a stream or an event, where the trace does not say which. */
static void link_unnamed_sync(const gpu_trace *trace, uint32_t call, int64_t correlation)
{
    cl_item span = gpu_item(trace, call);
    const gpu_work *cause = last_to_end_in(trace, span, correlation);
    if (cause) {
        bool fits = empties_its_stream(trace, cause, correlation) ||
                    span.stop - gpu_item(trace, cause->item).stop <= GPU_PROMPT_NS;
        block_whole_call(trace, call, cause->item, !fits || !has_one_candidate(trace, span, cause));
        return;
    }
    /* It did not have to wait, but a what-if must know what it would have waited for. */
    if (trace->streams.count == 1 && trace->calls.items[call].sort == GPU_STREAM_SYNC) {
        uint32_t last = gpu_last_before(trace->streams.items, correlation);
        if (gpu_item(trace, last).stop <= span.start)
            block_whole_call(trace, call, last, false);
    }
}

/* The stream's last work before a call, for a wait that ended at `time`. The GPU's clock may put
 * brief work wholly after that wait, which no edge can say; the work before it then stands in. */
static uint32_t last_awaited(const gpu_trace *trace, const gpu_stream *stream, int64_t correlation,
                             int64_t time)
{
    size_t count = stream ? gpu_count_before(stream, correlation) : 0;
    for (size_t searched = 0; count && searched < GPU_MOST_SEARCHED; searched++) {
        uint32_t work = stream->latest.items[--count];
        if (gpu_item(trace, work).start <= time)
            return work;
    }
    return 0;
}

/* `sync` is NULL if the trace does not say what the call waits for. */
static void link_sync(const gpu_trace *trace, uint32_t call, int64_t correlation,
                      const gpu_sync *sync)
{
    int64_t stop = gpu_item(trace, call).stop;
    if (sync && sync->sort == GPU_STREAM_SYNC) {
        const gpu_stream *stream = gpu_find_stream(trace, sync->device, sync->stream);
        block_whole_call(trace, call, last_awaited(trace, stream, correlation, stop), false);
    } else if (sync && sync->sort == GPU_EVENT_SYNC && sync->recorded_by >= 0) {
        const gpu_stream *stream = gpu_find_stream(trace, sync->device, sync->recorded_on);
        block_whole_call(trace, call, last_awaited(trace, stream, sync->recorded_by, stop), false);
    } else if (trace->calls.items[call].sort == GPU_DEVICE_SYNC) {
        const gpu_work *last =
            gpu_last_ended(trace, sync ? sync->device : -1, correlation, stop + GPU_PROMPT_NS);
        uint32_t cause = last ? last->item : 0;
        if (last && gpu_item(trace, cause).start > stop)
            cause = last_awaited(trace, gpu_stream_of(trace, last), correlation, stop);
        block_whole_call(trace, call, cause, false);
    } else {
        link_unnamed_sync(trace, call, correlation);
    }
}

/* A call that frees memory waits for the whole device, and one that copies waits for a stream. If
 * it returned while that stream still had work, it did not wait: cudaFree(NULL) does not. */
static void link_implied_sync(const gpu_trace *trace, uint32_t call, int64_t correlation)
{
    cl_item span = gpu_item(trace, call);
    const gpu_work *cause = last_to_end_in(trace, span, correlation);
    if (!cause || !empties_its_stream(trace, cause, correlation))
        return;
    bool is_sure =
        trace->calls.items[call].sort == GPU_FREE || has_one_candidate(trace, span, cause);
    block_call_until(trace, call, cause->item, !is_sure);
}

static void link_call(gpu_trace *trace, uint32_t call, int64_t correlation, const gpu_sync *sync)
{
    switch ((gpu_call_sort)trace->calls.items[call].sort) {
    case GPU_STREAM_SYNC:
    case GPU_EVENT_SYNC:
    case GPU_DEVICE_SYNC:
        link_sync(trace, call, correlation, sync);
        break;
    case GPU_FREE:
    case GPU_BLOCKING_COPY:
        link_implied_sync(trace, call, correlation);
        break;
    default:
        link_stall_on_any_stream(trace, call, correlation);
    }
}

void gpu_link_other_calls(gpu_trace *trace)
{
    cl_part *part = trace->part;
    cl_map places = {0}; /* in `syncs`, plus 1, by correlation */
    for (uint32_t i = 0; i < trace->syncs.count && !part->failed; i++) {
        const gpu_sync *sync = &trace->syncs.items[i];
        if (sync->sort != GPU_STREAM_WAIT)
            part->failed |= cl_map_put(&places, (uint64_t)sync->correlation, i + 1) != 0;
    }
    for (size_t i = 0; i < trace->may_wait.count && !part->failed; i++) {
        cl_pair call = trace->may_wait.items[i];
        uint32_t place = cl_map_get(&places, (uint64_t)call.key);
        if (!trace->calls.items[call.value].is_linked)
            link_call(trace, (uint32_t)call.value, call.key,
                      place ? &trace->syncs.items[place - 1] : NULL);
    }
    cl_map_free(&places);
}
