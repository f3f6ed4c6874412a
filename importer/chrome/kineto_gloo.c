/* gloo's collectives and messages. A thread asks for a collective in a short c10d call, and one of
 * the group's worker threads runs it. Nothing in the trace links the two, or names the group. */
#include <stdlib.h>
#include <xxhash.h>

#include "importer/chrome/kineto.h"
#include "importer/ranks/ranks.h"

enum { SLOWEST_START_NS = 5000000 /* a worker may get its core this long after a call */ };

static bool is_message(const char *name)
{
    return strstr(name, "send") || strstr(name, "recv");
}

bool kineto_is_gloo_message(const chrome_event *event)
{
    return cl_tidy_is(event->name, "\"gloo:send\"") || cl_tidy_is(event->name, "\"gloo:recv\"") ||
           cl_tidy_is(event->name, "\"gloo:recvAnySource\"");
}

/* The n-th text of a list such as ["", "", "1", "0"], as a number, or CL_UNSTATED. */
static int32_t listed_number(cl_tidy list, size_t place)
{
    for (size_t at = 0, quotes = 0, start = 0; at < list.size; at++) {
        if (list.bytes[at] != '"')
            continue;
        if (++quotes == 2 * place + 2) {
            int64_t number;
            bool is_number = cl_tidy_decimal((cl_tidy){list.bytes + start, at - start}, 0, &number);
            return is_number && number >= 0 && number <= INT32_MAX ? (int32_t)number : CL_UNSTATED;
        }
        start = at + 1;
    }
    return CL_UNSTATED;
}

void kineto_note_c10d_call(chrome_model *model, const chrome_event *event, uint32_t item)
{
    enum { PEER_INPUT = 2, TAG_INPUT };
    const char *name = chrome_name_of(model, item);
    if (strstr(name, "monitored_barrier")) /* it runs on the caller's thread, and has no span */
        return;
    kineto_gloo_span call = {item, .peer = CL_UNSTATED, .tag = CL_UNSTATED};
    if (is_message(name) && !strstr(name, "any_source")) {
        cl_tidy inputs = cl_tidy_member(event->args, "Concrete Inputs");
        call.peer = listed_number(inputs, PEER_INPUT);
        call.tag = listed_number(inputs, TAG_INPUT);
    }
    chrome_push(model, &model->kineto->c10d_calls, call);
}

void kineto_note_gloo_span(chrome_model *model, const chrome_event *event, uint32_t item)
{
    kineto_gloo_span span = {item, .size = kineto_input_size(event)};
    chrome_push(model, &model->kineto->gloo_spans, span);
}

static int compare_ends(const void *left, const void *right, void *model)
{
    uint32_t a = ((const kineto_gloo_span *)left)->item;
    uint32_t b = ((const kineto_gloo_span *)right)->item;
    int by_stop = CL_COMPARE(kineto_item(model, a).stop, kineto_item(model, b).stop);
    return by_stop ? by_stop : CL_COMPARE(a, b);
}

/* The calls of one sort that have yet to be given a span. */
typedef struct {
    CL_VEC(kineto_gloo_span) calls; /* in order of start */
    size_t next;
} call_queue;

/* How long the span was in starting, if the call at `place` made it. Negative if it cannot have. */
static int64_t delay_after(const chrome_model *model, const call_queue *queue, size_t place,
                           int64_t start, int64_t free_since)
{
    if (place >= queue->calls.count)
        return -1;
    int64_t called = kineto_item(model, queue->calls.items[place].item).start;
    return called > start ? -1 : start - CL_MAX(called, CL_MIN(free_since, start));
}

/* Workers take calls in order. A call that a free worker would have left for far longer than the
 * next one made no span. Only a reduce-scatter makes several. Returns NULL if there is no call. */
static const kineto_gloo_span *take_call(const chrome_model *model, call_queue *queue,
                                         int64_t start, int64_t free_since)
{
    enum { FAR_LONGER = 10 };
    for (;; queue->next++) {
        int64_t own = delay_after(model, queue, queue->next, start, free_since);
        int64_t later = delay_after(model, queue, queue->next + 1, start, free_since);
        if (own < 0)
            break;
        if (later < 0 || (own - SLOWEST_START_NS) / FAR_LONGER <= later)
            return &queue->calls.items[queue->next++];
    }
    const kineto_gloo_span *last = queue->next ? &queue->calls.items[queue->next - 1] : NULL;
    return last && strstr(chrome_name_of(model, last->item), "reduce_scatter") ? last : NULL;
}

static void find_calls(chrome_model *model)
{
    kineto_trace *trace = model->kineto;
    call_queue queues[2] = {0}; /* for collectives, and for messages */
    cl_map last_spans = {0};    /* by track */
    for (size_t i = 0; i < trace->c10d_calls.count; i++) {
        kineto_gloo_span call = trace->c10d_calls.items[i];
        if (!cl_map_get(&trace->device_calls, call.item))
            chrome_push(model, &queues[is_message(chrome_name_of(model, call.item))].calls, call);
    }
    for (size_t i = 0; i < trace->gloo_spans.count && !model->part->failed; i++) {
        kineto_gloo_span *span = &trace->gloo_spans.items[i];
        bool message = is_message(chrome_name_of(model, span->item));
        uint32_t track = chrome_style_of(model, span->item)->track;
        uint32_t before = message ? 0 : cl_map_get(&last_spans, track);
        const kineto_gloo_span *call =
            take_call(model, &queues[message], kineto_item(model, span->item).start,
                      before ? kineto_item(model, before).stop : -CL_MAX_TIME);
        span->call = call ? call->item : 0;
        span->peer = call ? call->peer : CL_UNSTATED;
        span->tag = call ? call->tag : CL_UNSTATED;
        model->part->failed |= cl_map_put(&last_spans, track, span->item) != 0;
    }
    cl_map_free(&last_spans);
    cl_vec_free(&queues[0].calls);
    cl_vec_free(&queues[1].calls);
}

