/* lane_model.h: random lanes, their slices found by brute force, and profiles that hold them. */
#ifndef CRITLINE_TESTS_UNIT_LANE_MODEL_H
#define CRITLINE_TESTS_UNIT_LANE_MODEL_H

#include "schema/writer.h"

enum { MODEL_NODE = 3, MODEL_TRACK = 2 };

typedef CL_VEC(cl_segment) segment_list;

typedef struct {
    cl_lane lane;
    CL_VEC(cl_box) boxes; /* the one at position i has the index i + 1 */
    CL_VEC(uint32_t) depths;
    segment_list slices;      /* what an exact visit gives */
    segment_list tile_slices; /* the same, split by the intervals of no length, and with those */
} lane_model;

/* The seed decides the lane's size (below 2^`size_bits`), nesting, density and place in time. */
void model_make(lane_model *model, uint64_t seed, int size_bits);
void model_free(lane_model *model);

/* A time at, next to or far from the end of some interval. */
int64_t model_time(const lane_model *model, uint64_t *seed);

/* Writes the lane, with `summaries` and its own, to a scratch file, and returns that file's path.
 * Each interval has an edge from the one at half its index. */
const char *model_write(const lane_model *model, cl_summaries *summaries);

cl_reader *open_reader(const char *path);
void close_reader(cl_reader *reader); /* and its profile */

/* A visitor that appends to a segment_list. */
cl_visit collect_segment(void *list, const cl_segment *segment);

bool same_segment(const cl_segment *a, const cl_segment *b);

#endif
