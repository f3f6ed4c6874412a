/* details.h: one interval: where it is, what is known of it, and what it depends on. */
#ifndef CRITLINE_ANALYSIS_DETAILS_H
#define CRITLINE_ANALYSIS_DETAILS_H

#include "base/json.h"
#include "schema/rows.h"

/* Its row of `named_intervals`. */
json_t *cl_interval_json(cl_reader *reader, const cl_interval *interval, cl_error *error);

/* That row with its ancestors, metadata, and up to `limit` causes and effects: see docs/api.md. */
json_t *cl_interval_details(cl_reader *reader, int64_t id, int64_t limit, cl_error *error);

#endif
