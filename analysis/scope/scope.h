/* scope.h: the part of a run that a question is about: a window of time, some nodes, some tracks.
 * A scope chooses what is reported, not what is looked at: causes outside it still count. */
#ifndef CRITLINE_ANALYSIS_SCOPE_SCOPE_H
#define CRITLINE_ANALYSIS_SCOPE_SCOPE_H

#include "base/map.h"
#include "schema/profile.h"

/* An interval is in the window if it overlaps it or, having no length, lies in it. */
typedef struct {
    int64_t start; /* shown time */
    int64_t stop;
    const int64_t *tracks; /* ids of tracks, groups or nodes; with none, all */
    size_t track_count;
    const int64_t *nodes; /* numbers of nodes that the profile has, rising; with none, all */
    size_t node_count;
} cl_scope;

/* Adds to a set the id of a track, and those of all beneath it. One that is not there adds none. */
int cl_tracks_add_under(cl_reader *reader, int64_t id, cl_map *tracks, cl_error *error);

enum { CL_MAX_SCOPE_TRACKS = 2048 };

/* Reads "ID,ID" into the scope, whose ids then live in `tracks`. Fails, blaming the text, unless
 * it lists tracks of the profile. */
int cl_scope_parse_tracks(cl_reader *reader, const char *text, int64_t tracks[CL_MAX_SCOPE_TRACKS],
                          cl_scope *scope, cl_error *error);

#define CL_WHOLE_RUN ((cl_scope){.start = INT64_MIN, .stop = INT64_MAX})

#endif
