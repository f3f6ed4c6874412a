/* traffic.h: the bytes that moved from each memory to each other one. */
#ifndef CRITLINE_ANALYSIS_MEMORY_TRAFFIC_H
#define CRITLINE_ANALYSIS_MEMORY_TRAFFIC_H

#include "base/json.h"
#include "base/progress.h"
#include "schema/profile.h"

/* As in docs/api.md, for a window of shown time. A transfer's bytes are spread evenly over its
 * time, so that the answers for adjoining windows add up exactly. */
json_t *cl_traffic(cl_reader *reader, int64_t start, int64_t stop, cl_progress *progress,
                   cl_error *error);

#endif
