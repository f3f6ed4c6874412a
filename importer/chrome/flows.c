/* Turns flows into dependencies. Each arrival is joined to the latest departure of its flow.
 * A thread that did nothing new from before a departure until the arrival was waiting for it. */
#include "importer/chrome/kineto.h"

enum {
    PROMPT_NS = 100000, /* a thread that waits wakes this soon, */
    PROMPT_PART = 100,  /* or within this part of its wait */
};

/* A flow between two spans. */
typedef struct {
    uint32_t cause;
    uint32_t effect;
    int64_t left;
    int64_t arrived;
} crossing;

static uint32_t item_of(const chrome_model *model, const chrome_flow_point *point)
{
    if (point->item)
        return point->item;
    return point->to_next ? chrome_span_after(model, point->track, point->time)
                          : chrome_span_around(model, point->track, point->time);
}

static void warn_of_loose_flow(chrome_model *model)
{
    chrome_warn(model, "loose_flow",
                "flows that do not lead from a span to another, forward in time, are left out");
}

static void add_edge(chrome_model *model, const crossing *flow, uint32_t to, cl_edge_kind kind)
{
    if (to)
        cl_part_add_cause(model->part,
                          (cl_cause){flow->left, to, chrome_key_of(model, flow->cause), kind});
}

/* Since when a span, which is the innermost just before `time`, has held no other and no wait. */
static int64_t quiet_since(const chrome_model *model, uint32_t span, int64_t time)
{
    const cl_item *items = model->part->items.items;
    const cl_pairs *spans = &model->by_track.items[chrome_style_of(model, span)->track];
    size_t after = cl_pairs_lower_bound(spans->items, spans->count, time);
    uint32_t last = after ? (uint32_t)spans->items[after - 1].value : 0;
    while (last && last != span && model->parents.items[last] != span)
        last = model->parents.items[last];
    if (!last)
        return time; /* a span crosses it */
    int64_t since = last == span ? items[span].start : items[last].stop;
    uint32_t wait = cl_map_get(&model->last_waits, span);
    return wait ? CL_MAX(since, items[wait].stop) : since;
}

static void add_wait(chrome_model *model, const crossing *flow, uint32_t span, int64_t start,
                     int64_t stop, bool is_guess)
{
    uint32_t wait = chrome_add_wait(model, span, start, stop);
    model->part->failed |= wait && cl_map_put(&model->last_waits, span, wait);
    add_edge(model, flow, wait, is_guess ? CL_EDGE_INFERRED : CL_EDGE_MESSAGE);
}

static bool is_prompt(const crossing *flow, int64_t since)
{
    return flow->arrived - flow->left <= CL_MAX(PROMPT_NS, (flow->left - since) / PROMPT_PART);
}

/* Whether the thread soon did something new. Arriving promptly alone proves no wait, since a writer
 * may stamp both ends of a flow at once. */
static bool resumes_promptly(const chrome_model *model, crossing flow, int64_t since)
{
    const cl_item *items = model->part->items.items;
    uint32_t next =
        chrome_span_after(model, chrome_style_of(model, flow.effect)->track, flow.arrived);
    flow.arrived =
        next ? CL_MIN(items[next].start, items[flow.effect].stop) : items[flow.effect].stop;
    return is_prompt(&flow, since);
}

/* The flow left while its effect ran. If the effect was busy until later, its wait has no length,
 * and only tells a what-if from where on the flow was needed. */
static void wait_in_effect(chrome_model *model, const crossing *flow)
{
    int64_t since = quiet_since(model, flow->effect, flow->arrived);
    uint32_t wait = cl_map_get(&model->last_waits, flow->effect);
    if (since < flow->left)
        add_wait(model, flow, flow->effect, since, flow->left,
                 !resumes_promptly(model, *flow, since));
    else if (wait && model->part->items.items[wait].stop == since)
        add_edge(model, flow, wait, CL_EDGE_MESSAGE);
    else
        add_wait(model, flow, flow->effect, flow->arrived, flow->arrived, false);
}

/* The flow starts a nested span, promptly. The thread was waiting in that span's parent or, as a
 * guess, in a long span that ended just then. */
