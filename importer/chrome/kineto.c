/* What each category of Kineto's spans is. */
#include "importer/chrome/kineto.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "importer/gpu/collectives.h"

typedef enum {
    OTHER_SPAN,
    OPERATOR,
    CALL,
    KERNEL,
    COPY,
    FILL,
    SYNC,
    ANNOTATION,
    USER_SPAN,
    FRAME,
    MTIA_CALL,
    MTIA_WORK,
    WINDOW,
    WAIT
} span_sort;

/* Older releases of Kineto wrote the categories that begin with a capital. */
static span_sort sort_of(const chrome_event *event)
{
    static const struct {
        const char *category;
        span_sort sort;
    } sorts[] = {
        {"cpu_op", OPERATOR},
        {"Operator", OPERATOR},
        {"cuda_runtime", CALL},
        {"cuda_driver", CALL},
        {"Runtime", CALL},
        {"kernel", KERNEL},
        {"Kernel", KERNEL},
        {"gpu_memcpy", COPY},
        {"Memcpy", COPY},
        {"gpu_memset", FILL},
        {"Memset", FILL},
        {"cuda_sync", SYNC},
        {"gpu_user_annotation", ANNOTATION},
        {"user_annotation", USER_SPAN},
        {"python_function", FRAME},
        {"xpu_runtime", CALL},
        {"xpu_driver", CALL},
        {"privateuse1_runtime", CALL},
        {"privateuse1_driver", CALL},
        {"mtia_runtime", MTIA_CALL},
        {"mtia_ccp_events", MTIA_WORK},
        {"overhead", WINDOW},
        {"Trace", WINDOW},
        {"blocked", WAIT},
    };
    cl_tidy category = cl_tidy_unquoted(event->cat);
    for (size_t i = 0; i < CL_COUNT(sorts) && category.size; i++) {
        const char *known = sorts[i].category;
        if (*known == *category.bytes && strlen(known) == category.size &&
            memcmp(known, category.bytes, category.size) == 0)
            return sorts[i].sort;
    }
    return OTHER_SPAN;
}

int64_t kineto_argument(const chrome_event *event, const char *key)
{
    int64_t value;
    return cl_tidy_decimal(cl_tidy_member(event->args, key), 0, &value) ? value : -1;
}

static bool name_has(const chrome_event *event, const char *part)
{
    return event->name.size && memmem(event->name.bytes, event->name.size, part, strlen(part));
}

static bool name_starts(const chrome_event *event, const char *start)
{
    cl_tidy name = cl_tidy_unquoted(event->name);
    return name.size >= strlen(start) && memcmp(name.bytes, start, strlen(start)) == 0;
}

/* Syncs and annotations only describe other spans. They get a track of their own, or kernels would
 * nest in them. So do gloo's messages, which start inside their calls and outlast them. */
static void set_aside(chrome_model *model, const chrome_event *event, cl_style *style,
                      const char *heading)
{
    enum { LONGEST_ID = 32 };
    char title[64];
    cl_tidy id = cl_tidy_unquoted(event->tid);
    int size = snprintf(title, sizeof title, "%s %.*s", heading,
                        (int)CL_MIN(id.size, (size_t)LONGEST_ID), id.size ? id.bytes : "");
    if (cl_tidy_is(id, "-1") || id.size > LONGEST_ID)
        size = (int)strcspn(title, ",");
    style->track = chrome_track_of(model, event->pid, CHROME_ASYNC, (cl_tidy){title, (size_t)size});
}

void kineto_style_span(chrome_model *model, const chrome_event *event, cl_style *style,
                       cl_buffer *members)
{
    span_sort what = sort_of(event);
    if ((what == MTIA_CALL || what == MTIA_WORK) && kineto_is_mtia_sync(event, what == MTIA_WORK))
        what = SYNC;
    if (what == SYNC || what == ANNOTATION)
        set_aside(model, event, style, what == SYNC ? "syncs, stream" : "annotations, stream");
    else if (what && kineto_is_gloo_message(event))
        set_aside(model, event, style, "messages, thread");
    bool is_window =
        what == WINDOW && (cl_tidy_is(event->pid, "\"Spans\"") || cl_tidy_is(event->pid, "-1"));
    if (what != SYNC && what != ANNOTATION && !is_window)
        return;
    /* The run does not wait for these spans, and the traits put every task in the background. */
    style->kind = CL_KIND_TASK;
    if (!cl_tidy_member(event->args, "background").size)
        cl_buffer_add_text(members, ",\"background\":true");
}