/* A worker prepares its buffers, waits, and copies the result. Its longest pause is the wait. */
static cl_completion longest_pause(const chrome_model *model, uint32_t item)
{
    int64_t start = kineto_item(model, item).start;
    cl_completion longest = {start, start, .call = item};
    for (chrome_pause pause = {.span = item}; chrome_next_pause(model, &pause);) {
        if (pause.stop - pause.start > longest.stop - longest.start)
            longest = (cl_completion){pause.start, pause.stop, .call = item};
    }
    return longest;
}

static cl_side side_of(const chrome_model *model, const kineto_gloo_span *span)
{
    const char *name = chrome_name_of(model, span->item) + strlen(KINETO_GLOO);
    bool has_one_group = kineto_has_one_group(model);
    cl_side side = {.size = span->size, .peer = CL_UNSTATED, .tag = CL_UNSTATED};
    if (is_message(name)) {
        side.sort = strstr(name, "send") ? CL_SEND : CL_RECEIVE;
        side.is_synchronous = true;
        side.peer = kineto_only_peer(model);

        /* The logged peer is a place in a group, so it is a rank only in the group of all. */
        if (has_one_group && span->peer != CL_UNSTATED) {
            side.peer = span->peer;
            side.tag = span->tag;
        }
        return side;
    }
    side.sort = CL_COLLECTIVE;
    side.group = has_one_group ? CL_GROUP_NAMED : CL_GROUP_ONE_OF_SEVERAL;
    side.members = model->job.size;
    side.signature = (uint32_t)XXH3_64bits(name, strlen(name));

    /* In a collective with a root, some may leave before others have come. */
    side.is_synchronous = strstr(name, "all") || strstr(name, "barrier");
    return side;
}

static int64_t add_launch(chrome_model *model, const kineto_gloo_span *span)
{
    int64_t at = CL_MIN(kineto_item(model, span->call).stop, kineto_item(model, span->item).start);
    kineto_add_cause(model, span->call, span->item, CL_EDGE_LAUNCH, at);
    return at;
}

/* A message is on its way before its span begins, and that lasts until the thread has waited for
 * it. If the thread mostly did other things meanwhile, the span is no transfer, and only the lull
 * at its end can have been a wait. */
static void link_message(chrome_model *model, const kineto_gloo_span *span, kineto_lulls *lulls,
                         cl_side side)
{
    cl_item own = kineto_item(model, span->item);
    kineto_lull lull = kineto_lull_before(model, lulls, own.stop);
    lulls->last_message_end = own.stop;
    cl_completion done = {own.start, own.stop, .call = span->item};
    if (lull.around && lull.start - own.start > own.stop - lull.start) {
        chrome_style_of(model, span->item)->kind = CL_KIND_TASK;
        done = (cl_completion){lull.start, lull.stop, .call = lull.around};
    } else {
        int64_t start = CL_MAX(lull.start, add_launch(model, span) + 1);
        uint32_t resumed = lull.around ? kineto_add_wait(model, lull.around, start, own.stop)
                                       : chrome_span_after(model, lulls->track, own.stop);
        kineto_add_cause(model, span->item, resumed, CL_EDGE_PRECONDITION, 0);
    }
    side.call = span->call;
    side.posted = kineto_item(model, span->call).start;
    side.done = cl_part_add_completion(model->part, done);
    cl_part_add_side(model->part, side);
}

/* `lulls` are those of the calling thread, or NULL if the call is not in the trace. */
static void link_span(chrome_model *model, const kineto_gloo_span *span, kineto_lulls *lulls)
{
    cl_side side = side_of(model, span);
    if (lulls && side.sort != CL_COLLECTIVE) {
        link_message(model, span, lulls, side);
        return;
    }
    cl_completion pause = longest_pause(model, span->item);
    side.call = span->item;
    side.posted = pause.start;
    side.done = cl_part_add_completion(model->part, pause);
    cl_part_add_side(model->part, side);
    if (lulls && lulls->track != chrome_style_of(model, span->item)->track)
        kineto_link_return(model, lulls,
                           (kineto_handover){span->call, span->item, add_launch(model, span)});
}

void kineto_link_gloo(chrome_model *model)
{
    static const cl_trait traits[] = {
        {CL_TRAIT_COMMUNICATION, KINETO_GLOO, CL_KIND_RANGE, .is_part = true, .at_start = true},
        {CL_TRAIT_VISIBLE_WAITS, .value = CL_WAITS_FOR_RANKS},
    };
    kineto_trace *trace = model->kineto;
    kineto_gloo_span *spans = trace->gloo_spans.items;
    size_t count = trace->gloo_spans.count;
    if (!count)
        return;
    cl_part_declare(model->part, traits, CL_COUNT(traits));
    if (trace->has_waits)
        return;
    qsort_r(spans, count, sizeof *spans, chrome_compare_starts, model);
    if (trace->c10d_calls.count)
        qsort_r(trace->c10d_calls.items, trace->c10d_calls.count, sizeof *spans,
                chrome_compare_starts, model);
    find_calls(model);
    qsort_r(spans, count, sizeof *spans, compare_ends, model);
    for (size_t i = 0; i < count && !model->part->failed; i++)
        link_span(model, &spans[i],
                  spans[i].call ? kineto_lulls_around(model, spans[i].call) : NULL);
}
