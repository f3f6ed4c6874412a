#include "schema/segments.h"

#include "schema/reader.h"
#include "schema/slicer.h"
#include "schema/tile.h"

typedef cl_visit box_visitor(void *context, const cl_box *box);

static int read_box(cl_reader *reader, int64_t id, cl_box *box, cl_error *error)
{
    cl_interval row;
    if (cl_interval_need(reader, id, &row, error))
        return -1;
    *box = (cl_box){row.start, row.stop, cl_id_index(id), row.parent, row.name, row.kind};
    return 0;
}

static cl_visit visit_ancestry(cl_reader *reader, int64_t id, box_visitor *visit, void *context,
                               cl_error *error)
{
    CL_VEC(cl_box) chain = {0};
    cl_visit verdict = CL_CONTINUE;
    for (uint32_t index = cl_id_index(id); index && !verdict && chain.count < CL_MAX_DEPTH;) {
        cl_box box;
        if (read_box(reader, cl_id(cl_id_node(id), index), &box, error))
            verdict = CL_FAILED;
        else if (cl_vec_push(&chain, box))
            verdict = cl_fail_memory(error);
        else
            index = box.parent;
    }
    while (chain.count && !verdict)
        verdict = visit(context, &chain.items[--chain.count]);
    cl_vec_free(&chain);
    return verdict;
}

/* Visits what a slicer needs to be right from `start` to `stop`: the intervals that may be open at
 * `start`, those that start in between, and the next one. CL_CONTINUE means the lane ended. */
static cl_visit visit_boxes(cl_reader *reader, const cl_lane *lane, int64_t start, int64_t stop,
                            box_visitor *visit, void *context, cl_error *error)
{
    int64_t id;
    if (stop <= lane->start || start > lane->stop)
        return CL_STOP;
    if (cl_lane_first_from(reader, lane, start, &id, error))
        return CL_FAILED;
    cl_visit verdict =
        id > lane->first_id ? visit_ancestry(reader, id - 1, visit, context, error) : CL_CONTINUE;
    for (; id < lane->first_id + lane->count && !verdict; id++) {
        cl_box box;
        if (read_box(reader, id, &box, error))
            return CL_FAILED;
        verdict = visit(context, &box);
        if (!verdict && box.start >= stop)
            return CL_STOP;
    }
    return verdict;
}

typedef struct {
    cl_slicer slicer;
    int64_t start;
    int64_t stop;
    cl_segment_visitor *visit;
    void *context;
} window;

static cl_visit clip_segment(void *context, const cl_segment *segment)
{
    const window *view = context;
    cl_box box = {.index = segment->interval, .name = segment->name, .kind = segment->kind};
    cl_segment clipped = cl_box_segment(&box, CL_MAX(segment->start, view->start),
                                        CL_MIN(segment->stop, view->stop));
    return clipped.start < clipped.stop ? view->visit(view->context, &clipped) : CL_CONTINUE;
}

/* An interval of no length must not split the slice around it, but may be the one that ends the
 * scan. */
static cl_visit slice_box(void *context, const cl_box *box)
{
    window *view = context;
    bool wanted = box->start < box->stop || box->start >= view->stop;
    return wanted ? cl_slicer_add(&view->slicer, box) : CL_CONTINUE;
}

static int64_t clamp_time(int64_t time)
{
    return CL_MAX(CL_MIN(time, CL_MAX_TIME + 1), -CL_MAX_TIME);
}

int cl_segments_exact(cl_reader *reader, const cl_lane *lane, int64_t start, int64_t stop,
                      cl_segment_visitor *visit, void *context, cl_error *error)
{
    window view = {
        .start = clamp_time(start), .stop = clamp_time(stop), .visit = visit, .context = context};
    cl_slicer_init(&view.slicer, clip_segment, &view, error);
    cl_visit verdict = visit_boxes(reader, lane, view.start, view.stop, slice_box, &view, error);
    if (verdict == CL_CONTINUE)
        verdict = cl_slicer_flush(&view.slicer, INT64_MAX, INT64_MAX);
    cl_slicer_free(&view.slicer);
    return verdict == CL_FAILED ? -1 : 0;
}

typedef struct {
    cl_slicer slicer;
    cl_tile *tile;
    cl_view view;
} tiler;

static cl_visit tile_segment(void *context, const cl_segment *segment)
{
    const tiler *making = context;
    if (making->view == CL_VIEW_FLAT)
        cl_tile_add(making->tile, 0, segment);
    return CL_CONTINUE;
}

