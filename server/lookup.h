/* lookup.h: the rows that a request names. One that does not exist is refused as not found. */
#ifndef CRITLINE_SERVER_LOOKUP_H
#define CRITLINE_SERVER_LOOKUP_H

#include "schema/rows.h"
#include "server/http/request.h"

typedef struct {
    int64_t id;
    int64_t rows;
    int64_t capacity;
    bool has_plot;
} cl_track_facts;

int cl_lookup_track(cl_request *request, int64_t id, cl_track_facts *track);
int cl_lookup_plot(cl_request *request, int64_t id, cl_track_facts *track);
int cl_lookup_lane(cl_request *request, int64_t track_id, int64_t row, cl_lane *lane);
int cl_lookup_interval(cl_request *request, int64_t id, cl_interval *interval);

/* The interval that the route's {interval} names. */
int cl_lookup_path_interval(cl_request *request, cl_interval *interval);

/* Stored time to shown time, on the node of an interval or a track, and back. Times that no profile
 * can hold are first brought within range, so that neither overflows. */
int64_t cl_shown_time(const cl_profile *profile, int64_t id, int64_t stored);
int64_t cl_stored_time(const cl_profile *profile, int64_t id, int64_t shown);

#endif
