#include "schema/summaries.h"

#include <assert.h>
#include <stdlib.h>

#include "schema/tile.h"

/* A tile is stored if more intervals than this start in it. The top levels are what every first
 * screen shows, for all lanes at once, so they are stored sooner. */
enum { DENSE = 512, DENSE_NEAR_ROOT = 320, LEVELS_NEAR_ROOT = 5 };

typedef struct {
    cl_tile flat;
    cl_tile stacked;
} tile_pair;

typedef struct {
    cl_summaries *summaries;
    const cl_lane *lane;
    cl_box_source *source;
    const void *context;
    int root;
    cl_slicer slicer;
    cl_segment last_flat; /* a new tile starts with this and the next, if they reach into it */
    CL_VEC(cl_segment) last_stacked;   /* at each depth */
    tile_pair *target;                 /* where segments go now */
    tile_pair tiles[CL_MAX_LEVEL + 2]; /* the one being made at each level */
} builder;

int cl_summaries_keep(cl_summaries *summaries, int64_t owner, cl_view view, int level,
                      int64_t index, size_t offset)
{
    size_t size = summaries->bytes.size - offset;
    if (summaries->bytes.failed)
        return -1;
    return cl_vec_push(&summaries->tiles,
                       (cl_packed_tile){owner, view, level, index, offset, size});
}

void cl_summaries_free(cl_summaries *summaries)
{
    cl_vec_free(&summaries->tiles);
    cl_buffer_free(&summaries->bytes);
}

static cl_visit add_flat(void *context, const cl_segment *segment)
{
    builder *making = context;
    making->last_flat = *segment;
    cl_tile_add(&making->target->flat, 0, segment);
    return CL_CONTINUE;
}

static int64_t start_at(const builder *making, size_t position)
{
    cl_box box = {.start = INT64_MAX};
    if (position < (size_t)making->lane->count)
        making->source(making->context, position, &box);
    return box.start;
}

static int add_intervals(builder *making, size_t first, size_t end, int64_t stop)
{
    for (size_t position = first; position < end; position++) {
        cl_box box;
        making->source(making->context, position, &box);
        if (cl_slicer_add(&making->slicer, &box))
            return -1;
        if (making->lane->depth > 1) {
            size_t depth = making->slicer.open.count - 1;
            assert(depth < making->lane->depth);
            making->last_stacked.items[depth] = cl_box_segment(&box, box.start, box.stop);
            cl_tile_add(&making->target->stacked, depth, &making->last_stacked.items[depth]);
        }
    }
    return cl_slicer_flush(&making->slicer, stop, start_at(making, end)) ? -1 : 0;
}

static size_t first_from(const builder *making, size_t first, size_t end, int64_t time)
{
    while (first < end) {
        size_t middle = first + (end - first) / 2;
        if (start_at(making, middle) < time)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

static void begin_tiles(builder *making, tile_pair *tiles, int level, int64_t index)
{
    cl_tile_reset(&tiles->flat, level, index);
    cl_tile_reset(&tiles->stacked, level, index);
    if (making->last_flat.count)
        cl_tile_add(&tiles->flat, 0, &making->last_flat);
    for (size_t depth = 0; depth < making->last_stacked.count; depth++) {
        if (making->last_stacked.items[depth].count)
            cl_tile_add(&tiles->stacked, depth, &making->last_stacked.items[depth]);
    }
}

static int keep(builder *making, const cl_tile *tile, cl_view view, int64_t index)
{
    size_t offset = making->summaries->bytes.size;
    cl_tile_pack(tile, &making->summaries->bytes);
    return cl_summaries_keep(making->summaries, making->lane->id, view, tile->level, index, offset);
}

/* Adds the intervals from `first` to `end`, which start in this tile, to the tile above it. If they
 * are many, this tile is made from its two halves and stored. The recursion is as deep as there are
 * levels. */
static int build(builder *making, int level, int64_t index, size_t first, size_t end)
{
    tile_pair *above = &making->tiles[level + 1];
    tile_pair *own = &making->tiles[level];
    int64_t stop = cl_tile_start(level, index + 1);
    if (end - first <= (making->root - level < LEVELS_NEAR_ROOT ? DENSE_NEAR_ROOT : DENSE)) {
        making->target = above;
        return add_intervals(making, first, end, stop);
    }
    begin_tiles(making, own, level, index);
    if (level == 0) {
        making->target = own;
        if (add_intervals(making, first, end, stop))
            return -1;
    } else {
        size_t middle = first_from(making, first, end, cl_tile_start(level - 1, 2 * index + 1));
        if (build(making, level - 1, 2 * index, first, middle) ||
            build(making, level - 1, 2 * index + 1, middle, end))
            return -1;
    }
    cl_tile_add_tile(&above->flat, &own->flat);
    cl_tile_add_tile(&above->stacked, &own->stacked);
    if (keep(making, &own->flat, CL_VIEW_FLAT, index))
        return -1;
    return making->lane->depth > 1 ? keep(making, &own->stacked, CL_VIEW_STACKED, index) : 0;
}

/* A lane lies in at most two root tiles. The tiles above those stay zeroed, so they span no time
 * and ignore what is added to them. */
static int build_roots(builder *making)
{
    const cl_lane *lane = making->lane;
    size_t count = (size_t)lane->count;
    int64_t index = cl_tile_index(making->root, lane->start);
    size_t middle = first_from(making, 0, count, cl_tile_start(making->root, index + 1));
    if (cl_vec_resize(&making->last_stacked, lane->depth) ||
        build(making, making->root, index, 0, middle))
        return -1;
    return build(making, making->root, index + 1, middle, count);
}

int cl_summarise_lane(cl_summaries *summaries, const cl_lane *lane, cl_box_source *source,
                      const void *context, cl_error *error)
{
    if (lane->count <= DENSE_NEAR_ROOT)
        return 0;
    builder making = {
        .summaries = summaries,
        .lane = lane,
        .source = source,
        .context = context,
        .root = cl_root_level(lane->start, lane->stop),
    };
    cl_slicer_init(&making.slicer, add_flat, &making, error);
    int status = build_roots(&making);
    for (size_t i = 0; i < CL_COUNT(making.tiles); i++) {
        cl_tile_free(&making.tiles[i].flat);
        cl_tile_free(&making.tiles[i].stacked);
    }
    cl_vec_free(&making.last_stacked);
    cl_slicer_free(&making.slicer);
    return status ? cl_fail_memory(error) : 0;
}
