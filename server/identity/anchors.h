/* anchors.h: enough about an interval or a track to find it in another import of the same run,
 * where ids may differ. An anchor is JSON, which the daemon's database keeps. */
#ifndef CRITLINE_SERVER_IDENTITY_ANCHORS_H
#define CRITLINE_SERVER_IDENTITY_ANCHORS_H

#include "schema/rows.h"

/* These set `anchor` to a new one, or to NULL if the profile has no such id. */
typedef int cl_anchor_maker(cl_reader *reader, int64_t id, json_t **anchor, cl_error *error);
cl_anchor_maker cl_anchor_interval, cl_anchor_track;

/* All that release 0.1 kept of a note's interval is its id and its times, as shown or raw. Returns
 * 1 if the run has any such interval, 0 or -1. `id` becomes today's, or 0 unless just one fits. */
int cl_find_by_times(cl_reader *reader, int64_t *id, int64_t start, int64_t stop, cl_error *error);

/* These set `id` to 0 unless just one fits. They accept NULL, and anchors that are damaged. */
typedef int cl_anchor_finder(cl_reader *reader, json_t *anchor, int64_t *id, cl_error *error);
cl_anchor_finder cl_find_interval, cl_find_track;

#endif
