/* What work on a GPU waits for, and which calls wait for it. */
#include "importer/chrome/kineto.h"

enum {
    MOST_SEARCHED = 64,
    PROMPT_NS = 50000, /* work starts this soon after its cause, clock error included */
};

static uint32_t call_of(const kineto_trace *trace, int64_t correlation)
{
    return cl_map_get(&trace->calls, (uint64_t)correlation);
}

/* Kernels of one stream may overlap, but none is a part of another. */
static void list_work(chrome_model *model, uint32_t place)
{
    kineto_trace *trace = model->kineto;
    const kineto_work *work = &trace->works.items[place];
    cl_item *item = &model->part->items.items[work->item];
    item->nested = 0;
    item->launch = 0;
    model->part->tracks.items[chrome_style_of(model, work->item)->track].kind = CL_TRACK_DEVICE;
    chrome_push(model, &trace->streams.items[work->stream - 1].launched,
                (cl_pair){item->start, place});
    chrome_push(model, &trace->ends, (cl_pair){item->stop, place});
}

static void order_stream(chrome_model *model, kineto_stream *stream)
{
    cl_pairs *launched = &stream->launched;
    model->part->failed |= cl_sort_pairs(launched->items, launched->count) ||
                           cl_vec_resize(&stream->latest, launched->count);
    int64_t correlation = 0;
    uint32_t latest = 0;
    for (size_t i = 0; i < launched->count && !model->part->failed; i++) {
        const kineto_work *work = &model->kineto->works.items[launched->items[i].value];
        correlation = CL_MAX(correlation, work->correlation);
        if (!latest || kineto_item(model, work->item).stop >= kineto_item(model, latest).stop)
            latest = work->item;
        launched->items[i].key = correlation;
        stream->latest.items[i] = latest;
    }
}

/* Of the work that was launched on a stream before a call, the item that ends last; or 0. */
static uint32_t last_before(const kineto_stream *stream, int64_t correlation)
{
    size_t after =
        stream ? cl_pairs_lower_bound(stream->launched.items, stream->launched.count, correlation)
               : 0;
    return after ? stream->latest.items[after - 1] : 0;
}

/* Of the work that was launched on a device before a call and has ended by `time`, the item that
 * ended last; or 0. A device of -1 stands for all. */
static uint32_t last_ended(const kineto_trace *trace, int64_t device, int64_t correlation,
                           int64_t time)
{
    size_t at = cl_pairs_lower_bound(trace->ends.items, trace->ends.count, time + 1);
    for (size_t searched = 0; at && searched < MOST_SEARCHED; searched++) {
        const kineto_work *work = &trace->works.items[trace->ends.items[--at].value];
        if (work->correlation < correlation &&
            (device < 0 || trace->streams.items[work->stream - 1].device == device))
            return work->item;
    }
    return 0;
}

static void block_call(chrome_model *model, uint32_t call, uint32_t cause, cl_edge_kind kind)
{
    cl_item span = kineto_item(model, call);
    if (!cause || model->kineto->is_parent.items[call] ||
        kineto_item(model, cause).start > span.stop)
        return;
    model->kineto->is_parent.items[call] = true;
    uint32_t wait = kineto_add_wait(model, call, span.start, span.stop);
    kineto_add_cause(model, cause, wait, kind, kineto_item(model, cause).stop);
}

/* A copy into pageable memory holds up even a call that is named asynchronous. */
static bool is_blocking_copy(const chrome_model *model, uint32_t call, uint32_t work)
{
    if (chrome_style_of(model, work)->kind != CL_KIND_COPY ||
        kineto_item(model, work).stop > kineto_item(model, call).stop)
        return false;
    const char *name = kineto_name_of(model, call);
    return strstr(name, "Memcpy") &&
           (!strstr(name, "Async") || strstr(kineto_name_of(model, work), "-> Pageable"));
}

/* Returns when the launch was made, or CL_NO_TIME. A graph's kernels all have one launch. */
static int64_t link_launch(chrome_model *model, const kineto_work *work)
{
    uint32_t call = call_of(model->kineto, work->correlation);
    if (!call)
        return CL_NO_TIME;
    cl_item span = kineto_item(model, call);
    int64_t at = CL_MAX(CL_MIN(span.stop, kineto_item(model, work->item).start), span.start);
    if (is_blocking_copy(model, call, work->item)) {
        at = span.start;
        block_call(model, call, work->item, CL_EDGE_PRECONDITION);
    }
    kineto_add_cause(model, call, work->item, CL_EDGE_LAUNCH, at);
    return at;
}

/* With no `cuda_sync` events, a late start right after another stream's work is put down to that.
 */
