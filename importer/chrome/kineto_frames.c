/* Python's frames, which `with_stack=True` adds. An annotation begins inside one call, such as
 * `__enter__` or `step`, and ends inside another, so those calls cross it. Left so, it would lie on
 * a row apart from its work, and would seem to go on working while its thread waits. So the
 * frames that cross it go on a track beside the thread's instead, with their times as logged. */
#include "importer/chrome/kineto.h"
#include "schema/tile.h"

/* A shorter piece of a frame holds little but the profiler's own steps. */
enum { LEAST_PIECE_NS = 1000000, MOST_PIECES = 4 };

/* The spans of one thread that are no frames. */
typedef struct {
    chrome_model *model;
    cl_pairs spans;     /* (start, item), outer before inner */
    cl_indexes parents; /* by place in `spans`: the place of the one around it plus 1, or 0 */
    cl_pairs cuts;      /* their keys are the times at which others cross the frame at hand */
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

/* The run does not wait for it there, since the traits put every task in the background. */
static void set_aside(chrome_model *model, uint32_t frame)
{
    cl_style *style = chrome_style_of(model, frame);
    uint32_t track = chrome_track_beside(model, style->track, "frames, thread");
    if (!track)
        return;
    style->track = track;
    style->kind = CL_KIND_TASK;
}

/* The user's function may hold a step in its midst. The work on both sides still needs its line. */
static void keep_pieces(cutter *with, uint32_t item)
{
    chrome_model *model = with->model;
    cl_item frame = kineto_item(model, item);
    const char *name = chrome_name_of(model, item);
    if (strstr(name, "torch/") || *name == '<')
        return;
    chrome_push(model, &with->cuts, (cl_pair){frame.start, 0});
    chrome_push(model, &with->cuts, (cl_pair){frame.stop, 0});
    model->part->failed |= cl_sort_pairs(with->cuts.items, with->cuts.count) != 0;
    const cl_pair *cuts = with->cuts.items;
    for (size_t i = 1, kept = 0; i < with->cuts.count && kept < MOST_PIECES; i++) {
        if (cuts[i].key - cuts[i - 1].key < LEAST_PIECE_NS)
            continue;
        add_piece(model, item, cuts[i - 1].key, cuts[i].key);
        kept++;
    }
}

static void place_frame(cutter *with, uint32_t item)
{
    chrome_model *model = with->model;
    cl_item frame = kineto_item(model, item);
    with->cuts.count = 0;
    add_cuts(with, frame, frame.start);
    add_cuts(with, frame, frame.stop);
    if (!with->cuts.count)
        return;
    keep_pieces(with, item);
    set_aside(model, item);
}

/* `items` holds (track, item) for one thread. */
static void place_on_thread(cutter *with, const cl_pair *items, size_t count)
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
            place_frame(with, (uint32_t)items[i].value);
    }
}

void kineto_place_frames(chrome_model *model)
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
        place_on_thread(&with, items.items + first, end - first);
    }
    cl_vec_free(&items);
    cl_vec_free(&with.spans);
    cl_vec_free(&with.parents);
    cl_vec_free(&with.cuts);
}
