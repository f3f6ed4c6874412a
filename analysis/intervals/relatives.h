/* relatives.h: what takes a search to learn about one interval: its creator, its parent and child
 * tasks, the other parts of its operation, its mapper, and how its time was spent.
 * It reads the intervals of one node, and for a task the operations of all. */
#ifndef CRITLINE_ANALYSIS_INTERVALS_RELATIVES_H
#define CRITLINE_ANALYSIS_INTERVALS_RELATIVES_H

#include "analysis/scope/page.h"
#include "base/json.h"
#include "base/progress.h"
#include "schema/profile.h"

/* As in docs/routes.md. Each list is cut to the page. */
json_t *cl_relatives(cl_reader *reader, int64_t id, cl_page page, cl_progress *progress,
                     cl_error *error);

#endif
