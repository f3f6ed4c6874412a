/* what_if.h: how long the run would take if some of its work were faster or slower, and between
 * which bounds. Time and memory grow about linearly with the run.
 *
 *     targets.h       what each scale names
 *     coverage.h      which scale holds for each interval
 *     changes.h       what that does to each stretch of time: at best, as predicted and at worst
 *     replay.h        the run with those changes, and all work in its recorded place
 *     moving/         the same, where work would move to a free thread or change its order
 *     serving/        the same, where a rank takes whichever message comes first
 *     shared_cores.h  the doubt that ranks leave when they keep each other off their cores
 *     typical.h       what that makes of a loop's typical iteration, whose ends are marks.h's
 *     reasons.h       why the range is as wide as it is */
#ifndef CRITLINE_ANALYSIS_WHAT_IF_WHAT_IF_H
#define CRITLINE_ANALYSIS_WHAT_IF_WHAT_IF_H

#include "analysis/scope/scope.h"
#include "analysis/what_if/targets.h"

typedef struct {
    const cl_scale *scales;
    size_t count;   /* at most CL_MOST_SCALES */
    cl_scope scope; /* only time inside it is scaled, but the whole run is replayed */
    int64_t end_id; /* the interval up to whose end the run is measured, or 0 for all of it */
} cl_what_if_request;

/* The answer that docs/what-if.md describes. NULL on failure, as for a name that the run lacks. */
json_t *cl_what_if(cl_reader *reader, const cl_what_if_request *request, cl_progress *progress,
                   cl_error *error);

#endif
