/* details.h: one interval: where it is, what is known of it, and what it depends on. */
#ifndef CRITLINE_ANALYSIS_INTERVALS_DETAILS_H
#define CRITLINE_ANALYSIS_INTERVALS_DETAILS_H

#include "analysis/scope/page.h"
#include "base/json.h"
#include "schema/rows.h"

/* Its row of `named_intervals`. */
json_t *cl_interval_json(cl_reader *reader, const cl_interval *interval, cl_error *error);

/* That row with its ancestors, metadata, and a page of its causes and effects: see docs/routes.md.
 */
json_t *cl_interval_details(cl_reader *reader, int64_t id, cl_page page, cl_error *error);

#endif
