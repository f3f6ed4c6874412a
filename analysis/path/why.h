/* why.h: why one interval started, or one wait ended, as late as it did; or why an interval had got
 * no further by some moment. Each answer names the moment to ask about next (trail.h). */
#ifndef CRITLINE_ANALYSIS_PATH_WHY_H
#define CRITLINE_ANALYSIS_PATH_WHY_H

#include "base/json.h"
#include "base/progress.h"
#include "schema/profile.h"

typedef struct {
    int64_t id;
    bool has_moment; /* else it is about the interval's start, or a wait's end */
    int64_t moment;
    bool skips_runtime; /* the next moment is to be in the application's work */
    size_t neighbours;  /* the most causes to list, and the most effects */
} cl_why_request;

/* The answer that docs/critical-path.md describes. NULL on failure, as for an unknown id. */
json_t *cl_why_late(cl_reader *reader, const cl_why_request *request, cl_progress *progress,
                    cl_error *error);

#endif
