/* Turns flows into dependencies. Each arrival is joined to the latest departure of its flow. */
#include "importer/chrome/model.h"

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

static void join(chrome_model *model, const chrome_flow_point *from, const chrome_flow_point *to)
{
    uint32_t cause = item_of(model, from);
    uint32_t effect = item_of(model, to);
    if (!cause || !effect || cause == effect) {
        warn_of_loose_flow(model);
        return;
    }
    const cl_item *items = model->part->items.items;
    /* A span that carries a flow itself does not say when it left, so take the latest time
     * possible. */
    int64_t at = from->item ? CL_MIN(items[cause].stop, to->time) : from->time;
    cl_edge_kind kind = at <= items[effect].start ? CL_EDGE_LAUNCH : CL_EDGE_MESSAGE;
    cl_part_add_cause(model->part, (cl_cause){at, effect, chrome_key_of(model, cause), kind});
}

void chrome_link_flows(chrome_model *model)
{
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
