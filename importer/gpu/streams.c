/* Keeps the calls, and each stream's work in order, and searches that work. */
#include "importer/gpu/streams.h"

#include <assert.h>

void gpu_add_call(gpu_trace *trace, uint32_t item, int64_t correlation, gpu_call_sort sort)
{
    assert(item && correlation >= 0);
    cl_part *part = trace->part;
    part->failed |= cl_map_put(&trace->call_items, (uint64_t)correlation, item) ||
                    cl_vec_resize(&trace->calls, CL_MAX(trace->calls.count, (size_t)item + 1));
    if (part->failed)
        return;
    trace->calls.items[item].sort = sort;
    trace->has_graphs |= sort == GPU_GRAPH_LAUNCH;
    if (sort == GPU_STREAM_WAIT)
        part->failed |= cl_vec_push(&trace->stream_waits, (cl_pair){correlation, item}) != 0;
    bool is_sync = sort == GPU_STREAM_SYNC || sort == GPU_EVENT_SYNC || sort == GPU_DEVICE_SYNC;
    bool is_slow = gpu_item(trace, item).stop - gpu_item(trace, item).start >= GPU_SLOW_NS;
    if (is_sync || (is_slow && sort != GPU_OTHER_CALL))
        part->failed |= cl_vec_push(&trace->may_wait, (cl_pair){correlation, item}) != 0;
}

void gpu_add_work(gpu_trace *trace, gpu_work work, int64_t device, int64_t stream)
{
    assert(work.item && work.correlation >= 0);
    cl_part *part = trace->part;
    int64_t key[] = {device, stream};
    work.stream = cl_intern_add(&trace->stream_keys, key, sizeof key);
    if (work.stream > trace->streams.count)
        part->failed |=
            cl_vec_push(&trace->streams, (gpu_stream){device, stream, .any_item = work.item}) != 0;
    part->failed |= !work.stream || cl_vec_push(&trace->works, work);
}

void gpu_add_sync(gpu_trace *trace, gpu_sync sync)
{
    trace->part->failed |= cl_vec_push(&trace->syncs, sync) != 0;
}

void gpu_free(gpu_trace *trace)
{
    for (size_t i = 0; i < trace->streams.count; i++) {
        cl_vec_free(&trace->streams.items[i].launched);
        cl_vec_free(&trace->streams.items[i].latest);
    }
    cl_map_free(&trace->call_items);
    cl_vec_free(&trace->calls);
    cl_vec_free(&trace->may_wait);
    cl_vec_free(&trace->stream_waits);
    cl_vec_free(&trace->works);
    cl_vec_free(&trace->syncs);
    cl_intern_free(&trace->stream_keys);
    cl_vec_free(&trace->streams);
    cl_vec_free(&trace->ends);
    cl_vec_free(&trace->same_stream);
}

/* `launched` comes with starts as its keys, and leaves with correlations. */
static void order_stream(gpu_trace *trace, gpu_stream *stream)
{
    cl_pairs *launched = &stream->launched;
    trace->part->failed |= cl_sort_pairs(launched->items, launched->count) ||
                           cl_vec_resize(&stream->latest, launched->count);
    int64_t correlation = 0;
    uint32_t latest = 0;
    size_t ended = 0;
    for (size_t i = 0; i < launched->count && !trace->part->failed; i++) {
        const gpu_work *work = &trace->works.items[launched->items[i].value];
        correlation = CL_MAX(correlation, work->correlation);
        if (!latest || gpu_item(trace, work->item).stop >= gpu_item(trace, latest).stop)
            latest = work->item;
        launched->items[i].key = correlation;
        stream->latest.items[i] = latest;

        uint32_t call = gpu_call_of(trace, work);
        if (!call || (i && launched->items[i - 1].key == correlation))
            continue;
        int64_t called = gpu_item(trace, call).start;
        while (ended < i && gpu_item(trace, stream->latest.items[ended]).stop <= called)
            ended++;
        stream->deepest = CL_MAX(stream->deepest, i - ended);
    }
}

