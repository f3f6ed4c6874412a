/* Python's frames, which `with_stack=True` adds. An annotation begins inside one call, such as
 * `__enter__` or `step`, and ends inside another, so those calls cross it. Left so, it would lie on
 * a row apart from its work, and would seem to go on working while its thread waits. So such a
 * frame is cut where the annotation begins or ends. */
#include "importer/chrome/kineto.h"
#include "schema/tile.h"

/* A frame keeps its longest piece, and any other that is more than the profiler's own steps. */
enum { LEAST_FURTHER_PIECE_NS = 1000000 };

/* The spans of one thread that are no frames. */
typedef struct {
    chrome_model *model;
    cl_pairs spans;     /* (start, item), outer before inner */
    cl_indexes parents; /* by place in `spans`: the place of the one around it plus 1, or 0 */
    cl_pairs cuts;      /* their keys are the times at which the frame at hand is cut */
} cutter;

void kineto_note_frame(chrome_model *model, uint32_t item)
{
    uint32_t name = chrome_style_of(model, item)->name;
    model->part->failed |= cl_map_put(&model->kineto->frame_names, name, 1) != 0;
}

bool kineto_is_frame(const chrome_model *model, uint32_t item)
{
    return cl_map_get(&model->kineto->frame_names, chrome_style_of(model, item)->name);
}

/* `place` counts from 1. */
static cl_item span_at(const cutter *with, uint32_t place)
{
    return kineto_item(with->model, (uint32_t)with->spans.items[place - 1].value);
}

static void find_parents(cutter *with)
{
    with->parents.count = 0;
    for (uint32_t place = 1; place <= with->spans.count && !with->model->part->failed; place++) {
        uint32_t parent = place - 1;
        while (parent && span_at(with, parent).stop < span_at(with, place).stop)
            parent = with->parents.items[parent - 1];
        chrome_push(with->model, &with->parents, parent);
    }
}

/* Adds a cut for each span that holds `time`, which is an end of the frame, but not its other. */
static void add_cuts(cutter *with, cl_item frame, int64_t time)
{
    uint32_t place = (uint32_t)cl_pairs_lower_bound(with->spans.items, with->spans.count, time);
    for (size_t depth = 0; place && depth < CL_MAX_DEPTH; depth++) {
        cl_item span = span_at(with, place);
        if (span.start <= frame.start && span.stop >= frame.stop)
            return;
        if (span.stop > time)
            chrome_push(with->model, &with->cuts,
                        (cl_pair){time == frame.start ? span.stop : span.start, 0});
        place = with->parents.items[place - 1];
    }
}

static void add_piece(chrome_model *model, uint32_t frame, int64_t start, int64_t stop)
{
    cl_part *part = model->part;
    cl_style style = *chrome_style_of(model, frame);
    chrome_push(model, &part->styles, style);
    if (!part->failed)
        cl_part_add(part, (uint32_t)part->styles.count - 1, start, stop, 0, NULL);
}

static void cut_frame(cutter *with, uint32_t item)
{
    chrome_model *model = with->model;
    cl_item frame = kineto_item(model, item);
    with->cuts.count = 0;
    add_cuts(with, frame, frame.start);
    add_cuts(with, frame, frame.stop);
    if (!with->cuts.count)
        return;
    chrome_push(model, &with->cuts, (cl_pair){frame.start, 0});
    chrome_push(model, &with->cuts, (cl_pair){frame.stop, 0});
    model->part->failed |= cl_sort_pairs(with->cuts.items, with->cuts.count) != 0;
    if (model->part->failed)
        return;
    const cl_pair *cuts = with->cuts.items;
    const cl_pair *last = cl_vec_last(&with->cuts);
    const cl_pair *longest = cuts;
    for (const cl_pair *piece = cuts; piece < last; piece++) {
        if (piece[1].key - piece[0].key > longest[1].key - longest[0].key)
            longest = piece;
    }
    model->part->items.items[item].start = longest[0].key;
    model->part->items.items[item].stop = longest[1].key;

    /* Only the two ends can add a piece, so that no file can multiply its frames. */
    const cl_pair *ends[] = {cuts, last - 1};
    for (size_t i = 0; i < CL_COUNT(ends); i++) {
        if (ends[i] != longest && ends[i][1].key - ends[i][0].key >= LEAST_FURTHER_PIECE_NS)
            add_piece(model, item, ends[i][0].key, ends[i][1].key);
    }
}

/* `items` holds (track, item) for one thread. */
static void cut_on_thread(cutter *with, const cl_pair *items, size_t count)
{
    chrome_model *model = with->model;
    with->spans.count = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t item = (uint32_t)items[i].value;
        if (!kineto_is_frame(model, item))
            chrome_push(model, &with->spans, (cl_pair){kineto_item(model, item).start, item});
    }
    chrome_sort_spans(model, &with->spans);
    find_parents(with);
    for (size_t i = 0; i < count && !model->part->failed; i++) {
        if (kineto_is_frame(model, (uint32_t)items[i].value))
            cut_frame(with, (uint32_t)items[i].value);
    }
}

void kineto_cut_frames(chrome_model *model)
{
    if (!model->kineto->frame_names.count)
        return;
    cl_pairs items = {0};
    for (uint32_t item = 1; item < model->part->items.count; item++) {
        const cl_style *style = chrome_style_of(model, item);
        if (style->kind == CL_KIND_RANGE)
            chrome_push(model, &items, (cl_pair){style->track, item});
    }
    model->part->failed |= cl_sort_pairs(items.items, items.count) != 0;
    cutter with = {.model = model};
    for (size_t first = 0, end = 1; first < items.count && !model->part->failed; first = end++) {
        while (end < items.count && items.items[end].key == items.items[first].key)
            end++;
        cut_on_thread(&with, items.items + first, end - first);
    }
    cl_vec_free(&items);
    cl_vec_free(&with.spans);
    cl_vec_free(&with.parents);
    cl_vec_free(&with.cuts);
}
