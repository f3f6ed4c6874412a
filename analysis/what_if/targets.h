/* targets.h: what a scale names, and which intervals and gaps answer to that.
 * docs/what-if.md lists the forms. A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_WHAT_IF_TARGETS_H
#define CRITLINE_ANALYSIS_WHAT_IF_TARGETS_H

#include "analysis/path/activity.h"
#include "analysis/sources/subjects.h"

enum { CL_MOST_SCALES = 64 };

typedef struct {
    const char *target; /* it does not end with a NUL */
    size_t target_size;
    double factor;
} cl_scale;

/* Reads "TARGET=FACTOR". The scale points into the text. */
int cl_scale_parse(const char *text, cl_scale *scale, cl_error *error);

/* A scale's place in the list, plus 1. Work that is not scaled has 0. */
typedef uint8_t cl_scale_number;

typedef struct {
    cl_names names;
    cl_scale scales[CL_MOST_SCALES]; /* with their targets trimmed */
    cl_scale_number count;
    cl_map of_name; /* by a kind, or CL_KIND_COUNT for any, and a name in one id */
    cl_scale_number of_kind[CL_KIND_COUNT];
    cl_scale_number of_gap[CL_GAP_COUNT];
    cl_scale_number of_activity[CL_ACTIVITY_COUNT];
    cl_scale_number of_network;
    cl_subjects subjects;
    uint64_t line_scales;  /* a bit for the place of each scale that names a line */
    uint64_t lines_found;  /* those of them that some interval has answered to */
    cl_map of_line;        /* by each line that was met, its scale plus 1 */
    uint64_t place_scales; /* these three are the same for the code before calls */
    uint64_t places_found;
    cl_map of_place;
    bool places_are_gaps; /* a thread's code between its spans is not logged */
    bool has_activities;
    bool scales_gaps; /* some scale may apply to one */
    cl_map crossings; /* by the id of a copy's attributes, whether it joins two nodes, plus 1 */
} cl_targets;

/* It fails for a target that means nothing in this run. Free the targets in either case. */
void cl_targets_resolve(cl_targets *targets, cl_graph *graph, const cl_scale *scales, size_t count);
void cl_targets_free(cl_targets *targets);

/* The scale that names an interval itself, whatever is around it. */
cl_scale_number cl_scale_of_interval(cl_targets *targets, cl_vertex_slot slot);

/* Once every interval has been asked about, this fails for a line that none of them had. */
void cl_targets_require_lines(cl_targets *targets);

cl_scale_number cl_scale_of_gap(cl_targets *targets, cl_vertex_slot held_up, cl_gap_reason reason);

static inline double cl_factor_of(const cl_targets *targets, cl_scale_number number)
{
    assert(number <= targets->count);
    return number ? targets->scales[number - 1].factor : 1;
}

#endif