static void order_ends(gpu_trace *trace)
{
    const cl_pairs *ends = &trace->ends;
    trace->part->failed |=
        cl_sort_pairs(ends->items, ends->count) || cl_vec_resize(&trace->same_stream, ends->count);
    for (size_t i = 1; i < ends->count && !trace->part->failed; i++) {
        const gpu_work *work = &trace->works.items[ends->items[i].value];
        if (work->stream == trace->works.items[ends->items[i - 1].value].stream)
            trace->same_stream.items[i] = trace->same_stream.items[i - 1] + 1;
    }
}

void gpu_order_streams(gpu_trace *trace)
{
    cl_part *part = trace->part;
    for (uint32_t place = 0; place < trace->works.count && !part->failed; place++) {
        const gpu_work *work = &trace->works.items[place];
        cl_item span = gpu_item(trace, work->item);
        part->failed |=
            cl_vec_push(&gpu_stream_of(trace, work)->launched, (cl_pair){span.start, place}) ||
            cl_vec_push(&trace->ends, (cl_pair){span.stop, place});
    }
    part->failed |= cl_sort_pairs(trace->stream_waits.items, trace->stream_waits.count) != 0;
    order_ends(trace);
    for (size_t i = 0; i < trace->streams.count && !part->failed; i++)
        order_stream(trace, &trace->streams.items[i]);
}

gpu_stream *gpu_find_stream(const gpu_trace *trace, int64_t device, int64_t stream)
{
    int64_t key[] = {device, stream};
    uint32_t number = cl_intern_find(&trace->stream_keys, key, sizeof key);
    return number ? &trace->streams.items[number - 1] : NULL;
}

size_t gpu_count_before(const gpu_stream *stream, int64_t correlation)
{
    return cl_pairs_lower_bound(stream->launched.items, stream->launched.count, correlation);
}

uint32_t gpu_last_before(const gpu_stream *stream, int64_t correlation)
{
    size_t count = stream ? gpu_count_before(stream, correlation) : 0;
    return count ? stream->latest.items[count - 1] : 0;
}

size_t gpu_queue_length(const gpu_trace *trace, const gpu_stream *stream, int64_t correlation,
                        int64_t time)
{
    size_t launched = gpu_count_before(stream, correlation);
    size_t ended = 0;
    for (size_t limit = launched; ended < limit;) {
        size_t middle = ended + (limit - ended) / 2;
        if (gpu_item(trace, stream->latest.items[middle]).stop <= time)
            ended = middle + 1;
        else
            limit = middle;
    }
    return launched - ended;
}

size_t gpu_count_ended(const gpu_trace *trace, int64_t time)
{
    return cl_pairs_lower_bound(trace->ends.items, trace->ends.count, time + 1);
}

const gpu_work *gpu_last_ended(const gpu_trace *trace, int64_t device, int64_t correlation,
                               int64_t time)
{
    size_t at = gpu_count_ended(trace, time);
    for (size_t searched = 0; at && searched < GPU_MOST_SEARCHED; searched++) {
        const gpu_work *work = &trace->works.items[trace->ends.items[--at].value];
        if (work->correlation < correlation &&
            (device < 0 || gpu_stream_of(trace, work)->device == device))
            return work;
    }
    return NULL;
}

uint32_t gpu_recorded_work(const gpu_trace *trace, const gpu_sync *sync)
{
    return gpu_last_before(gpu_find_stream(trace, sync->device, sync->recorded_on),
                           sync->recorded_by);
}

void gpu_add_precondition(const gpu_trace *trace, uint32_t cause, uint32_t effect, bool is_guess)
{
    if (cause && effect && cause != effect)
        trace->output.add_cause(trace->output.context, cause, effect,
                                is_guess ? CL_EDGE_INFERRED : CL_EDGE_PRECONDITION,
                                gpu_item(trace, cause).stop);
}
