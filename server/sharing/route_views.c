/* Named views. Saving under a name that is taken replaces its view. */
#include "server/sharing/additions.h"

static const cl_option id_option = CL_ADDITION_ID("view");
static const cl_addition views = {"views", &id_option, CL_VIEW_COLUMNS, NULL, cl_place_view};

static int save(cl_request *request, const json_t *input, int64_t *id)
{
    const char *name = NULL;
    const char *view = NULL;
    cl_buffer anchors = {0};
    sqlite3_stmt *insert = NULL;
    if (!cl_read_text(request, input, "name", CL_MAX_TITLE, &name) &&
        !cl_read_view(request, input, &view, &anchors))
        insert =
            cl_store_query(request->store, &request->error,
                           "INSERT INTO views(profile, name, view, anchors, created)"
                           " VALUES (?1, ?2, ?3, ?4, " CL_SQL_NOW ")"
                           " ON CONFLICT (profile, name) DO UPDATE SET view = ?3, anchors = ?4",
                           "tttt", cl_addition_key(request), name, view, cl_buffer_text(&anchors));
    cl_buffer_free(&anchors);
    if (cl_store_step(request->store, insert, &request->error))
        return -1;
    /* A view that was replaced keeps its id, so the last one inserted may be another's. */
    sqlite3_stmt *saved = cl_store_query(request->store, &request->error,
                                         "SELECT id FROM views WHERE profile = ? AND name = ?",
                                         "tt", cl_addition_key(request), name);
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
        .notes = "A view has the ids of this import of the run. `ids_lost` says that some were not "
                 "found in it, and are left out.",
        .paging = CL_ADDITION_PAGING,
        .gives = "{views: [View {id created: integer, name view: string, ids_lost: boolean}], "
                 "next: string?}",
        .cost = CL_COST_QUICK,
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
        .cost = CL_COST_QUICK,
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
        .cost = CL_COST_QUICK,
        .addition = &views,
        .handle = cl_addition_delete,
    },
    {0},
};
