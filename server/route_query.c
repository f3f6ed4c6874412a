/* A user's SQL, and the tables that it can read. */
#include "analysis/sql/query.h"
#include "server/api/routes.h"
#include "server/http/json.h"

enum {
    DEFAULT_ROWS = 1000,
    MAX_ROWS = 100000,
    DEFAULT_TIME_MS = 10000,
    MAX_TIME_MS = 60000,
    MEMORY = 256 << 20,
};

static int read_limits(cl_request *request, cl_query *query)
{
    int64_t time_ms = DEFAULT_TIME_MS;
    *query = (cl_query){.limit = DEFAULT_ROWS, .memory = MEMORY};
    if (cl_request_integer(request, "limit", 1, MAX_ROWS, &query->limit) ||
        cl_request_integer(request, "cursor", 0, CL_MAX_TIME, &query->skip) ||
        cl_request_integer(request, "timeout_ms", 1, MAX_TIME_MS, &time_ms))
        return -1;
    query->time_ns = time_ms * 1000 * 1000;
    return 0;
}

int cl_post_query(cl_request *request)
{
    static const cl_error_code refusals[] = {
        [CL_QUERY_FAULT] = CL_INTERNAL_ERROR,
        [CL_QUERY_INVALID] = CL_BAD_QUERY,
        [CL_QUERY_GREEDY] = CL_QUERY_LIMIT,
    };
    cl_query query;
    json_t *input = read_limits(request, &query) ? NULL : cl_json_input(request);
    if (!input)
        return -1;
    json_t *answer = NULL;
    if (json_unpack(input, "{s:s!}", "sql", &query.sql)) {
        (void)cl_refuse(request, CL_BAD_PARAMETER, "the body must be {\"sql\": \"SELECT ...\"}");
    } else {
        answer = cl_query_run(request->profile, &query, request->progress, &request->error);
        request->error.code = refusals[query.failure];
    }
    json_decref(input);
    return cl_json_answer(request, answer);
}

int cl_get_schema(cl_request *request)
{
    return cl_json_answer(request, cl_query_schema(request->profile, &request->error));
}
