/* The comparison of two profiles. */
#include "analysis/compare/diff.h"
#include "server/api/routes.h"
#include "server/http/json.h"
#include "server/sharing/shares.h"

/* It has a reader of the first profile, which may be this one, and may not borrow a second. */
static int read_other(cl_request *request, cl_entry *entry, cl_diff_run *run)
{
    if (cl_request_open_entry(request, entry))
        return -1;
    cl_reader *reader = NULL;
    bool failed = cl_reader_open(entry->profile, &reader, &request->error) ||
                  cl_diff_run_read(entry->profile, reader, request->progress, run, &request->error);
    cl_reader_close(reader);
    return failed ? -1 : 0;
}

int cl_get_diff(cl_request *request)
{
    if (cl_request_require(request, "to"))
        return -1;
    const char *id = cl_request_text(request, "to");
    if (!cl_may_see(request, id))
        return cl_refuse(request, CL_FORBIDDEN, "a share link only lets you read its own profile");
    cl_entry *other = cl_catalog_find(request->catalog, id);
    if (!other)
        return cl_refuse(request, CL_NOT_FOUND, "there is no profile '%s'", id);

    cl_diff_run runs[2] = {0};
    bool failed = read_other(request, other, &runs[1]) ||
                  cl_diff_run_read(request->profile, request->reader, request->progress, &runs[0],
                                   &request->error) ||
                  cl_json_answer(request, cl_diff(runs));
    cl_diff_run_free(&runs[0]);
    cl_diff_run_free(&runs[1]);
    cl_entry_release(other);
    return failed ? -1 : 0;
}
