/* path.h: the part of a critical path that lies in a scope.
 * The path is always that of the whole profile. A window clips its steps, and nodes keep those
 * whose `about_id` is on one of them. So the totals of scopes that do not overlap add up.
 * A cut's path is its run's, clipped likewise, so it has holes where the cut lacks the tracks. */
#ifndef CRITLINE_ANALYSIS_PATH_PATH_H
#define CRITLINE_ANALYSIS_PATH_PATH_H

#include "analysis/path/totals.h"

/* The sums of a path, or of its part in a scope. */
typedef struct {
    cl_path_scope scope;
    int64_t start;
    int64_t stop;
    int64_t end_id; /* the interval that the whole path ends with; 0 in an empty run */
    int64_t step_count;
    int64_t time; /* of the steps: from start to stop, unless some nodes are left out */
    int64_t explained;
    int64_t inferred; /* this and the next three are the time of the steps with each doubt */
    int64_t blind;
    int64_t unsure;
    int64_t absent;
    int64_t stall_count;
    int64_t stalled;
    int64_t shortest_stall; /* a gap this long is one, anywhere in the run */
    int64_t late_start; /* all of the unknown gap that begins the path, if any is in the scope */
    int64_t unknown_cause_count; /* the other unknown gaps, and their time */
    int64_t unknown_cause_time;
    int64_t dead_ends; /* these seven are about the whole path, whatever the scope */
    int64_t cycles;
    int64_t whole_length; /* in a cut, that of its run's */
    int64_t left_out;     /* the time of a cut's holes */
    bool is_carried;      /* it is a part of the path of the run that this was cut from */
    bool is_of_cut;       /* it was walked through a cut, which lacks causes */
    bool goes_on;         /* the run's path does, after this part */
} cl_path_head;

typedef struct {
    const char *code;
    int64_t count;
    const char *message;
} cl_path_warning;

enum { CL_MOST_PATH_WARNINGS = 10 };

typedef struct {
    cl_path_warning items[CL_MOST_PATH_WARNINGS];
    size_t count;
    char messages[CL_MOST_PATH_WARNINGS][256]; /* the items point here */
} cl_path_warnings;

extern const cl_result_table cl_path_head_table, cl_path_warning_table;

typedef struct {
    cl_reader *reader; /* the profile's */
    cl_results results;
    int64_t start; /* of the whole path */
    int64_t stop;
    cl_scope within;                    /* the scope, with its window cut to the path */
    cl_path_head heads[CL_PATH_SCOPES]; /* whatever the window */
    const char *source; /* once this is set, cl_path_steps gives only the steps of that line */
} cl_path;

/* The path that ends with an interval, or for 0 with the run. Finds it unless it is stored. The
 * scope's nodes must outlive it. Close it whether or not this succeeds. */
int cl_path_open(cl_path *path, cl_reader *reader, const cl_scope *within, int64_t end_id,
                 cl_progress *progress, cl_error *error);
void cl_path_close(cl_path *path);

/* The same on all nodes and at all times, for one who replays the graph: in a cut it is the path
 * through the cut's own graph, and not its run's. */
int cl_path_open_of_graph(cl_path *path, cl_graph *graph, int64_t end_id);

/* The steps from a time on, clipped to that time and to the window; INT64_MIN gives them all. To
 * page, start again at the last one's stop. A visitor may use the profile's reader, and keep a
 * step's name for as long as the path is open. */
int cl_path_steps(cl_path *path, cl_path_scope scope, int64_t from, cl_step_visitor *visit,
                  void *context, cl_error *error);

/* The window as at most twice `pixels` steps, the short ones merged. */
int cl_path_merged_steps(cl_path *path, cl_path_scope scope, int64_t pixels, cl_step_visitor *visit,
                         void *context, cl_error *error);

/* Visits the whole step that holds an instant, if one does, whatever the window. */
int cl_path_step_at(cl_path *path, cl_path_scope scope, int64_t time, cl_step_visitor *visit,
                    void *context, cl_error *error);

/* All about the path but its steps. The texts last while it and the path do. */
typedef struct {
    cl_path_head head;
    cl_path_totals totals;
    cl_path_warnings warnings;
    cl_intern names;
} cl_path_summary;

/* It costs nothing unless the window cuts the path, and then as much as the window has steps. Free
 * the summary whether or not this succeeds. */
int cl_path_summary_get(cl_path *path, cl_path_scope scope, cl_progress *progress,
                        cl_path_summary *summary, cl_error *error);
void cl_path_summary_free(cl_path_summary *summary);

/* Gets a summary, as the JSON that docs/critical-path.md describes. NULL on failure. */
json_t *cl_path_summary_json(cl_path *path, cl_path_scope scope, cl_progress *progress,
                             cl_error *error);

/* NULL if there is no memory. */
json_t *cl_path_warnings_json(const cl_path_warnings *warnings);

/* The time that is not explained, as a list of {"reason", "ns"}, the largest first. */
json_t *cl_path_unexplained_json(const cl_path_head *head);

/* The pass shares the rest. */

/* Sets the sums of the head, and lists the totals. */
void cl_path_summary_fill(cl_path_summary *summary, cl_totals *totals);

/* Words the doubts in a head. */
void cl_path_warn(const cl_path_head *head, cl_path_warnings *warnings);

/* These take an object. The first adds the members up to "warnings", and the second the others. */
json_t *cl_path_head_extend(json_t *object, const cl_path_head *head,
                            const cl_path_warnings *warnings);
json_t *cl_path_summary_extend(json_t *object, const cl_path_summary *summary);

#endif
