/* tracks.h: a profile's tree of tracks: each node, its groups, and the tracks in those.
 * Ids are in display order, so a track's descendants are the tracks right after it.
 * Tracks are read as they are asked for, since a large machine has millions. A look-up returns 1 if
 * it found the track, 0 if there is none, or -1. */
#ifndef CRITLINE_SCHEMA_TRACKS_H
#define CRITLINE_SCHEMA_TRACKS_H

#include <string.h>

#include "base/map.h"
#include "schema/profile.h"

/* A row of `tracks`. The texts last until the reader next looks up a track. */
typedef struct {
    int64_t id;
    int64_t parent_id; /* 0 for a node */
    const char *kind;  /* "node", "group", "processor", "memory" and so on */
    const char *name;
    const char *parent_name; /* "" for a node */
    int64_t rows;
    int64_t count;         /* of its intervals */
    int64_t first_lane_id; /* the lanes of its other rows follow this one */
    const char *plot;      /* NULL if it has none, and then the next two are 0 */
    int64_t capacity;      /* 0 if it is unknown */
    int64_t peak;
    int64_t peak_time; /* stored time, or CL_NO_TIME */
} cl_track_row;

static inline bool cl_track_is(const cl_track_row *track, const char *kind)
{
    return strcmp(track->kind, kind) == 0;
}

static inline bool cl_track_is_processor(const cl_track_row *track)
{
    return cl_track_is(track, "processor") || cl_track_is(track, "device");
}

/* Whether it is a processor that runs the application's work, not the runtime's. */
static inline bool cl_track_is_worker(const cl_profile *profile, const cl_track_row *track)
{
    return cl_track_is_processor(track) &&
           !cl_traits_have(&profile->traits, CL_TRAIT_SERVICE_GROUP, track->parent_name);
}

int cl_track_get(cl_reader *reader, int64_t id, cl_track_row *track, cl_error *error);

/* For an id that a user gave, whose absence is CL_NOT_FOUND. Returns 0 or -1. */
int cl_track_require(cl_reader *reader, int64_t id, cl_track_row *track, cl_error *error);

/* Moves to the first track after `track->id` that is of this kind, or of any if that is NULL. So a
 * loop starts from a zeroed track, or from the id cl_id(node, 0). Its body may use the reader.
 * `kind` must be a literal. */
int cl_track_next(cl_reader *reader, const char *kind, cl_track_row *track, cl_error *error);

/* The same, for every node's group of one name. */
int cl_group_next(cl_reader *reader, const char *name, cl_track_row *group, cl_error *error);

/* Adds a track and all below it to a set of ids. Returns 0 or -1. */
int cl_tracks_add_tree(cl_reader *reader, int64_t id, cl_map *tracks, cl_error *error);

/* A track's `details` as well-formed JSON, "null" if it has none. The text lasts until the reader's
 * next call of this function. NULL on failure. */
const char *cl_track_details(cl_reader *reader, int64_t id, cl_error *error);

#endif
