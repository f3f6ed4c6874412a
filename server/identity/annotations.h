/* annotations.h: stored notes and views, with the ids of the import that is being looked at. */
#ifndef CRITLINE_SERVER_IDENTITY_ANNOTATIONS_H
#define CRITLINE_SERVER_IDENTITY_ANNOTATIONS_H

#include "schema/profile.h"
#include "server/store/store.h"

#define CL_NOTE_COLUMNS "id, text, interval_id, start_ns, stop_ns, created, edited"
#define CL_VIEW_COLUMNS "id, name, view, created"

/* Brings the JSON of a row up to date. `anchors` is the row's column of that name. */
typedef int cl_placer(cl_reader *reader, const char *anchors, json_t *row, cl_error *error);

/* Sets `interval_id` and the times, and adds `interval_lost`. */
cl_placer cl_place_note;

/* For a row that has a `view`. Sets that, and adds `ids_lost`. */
cl_placer cl_place_view;

/* A row whose last column is `anchors`, as an object without that. NULL on failure. */
json_t *cl_annotation_json(cl_reader *reader, sqlite3_stmt *row, cl_placer *place, cl_error *error);

/* {"notes", "views"} of a profile, as the routes give them, from a daemon's database. With NULL it
 * is the usual one, which need not exist. The file is never changed. `stored_under` is the run's
 * content id there, or NULL to work that out from the profile. NULL on failure. */
json_t *cl_annotations_read(const char *database, const cl_profile *profile,
                            const char *stored_under, cl_error *error);

#endif
