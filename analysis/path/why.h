/* why.h: why one interval started, or one wait ended, as late as it did. */
#ifndef CRITLINE_ANALYSIS_PATH_WHY_H
#define CRITLINE_ANALYSIS_PATH_WHY_H

#include "base/json.h"
#include "base/progress.h"
#include "schema/profile.h"

/* The answer that docs/critical-path.md describes. It lists up to `wanted` causes, and as many
 * effects. NULL on failure, as for an unknown id. */
json_t *cl_why_late(cl_reader *reader, int64_t id, size_t wanted, cl_progress *progress,
                    cl_error *error);

#endif
