/* summaries.h: the tiles that are stored because making them on demand would cost too much.
 * A lane stores a tile where many intervals start in it. A plot stores such tiles too, and under
 * them its exact steps. Both take one pass, in time order. */
#ifndef CRITLINE_SCHEMA_SUMMARIES_H
#define CRITLINE_SCHEMA_SUMMARIES_H

#include "base/sort.h"
#include "schema/rows.h"
#include "schema/segments.h"
#include "schema/slicer.h"

typedef struct {
    int64_t owner; /* a lane, or for a plot a track */
    cl_view view;
    int level;
    int64_t index;
    size_t offset; /* of its content in `bytes` */
    size_t size;
} cl_packed_tile;

/* `cl_summaries summaries = {0};` is an empty collection. */
typedef struct {
    CL_VEC(cl_packed_tile) tiles;
    cl_buffer bytes;
} cl_summaries;

/* Gives the lane's interval at a position, counted from 0. */
typedef void cl_box_source(const void *context, size_t position, cl_box *box);

int cl_summarise_lane(cl_summaries *summaries, const cl_lane *lane, cl_box_source *source,
                      const void *context, cl_error *error);

/* `steps` are (time, value from then on), in rising time. The value is 0 before the first step, and
 * the last returns to 0. */
int cl_summarise_plot(cl_summaries *summaries, int64_t track_id, const cl_pair *steps, size_t count,
                      cl_error *error);

/* Likewise, with values that are the bits of doubles (counters.h). */
int cl_summarise_real_plot(cl_summaries *summaries, int64_t track_id, const cl_pair *steps,
                           size_t count, cl_error *error);

/* Makes a tile of what was appended to `bytes` since `offset`. Returns 0, or -1 for no memory. */
int cl_summaries_keep(cl_summaries *summaries, int64_t owner, cl_view view, int level,
                      int64_t index, size_t offset);

void cl_summaries_free(cl_summaries *summaries);

#endif