static void wait_before_effect(chrome_model *model, crossing flow, uint32_t track)
{
    flow.arrived = model->part->items.items[flow.effect].start;
    uint32_t span = chrome_span_around(model, track, flow.left - 1);
    const cl_item *items = model->part->items.items;
    if (!span || items[span].stop < flow.left ||
        chrome_span_after(model, track, flow.left) != flow.effect)
        return;
    int64_t since = quiet_since(model, span, flow.left);
    bool is_guess = span != model->parents.items[flow.effect];
    if (since < flow.left && is_prompt(&flow, since) &&
        (!is_guess || (flow.left - since) / PROMPT_PART > flow.arrived - flow.left))
        add_wait(model, &flow, span, since, flow.left, is_guess);
}

static bool is_wait(const chrome_model *model, uint32_t item)
{
    return item && chrome_style_of(model, item)->kind == CL_KIND_BLOCKED;
}

static void join(chrome_model *model, const chrome_flow_point *from, const chrome_flow_point *to)
{
    uint32_t cause = item_of(model, from);
    uint32_t effect = item_of(model, to);
    if (is_wait(model, cause))
        cause = model->parents.items[cause];
    /* critline exports edges between a span and what starts with it, whose flows bind to one. */
    if (cause && cause == effect && model->kineto && model->kineto->has_waits)
        return;
    if (!cause || !effect || cause == effect) {
        warn_of_loose_flow(model);
        return;
    }
    const cl_item *items = model->part->items.items;
    /* A span that carries a flow does not say when that left, so the latest time is taken. */
    int64_t left = from->item ? CL_MIN(items[cause].stop, to->time) : from->time;
    crossing flow = {cause, effect, left, to->time};
    bool may_wait = !from->item && from->track != to->track && !kineto_finds_waits(model);

    /* An export writes a flow that leaves at a span's end 1 ns early. */
    bool needs_end =
        to->is_precondition && items[cause].stop - left <= 1 &&
        items[cause].stop <= (is_wait(model, effect) ? items[effect].stop : items[effect].start);
    if (needs_end) {
        add_edge(model, &flow, effect, CL_EDGE_PRECONDITION);
    } else if (left <= items[effect].start && !is_wait(model, effect)) {
        add_edge(model, &flow, effect, CL_EDGE_LAUNCH);
        if (may_wait && model->parents.items[effect])
            wait_before_effect(model, flow, to->track);
    } else if (may_wait) {
        wait_in_effect(model, &flow);
    } else {
        add_edge(model, &flow, effect, CL_EDGE_MESSAGE);
    }
}

/* In a trace that critline exported, the waits are spans already. */
static void restore_waits(chrome_model *model)
{
    for (size_t i = 0; model->kineto && i < model->kineto->waits.count; i++) {
        uint32_t item = model->kineto->waits.items[i];
        if (model->parents.items[item] && !model->is_parent.items[item])
            chrome_style_of(model, item)->kind = CL_KIND_BLOCKED;
    }
}

void chrome_link_flows(chrome_model *model)
{
    restore_waits(model);
    const chrome_flow_point *points = model->flow_points.items;
    cl_pairs order = {0}; /* at one time, starts come first and ends last */
    for (size_t i = 0; i < model->flow_points.count; i++) {
        int64_t key = points[i].time * 4 + points[i].arrives + !points[i].leaves;
        chrome_push(model, &order, (cl_pair){key, (int64_t)i});
    }
    model->part->failed |= cl_sort_pairs(order.items, order.count) != 0;
    cl_map last_left = {0};
    size_t unmatched = 0; /* ends, kept at the front of `order` */
    for (size_t i = 0; i < order.count && !model->part->failed; i++) {
        uint32_t index = (uint32_t)order.items[i].value;
        const chrome_flow_point *point = &points[index];
        uint32_t from = point->arrives ? cl_map_get(&last_left, point->flow) : 0;
        if (from)
            join(model, &points[from - 1], point);
        else if (!point->leaves)
            order.items[unmatched++].value = index;
        if (point->leaves)
            model->part->failed |= cl_map_put(&last_left, point->flow, index + 1) != 0;
    }
    /* An end with no start at all is usual: the trace began after it. */
    for (size_t i = 0; i < unmatched; i++) {
        if (cl_map_get(&last_left, points[order.items[i].value].flow))
            warn_of_loose_flow(model);
    }
    cl_map_free(&last_left);
    cl_vec_free(&order);
}
