/* path.h: a critical path, as the pass `critical-path` has stored it.
 * Its steps are the intervals of two tracks, one for each scope, so that they are paged and
 * summarised as any track's are. Times are shown ones. */
#ifndef CRITLINE_ANALYSIS_PATH_PATH_H
#define CRITLINE_ANALYSIS_PATH_PATH_H

#include "analysis/passes/results.h"
#include "analysis/path/totals.h"

/* How a step is stored: on this track, with what it is about as its operation. Its attributes are
 * a sum of these; a step is folded if the application scope hides it. */
#define CL_PATH_TRACK(scope) ((uint32_t)(scope) + 1)
enum { CL_PATH_FOLDED = 1, CL_PATH_INFERRED = 2 };

typedef struct {
    cl_reader *reader; /* the profile's */
    cl_results results;
    json_t *document;
    int64_t start;
    int64_t stop;
} cl_path;

typedef struct {
    int64_t start;
    int64_t stop;
    cl_kind kind;
    const char *name;    /* for a gap, its reason; valid during the visit */
    int64_t interval_id; /* 0 for a gap and for the runtime */
    int64_t about_id;    /* the interval; what a gap held up; the runtime's longest piece */
    int64_t count;       /* of steps merged; the other fields describe the longest */
    bool inferred;
} cl_step;

/* It may use the profile's reader. */
typedef cl_visit cl_step_visitor(void *context, const cl_step *step);

/* The path that ends with an interval, which must exist, or for 0 with the run. Finds it unless it
 * is stored. Close it whether or not this succeeds. */
int cl_path_open(cl_path *path, cl_reader *reader, int64_t end_id, cl_progress *progress,
                 cl_error *error);
void cl_path_close(cl_path *path);

/* The steps in a window, clipped to it. With `pixels` above 0, at most twice so many. To page,
 * start again at the last one's stop. */
int cl_path_steps(cl_path *path, cl_path_scope scope, int64_t start, int64_t stop, int64_t pixels,
                  cl_step_visitor *visit, void *context, cl_error *error);

/* Visits the whole step that holds an instant, if one does. */
int cl_path_step_at(cl_path *path, cl_path_scope scope, int64_t time, cl_step_visitor *visit,
                    void *context, cl_error *error);

/* All about the path within a window but its steps: see docs/critical-path.md. It costs nothing for
 * the whole path, and otherwise as much as the window has steps. NULL on failure. */
json_t *cl_path_summary(cl_path *path, cl_path_scope scope, int64_t start, int64_t stop,
                        cl_progress *progress, cl_error *error);

/* Appends a step as a JSON object, without the closing brace. */
void cl_step_add_json(cl_buffer *out, const cl_step *step);

#endif
