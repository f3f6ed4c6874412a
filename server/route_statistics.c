/* Statistics of the run or of a region, as JSON or CSV. */
#include "analysis/passes/passes.h"
#include "analysis/statistics/statistics.h"
#include "server/api/routes.h"
#include "server/http/json.h"
#include "server/page.h"
#include "server/pass_list.h"

static int read_view(cl_request *request, cl_statistics_view *view)
{
    const char *name = cl_request_text(request, "view");
    for (*view = 0; *view < CL_VIEW_COUNT; ++*view) {
        if (!name || strcmp(name, cl_view_name(*view)) == 0)
            return 0;
    }
    return cl_refuse(request, CL_BAD_PARAMETER,
                     "view must be names, top-down or bottom-up, not '%.64s'", name);
}

static int read_kinds(cl_request *request, uint64_t *kinds)
{
    const char *list = cl_request_text(request, "kind");
    if (!list || !cl_statistics_parse_kinds(list, kinds, &request->error))
        return 0;
    request->error.code = CL_BAD_PARAMETER;
    return -1;
}

static int read_format(cl_request *request, bool *is_csv)
{
    const char *format = cl_request_text(request, "format");
    *is_csv = format && strcmp(format, "csv") == 0;
    if (!format || *is_csv || strcmp(format, "json") == 0)
        return 0;
    return cl_refuse(request, CL_BAD_PARAMETER, "format must be json or csv, not '%.64s'", format);
}

int cl_get_statistics(cl_request *request)
{
    int64_t tracks[CL_MAX_SCOPE_TRACKS];
    cl_statistics_query query = {0};
    bool is_csv = false;
    cl_page page;
    if (cl_request_region(request, tracks, &query.region) || read_view(request, &query.view) ||
        read_kinds(request, &query.kinds) || read_format(request, &is_csv) ||
        cl_page_read_optional(request, &page))
        return -1;
    json_t *answer =
        cl_statistics_answer(request->reader, &query, request->progress, &request->error);
    answer = cl_page_cut(page, answer, "rows");
    if (!answer || !is_csv)
        return cl_json_answer(request, answer);
    request->content_type = "text/csv; charset=utf-8";
    cl_statistics_add_csv(&request->body, query.view, answer);
    json_decref(answer);
    return 0;
}

bool cl_statistics_are_stored(const cl_request *request)
{
    bool has_region = cl_request_text(request, "start_ns") || cl_request_text(request, "stop_ns") ||
                      cl_request_text(request, "tracks");
    return !has_region && cl_pass_is_stored(request->profile, &cl_statistics_pass, 0);
}
