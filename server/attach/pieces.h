/* pieces.h: what a tile shows of one row: its flat view, in order and cut to a window of stored
 * time. */
#ifndef CRITLINE_SERVER_ATTACH_PIECES_H
#define CRITLINE_SERVER_ATTACH_PIECES_H

#include "base/vec.h"
#include "schema/rows.h"

typedef CL_VEC(cl_segment) cl_pieces;

/* How many intervals start in the window. It reads none of them. */
int cl_pieces_count(cl_reader *reader, const cl_lane *lane, int64_t start, int64_t stop,
                    int64_t *count, cl_error *error);

/* Replaces what `pieces` held. With `pixels` there are at most three for each, the short ones
 * merged. With 0 none is merged, and every interval in the window has at least one: of no length if
 * it has none itself, or if those inside it cover it. */
int cl_pieces_read(cl_reader *reader, const cl_lane *lane, int64_t start, int64_t stop,
                   int64_t pixels, cl_pieces *pieces, cl_error *error);

#endif
