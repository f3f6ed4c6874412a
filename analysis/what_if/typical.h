/* typical.h: what a prediction makes of the typical iteration of a run's loop.
 * The ends of a stretch of steady iterations are marks (marks.h) of the one replay. What the run
 * gains between them was gained in those iterations, and not in the start-up or in a slow one. */
#ifndef CRITLINE_ANALYSIS_WHAT_IF_TYPICAL_H
#define CRITLINE_ANALYSIS_WHAT_IF_TYPICAL_H

#include "analysis/what_if/marks.h"

/* Steady iterations that follow one another. */
typedef struct {
    int64_t first;
    int64_t count; /* 0 if there are none */
    int64_t start;
    int64_t stop;
    int64_t typical;   /* the length of one */
    int64_t loop_stop; /* the end of the run's last iteration */
} cl_steady;

/* Finds the longest such stretch in the scope's window. */
int cl_steady_find(const cl_profile *profile, const cl_scope *scope, cl_progress *progress,
                   cl_steady *steady, cl_error *error);

/* Sets the times of CL_MARKS marks. */
void cl_steady_place_marks(const cl_steady *steady, cl_mark *marks);

/* How much longer the stretch takes, given the marks' delays and that of the run's end. */
cl_estimate cl_steady_change(const cl_steady *steady, const cl_changes *changes,
                             const cl_mark *marks, cl_estimate end_delay);

/* The answer's `typical`, which is JSON's null for an empty stretch. NULL if there is no memory. */
json_t *cl_steady_json(const cl_steady *steady, cl_estimate change);

#endif
