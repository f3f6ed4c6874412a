/* plots.h: reading a track's plot, a step function such as busy processors or live bytes.
 * Times are stored ones. A track without a plot reads as 0. */
#ifndef CRITLINE_SCHEMA_PLOTS_H
#define CRITLINE_SCHEMA_PLOTS_H

#include "base/buffer.h"
#include "schema/profile.h"

/* Appends a plot's section of a tile (docs/api.md), without its length. */
int cl_plot_tile_read(cl_reader *reader, int64_t track_id, int level, int64_t index, cl_buffer *out,
                      cl_error *error);

/* Visits the places of the tiles that a plot is stored as, coarsest first and then in order of
 * time. The visitor must not use the reader. */
typedef cl_visit cl_plot_place_visitor(void *context, int level, int64_t index);
int cl_plot_places_visit(cl_reader *reader, int64_t track_id, cl_plot_place_visitor *visit,
                         void *context, cl_error *error);

/* Appends one of those as it is stored, which plots.c describes. static/offline/plots.js reads it.
 */
int cl_plot_stored_read(cl_reader *reader, int64_t track_id, int level, int64_t index,
                        cl_buffer *out, cl_error *error);

/* The mean in each of `bins` equal parts of the window, resampled from pixels that are at most a
 * quarter of a bin wide. */
int cl_plot_means(cl_reader *reader, int64_t track_id, int64_t start, int64_t stop, size_t bins,
                  double *means, cl_error *error);

#endif
