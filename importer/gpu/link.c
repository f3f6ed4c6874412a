/* What each piece of work waits for: its launch, its turn on its stream, and other streams. */
#include "base/text.h"
#include "importer/gpu/streams.h"

/* Holes of less than this in all are not worth a warning. */
enum { LEAST_HOLES_NS = 1000000 };

/* Stretches in which a graph had been launched and had its turn, and the GPU shows nothing. */
typedef struct {
    int64_t count;
    int64_t time;
} graph_holes;

/* Returns when the launch was made, or CL_NO_TIME. A graph's kernels all have one launch. */
static int64_t link_launch(gpu_trace *trace, const gpu_work *work)
{
    uint32_t call = gpu_call_of(trace, work);
    if (!call)
        return CL_NO_TIME;
    int64_t at = gpu_link_launching_call(trace, call, work);
    trace->output.add_cause(trace->output.context, call, work->item,
                            work->is_launch_guessed ? CL_EDGE_INFERRED : CL_EDGE_LAUNCH, at);
    return at;
}

/* Work of another stream that had the device from `since` on, and was about to end when `work`
 * started; or NULL. A large kernel gives up the device bit by bit. */
static const gpu_work *nearly_ended(const gpu_trace *trace, const gpu_work *work, int64_t since)
{
    enum { TAIL_PART = 16 };
    int64_t start = gpu_item(trace, work->item).start;
    size_t first = gpu_count_ended(trace, start);
    for (size_t at = first; at < CL_MIN(first + GPU_MOST_SEARCHED, trace->ends.count); at++) {
        const gpu_work *other = &trace->works.items[trace->ends.items[at].value];
        cl_item span = gpu_item(trace, other->item);
        if (other->stream != work->stream && span.start <= since &&
            gpu_stream_of(trace, other)->device == gpu_stream_of(trace, work)->device &&
            span.stop - start <= (span.stop - span.start) / TAIL_PART)
            return other;
    }
    return NULL;
}

/* Whether a stream was told to wait for an event while `work` was next on it, and `cause` was the
 * latest on its own. The order of the calls then says the same as the times. */
static bool was_told_to_wait(const gpu_trace *trace, const gpu_work *work, const gpu_work *cause)
{
    const gpu_stream *stream = gpu_stream_of(trace, work);
    size_t before = gpu_count_before(stream, work->correlation);
    int64_t since = CL_MAX(cause->correlation, before ? stream->launched.items[before - 1].key : 0);
    const cl_pairs *calls = &trace->stream_waits;
    size_t first = cl_pairs_lower_bound(calls->items, calls->count, since);
    return first < calls->count && calls->items[first].key < work->correlation &&
           gpu_last_before(gpu_stream_of(trace, cause), calls->items[first].key) == cause->item;
}

/* Work that is late though it was launched and had its turn is put down to another stream's work
 * that ends about then. It waited for an event there, or for room on the device. */
static void infer_other_stream(const gpu_trace *trace, const gpu_work *work, int64_t free_since)
{
    int64_t start = gpu_item(trace, work->item).start;
    if (start - free_since <= GPU_PROMPT_NS)
        return;
    const gpu_work *cause = gpu_last_ended(trace, -1, work->correlation, start);
    if (cause && start - gpu_item(trace, cause->item).stop <= GPU_PROMPT_NS) {
        /* A trace that has records of syncs names such a wait itself. */
        if (!trace->syncs.count || trace->lacks_stream_waits)
            gpu_add_precondition(trace, cause->item, work->item,
                                 !was_told_to_wait(trace, work, cause));
        return;
    }
    cause = nearly_ended(trace, work, free_since);
    if (cause)
        trace->output.add_cause(trace->output.context, cause->item, work->item, CL_EDGE_INFERRED,
                                start);
}

static void note_hole(const gpu_trace *trace, const gpu_work *work, int64_t free_since,
                      graph_holes *holes)
{
    int64_t start = gpu_item(trace, work->item).start;
    if (trace->calls.items[gpu_call_of(trace, work)].sort != GPU_GRAPH_LAUNCH ||
        start - free_since <= GPU_PROMPT_NS)
        return;
    size_t ended = gpu_count_ended(trace, start);
    if (ended)
        free_since = CL_MAX(free_since, trace->ends.items[ended - 1].key);
    if (start - free_since > GPU_PROMPT_NS) {
        holes->count++;
        holes->time = CL_MIN(holes->time + (start - free_since), CL_MAX_TIME);
    }
}

static void link_stream(gpu_trace *trace, const gpu_stream *stream, graph_holes *holes)
{
    for (size_t i = 0; i < stream->launched.count && !trace->part->failed; i++) {
        const gpu_work *work = &trace->works.items[stream->launched.items[i].value];
        uint32_t previous = i ? stream->latest.items[i - 1] : 0;
        int64_t freed = previous ? gpu_item(trace, previous).stop : -CL_MAX_TIME;
        int64_t launched = link_launch(trace, work);

        /* If its launch is not in the trace, nothing explains a long wait. */
        if (launched != CL_NO_TIME || gpu_item(trace, work->item).start - freed <= GPU_PROMPT_NS)
            gpu_add_precondition(trace, previous, work->item, false);
        if (launched == CL_NO_TIME)
            continue;
        infer_other_stream(trace, work, CL_MAX(launched, freed));
        if (freed > launched)
            note_hole(trace, work, freed, holes);
    }
}

static void link_stream_wait(const gpu_trace *trace, const gpu_sync *sync)
{
    const gpu_stream *stream = gpu_find_stream(trace, sync->device, sync->stream);
    size_t next = stream ? gpu_count_before(stream, sync->correlation) : 0;
    if (stream && next < stream->launched.count)
        gpu_add_precondition(trace, gpu_recorded_work(trace, sync),
                             trace->works.items[stream->launched.items[next].value].item, false);
}

static void declare_model(cl_part *part, const char *model)
{
    cl_part_declare(part, &(cl_trait){CL_TRAIT_PROGRAMMING_MODEL, .value = model}, 1);
}

void gpu_link(gpu_trace *trace)
{
    cl_part *part = trace->part;
    if (!trace->works.count)
        return;
    declare_model(part, CL_USES_GPU_STREAMS);
    cl_part_declare(part, &(cl_trait){CL_TRAIT_VISIBLE_WAITS, .value = CL_WAITS_FOR_DEVICES}, 1);
    if (trace->has_graphs)
        declare_model(part, CL_USES_GPU_GRAPHS);
    gpu_order_streams(trace);
    graph_holes holes = {0};
    for (size_t i = 0; i < trace->streams.count && !part->failed; i++)
        link_stream(trace, &trace->streams.items[i], &holes);
    for (size_t i = 0; i < trace->syncs.count && !part->failed; i++) {
        if (trace->syncs.items[i].sort == GPU_STREAM_WAIT)
            link_stream_wait(trace, &trace->syncs.items[i]);
    }
    if (!part->failed)
        gpu_link_other_calls(trace);
    if (holes.time >= LEAST_HOLES_NS)
        cl_warn(&part->warnings, "graph_holes", holes.count,
                "%s: for %s, a graph had its turn on the GPU and no work is recorded; the profiler "
                "may have left out some of the graphs' kernels",
                part->source, cl_duration_text(holes.time).text);
}
