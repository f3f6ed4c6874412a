/* Named views. Saving under a name that is taken replaces its view. */
#include "server/api/routes.h"
#include "server/sharing/additions.h"

static const cl_addition views = {"views", "view", "id, name, view, created"};

static int save(cl_request *request, const json_t *input, int64_t *id)
{
    const char *name = NULL;
    const char *view = NULL;
    if (cl_read_text(request, input, "name", CL_MAX_TITLE, &name) ||
        cl_read_view(request, input, &view))
        return -1;
    sqlite3_stmt *insert = cl_store_query(
        request->store, &request->error,
        "INSERT INTO views(profile, name, view, created) VALUES (?, ?, ?, unixepoch())"
        " ON CONFLICT (profile, name) DO UPDATE SET view = excluded.view RETURNING id",
        "ttt", request->entry->id, name, view);
    return cl_addition_run(request, insert, id);
}

int cl_get_views(cl_request *request)
{
    return cl_addition_list(request, &views);
}

int cl_post_view(cl_request *request)
{
    static const char *const keys[] = {"name", "view", NULL};
    return cl_addition_change(request, &views, keys, save);
}

int cl_delete_view(cl_request *request)
{
    return cl_addition_delete(request, &views);
}
