/* The intervals that a query matches: as a list, and as spans to light. */
#include "analysis/search/search.h"
#include "base/vec.h"
#include "server/api/routes.h"
#include "server/http/json.h"
#include "server/lookup.h"
#include "server/route_selection.h"

enum { DEFAULT_LIMIT = 100, DEFAULT_PIXELS = 1000, MAX_PIXELS = 20000 };

/* The filter keeps a pointer to `selected`. */
static int read_query(cl_request *request, cl_search *search, cl_intern *selected)
{
    const char *text = cl_request_text(request, "q");
    if (cl_filter_parse(text ? text : "", &search->filter, &request->error)) {
        request->error.code = search->filter ? CL_BAD_PARAMETER : CL_INTERNAL_ERROR;
        return -1;
    }
    const char *selection = cl_request_text(request, "select");
    if (!selection)
        return 0;
    cl_filter_keep_names(search->filter, selected);
    return cl_request_select(request, selection, selected);
}

static int finish(cl_request *request, cl_search *search, cl_intern *selected, bool failed)
{
    if (failed && search->filter && cl_filter_is_to_blame(search->filter))
        request->error.code = CL_BAD_PARAMETER;
    cl_filter_free(search->filter);
    cl_intern_free(selected);
    return failed ? -1 : 0;
}

static int read_page(cl_request *request, cl_search *search)
{
    const char *sort = cl_request_text(request, "sort");
    search->order = sort ? cl_search_order_named(sort) : 0;
    if (search->order < 0)
        return cl_refuse(request, CL_BAD_PARAMETER, "sort must be one of " CL_SEARCH_ORDERS);
    int64_t limit = DEFAULT_LIMIT;
    int64_t bins = 0;
    cl_interval interval;
    if (cl_request_integer(request, "limit", 0, CL_MAX_SEARCH_LIMIT, &limit) ||
        cl_request_integer(request, "bins", 0, CL_MAX_SEARCH_BINS, &bins) ||
        cl_request_integer(request, "cursor", 1, INT64_MAX, &search->cursor) ||
        (search->cursor && cl_lookup_interval(request, search->cursor, &interval)))
        return -1;
    search->limit = (size_t)limit;
    search->bins = (size_t)bins;
    return 0;
}

int cl_get_search(cl_request *request)
{
    int64_t tracks[CL_MAX_SCOPE_TRACKS];
    cl_search search = {0};
    cl_intern selected = {0};
    bool failed = cl_request_region(request, tracks, &search.region) ||
                  read_page(request, &search) || read_query(request, &search, &selected) ||
                  cl_json_answer(request, cl_search_run(request->reader, &search, request->progress,
                                                        &request->error));
    return finish(request, &search, &selected, failed);
}

int cl_get_search_spans(cl_request *request)
{
    int64_t tracks[CL_MAX_SCOPE_TRACKS];
    int64_t pixels = DEFAULT_PIXELS;
    cl_search search = {0};
    cl_intern selected = {0};
    if (cl_request_region(request, tracks, &search.region) ||
        cl_request_integer(request, "pixels", 1, MAX_PIXELS, &pixels))
        return -1;
    const cl_profile *profile = request->profile;
    int64_t start = CL_MIN(CL_MAX(search.region.start, profile->start), profile->stop);
    int64_t stop = CL_MAX(CL_MIN(search.region.stop, profile->stop), start);
    int64_t gap = CL_MAX((stop - start) / pixels, 1);
    bool failed = read_query(request, &search, &selected) ||
                  cl_search_spans(request->reader, &search, gap, &request->body, request->progress,
                                  &request->error);
    return finish(request, &search, &selected, failed);
}
