/* scope.h: the part of a run that a question is about: a window of time, some nodes, some tracks.
 * A scope chooses what is reported, not what is looked at: causes outside it still count. */
#ifndef CRITLINE_ANALYSIS_SCOPE_SCOPE_H
#define CRITLINE_ANALYSIS_SCOPE_SCOPE_H

#include "base/json.h"
#include "base/map.h"
#include "base/vec.h"
#include "schema/profile.h"

typedef struct {
    int64_t start; /* shown time */
    int64_t stop;
    const int64_t *tracks; /* for scans: ids of tracks, groups or nodes; with none, all */
    size_t track_count;
    const int64_t *nodes; /* numbers of nodes that the profile has, rising; with none, all */
    size_t node_count;
    const char *iteration; /* the name that marks the iterations, or NULL to find them */
} cl_scope;

#define CL_WHOLE_RUN ((cl_scope){.start = INT64_MIN, .stop = INT64_MAX})

bool cl_scope_holds_node(const cl_scope *scope, int64_t node);

/* Whether a stretch overlaps the window or, having no length, lies in it. */
static inline bool cl_scope_holds_time(const cl_scope *scope, int64_t start, int64_t stop)
{
    return start < scope->stop && (stop > scope->start || start >= scope->start);
}

/* Whether an interval is in the window and on one of the nodes. Only cl_scan looks at tracks. */
static inline bool cl_scope_holds(const cl_scope *scope, int64_t id, int64_t start, int64_t stop)
{
    return cl_scope_holds_time(scope, start, stop) && cl_scope_holds_node(scope, cl_id_node(id));
}

/* How much of a stretch lies in the window. */
static inline int64_t cl_scope_overlap(const cl_scope *scope, int64_t start, int64_t stop)
{
    start = CL_MAX(start, scope->start);
    stop = CL_MIN(stop, scope->stop);
    return start < stop ? stop - start : 0;
}

bool cl_scope_has_all_time(const cl_scope *scope, const cl_profile *profile);
bool cl_scope_has_all_nodes(const cl_scope *scope, const cl_profile *profile);

/* Whether it leaves nothing of the run out, and so must get the answer that no scope gets. */
bool cl_scope_is_whole(const cl_scope *scope, const cl_profile *profile);

/* The scope with its window cut to a span. If they do not meet, the window is empty and lies at
 * the span's nearer end. */
cl_scope cl_scope_clamp(const cl_scope *scope, int64_t start, int64_t stop);

/* Refuses a window that is empty or outside the run, for analyses that could say nothing of it. */
int cl_scope_check(const cl_scope *scope, const cl_profile *profile, cl_error *error);

/* The list of its nodes, or JSON's null if it names none. NULL if there is no memory. */
json_t *cl_scope_nodes_json(const cl_scope *scope);

/* An answer's member "within": null for the whole run, or else {"start_ns", "stop_ns", "nodes"},
 * with the window cut to the run and null for all nodes. NULL if there is no memory. */
json_t *cl_scope_json(const cl_scope *scope, const cl_profile *profile);

/* Takes an answer, which may be NULL, and returns it with that member. */
json_t *cl_scope_label(const cl_scope *scope, const cl_profile *profile, json_t *answer);

enum { CL_MAX_SCOPE_TRACKS = 2048 };

/* Reads "ID,ID" into the scope, whose ids then live in `tracks`. It refuses a text that does not
 * list tracks of the profile. */
int cl_scope_parse_tracks(cl_reader *reader, const char *text, int64_t tracks[CL_MAX_SCOPE_TRACKS],
                          cl_scope *scope, cl_error *error);

#endif
