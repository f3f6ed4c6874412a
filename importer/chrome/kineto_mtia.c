/* MTIA's calls and work. Its correlations rise only within a stream, so they are numbered afresh
 * once all calls are known. Its records of events, and its waits for them, are spans of a stream.
 */
#include <stdio.h>
#include <stdlib.h>

#include "importer/chrome/kineto.h"

static kineto_mtia_sort sort_on_device(const chrome_event *event)
{
    if (cl_tidy_is(event->name, "\"event_record\""))
        return KINETO_MTIA_RECORD;
    if (cl_tidy_is(event->name, "\"event_wait\""))
        return KINETO_MTIA_WAIT;
    return cl_tidy_is(event->name, "\"dma_request\"") ? KINETO_MTIA_COPY : KINETO_MTIA_KERNEL;
}

bool kineto_is_mtia_sync(const chrome_event *event, bool is_on_device)
{
    if (!is_on_device) /* this one repeats a call on a track of the device */
        return cl_tidy_is(event->name, "\"synchronize\"");
    return sort_on_device(event) == KINETO_MTIA_RECORD || sort_on_device(event) == KINETO_MTIA_WAIT;
}

/* The runtime's executor names the thread for which it works. Returns that one's track, or 0. */
static uint32_t asking_thread_of(chrome_model *model, const chrome_event *event, uint32_t item)
{
    static const char label[] = "_thread_id:";
    const char *found = strstr(chrome_name_of(model, item), label);
    char id[24];
    if (!found || strlen(found + strlen(label)) >= sizeof id)
        return 0;
    snprintf(id, sizeof id, "%s", found + strlen(label)); /* adding a track may move the name */
    return chrome_track_of(model, event->pid, CHROME_THREAD, (cl_tidy){id, strlen(id)});
}

void kineto_note_mtia_span(chrome_model *model, const chrome_event *event, uint32_t item,
                           bool is_on_device)
{
    if (!is_on_device && kineto_is_mtia_sync(event, false))
        return;
    kineto_mtia_span span = {
        .item = item,
        .sort = is_on_device ? sort_on_device(event) : KINETO_MTIA_CALL,
        .asking_thread = is_on_device ? 0 : asking_thread_of(model, event, item),
        .correlation = kineto_argument(event, "correlation"),
        .device = kineto_argument(event, "device"),
        .stream = kineto_argument(event, is_on_device ? "stream" : "stream_id"),
        .event = kineto_argument(event, "seq_num"),
        .recorded_on = kineto_argument(event, "wait_on_stream"),
    };
    if (is_on_device && span.device < 0)
        cl_tidy_decimal(event->pid, 0, &span.device);
    chrome_push(model, &model->kineto->mtia_spans, span);
}

typedef struct {
    chrome_model *model;
    cl_map numbers; /* of the calls, from 1 in order of start, by their logged correlation */
    cl_map records; /* the number of the call that recorded an event, by key_of_event */
} numbering;

/* 0 if the call is not in the trace. */
static uint32_t number_of(const numbering *known, const kineto_mtia_span *span)
{
    return span->correlation < 0 ? 0 : cl_map_get(&known->numbers, (uint64_t)span->correlation);
}

static uint64_t key_of_event(const kineto_mtia_span *span, int64_t stream)
{
    return (uint64_t)span->device << 56 ^ (uint64_t)stream << 40 ^ (uint64_t)span->event;
}

static void add_call(numbering *known, const kineto_mtia_span *span, uint32_t number)
{
    chrome_model *model = known->model;
    kineto_trace *trace = model->kineto;
    model->part->failed |= cl_map_put(&known->numbers, (uint64_t)span->correlation, number) != 0;
    gpu_call_sort sort = gpu_sort_of_call(chrome_name_of(model, span->item));
    gpu_add_call(&trace->gpu, span->item, number, sort);
    if (sort == GPU_STREAM_SYNC && span->device >= 0 && span->stream >= 0)
        gpu_add_sync(&trace->gpu, (gpu_sync){sort, number, span->device, span->stream, -1, -1});
}

static void add_on_device(numbering *known, const kineto_mtia_span *span)
{
    chrome_model *model = known->model;
    gpu_trace *gpu = &model->kineto->gpu;
    uint32_t number = number_of(known, span);
    if (span->sort == KINETO_MTIA_RECORD && number) {
        model->part->failed |=
            cl_map_put(&known->records, key_of_event(span, span->stream), number) != 0;
    } else if (span->sort == KINETO_MTIA_KERNEL || span->sort == KINETO_MTIA_COPY) {
        bool is_copy = span->sort == KINETO_MTIA_COPY;
        chrome_style_of(model, span->item)->kind = is_copy ? CL_KIND_COPY : CL_KIND_KERNEL;
        gpu_work work = {number, span->item, .sort = is_copy ? GPU_COPY : GPU_KERNEL_OR_FILL};
        gpu_add_work(gpu, work, span->device, span->stream);
    }
}

static void add_stream_wait(const numbering *known, const kineto_mtia_span *span)
{
    uint32_t number = number_of(known, span);
    uint32_t record = cl_map_get(&known->records, key_of_event(span, span->recorded_on));
    if (number && record)
        gpu_add_sync(&known->model->kineto->gpu,
                     (gpu_sync){GPU_STREAM_WAIT, number, span->device, span->stream,
                                span->recorded_on, record});
}

void kineto_add_mtia_spans(chrome_model *model)
{
    kineto_mtia_span *spans = model->kineto->mtia_spans.items;
    size_t count = model->kineto->mtia_spans.count;
    if (!count)
        return;
    qsort_r(spans, count, sizeof *spans, chrome_compare_starts, model);

    /* The device runs one kernel at a time, and no span says when a stream waits for its turn. */
    model->kineto->gpu.lacks_stream_waits = true;
    numbering known = {.model = model};
    for (uint32_t i = 0; i < count && !model->part->failed; i++) {
        if (spans[i].sort == KINETO_MTIA_CALL && spans[i].correlation >= 0)
            add_call(&known, &spans[i], i + 1);
    }
    for (size_t i = 0; i < count && !model->part->failed; i++)
        add_on_device(&known, &spans[i]);
    for (size_t i = 0; i < count && !model->part->failed; i++) {
        if (spans[i].sort == KINETO_MTIA_WAIT)
            add_stream_wait(&known, &spans[i]);
    }
    cl_map_free(&known.numbers);
    cl_map_free(&known.records);
}

/* The work was handed over when its caller last did anything before it began. */
void kineto_link_handovers(chrome_model *model)
{
    kineto_trace *trace = model->kineto;
    for (size_t i = 0; i < trace->mtia_spans.count && !trace->has_waits; i++) {
        const kineto_mtia_span *span = &trace->mtia_spans.items[i];
        if (!span->asking_thread ||
            span->asking_thread == chrome_style_of(model, span->item)->track)
            continue;
        int64_t start = kineto_item(model, span->item).start;
        uint32_t call = chrome_span_around(model, span->asking_thread, start);
        kineto_lulls *lulls = call ? kineto_lulls_around(model, call) : NULL;
        if (!lulls)
            continue;
        int64_t at =
            CL_MAX(kineto_lull_before(model, lulls, start).start, kineto_item(model, call).start);
        kineto_add_cause(model, call, span->item, CL_EDGE_LAUNCH, at);
        kineto_link_return(model, lulls, (kineto_handover){call, span->item, at});
    }
}
