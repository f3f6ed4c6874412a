/* totals.h: the time of a path, added up by kind, name, user range, node and source line.
 * Steps are those of the full scope, in order of time. A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_PATH_TOTALS_H
#define CRITLINE_ANALYSIS_PATH_TOTALS_H

#include "analysis/path/activity.h"
#include "analysis/path/steps.h"

typedef enum {
    CL_GROUP_ACTIVITY,
    CL_GROUP_KIND,
    CL_GROUP_GAP,
    CL_GROUP_NAME,
    CL_GROUP_RANGE,
    CL_GROUP_NODE,
    CL_GROUP_SOURCE,
    CL_GROUPINGS
} cl_grouping;

/* The time of the steps that have one activity, kind, reason, name, range around them, node or
 * line. */
typedef struct {
    cl_path_scope scope;
    cl_grouping by;
    const char *name; /* of any of those but a node; NULL for a row that sums up the rest */
    cl_kind kind;     /* by kind and by name; otherwise CL_KIND_COUNT */
    int64_t node;     /* by node; otherwise INT64_MIN */
    int64_t time;
    int64_t doubtful_time; /* the part of `time` on steps that have a doubt */
    int64_t gap_time;      /* by name and line: the gaps charged to it, which `time` leaves out */
    int64_t total_time;    /* `time` with those gaps, or for a range with the ranges inside it */
    int64_t steps;
    int64_t longest_id; /* the interval of its longest piece, and when that was */
    int64_t longest_start;
    int64_t longest_stop; /* the same as the start if it has none */
} cl_path_total;

typedef CL_VEC(cl_path_total) cl_path_totals;

extern const cl_result_table cl_path_total_table;

/* A total while steps are still being added. By name, its key is a kind and a name in one id. */
typedef struct {
    uint64_t key;
    int64_t time;
    int64_t doubtful_time;
    int64_t more; /* the gaps charged to a name or line; a range's time with those inside it */
    int64_t steps;
    int64_t last_counted; /* a step counts once for a range that is nested in itself */
    int64_t longest;
    int64_t longest_start;
    int64_t longest_id;
} cl_tally_row;

typedef struct {
    CL_VEC(cl_tally_row) rows;
    cl_map places;
} cl_tally;

typedef struct {
    cl_names *names;
    cl_path_scope scope;
    int64_t begins; /* an unknown gap before this time is the path's late start */
    int64_t steps;  /* in the scope, where a folded stretch is one */
    int64_t added;  /* steps of the full scope */
    int64_t time;
    int64_t in_doubt[CL_DOUBT_COUNT];
    int64_t stall_count;
    int64_t stalled;
    int64_t unknown;
    int64_t unknown_cause_count; /* the unknown gaps but a late start, and their time */
    int64_t unknown_cause_time;
    int64_t last_stop;
    bool was_folded; /* this and the next are about the last step */
    cl_doubt last_doubt;
    bool has_activities; /* this and the next are known from the first step on */
    bool uses_mpi;
    uint32_t runtime_name;
    cl_tally_row spare; /* takes the sums when there is no memory */
    cl_tally tallies[CL_GROUPINGS];
} cl_totals;

/* Start with `cl_totals totals = {names, scope, begins};`. The step's `source` is a number in
 * those names, or 0. */
void cl_totals_add(cl_totals *totals, const cl_walk_step *step, int64_t stop, uint32_t source);

/* Appends the rows, grouping by grouping and the largest first. No step may be added afterwards.
 * The rows' names are those of `totals->names`, and move if it learns another. */
void cl_totals_list(cl_totals *totals, cl_path_totals *list);

/* A row, and its member "longest", as docs/critical-path.md describes them. NULL for no memory. */
json_t *cl_path_total_json(const cl_path_total *total);
json_t *cl_path_longest_json(const cl_path_total *total);

/* A list of the rows of one grouping. */
json_t *cl_path_totals_json(const cl_path_totals *list, cl_grouping by);

void cl_totals_free(cl_totals *totals);

#endif
