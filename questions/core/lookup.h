/* lookup.h: the rows that a user names. One that does not exist is CL_NOT_FOUND. */
#ifndef CRITLINE_QUESTIONS_CORE_LOOKUP_H
#define CRITLINE_QUESTIONS_CORE_LOOKUP_H

#include "questions/core/question.h"

/* NULL on failure. */
const cl_node *cl_lookup_node(const cl_profile *profile, int64_t number, cl_error *error);

int cl_lookup_lane(cl_reader *reader, int64_t track_id, int64_t row, cl_lane *lane,
                   cl_error *error);
int cl_lookup_interval(cl_reader *reader, int64_t id, cl_interval *interval, cl_error *error);

/* `text` is an id or else a name. Of several with that name, it takes the last to end in the scope.
 */
int cl_lookup_interval_named(const cl_ask *ask, const cl_scope *scope, const char *text,
                             cl_interval *interval, cl_error *error);

/* Stored time to shown time, on the node of an interval or a track, and back. Times that no profile
 * can hold are first brought within range, so that neither overflows. */
int64_t cl_shown_time(const cl_profile *profile, int64_t id, int64_t stored);
int64_t cl_stored_time(const cl_profile *profile, int64_t id, int64_t shown);

/* A pass's document about the ask's scope. It refuses a window that has nothing of the run. */
json_t *cl_lookup_document(const cl_ask *ask, const char *name, cl_error *error);

#endif
