/* Which spans of a thread lie inside which. One that crosses another is left at the top level,
 * where the builder gives it another row. */
#include <assert.h>
#include <stdlib.h>

#include "importer/chrome/model.h"
#include "schema/tile.h"

cl_key chrome_key_of(chrome_model *model, uint32_t item)
{
    assert(item != 0 && item < model->keys.count);
    cl_key *key = &model->keys.items[item];
    if (!*key) {
        *key = cl_part_private_key(model->part);
        cl_part_define(model->part, *key, item);
    }
    return *key;
}

uint32_t chrome_add_wait(chrome_model *model, uint32_t span, int64_t start, int64_t stop)
{
    assert(span != 0 && span < model->keys.count && start <= stop);
    cl_part *part = model->part;
    if (!model->wait_name)
        model->wait_name = cl_part_plain_name(part, cl_kind_name(CL_KIND_BLOCKED));
    cl_item around = part->items.items[span];
    cl_key owner = around.nested ? around.owner_key : chrome_key_of(model, span);
    cl_style style = {.kind = CL_KIND_BLOCKED,
                      .track = chrome_style_of(model, span)->track,
                      .name = model->wait_name};
    chrome_push(model, &part->styles, style);
    uint32_t number = (uint32_t)part->styles.count - 1;
    return part->failed ? 0 : cl_part_add_nested(part, number, start, stop, 0, owner);
}

static int compare_tied(const void *left, const void *right, void *context)
{
    const cl_item *items = context;
    int64_t a = ((const cl_pair *)left)->value;
    int64_t b = ((const cl_pair *)right)->value;
    int by_stop = CL_COMPARE(items[b].stop, items[a].stop);
    return by_stop ? by_stop : CL_COMPARE(a, b);
}

void chrome_sort_spans(chrome_model *model, cl_pairs *spans)
{
    cl_item *items = model->part->items.items;
    model->part->failed |= cl_sort_pairs(spans->items, spans->count) != 0;
    for (size_t first = 0, end = 1; first < spans->count; first = end++) {
        while (end < spans->count && spans->items[end].key == spans->items[first].key)
            end++;
        if (end - first > 1)
            qsort_r(spans->items + first, end - first, sizeof(cl_pair), compare_tied, items);
    }
}

int chrome_compare_starts(const void *left, const void *right, void *model)
{
    const cl_item *items = ((const chrome_model *)model)->part->items.items;
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    int by_start = CL_COMPARE(items[a].start, items[b].start);
    return by_start ? by_start : CL_COMPARE(a, b);
}

/* `open` holds the spans around the present one. A span that crosses the innermost of them stays at
 * the top level. If it outlasts them all, later spans nest in it instead. */
static void nest_spans(chrome_model *model, const cl_pairs *spans)
{
    cl_item *items = model->part->items.items;
    uint32_t open[CL_MAX_DEPTH];
    size_t depth = 0;
    for (size_t i = 0; i < spans->count; i++) {
        uint32_t number = (uint32_t)spans->items[i].value;
        cl_item *item = &items[number];
        while (depth && items[open[depth - 1]].stop <= item->start &&
               items[open[depth - 1]].stop < item->stop)
            depth--;
        bool crosses = depth && items[open[depth - 1]].stop < item->stop;
        if (crosses || depth == CL_MAX_DEPTH) {
            chrome_warn(model, "crossing_spans",
                        "spans that cross another, or nest over 1024 deep, are on further rows");
            if (item->stop <= items[open[0]].stop)
                continue;
            depth = 0;
        }
        if (depth) {
            item->nested = 1;
            item->owner_key = chrome_key_of(model, open[0]);
            model->parents.items[number] = open[depth - 1];
            model->is_parent.items[open[depth - 1]] = true;
        }
        if (item->start < item->stop) /* spans of no length at one instant are siblings */
            open[depth++] = number;
    }
}

void chrome_nest(chrome_model *model)
{
    cl_part *part = model->part;
    part->failed |= cl_vec_resize(&model->by_track, part->tracks.count) ||
                    cl_vec_resize(&model->parents, part->items.count) ||
                    cl_vec_resize(&model->is_parent, part->items.count) ||
                    cl_vec_resize(&model->keys, part->items.count);
    for (uint32_t number = 1; number < part->items.count && !part->failed; number++) {
        cl_pair span = {part->items.items[number].start, number};
        uint32_t track = chrome_style_of(model, number)->track;
        if (model->tracks.items[track].sort == CHROME_THREAD)
            chrome_push(model, &model->by_track.items[track], span);
    }
    for (size_t track = 1; track < model->by_track.count && !part->failed; track++) {
        chrome_sort_spans(model, &model->by_track.items[track]);
        nest_spans(model, &model->by_track.items[track]);
    }
}

bool chrome_next_pause(const chrome_model *model, chrome_pause *pause)
{
    assert(pause->span && pause->span < model->parents.count);
    if (pause->has_begun && !pause->child)
        return false;
    const cl_item *items = model->part->items.items;
    const cl_pairs *spans = &model->by_track.items[chrome_style_of(model, pause->span)->track];
    cl_item own = items[pause->span];
    if (!pause->has_begun)
        pause->next = model->is_parent.items[pause->span]
                          ? cl_pairs_lower_bound(spans->items, spans->count, own.start)
                          : spans->count;
    pause->start = pause->has_begun ? items[pause->child].stop : own.start;
    pause->has_begun = true;
    pause->child = 0;
    while (!pause->child && pause->next < spans->count &&
           spans->items[pause->next].key < own.stop) {
        uint32_t item = (uint32_t)spans->items[pause->next++].value;
        pause->child = model->parents.items[item] == pause->span ? item : 0;
    }
    pause->stop = pause->child ? items[pause->child].start : own.stop;
    return true;
}

static bool is_span(const chrome_model *model, uint32_t item)
{
    return chrome_style_of(model, item)->kind != CL_KIND_INSTANT;
}

uint32_t chrome_span_around(const chrome_model *model, uint32_t track, int64_t time)
{
    assert(track < model->by_track.count);
    const cl_pairs *spans = &model->by_track.items[track];
    size_t after = cl_pairs_lower_bound(spans->items, spans->count, time + 1);
    uint32_t item = after ? (uint32_t)spans->items[after - 1].value : 0;
    while (item && (model->part->items.items[item].stop < time || !is_span(model, item)))
        item = model->parents.items[item];
    return item;
}

uint32_t chrome_span_after(const chrome_model *model, uint32_t track, int64_t time)
{
    enum { MOST_INSTANTS = 256 };
    const cl_pairs *spans = &model->by_track.items[track];
    size_t first = cl_pairs_lower_bound(spans->items, spans->count, time);
    for (size_t at = first; at < spans->count && at < first + MOST_INSTANTS; at++) {
        if (is_span(model, (uint32_t)spans->items[at].value))
            return (uint32_t)spans->items[at].value;
    }
    return 0;
}
