/* tile.h: one tile of one lane in memory, and its packed form (docs/api.md).
 * A segment belongs to the tile and the pixel where it starts, and is never cut. So a tile can be
 * made from finer ones as well as from intervals, with the same result. */
#ifndef CRITLINE_SCHEMA_TILE_H
#define CRITLINE_SCHEMA_TILE_H

#include "base/vec.h"
#include "schema/segments.h"

/* The deepest nesting that a profile holds. */
enum { CL_MAX_DEPTH = 1024 };

typedef struct {
    cl_segment carried; /* the one that began earlier and covers the tile's start, if count is 1 */
    CL_VEC(cl_segment) entries;
} cl_tile_layer;

typedef struct cl_tile {
    int level;
    int64_t start;
    int64_t stop;
    size_t layer_count;
    CL_VEC(cl_tile_layer) layers; /* those past `layer_count` are empty, and kept for reuse */
    bool failed;                  /* no memory */
} cl_tile;

static inline int64_t cl_tile_start(int level, int64_t index)
{
    return index * (INT64_C(1) << (level + CL_TILE_SHIFT));
}

static inline int64_t cl_tile_index(int level, int64_t time)
{
    return time >> (level + CL_TILE_SHIFT);
}

/* The finest level at which at most two tiles cover both times. */
int cl_root_level(int64_t start, int64_t stop);

/* Empties a tile, which must be zero at first, and moves it. */
void cl_tile_reset(cl_tile *tile, int level, int64_t index);
void cl_tile_free(cl_tile *tile);

/* Segments of a layer come in time order. Those outside the tile are ignored. */
void cl_tile_add(cl_tile *tile, size_t layer, const cl_segment *segment);

/* Adds the entries of a finer tile. */
void cl_tile_add_tile(cl_tile *tile, const cl_tile *finer);

/* Joins `next`, which follows `merged`, to it. */
void cl_segment_merge(cl_segment *merged, const cl_segment *next);

void cl_tile_pack(const cl_tile *tile, cl_buffer *out);

/* Fills an empty tile. False if the bytes are damaged. */
bool cl_tile_unpack(cl_tile *tile, const cl_buffer *packed);

#endif