static gpu_work_sort sort_of_copy(const chrome_event *event)
{
    if (name_has(event, "-> Pageable"))
        return GPU_COPY_TO_PAGEABLE;
    return name_has(event, "Pageable ->") ? GPU_COPY_FROM_PAGEABLE : GPU_COPY;
}

/* Each name is searched only once. */
static bool is_named_collective(chrome_model *model, uint32_t item)
{
    uint32_t name = chrome_style_of(model, item)->name;
    uint32_t known = cl_map_get(&model->kineto->collective_names, name);
    if (known)
        return known - 1;
    bool is_collective = gpu_is_collective(chrome_name_of(model, item));
    model->part->failed |=
        cl_map_put(&model->kineto->collective_names, name, is_collective + 1) != 0;
    return is_collective;
}

/* Intel's streams are queues. A plug-in's device may be told only by where its work is drawn. */
static void add_to_stream(chrome_model *model, const chrome_event *event, gpu_work work)
{
    int64_t device = kineto_argument(event, "device");
    int64_t stream = kineto_argument(event, "stream");
    if (stream < 0)
        stream = kineto_argument(event, "sycl queue");
    if (stream < 0)
        cl_tidy_decimal(event->tid, 0, &stream);
    if (device < 0)
        cl_tidy_decimal(event->pid, 0, &device);
    gpu_add_work(&model->kineto->gpu, work, device, stream);
}

static void note_work(chrome_model *model, const chrome_event *event, uint32_t item, cl_kind kind)
{
    gpu_work work = {kineto_argument(event, "correlation"), item,
                     .sort = kind == CL_KIND_COPY ? sort_of_copy(event) : GPU_KERNEL_OR_FILL};
    if (work.correlation < 0)
        return;
    chrome_style_of(model, item)->kind = kind;
    add_to_stream(model, event, work);
    if (kind != CL_KIND_KERNEL || model->part->failed || !is_named_collective(model, item))
        return;
    kineto_note_description(model, event, item);
    chrome_push(model, &model->kineto->collective_works,
                (uint32_t)model->kineto->gpu.works.count - 1);
}

/* Old releases log as operators what later ones log as annotations. */
static void note_communication(chrome_model *model, const chrome_event *event, uint32_t item)
{
    if (name_starts(event, KINETO_GLOO))
        kineto_note_gloo_span(model, event, item);
    else if (name_starts(event, "c10d::"))
        kineto_note_c10d_call(model, event, item);
    else if (name_starts(event, "nccl:") || name_starts(event, "xccl:"))
        kineto_note_backend_span(model, event, item);
    else if (name_starts(event, "record_param_comms"))
        kineto_note_description(model, event, item);
}

static void note_working_thread(chrome_model *model, uint32_t item)
{
    uint32_t track = chrome_style_of(model, item)->track;
    model->part->failed |= cl_map_put(&model->kineto->working, track, 1) != 0;
}

/* Each name is looked up only once. */
static gpu_call_sort sort_of_call(chrome_model *model, uint32_t item)
{
    uint32_t name = chrome_style_of(model, item)->name;
    uint32_t known = cl_map_get(&model->kineto->call_sorts, name);
    if (known)
        return known - 1;
    gpu_call_sort sort = gpu_sort_of_call(chrome_name_of(model, item));
    model->part->failed |= cl_map_put(&model->kineto->call_sorts, name, sort + 1) != 0;
    return sort;
}

static void note_call(chrome_model *model, const chrome_event *event, uint32_t item)
{
    gpu_call_sort sort = sort_of_call(model, item);
    if (sort != GPU_OTHER_CALL)
        note_working_thread(model, item);
    int64_t correlation = kineto_argument(event, "correlation");
    if (correlation >= 0)
        gpu_add_call(&model->kineto->gpu, item, correlation, sort);
}

