/* typical.h: what some scales would make of the typical iteration of a run's loop.
 * The run is predicted with only a stretch of steady iterations scaled. Whatever it then gains was
 * gained in those, and not in the start-up or in a slow iteration. */
#ifndef CRITLINE_ANALYSIS_WHAT_IF_TYPICAL_H
#define CRITLINE_ANALYSIS_WHAT_IF_TYPICAL_H

#include "analysis/what_if/what_if.h"

/* `whole` is what cl_what_if gave for the request. The answer is JSON's null if the request has an
 * end of its own, or if its window holds no steady iteration. NULL on failure. */
json_t *cl_what_if_typical(cl_reader *reader, const cl_what_if_request *request,
                           const json_t *whole, cl_progress *progress, cl_error *error);

#endif
