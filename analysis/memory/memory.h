/* memory.h: how full each memory got, and what was in it. docs/routes.md describes the answers. */
#ifndef CRITLINE_ANALYSIS_MEMORY_MEMORY_H
#define CRITLINE_ANALYSIS_MEMORY_MEMORY_H

#include "analysis/scope/page.h"
#include "analysis/scope/scope.h"
#include "base/progress.h"
#include "schema/metadata.h"
#include "schema/rows.h"

/* The array of the memories that held anything within the scope, the fullest first, with their
 * peaks in its window. With a `track_id` other than 0, it has only that memory, if the run used it.
 * A window costs as much as it has instances; the whole run's figures are stored. */
json_t *cl_memories(cl_reader *reader, const cl_scope *scope, int64_t track_id,
                    cl_progress *progress, cl_error *error);

/* `memory`, an item of that array, with a page of the instances that are alive at the shown
 * time `at`, or at its peak for CL_NO_TIME. The largest come first. */
json_t *cl_memory_contents(cl_reader *reader, const json_t *memory, int64_t at, cl_page page,
                           cl_progress *progress, cl_error *error);

/* The `size`, or else the `bytes`, of an instance or a transfer. Returns 1, 0 if it has none, or
 * -1. */
int cl_logged_size(cl_reader *reader, const cl_interval *interval, cl_datum *size, cl_error *error);

/* The same as a whole number that is safe to add up, or 0. */
int cl_size_get(cl_reader *reader, const cl_interval *interval, int64_t *size, cl_error *error);

#endif
