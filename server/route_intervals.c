/* One interval: its details, and its relatives. */
#include "analysis/details.h"
#include "analysis/relatives.h"
#include "server/json.h"
#include "server/lookup.h"
#include "server/routes.h"

enum { DEFAULT_LIMIT = 1000, MAX_LIMIT = 10000 };

static int read_question(cl_request *request, cl_interval *interval, int64_t *limit)
{
    *limit = DEFAULT_LIMIT;
    if (cl_request_integer(request, "limit", 0, MAX_LIMIT, limit))
        return -1;
    return cl_lookup_path_interval(request, interval);
}

int cl_get_interval(cl_request *request)
{
    int64_t limit;
    cl_interval interval;
    if (read_question(request, &interval, &limit))
        return -1;
    return cl_json_answer(
        request, cl_interval_details(request->reader, interval.id, limit, &request->error));
}

int cl_get_relatives(cl_request *request)
{
    int64_t limit;
    cl_interval interval;
    if (read_question(request, &interval, &limit))
        return -1;
    return cl_json_answer(request, cl_relatives(request->reader, interval.id, limit,
                                                request->progress, &request->error));
}