static void note_sync(chrome_model *model, const chrome_event *event)
{
    gpu_sync sync = {
        .correlation = kineto_argument(event, "correlation"),
        .device = kineto_argument(event, "device"),
        .stream = kineto_argument(event, "stream"),
        .recorded_on = kineto_argument(event, "wait_on_stream"),
        .recorded_by = kineto_argument(event, "wait_on_cuda_event_record_corr_id"),
    };
    if (name_has(event, "Stream Wait"))
        sync.sort = GPU_STREAM_WAIT;
    else if (name_has(event, "Event Sync"))
        sync.sort = GPU_EVENT_SYNC;
    else if (name_has(event, "Context Sync"))
        sync.sort = GPU_DEVICE_SYNC;
    else if (name_has(event, "Stream Sync"))
        sync.sort = GPU_STREAM_SYNC;
    else
        return;
    gpu_add_sync(&model->kineto->gpu, sync);
}

/* A call that holds other spans, such as the driver's calls, leaves the waiting to them. */
static uint32_t add_wait_to_call(void *context, uint32_t call, int64_t start, int64_t stop)
{
    chrome_model *model = context;
    return model->is_parent.items[call] ? 0 : kineto_add_wait(model, call, start, stop);
}

static void add_gpu_cause(void *model, uint32_t cause, uint32_t effect, cl_edge_kind kind,
                          int64_t at)
{
    kineto_add_cause(model, cause, effect, kind, at);
}

static bool begin_trace(chrome_model *model)
{
    model->kineto = calloc(1, sizeof *model->kineto);
    model->part->failed |= !model->kineto;
    if (model->kineto)
        model->kineto->gpu =
            (gpu_trace){.part = model->part, .output = {model, add_wait_to_call, add_gpu_cause}};
    return model->kineto;
}

void kineto_note_span(chrome_model *model, const chrome_event *event, uint32_t item)
{
    span_sort what = sort_of(event);
    if (!item || !what || model->part->failed || (!model->kineto && !begin_trace(model)))
        return;
    model->kineto->has_operators |= what == OPERATOR;
    model->kineto->has_waits |= what == WAIT;
    if (what == OPERATOR || what == USER_SPAN)
        note_communication(model, event, item);
    if (what == OPERATOR)
        note_working_thread(model, item);
    else if (what == KERNEL)
        note_work(model, event, item, CL_KIND_KERNEL);
    else if (what == COPY || what == FILL)
        note_work(model, event, item, what == COPY ? CL_KIND_COPY : CL_KIND_FILL);
    else if (what == CALL)
        note_call(model, event, item);
    else if (what == WAIT)
        chrome_push(model, &model->kineto->waits, item);
    else if (what == FRAME)
        kineto_note_frame(model, item);
    else if (what == SYNC)
        note_sync(model, event);
    else if (what == MTIA_CALL || what == MTIA_WORK)
        kineto_note_mtia_span(model, event, item, what == MTIA_WORK);
}

/* The flows from a launch to its work have had three names. Any tool might use the oldest. */
bool kineto_replaces_flow(const chrome_model *model, const chrome_event *event)
{
    return cl_tidy_is(event->cat, "\"ac2g\"") || cl_tidy_is(event->cat, "\"async_cpu_to_gpu\"") ||
           (model->kineto && model->kineto->gpu.works.count &&
            cl_tidy_is(event->cat, "\"async\"") && cl_tidy_is(event->name, "\"launch\""));
}

bool kineto_finds_waits(const chrome_model *model)
{
    const kineto_trace *trace = model->kineto;
    return trace && (trace->has_operators || trace->gpu.works.count || trace->has_waits);
}

uint32_t kineto_add_wait(chrome_model *model, uint32_t span, int64_t start, int64_t stop)
{
    assert(model->kineto && span);
    return model->kineto->has_waits || start >= stop ? 0
                                                     : chrome_add_wait(model, span, start, stop);
}

