/* Named views. Saving under a name that is taken replaces its view. */
#include "server/sharing/additions.h"

static const cl_option id_option = CL_ADDITION_ID("view");
static const cl_addition views = {"views", &id_option, "id, name, view, created", NULL};

static int save(cl_request *request, const json_t *input, int64_t *id)
{
    const char *name = NULL;
    const char *view = NULL;
    if (cl_read_text(request, input, "name", CL_MAX_TITLE, &name) ||
        cl_read_view(request, input, &view))
        return -1;
    sqlite3_stmt *insert = cl_store_query(
        request->store, &request->error,
        "INSERT INTO views(profile, name, view, created) VALUES (?, ?, ?, " CL_SQL_NOW ")"
        " ON CONFLICT (profile, name) DO UPDATE SET view = excluded.view",
        "ttt", request->entry->id, name, view);
    if (cl_store_step(request->store, insert, &request->error))
        return -1;
    /* A view that was replaced keeps its id, so the last one inserted may be another's. */
    sqlite3_stmt *saved = cl_store_query(request->store, &request->error,
                                         "SELECT id FROM views WHERE profile = ? AND name = ?",
                                         "tt", request->entry->id, name);
    if (cl_store_step(request->store, saved, &request->error) < 0)
        return -1;
    *id = sqlite3_column_int64(saved, 0);
    return 0;
}

static int post_view(cl_request *request)
{
    static const char *const keys[] = {"name", "view", NULL};
    return cl_addition_change(request, keys, save);
}

const cl_route cl_view_routes[] = {
    {
        .method = "GET",
        .path = CL_PROFILE_PATH "/views",
        .operation = "listViews",
        .summary = "list the named views",
        .paging = CL_ADDITION_PAGING,
        .gives = "{views: [View {id created: integer, name view: string}], next: string?}",
        .addition = &views,
        .handle = cl_addition_list,
    },
    {
        .method = "POST",
        .path = CL_PROFILE_PATH "/views",
        .operation = "saveView",
        .summary = "save a view under a name, in place of any that has it",
        .takes = "{name view: string}",
        .gives = "View",
        .creates = true,
        .addition = &views,
        .handle = post_view,
    },
    {
        .method = "DELETE",
        .path = CL_PROFILE_PATH "/views/{view}",
        .operation = "deleteView",
        .summary = "delete a named view",
        .options = CL_OPTIONS(&id_option),
        .gives = "View",
        .addition = &views,
        .handle = cl_addition_delete,
    },
    {0},
};
