/* totals.h: the time of a path, added up by kind, name, user range and node.
 * Steps are those of the full scope, in order of time. A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_PATH_TOTALS_H
#define CRITLINE_ANALYSIS_PATH_TOTALS_H

#include "analysis/path/activity.h"
#include "base/json.h"

typedef enum { CL_PATH_APPLICATION, CL_PATH_FULL, CL_PATH_SCOPES } cl_path_scope;

const char *cl_path_scope_name(cl_path_scope scope);

typedef struct {
    uint64_t key;
    int64_t time;
    int64_t more; /* by name, the gaps charged to it; by range, its time with those inside it */
    int64_t steps;
    int64_t stamp; /* the last step that counted */
    int64_t longest;
    int64_t longest_start;
    int64_t longest_id;
} cl_total;

typedef struct {
    CL_VEC(cl_total) rows;
    cl_map places;
} cl_tally;

typedef struct {
    cl_names *names;
    cl_path_scope scope;
    int64_t steps;
    int64_t added;
    int64_t time;
    int64_t inferred;
    bool in_runtime; /* the last step was folded */
    bool was_inferred;
    bool has_activities; /* known from the first step on */
    uint32_t runtime_name;
    cl_total spare; /* takes the sums when there is no memory */
    cl_total gaps[CL_GAP_COUNT];
    cl_tally activities;
    cl_tally kinds;
    cl_tally owners;
    cl_tally ranges;
    cl_tally nodes;
} cl_totals;

/* Start with `cl_totals totals = {names, scope};`. */
void cl_totals_add(cl_totals *totals, const cl_walk_step *step, int64_t stop);

/* The members that docs/critical-path.md describes, from "step_count" on. NULL on failure. */
json_t *cl_totals_json(cl_totals *totals);

void cl_totals_free(cl_totals *totals);

#endif