void kineto_add_cause(chrome_model *model, uint32_t cause, uint32_t effect, cl_edge_kind kind,
                      int64_t at)
{
    /* An export has every edge as a flow, and its ranks may share correlation ids. */
    if (cause && effect && cause != effect && !model->kineto->has_waits)
        cl_part_add_cause(model->part, (cl_cause){at, effect, chrome_key_of(model, cause), kind});
}

static const cl_trait pytorch_traits[] = {
    {CL_TRAIT_PROGRAMMING_MODEL, .value = CL_USES_PYTORCH},
    {CL_TRAIT_INPUT, "enumerate(DataLoader)", CL_KIND_RANGE, .is_part = true, .at_start = true},
};

static const cl_trait gpu_traits[] = {
    {CL_TRAIT_MAIN_GROUP, "(GPU ", .is_part = true},
    {CL_TRAIT_MAIN_GROUP, "(XPU ", .is_part = true},
    {CL_TRAIT_MAIN_GROUP, "GPU ", .is_part = true, .at_start = true},
    {CL_TRAIT_MAIN_GROUP, "MTIA ", .is_part = true, .at_start = true},
    {CL_TRAIT_LOGGING_ADVICE,
     .value = "Record CPU and CUDA activity together, with enable_cuda_sync_events in the "
              "profiler's experimental configuration."},
};

/* Kernels of one stream may overlap, but none is a part of another. */
static void place_on_device(chrome_model *model, uint32_t number)
{
    cl_item *item = &model->part->items.items[number];
    item->nested = 0;
    item->launch = 0;
    model->part->tracks.items[chrome_style_of(model, number)->track].kind = CL_TRACK_DEVICE;
}

/* The processes that the profiler makes up, to mark its own start and end. */
static const cl_trait own_groups[] = {
    {CL_TRAIT_BACKGROUND_GROUP, .value = "Spans"},
    {CL_TRAIT_BACKGROUND_GROUP, .value = "Traces"},
    {CL_TRAIT_BACKGROUND_GROUP, .value = "Process"},
    {CL_TRAIT_BACKGROUND_GROUP, .value = "Process -1"},
};

void kineto_prepare(chrome_model *model)
{
    if (!model->kineto)
        return;
    kineto_add_mtia_spans(model);
    kineto_place_frames(model);
    if (!model->part->failed)
        kineto_suggest_names(model);
}

void kineto_link(chrome_model *model)
{
    kineto_trace *trace = model->kineto;
    if (!trace || (!trace->has_operators && !trace->gpu.works.count))
        return;
    cl_part_declare(model->part, own_groups, CL_COUNT(own_groups));
    if (trace->gpu.works.count || trace->gloo_spans.count)
        cl_part_declare(model->part, pytorch_traits, CL_COUNT(pytorch_traits));
    if (trace->gpu.works.count) {
        gpu_declare_communication(model->part);
        cl_part_declare(model->part, gpu_traits, CL_COUNT(gpu_traits));
    }
    for (size_t i = 0; i < trace->gpu.works.count; i++)
        place_on_device(model, trace->gpu.works.items[i].item);
    gpu_link(&trace->gpu);
    if (!model->part->failed)
        kineto_link_threads(model);
    if (!model->part->failed)
        kineto_link_handovers(model);
    if (!model->part->failed)
        kineto_link_collectives(model);
}

void kineto_free(chrome_model *model)
{
    kineto_trace *trace = model->kineto;
    if (!trace)
        return;
    gpu_free(&trace->gpu);
    cl_vec_free(&trace->waits);
    cl_map_free(&trace->working);
    cl_map_free(&trace->call_sorts);
    cl_map_free(&trace->frame_names);
    cl_map_free(&trace->collective_names);
    cl_vec_free(&trace->collective_works);
    cl_vec_free(&trace->descriptions);
    cl_map_free(&trace->described);
    cl_vec_free(&trace->backend_spans);
    cl_map_free(&trace->device_calls);
    cl_vec_free(&trace->c10d_calls);
    cl_vec_free(&trace->gloo_spans);
    for (size_t i = 0; i < trace->lulls.count; i++)
        cl_vec_free(&trace->lulls.items[i].bounds);
    cl_vec_free(&trace->lulls);
    cl_vec_free(&trace->mtia_spans);
    free(trace);
    model->kineto = NULL;
}