static cl_visit tile_box(void *context, const cl_box *box)
{
    tiler *making = context;
    cl_visit verdict = cl_slicer_add(&making->slicer, box);
    if (!verdict && making->view == CL_VIEW_STACKED && making->slicer.open.count <= CL_MAX_DEPTH) {
        cl_segment whole = cl_box_segment(box, box->start, box->stop);
        cl_tile_add(making->tile, making->slicer.open.count - 1, &whole);
    }
    return verdict;
}

/* A tile that is not stored has few intervals. */
static int tile_from_intervals(cl_reader *reader, const cl_lane *lane, cl_view view, cl_tile *tile,
                               cl_error *error)
{
    tiler making = {.tile = tile, .view = view};
    cl_slicer_init(&making.slicer, tile_segment, &making, error);
    cl_visit verdict = visit_boxes(reader, lane, tile->start, tile->stop, tile_box, &making, error);
    if (verdict == CL_CONTINUE)
        verdict = cl_slicer_flush(&making.slicer, INT64_MAX, INT64_MAX);
    cl_slicer_free(&making.slicer);
    return verdict == CL_FAILED ? -1 : 0;
}

/* For a level at or below the lane's root. */
static int fill_tile(cl_reader *reader, const cl_lane *lane, cl_view view, cl_tile *tile,
                     cl_error *error)
{
    cl_buffer packed = {0};
    int64_t index = cl_tile_index(tile->level, tile->start);
    int status = cl_stored_tile_get(reader, lane->id, view, tile->level, index, &packed, error);
    if (status > 0)
        status = cl_tile_unpack(tile, &packed) ? 0 : cl_fail_damaged(error, reader->profile->path);
    else if (!status)
        status = tile_from_intervals(reader, lane, view, tile, error);
    cl_buffer_free(&packed);
    return status;
}

static int fill_from_roots(cl_reader *reader, const cl_lane *lane, cl_view view, int root,
                           cl_tile *tile, cl_error *error)
{
    cl_tile finer = {0};
    int status = 0;
    int64_t first = cl_tile_index(root, CL_MAX(lane->start, tile->start));
    int64_t last = cl_tile_index(root, CL_MIN(lane->stop, tile->stop - 1));
    for (int64_t index = first; index <= last && !status; index++) {
        cl_tile_reset(&finer, root, index);
        status = fill_tile(reader, lane, view, &finer, error);
        for (size_t depth = 0; depth < finer.layer_count && finer.start == tile->start; depth++) {
            if (finer.layers.items[depth].carried.count)
                cl_tile_add(tile, depth, &finer.layers.items[depth].carried);
        }
        cl_tile_add_tile(tile, &finer);
    }
    cl_tile_free(&finer);
    return status;
}

static int load_tile(cl_reader *reader, const cl_lane *lane, cl_view view, int level, int64_t index,
                     cl_tile *tile, cl_error *error)
{
    int root = cl_root_level(lane->start, lane->stop);
    cl_tile_reset(tile, level, index);
    int status = level > root ? fill_from_roots(reader, lane, view, root, tile, error)
                              : fill_tile(reader, lane, view, tile, error);
    return !status && tile->failed ? cl_fail_memory(error) : status;
}

int cl_tile_read(cl_reader *reader, const cl_lane *lane, cl_view view, int level, int64_t index,
                 cl_buffer *out, cl_error *error)
{
    if (lane->depth == 1)
        view = CL_VIEW_FLAT;
    int stored = cl_stored_tile_get(reader, lane->id, view, level, index, out, error);
    if (stored)
        return stored > 0 ? 0 : -1;
    cl_tile tile = {0};
    int status = load_tile(reader, lane, view, level, index, &tile, error);
    cl_tile_pack(&tile, out);
    cl_tile_free(&tile);
    return !status && out->failed ? cl_fail_memory(error) : status;
}

int cl_tile_read_exact(cl_reader *reader, const cl_lane *lane, cl_view view, int level,
                       int64_t index, cl_tile *scratch, cl_buffer *out, cl_error *error)
{
    cl_tile_reset(scratch, level, index);
    scratch->level = 0;
    int status = tile_from_intervals(reader, lane, view, scratch, error);
    cl_tile_pack(scratch, out);
    return !status && out->failed ? cl_fail_memory(error) : status;
}

/* A window with ends of any alignment, cut into any number of bins. */
typedef struct {
    cl_reader *reader;
    const cl_lane *lane;
    int64_t start;
    int64_t stop;
    double bin_width;
    bool ends_waiting;
    cl_segment pending;
    cl_segment_visitor *visit;
    void *context;
    cl_error *error;
    cl_tile tile;
} summary;

static cl_visit give_pending(summary *window)
{
    bool visible = window->pending.count && window->pending.start < window->pending.stop;
    return visible ? window->visit(window->context, &window->pending) : CL_CONTINUE;
}

