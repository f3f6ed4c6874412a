/* Memories, what is alive in one, and the traffic between them. */
#include <inttypes.h>

#include "analysis/memory/memory.h"
#include "analysis/memory/traffic.h"
#include "server/api/routes.h"
#include "server/http/json.h"
#include "server/page.h"

enum { DEFAULT_INSTANCES = 100, MAX_INSTANCES = 10000 };

int cl_get_memories(cl_request *request)
{
    cl_page page;
    if (cl_page_read_optional(request, &page))
        return -1;
    json_t *all = json_pack("{s:o}", "memories", cl_memories(request->reader, 0, &request->error));
    return cl_json_answer(request, cl_page_cut(page, all, "memories"));
}

int cl_get_memory(cl_request *request)
{
    int64_t id = 0;
    int64_t at = CL_NO_TIME;
    cl_page page;
    if (cl_request_integer(request, "memory", 1, INT64_MAX, &id) ||
        cl_request_integer(request, "at_ns", -CL_MAX_TIME, CL_MAX_TIME, &at) ||
        cl_page_read(request, DEFAULT_INSTANCES, MAX_INSTANCES, &page))
        return -1;
    json_t *memories = cl_memories(request->reader, id, &request->error);
    if (!memories)
        return cl_json_answer(request, NULL);
    const json_t *memory = json_array_get(memories, 0);
    int result;
    if (memory) {
        static const char *const counts[] = {"live_count", NULL};
        json_t *answer = cl_memory_contents(request->reader, memory, at, page, request->progress,
                                            &request->error);
        result = cl_json_answer(request, cl_page_mark(page, answer, counts));
    } else {
        result = cl_refuse(request, CL_NOT_FOUND, "track %" PRId64 " is no memory in use", id);
    }
    json_decref(memories);
    return result;
}

int cl_get_traffic(cl_request *request)
{
    int64_t start = INT64_MIN;
    int64_t stop = INT64_MAX;
    cl_page page;
    if (cl_page_read_optional(request, &page) ||
        cl_request_integer(request, "start_ns", INT64_MIN, INT64_MAX, &start) ||
        cl_request_integer(request, "stop_ns", INT64_MIN, INT64_MAX, &stop))
        return -1;
    if (stop < start)
        return cl_refuse(request, CL_BAD_PARAMETER, "stop_ns is before start_ns");
    json_t *all = cl_traffic(request->reader, start, stop, request->progress, &request->error);
    return cl_json_answer(request, cl_page_cut(page, all, "flows"));
}
