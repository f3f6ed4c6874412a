/* One interval: its details, and its relatives. */
#include "analysis/intervals/details.h"
#include "analysis/intervals/relatives.h"
#include "server/api/routes.h"
#include "server/http/json.h"
#include "server/lookup.h"
#include "server/page.h"

enum { DEFAULT_LIMIT = 1000, MAX_LIMIT = 10000 };

static int read_question(cl_request *request, cl_interval *interval, cl_page *page)
{
    if (cl_page_read(request, DEFAULT_LIMIT, MAX_LIMIT, page))
        return -1;
    return cl_lookup_path_interval(request, interval);
}

int cl_get_interval(cl_request *request)
{
    static const char *const counts[] = {"cause_count", "effect_count", NULL};
    cl_page page;
    cl_interval interval;
    if (read_question(request, &interval, &page))
        return -1;
    json_t *answer = cl_interval_details(request->reader, interval.id, page, &request->error);
    return cl_json_answer(request, cl_page_mark(page, answer, counts));
}

int cl_get_relatives(cl_request *request)
{
    static const char *const counts[] = {"child_count", "part_count", NULL};
    cl_page page;
    cl_interval interval;
    if (read_question(request, &interval, &page))
        return -1;
    json_t *answer =
        cl_relatives(request->reader, interval.id, page, request->progress, &request->error);
    return cl_json_answer(request, cl_page_mark(page, answer, counts));
}