static int64_t bin_of(const summary *window, int64_t time)
{
    return (int64_t)((double)(time - window->start) / window->bin_width);
}

/* Only the last slice of an entry can reach past the window's end. */
static cl_visit add_to_bin(summary *window, cl_segment entry)
{
    if (entry.stop > window->stop) {
        *(window->ends_waiting ? &entry.waiting : &entry.busy) -= entry.stop - window->stop;
        entry.stop = window->stop;
        entry.longest = CL_MIN(entry.longest, entry.stop - entry.start);
    }
    int64_t bin = bin_of(window, entry.start);
    bool visible = entry.count == 1 && (double)entry.longest >= window->bin_width &&
                   (entry.stop == window->stop || bin_of(window, entry.stop) > bin);
    if (!visible && window->pending.count && bin_of(window, window->pending.start) == bin) {
        cl_segment_merge(&window->pending, &entry);
        return CL_CONTINUE;
    }
    cl_visit verdict = give_pending(window);
    window->pending = entry;
    return verdict;
}

/* Adds the entries that start from `from` to `to`, both of which are on pixel edges. */
static cl_visit add_pixels(summary *window, int level, int64_t from, int64_t to)
{
    cl_visit verdict = CL_CONTINUE;
    int64_t last = cl_tile_index(level, to - 1);
    for (int64_t index = cl_tile_index(level, from); from < to && index <= last; index++) {
        cl_tile *tile = &window->tile;
        if (load_tile(window->reader, window->lane, CL_VIEW_FLAT, level, index, tile,
                      window->error))
            return CL_FAILED;
        for (size_t i = 0; tile->layer_count && i < tile->layers.items[0].entries.count; i++) {
            const cl_segment *entry = &tile->layers.items[0].entries.items[i];
            if (entry->start >= from && entry->start < to)
                verdict = add_to_bin(window, *entry);
            if (verdict)
                return verdict;
        }
    }
    return verdict;
}

static int64_t round_down(int64_t time, int level)
{
    return time & -(INT64_C(1) << level);
}

/* Whole pixels of `level` come from its tiles. The ragged ends come from ever finer ones, each of
 * which spans one pixel of the level before. */
static cl_visit add_starts(summary *window, int level, int64_t from)
{
    cl_visit verdict = CL_CONTINUE;
    int current = 0;
    while (current < level && !verdict) {
        int coarser = current + (current ? CL_TILE_SHIFT : (level - 1) % CL_TILE_SHIFT + 1);
        int64_t edge = -round_down(-from, coarser);
        if (edge > window->stop)
            break;
        verdict = add_pixels(window, current, from, edge);
        from = edge;
        current = coarser;
    }
    while (from < window->stop && !verdict) {
        int64_t edge = round_down(window->stop, current);
        verdict = add_pixels(window, current, from, edge);
        from = edge;
        current = CL_MAX(current - CL_TILE_SHIFT, 0);
    }
    return verdict;
}

static cl_visit keep_first(void *context, const cl_segment *segment)
{
    *(cl_segment *)context = *segment;
    return CL_STOP;
}

int cl_segments_summarised(cl_reader *reader, const cl_lane *lane, int64_t start, int64_t stop,
                           int64_t pixels, cl_segment_visitor *visit, void *context,
                           cl_error *error)
{
    summary window = {
        .reader = reader,
        .lane = lane,
        .start = clamp_time(start),
        .stop = CL_MIN(clamp_time(stop), lane->stop),
        .visit = visit,
        .context = context,
        .error = error,
    };
    /* A shade wider than exact, so that rounding cannot make one bin too many. */
    window.bin_width = (double)(clamp_time(stop) - window.start) / (double)pixels * (1 + 1e-12);
    cl_segment first = {0};
    cl_segment last = {0};
    if (window.start >= window.stop)
        return 0;
    if (cl_segments_exact(reader, lane, window.start, window.stop, keep_first, &first, error) ||
        cl_segments_exact(reader, lane, window.stop - 1, window.stop, keep_first, &last, error))
        return -1;
    if (!first.count)
        return 0;
    window.ends_waiting = cl_kind_is_wait(last.kind);

    int level = 0;
    while (level < CL_MAX_LEVEL && (double)(INT64_C(2) << level) <= window.bin_width)
        level++;
    cl_visit verdict = add_to_bin(&window, first);
    if (!verdict)
        verdict = add_starts(&window, level, first.stop);
    if (!verdict)
        verdict = give_pending(&window);
    cl_tile_free(&window.tile);
    return verdict == CL_FAILED ? -1 : 0;
}