static void infer_stream_wait(chrome_model *model, const kineto_work *work, int64_t free_since)
{
    const kineto_trace *trace = model->kineto;
    int64_t start = kineto_item(model, work->item).start;
    if (!trace->has_stream_waits || trace->syncs.count || start - free_since <= PROMPT_NS)
        return;
    uint32_t cause = last_ended(trace, -1, work->correlation, start);
    int64_t stop = kineto_item(model, cause).stop;
    if (cause && start - stop <= PROMPT_NS)
        kineto_add_cause(model, cause, work->item, CL_EDGE_INFERRED, stop);
}

static void link_stream(chrome_model *model, const kineto_stream *stream)
{
    for (size_t i = 0; i < stream->launched.count && !model->part->failed; i++) {
        const kineto_work *work = &model->kineto->works.items[stream->launched.items[i].value];
        uint32_t previous = i ? stream->latest.items[i - 1] : 0;
        int64_t freed = previous ? kineto_item(model, previous).stop : -CL_MAX_TIME;
        int64_t launched = link_launch(model, work);

        /* If its launch is not in the trace, nothing explains a long wait. */
        if (launched != CL_NO_TIME || kineto_item(model, work->item).start - freed <= PROMPT_NS)
            kineto_add_cause(model, previous, work->item, CL_EDGE_PRECONDITION, 0);
        if (launched != CL_NO_TIME)
            infer_stream_wait(model, work, CL_MAX(launched, freed));
    }
}

static uint32_t recorded_work(const kineto_trace *trace, const kineto_sync *sync)
{
    return last_before(kineto_find_stream(trace, sync->device, sync->recorded_on),
                       sync->recorded_by);
}

static void link_stream_wait(chrome_model *model, const kineto_sync *sync)
{
    const kineto_trace *trace = model->kineto;
    const kineto_stream *stream = kineto_find_stream(trace, sync->device, sync->stream);
    if (!stream)
        return;
    size_t next =
        cl_pairs_lower_bound(stream->launched.items, stream->launched.count, sync->correlation);
    if (next < stream->launched.count)
        kineto_add_cause(model, recorded_work(trace, sync),
                         trace->works.items[stream->launched.items[next].value].item,
                         CL_EDGE_PRECONDITION, 0);
}

/* `sync` is NULL if the trace does not say what the call waits for. */
static void link_call(chrome_model *model, uint32_t call, int64_t correlation,
                      const kineto_sync *sync)
{
    const kineto_trace *trace = model->kineto;
    cl_item span = kineto_item(model, call);
    const char *name = kineto_name_of(model, call);
    uint32_t cause;
    cl_edge_kind kind = CL_EDGE_PRECONDITION;
    if (sync && sync->sort == KINETO_STREAM_SYNC) {
        cause = last_before(kineto_find_stream(trace, sync->device, sync->stream), correlation);
    } else if (sync && sync->sort == KINETO_EVENT_SYNC && sync->recorded_by >= 0) {
        cause = recorded_work(trace, sync);
    } else if (strstr(name, "Device") || strstr(name, "Ctx")) {
        cause = last_ended(trace, sync ? sync->device : -1, correlation, span.stop + PROMPT_NS);
    } else {
        cause = last_ended(trace, -1, correlation, span.stop);
        cause = cause && kineto_item(model, cause).stop > span.start ? cause : 0;
        kind = CL_EDGE_INFERRED;
    }
    block_call(model, call, cause, kind);
}

static void link_syncs(chrome_model *model)
{
    const kineto_trace *trace = model->kineto;
    cl_map places = {0};
    for (uint32_t i = 0; i < trace->syncs.count && !model->part->failed; i++) {
        const kineto_sync *sync = &trace->syncs.items[i];
        if (sync->sort == KINETO_STREAM_WAIT)
            link_stream_wait(model, sync);
        else
            model->part->failed |= cl_map_put(&places, (uint64_t)sync->correlation, i + 1) != 0;
    }
    for (size_t i = 0; i < trace->synchronising.count && !model->part->failed; i++) {
        cl_pair call = trace->synchronising.items[i];
        uint32_t place = cl_map_get(&places, (uint64_t)call.key);
        link_call(model, (uint32_t)call.value, call.key,
                  place ? &trace->syncs.items[place - 1] : NULL);
    }
    cl_map_free(&places);
}

void kineto_link_streams(chrome_model *model)
{
    kineto_trace *trace = model->kineto;
    cl_part *part = model->part;
    for (uint32_t place = 0; place < trace->works.count && !part->failed; place++)
        list_work(model, place);
    part->failed |= cl_sort_pairs(trace->ends.items, trace->ends.count) != 0;
    for (size_t i = 0; i < trace->streams.count && !part->failed; i++) {
        order_stream(model, &trace->streams.items[i]);
        link_stream(model, &trace->streams.items[i]);
    }
    if (!part->failed)
        link_syncs(model);
}
