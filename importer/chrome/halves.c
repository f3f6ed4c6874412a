/* Pairs begins with ends, in order of time and then of the file. */
#include <assert.h>

#include "importer/chrome/model.h"

/* How far down a stack an end looks for its name, and how many args are compared in a merge. */
enum { MOST_SEARCHED = 64, MOST_COMPARED_BYTES = 4 << 10 };

static cl_tidy held_object(const chrome_model *model, uint32_t number)
{
    if (!number)
        return (cl_tidy){"{}", 2};
    return (cl_tidy){cl_intern_get(&model->held, number), cl_intern_size(&model->held, number)};
}

static bool has_key(cl_tidy object, cl_tidy wanted)
{
    cl_tidy key;
    cl_tidy value;
    const char *start = object.bytes;
    while (object.bytes - start < MOST_COMPARED_BYTES &&
           cl_tidy_next_member(&object, &key, &value)) {
        if (key.size == wanted.size && memcmp(key.bytes, wanted.bytes, key.size) == 0)
            return true;
    }
    return false;
}

static void add_members_not_in(cl_buffer *out, cl_tidy object, cl_tidy other)
{
    cl_tidy key;
    cl_tidy value;
    while (cl_tidy_next_member(&object, &key, &value)) {
        if (has_key(other, key))
            continue;
        cl_buffer_add(out, ",\"", 2);
        cl_buffer_add(out, key.bytes, (size_t)(value.bytes - key.bytes) + value.size);
    }
}

/* Where both give a key, the end's value counts. */
static void write_attributes(chrome_model *model, const chrome_half *begin, cl_tidy later)
{
    assert(begin->item != 0);
    model->text.size = 0;
    add_members_not_in(&model->text, held_object(model, begin->members), later);
    add_members_not_in(&model->text, later, held_object(model, 0));
    chrome_style_of(model, begin->item)->attributes = chrome_write_attributes(model, &model->text);
}

/* Returns the pointer that leads to the innermost open begin with the end's name or, if there is
 * none, to the innermost of all. */
static uint32_t *link_to_begin(chrome_model *model, uint32_t *top, const chrome_half *end)
{
    uint32_t *link = top;
    for (size_t depth = 0; end->name && *link && depth < MOST_SEARCHED; depth++) {
        chrome_half *begin = &model->halves.items[*link - 1];
        if (begin->name == end->name)
            return link;
        link = &begin->below;
    }
    return top;
}

static void take_end(chrome_model *model, uint32_t *top, const chrome_half *end)
{
    uint32_t *link = link_to_begin(model, top, end);
    if (!*link) {
        chrome_warn(model, end->is_async ? "stray_async_end" : "stray_end",
                    "ends that have no begin are left out");
        return;
    }
    chrome_half *begin = &model->halves.items[*link - 1];
    *link = begin->below;
    model->part->items.items[begin->item].stop = end->time;
    write_attributes(model, begin, held_object(model, end->members));
    begin->item = 0;
}

/* `tops` holds each stack's innermost open begin, plus 1, at the place that `stacks` gives. */
static int pair_in_order(chrome_model *model, const cl_pairs *order)
{
    cl_map stacks = {0};
    CL_VEC(uint32_t) tops = {0};
    int status = 0;
    for (size_t i = 0; i < order->count; i++) {
        chrome_half *half = &model->halves.items[order->items[i].value];
        uint32_t place = cl_map_get(&stacks, half->stack);
        if (!place) {
            place = (uint32_t)tops.count + 1;
            status = cl_vec_push(&tops, 0) || cl_map_put(&stacks, half->stack, place);
        }
        if (status || !tops.items)
            break;
        if (half->item) {
            half->below = tops.items[place - 1];
            tops.items[place - 1] = (uint32_t)order->items[i].value + 1;
        } else {
            take_end(model, &tops.items[place - 1], half);
        }
    }
    cl_map_free(&stacks);
    cl_vec_free(&tops);
    return status;
}

void chrome_pair_halves(chrome_model *model)
{
    static const char unfinished[] = "{\"unfinished\":true}";
    cl_pairs order = {0};
    for (size_t i = 0; i < model->halves.count; i++)
        chrome_push(model, &order, (cl_pair){model->halves.items[i].time, (int64_t)i});
    model->part->failed |= cl_sort_pairs(order.items, order.count) || pair_in_order(model, &order);
    cl_vec_free(&order);
    for (size_t i = 0; i < model->halves.count; i++) {
        const chrome_half *begin = &model->halves.items[i];
        if (!begin->item)
            continue;
        write_attributes(model, begin, (cl_tidy){unfinished, sizeof unfinished - 1});
        chrome_push(model, &model->unfinished, begin->item);
    }
    for (size_t i = 0; i < model->unfinished.count; i++) {
        model->part->items.items[model->unfinished.items[i]].stop = model->end;
        chrome_warn(model, "unfinished_span", "spans that never end are drawn to the trace's end");
    }
}
