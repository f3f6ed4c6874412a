#include "server/lookup.h"

#include <inttypes.h>

#include "base/vec.h"

int cl_lookup_track(cl_request *request, int64_t id, cl_track_facts *track)
{
    sqlite3_stmt *row = cl_reader_statement(
        request->reader, "SELECT rows, capacity, plot NOTNULL FROM tracks WHERE id = ?",
        &request->error);
    if (!row)
        return -1;
    sqlite3_bind_int64(row, 1, id);
    int found = cl_reader_step(request->reader, row, &request->error);
    if (found < 0)
        return -1;
    if (!found)
        return cl_refuse(request, CL_NOT_FOUND, "there is no track %" PRId64, id);
    *track = (cl_track_facts){.id = id,
                              .rows = sqlite3_column_int64(row, 0),
                              .capacity = sqlite3_column_int64(row, 1),
                              .has_plot = sqlite3_column_int(row, 2) != 0};
    return 0;
}

int cl_lookup_plot(cl_request *request, int64_t id, cl_track_facts *track)
{
    if (cl_lookup_track(request, id, track))
        return -1;
    if (!track->has_plot)
        return cl_refuse(request, CL_NOT_FOUND, "track %" PRId64 " has no plot", id);
    return 0;
}

int cl_lookup_lane(cl_request *request, int64_t track_id, int64_t row, cl_lane *lane)
{
    int found = cl_lane_get(request->reader, track_id, row, lane, &request->error);
    if (!found)
        return cl_refuse(request, CL_NOT_FOUND, "there is no row %" PRId64 " of track %" PRId64,
                         row, track_id);
    return found < 0 ? -1 : 0;
}

int cl_lookup_interval(cl_request *request, int64_t id, cl_interval *interval)
{
    int found = cl_interval_get(request->reader, id, interval, &request->error);
    if (!found)
        return cl_refuse(request, CL_NOT_FOUND, "there is no interval %" PRId64, id);
    return found < 0 ? -1 : 0;
}

int cl_lookup_path_interval(cl_request *request, cl_interval *interval)
{
    int64_t id = 0;
    if (cl_request_integer(request, "interval", 0, INT64_MAX, &id))
        return -1;
    return cl_lookup_interval(request, id, interval);
}

static int64_t within(int64_t time, int64_t distance)
{
    return CL_MAX(-distance, CL_MIN(time, distance));
}

int64_t cl_shown_time(const cl_profile *profile, int64_t id, int64_t stored)
{
    return within(stored, CL_MAX_TIME) + cl_profile_offset(profile, id);
}

int64_t cl_stored_time(const cl_profile *profile, int64_t id, int64_t shown)
{
    return within(within(shown, 2 * CL_MAX_TIME) - cl_profile_offset(profile, id), CL_MAX_TIME);
}
