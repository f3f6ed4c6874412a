#include "server/page.h"

#include <inttypes.h>

#include "base/vec.h"

int cl_page_read(cl_request *request, int64_t usual, int64_t most, cl_page *page)
{
    *page = (cl_page){.limit = usual};
    if (cl_request_integer(request, "limit", 0, most, &page->limit))
        return -1;
    return cl_request_integer(request, "cursor", 0, INT32_MAX, &page->skip);
}

int cl_page_read_optional(cl_request *request, cl_page *page)
{
    return cl_page_read(request, INT32_MAX, INT32_MAX, page);
}

json_t *cl_page_next(cl_page page, int64_t count)
{
    int64_t end = page.skip + page.limit;
    return end < count ? json_sprintf("%" PRId64, end) : json_null();
}

json_t *cl_page_cut(cl_page page, json_t *object, const char *key)
{
    const json_t *whole = json_object_get(object, key);
    int64_t count = (int64_t)json_array_size(whole);
    json_t *part = json_array();
    for (int64_t i = page.skip; part && i < count && cl_page_holds(page, i); i++) {
        if (json_array_append(part, json_array_get(whole, (size_t)i))) {
            json_decref(part);
            part = NULL;
        }
    }
    const cl_json_member members[] = {{key, part}, {"next", cl_page_next(page, count)}, {0}};
    return cl_json_extend(object, members);
}

json_t *cl_page_mark(cl_page page, json_t *object, const char *const *counts)
{
    int64_t longest = 0;
    for (; *counts; counts++)
        longest = CL_MAX(longest, (int64_t)json_integer_value(json_object_get(object, *counts)));
    const cl_json_member members[] = {{"next", cl_page_next(page, longest)}, {0}};
    return cl_json_extend(object, members);
}
