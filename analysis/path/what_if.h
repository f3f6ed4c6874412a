/* what_if.h: how long the run would take if some of its work were faster or slower.
 * It replays the recorded graph (gates.h), in time and memory that grow linearly with the run. */
#ifndef CRITLINE_ANALYSIS_PATH_WHAT_IF_H
#define CRITLINE_ANALYSIS_PATH_WHAT_IF_H

#include "analysis/scope/scope.h"
#include "base/progress.h"

typedef struct {
    const char *target; /* a name, or "kind:" and a kind; it does not end with a NUL */
    size_t target_size;
    cl_kind kind; /* CL_KIND_COUNT for a name */
    double factor;
} cl_scale;

/* Reads "NAME=FACTOR" or "kind:KIND=FACTOR". The scale points into the text. */
int cl_scale_parse(const char *text, cl_scale *scale, cl_error *error);

/* The answer that docs/critical-path.md describes. Only running time inside the scope is scaled,
 * but the whole run is replayed, and both lengths are the whole run's. NULL on failure, as for
 * a name that the run lacks. */
json_t *cl_what_if(cl_reader *reader, const cl_scope *scope, const cl_scale *scales, size_t count,
                   cl_progress *progress, cl_error *error);

#endif
