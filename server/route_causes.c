/* Questions put to the graph of causes: why an interval was late, and what a change would do. */
#include "analysis/path/what_if.h"
#include "analysis/path/why.h"
#include "server/api/routes.h"
#include "server/http/json.h"
#include "server/lookup.h"

enum { MAX_SCALES = 64 };

int cl_get_why(cl_request *request)
{
    cl_interval interval;
    if (cl_lookup_path_interval(request, &interval))
        return -1;
    return cl_json_answer(request, cl_why_late(request->reader, interval.id, &request->error));
}

static int read_scale(cl_request *request, const char *text, cl_scale *scale)
{
    int known = 0;
    if (cl_scale_parse(text, scale, &request->error) == 0)
        known = cl_scale_check(request->reader, scale, &request->error);
    if (known == 0)
        request->error.code = CL_BAD_PARAMETER;
    return known > 0 ? 0 : -1;
}

int cl_get_what_if(cl_request *request)
{
    const char *texts[MAX_SCALES];
    size_t count = cl_request_texts(request, "scale", texts, MAX_SCALES);
    if (count > MAX_SCALES)
        return cl_refuse(request, CL_BAD_PARAMETER, "scale may be given at most %d times",
                         MAX_SCALES);
    cl_scale scales[MAX_SCALES];
    for (size_t i = 0; i < count; i++) {
        if (read_scale(request, texts[i], &scales[i]))
            return -1;
    }
    return cl_json_answer(
        request, cl_what_if(request->reader, scales, count, request->progress, &request->error));
}
