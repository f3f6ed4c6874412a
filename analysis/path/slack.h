/* slack.h: how much longer each application interval could have taken, at its worst moment, without
 * making the run longer. The pass `slack` finds it once for the whole run. */
#ifndef CRITLINE_ANALYSIS_PATH_SLACK_H
#define CRITLINE_ANALYSIS_PATH_SLACK_H

#include "analysis/scope/scope.h"
#include "base/progress.h"

/* The answer that docs/critical-path.md describes. The scope chooses the intervals that are counted
 * and listed, and changes no interval's slack. Once the pass has run, a scope costs only as much as
 * it has intervals. NULL on failure. */
json_t *cl_slack(cl_reader *reader, const cl_scope *scope, cl_progress *progress, cl_error *error);

#endif
