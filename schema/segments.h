/* segments.h: the flat view of a lane, exact or summarised. Times are stored ones, half-open.
 * Segments come in time order, clipped to the window, and never overlap. A visitor may look up
 * names, but must not start another visit on the same reader. */
#ifndef CRITLINE_SCHEMA_SEGMENTS_H
#define CRITLINE_SCHEMA_SEGMENTS_H

#include "base/buffer.h"
#include "schema/rows.h"

enum { CL_TILE_SHIFT = 8, CL_TILE_PIXELS = 1 << CL_TILE_SHIFT, CL_MAX_LEVEL = 52 };

typedef enum { CL_VIEW_FLAT, CL_VIEW_STACKED, CL_VIEW_PLOT } cl_view;

/* Whether a level and an index name a tile. The functions that take them require it. */
bool cl_tile_exists(int64_t level, int64_t index);

/* Every slice of some length. To page, start again at the last one's stop. */
int cl_segments_exact(cl_reader *reader, const cl_lane *lane, int64_t start, int64_t stop,
                      cl_segment_visitor *visit, void *context, cl_error *error);

/* At most 2 * `pixels` segments, at a cost that follows `pixels`. Busy and waiting time are exact.
 */
int cl_segments_summarised(cl_reader *reader, const cl_lane *lane, int64_t start, int64_t stop,
                           int64_t pixels, cl_segment_visitor *visit, void *context,
                           cl_error *error);

/* Appends a lane's section of a tile (docs/api.md), without its length. */
int cl_tile_read(cl_reader *reader, const cl_lane *lane, cl_view view, int level, int64_t index,
                 cl_buffer *out, cl_error *error);

struct cl_tile;

/* The same, but it merges only what the finest level does, at the cost of every interval in the
 * tile. Each tile inside it follows from that, by the rule of cl_tile_add. Such a tile is large, so
 * the caller keeps `scratch` from one to the next. */
int cl_tile_read_exact(cl_reader *reader, const cl_lane *lane, cl_view view, int level,
                       int64_t index, struct cl_tile *scratch, cl_buffer *out, cl_error *error);

#endif
