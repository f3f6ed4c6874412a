/* scan.h: one look at every interval in a region of time and tracks, on several threads.
 * It costs what the region holds, and keeps only the intervals that are open at one moment. */
#ifndef CRITLINE_ANALYSIS_SCOPE_SCAN_H
#define CRITLINE_ANALYSIS_SCOPE_SCAN_H

#include "base/map.h"
#include "base/progress.h"
#include "schema/rows.h"

/* An interval is in the window if it overlaps it or, having no length, lies in it. */
typedef struct {
    int64_t start; /* shown time */
    int64_t stop;
    const int64_t *tracks; /* ids of tracks, groups or nodes; with none, all */
    size_t track_count;
} cl_region;

/* Adds to a set the id of a track, and those of all beneath it. One that is not there adds none. */
int cl_tracks_add_under(cl_reader *reader, int64_t id, cl_map *tracks, cl_error *error);

enum { CL_MAX_REGION_TRACKS = 2048 };

/* Reads "ID,ID" into the region, whose ids then live in `tracks`. Fails, blaming the text, unless
 * it lists tracks of the profile. */
int cl_region_parse_tracks(cl_reader *reader, const char *text,
                           int64_t tracks[CL_MAX_REGION_TRACKS], cl_region *region,
                           cl_error *error);

#define CL_WHOLE_RUN ((cl_region){.start = INT64_MIN, .stop = INT64_MAX})

/* Times are shown ones. The sums count only what lies in the window. */
typedef struct cl_scanned {
    cl_interval interval;
    const struct cl_scanned *parent; /* or NULL; its sums are not complete yet */
    const cl_lane *lane;
    uint32_t depth;
    int64_t length;
    int64_t self;    /* the length less its children's, waits among them */
    int64_t blocked; /* of the waits inside it at any depth, or its own length if it is one */
    int64_t ready;
    int64_t mark; /* 0, for the visitor's own use */
} cl_scanned;

/* One thread's share of a scan. */
typedef struct {
    void *context;
    cl_reader *reader; /* for the visitor's look-ups; the scan reads with another */
    cl_error *error;
} cl_scanner;

enum { CL_SCANNERS = 8 };

/* A lane goes to one scanner, and its intervals come in order. Which scanner gets which lane is a
 * matter of chance, so results must be merged in a way that does not depend on it. */
typedef struct {
    /* Before its children, and before its sums are known; may be NULL. CL_STOP skips the rest of
     * the lane, from either. */
    cl_visit (*enter)(const cl_scanner *scanner, cl_scanned *scanned);
    cl_visit (*leave)(const cl_scanner *scanner, const cl_scanned *scanned); /* may be NULL */
    void *contexts[CL_SCANNERS]; /* one for each scanner, though not all may be used */
} cl_scan_visitor;

/* `progress` may be NULL. It counts intervals, and a cancel makes the scan fail. */
int cl_scan(cl_reader *reader, const cl_region *region, const cl_scan_visitor *visitor,
            cl_progress *progress, cl_error *error);

#endif
