/* Links each thread's operators in order, and links the backward pass, which other threads run
 * while the thread that asked for it waits. It also names the threads and streams. */
#include <inttypes.h>
#include <stdio.h>

#include "importer/chrome/kineto.h"

/* PyTorch 1.10 and later wrap each step of the backward pass in a span of the autograd engine.
 * Before that the steps stood bare, with names such as ReluBackward1 and
 * torch::autograd::AccumulateGrad. */
static bool is_backward_step(const char *name)
{
    const char *word = strstr(name, "Backward");
    const char *rest = word ? word + strlen("Backward") : NULL;
    return strstr(name, "autograd::") || (rest && !rest[strspn(rest, "0123456789")]);
}

static bool is_operator(const chrome_model *model, uint32_t item)
{
    return !kineto_item(model, item).nested && chrome_style_of(model, item)->kind == CL_KIND_RANGE;
}

/* Makes each operator depend on the one before, since the time between them is the program's own,
 * such as Python's. Returns whether the thread is one that runs the backward pass: most of its
 * operators are steps of that, or its first is. Hooks may add any number of others. */
static bool chain_operators(chrome_model *model, const cl_pairs *spans)
{
    uint32_t previous = 0;
    int64_t backward_lead = 0;
    bool starts_backward = false;
    for (size_t i = 0; i < spans->count; i++) {
        uint32_t item = (uint32_t)spans->items[i].value;
        if (!is_operator(model, item))
            continue;
        bool is_backward = is_backward_step(chrome_name_of(model, item));
        backward_lead += is_backward ? 1 : -1;
        starts_backward |= is_backward && !previous;
        cl_item span = kineto_item(model, item);
        int64_t freed = kineto_item(model, previous).stop;
        kineto_add_cause(model, previous, item,
                         freed <= span.start ? CL_EDGE_PRECONDITION : CL_EDGE_LAUNCH, span.start);
        if (!previous || span.stop >= freed)
            previous = item;
    }
    return backward_lead > 0 || starts_backward;
}

/* A stretch in which the main thread starts and ends nothing. */
typedef struct {
    uint32_t around; /* the spans around, before and after it, or 0 */
    uint32_t before;
    uint32_t after;
    int64_t stop;
} lull;

static lull lull_at(const chrome_model *model, uint32_t track, int64_t time)
{
    const cl_pairs *spans = &model->by_track.items[track];
    size_t next = cl_pairs_lower_bound(spans->items, spans->count, time + 1);
    lull found = {chrome_span_around(model, track, time),
                  .after = chrome_span_after(model, track, time + 1), .stop = CL_MAX_TIME};
    found.before = next ? (uint32_t)spans->items[next - 1].value : 0;
    while (model->parents.items[found.before])
        found.before = model->parents.items[found.before];
    if (found.around)
        found.stop = kineto_item(model, found.around).stop;
    if (found.after)
        found.stop = CL_MIN(found.stop, kineto_item(model, found.after).start);
    return found;
}

static void link_pass(chrome_model *model, lull pause, uint32_t first, uint32_t last)
{
    int64_t start = kineto_item(model, first).start;
    uint32_t resumed = pause.after;
    if (pause.around) {
        kineto_add_cause(model, pause.around, first, CL_EDGE_LAUNCH, start);
        resumed = kineto_add_wait(model, pause.around, start, kineto_item(model, last).stop);
    } else {
        kineto_add_cause(model, pause.before, first, CL_EDGE_PRECONDITION, 0);
    }
    kineto_add_cause(model, last, resumed, CL_EDGE_PRECONDITION, 0);
}

/* `backward` holds (start, item) in order. */
static void link_backward(chrome_model *model, uint32_t main_track, const cl_pairs *backward)
{
    for (size_t i = 0; i < backward->count && !model->part->failed;) {
        uint32_t first = (uint32_t)backward->items[i].value;
        lull pause = lull_at(model, main_track, backward->items[i++].key);
        if (kineto_item(model, first).stop > pause.stop)
            continue;
        uint32_t last = first;
        for (; i < backward->count && backward->items[i].key < pause.stop; i++) {
            uint32_t item = (uint32_t)backward->items[i].value;
            int64_t stop = kineto_item(model, item).stop;
            if (stop <= pause.stop && stop >= kineto_item(model, last).stop)
                last = item;
        }
        link_pass(model, pause, first, last);
    }
}

/* A thread that does no work, such as a watchdog, polls until the trace ends. Its spans become the
 * runtime's, so that the path does not end with them. */
static void mark_bystander(chrome_model *model, const cl_pairs *spans)
{
    for (size_t i = 0; i < spans->count; i++) {
        uint32_t item = (uint32_t)spans->items[i].value;
        if (is_operator(model, item))
            chrome_style_of(model, item)->kind = CL_KIND_RUNTIME_CALL;
    }
}

/* Such a thread is idle between its spans. Its first is gloo's, or most are. */
static bool is_gloo_worker(const chrome_model *model, const cl_pairs *spans)
{
    int64_t lead = 0;
    for (size_t i = 0; i < spans->count && model->kineto->gloo_spans.count; i++) {
        uint32_t item = (uint32_t)spans->items[i].value;
        if (!is_operator(model, item))
            continue;
        bool is_gloo = strncmp(chrome_name_of(model, item), KINETO_GLOO, strlen(KINETO_GLOO)) == 0;
        if (is_gloo && i == 0)
            return true;
        lead += is_gloo ? 1 : -1;
    }
    return lead > 0;
}

void kineto_link_threads(chrome_model *model)
{
    cl_pairs backward = {0};
    uint32_t main_track = 0; /* the forward thread that has the most spans */
    for (uint32_t track = 1; track < model->by_track.count; track++) {
        const cl_pairs *spans = &model->by_track.items[track];
        if (model->part->tracks.items[track].kind != CL_TRACK_PROCESSOR ||
            is_gloo_worker(model, spans))
            continue;
        if (!cl_map_get(&model->kineto->working, track)) {
            mark_bystander(model, spans);
            continue;
        }
        if (!chain_operators(model, spans)) {
            main_track =
                spans->count > model->by_track.items[main_track].count ? track : main_track;
            continue;
        }
        for (size_t i = 0; i < spans->count; i++) {
            if (is_operator(model, (uint32_t)spans->items[i].value))
                chrome_push(model, &backward, spans->items[i]);
        }
    }
    model->part->failed |= cl_sort_pairs(backward.items, backward.count) != 0;
    if (main_track)
        link_backward(model, main_track, &backward);
    cl_vec_free(&backward);
}

/* Some tools strip a trace of the events that name its processes and threads. */
void kineto_suggest_names(chrome_model *model)
{
    const gpu_trace *gpu = &model->kineto->gpu;
    for (uint32_t i = 0; i < gpu->streams.count; i++) {
        const gpu_stream *stream = &gpu->streams.items[i];
        char device_name[32];
        char stream_name[32];
        snprintf(device_name, sizeof device_name, "GPU %" PRId64, stream->device);
        snprintf(stream_name, sizeof stream_name, "stream %" PRId64, stream->number);
        chrome_suggest_names(model, chrome_style_of(model, stream->any_item)->track, device_name,
                             stream_name);
    }
    for (uint32_t track = 1; track < model->tracks.count && gpu->works.count; track++) {
        if (cl_map_get(&model->kineto->working, track))
            chrome_suggest_names(model, track, "CPU", NULL);
    }
}
