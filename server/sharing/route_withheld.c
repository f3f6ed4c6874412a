/* What release 0.1 stored for a run's place, and may be of another run: see adoption.h. */
#include <inttypes.h>

#include "schema/sql.h"
#include "server/identity/adoption.h"
#include "server/sharing/additions.h"

#define WITHHELD                                                                     \
    "SELECT * FROM (SELECT 'shares' AS list, id, label AS text, created FROM shares" \
    "  WHERE profile = ?1 AND (expires ISNULL OR expires > " CL_SQL_NOW ")"          \
    " UNION ALL SELECT 'notes', id, text, created FROM notes WHERE profile = ?1"     \
    " UNION ALL SELECT 'views', id, name, created FROM views WHERE profile = ?1)"

static const cl_option list_option = {
    .key = "list", .type = CL_OPTION_CHOICE, .value = "shares|notes|views", .help = "its kind"};
static const cl_option id_option = CL_ADDITION_ID("item");

static json_t *describe(sqlite3_stmt *row)
{
    return json_pack("{so so so so}", "list", cl_json_column(row, 0), "id", cl_json_column(row, 1),
                     "text", cl_json_column(row, 2), "created", cl_json_column(row, 3));
}

static int get_withheld(cl_request *request)
{
    cl_store *store = request->store;
    cl_error *error = &request->error;
    cl_bookmark from;
    if (cl_request_bookmark(request, &from) || !cl_store_begin(store, false, error))
        return -1;
    sqlite3_stmt *row = cl_store_query(store, error, WITHHELD " ORDER BY created, list, id", "t",
                                       request->entry->run.place);
    cl_list list = cl_list_begin(&request->body, NULL, "withheld", &request->route->paging, &from);
    int found;
    for (int64_t position = 1; (found = cl_store_step(store, row, error)) > 0; position++) {
        if (cl_list_offer(&list, 0, position))
            cl_json_move_tree(&request->body, describe(row));
    }
    cl_list_end(&list);
    return cl_store_end(store, found, error);
}

/* Inside a transaction: makes the row the answer, or refuses one that is not withheld here. */
static int answer_row(cl_request *request, const char *table, int64_t id)
{
    sqlite3_stmt *row =
        cl_store_query(request->store, &request->error, WITHHELD " WHERE list = ?2 AND id = ?3",
                       "tti", request->entry->run.place, table, id);
    int found = cl_store_step(request->store, row, &request->error);
    if (!found)
        return cl_refuse(request, CL_NOT_FOUND, "%s/%" PRId64 " is not withheld", table, id);
    return found < 0 ? -1 : cl_json_answer(request, describe(row));
}

static int confirm(cl_request *request)
{
    const char *table = cl_request_text(request, list_option.key);
    int64_t id = cl_option_number(&request->arguments, &id_option, 0);
    cl_tenancy tenancy = {.place = request->entry->run.place, .name = request->entry->name};
    if (!cl_store_begin(request->store, true, &request->error))
        return -1;
    bool failed = answer_row(request, table, id) ||
                  cl_adoption_confirm(request->store, request->reader, cl_addition_key(request),
                                      &tenancy, table, id, &request->error);
    return cl_addition_finish(request, failed);
}

static int delete_row(cl_request *request, const char *table, int64_t id)
{
    char sql[64];
    (void)snprintf(sql, sizeof sql, "DELETE FROM %s WHERE id = ?", table);
    sqlite3_stmt *change = cl_store_query(request->store, &request->error, sql, "i", id);
    return cl_store_step(request->store, change, &request->error);
}

static int discard(cl_request *request)
{
    const char *table = cl_request_text(request, list_option.key);
    int64_t id = cl_option_number(&request->arguments, &id_option, 0);
    if (!cl_store_begin(request->store, true, &request->error))
        return -1;
    return cl_addition_finish(request,
                              answer_row(request, table, id) || delete_row(request, table, id));
}

const cl_route cl_withheld_routes[] = {
    {
        .method = "GET",
        .path = CL_PROFILE_PATH "/withheld",
        .operation = "listWithheld",
        .summary = "list the links, notes and views of release 0.1 that may be of another run",
        .notes = "`list` is `shares`, `notes` or `views`. See [From release 0.1]"
                 "(versions.md#from-release-01).",
        .paging = CL_ADDITION_PAGING,
        .gives = "{withheld: [Withheld {list text: string, id created: integer}], next: string?}",
        .cost = CL_COST_QUICK,
        .handle = get_withheld,
        .owner_only = true,
    },
    {
        .method = "POST",
        .path = CL_PROFILE_PATH "/withheld/{list}/{item}",
        .operation = "confirmWithheld",
        .summary = "confirm that one of those is of this run",
        .options = CL_OPTIONS(&list_option, &id_option),
        .gives = "Withheld",
        .cost = CL_COST_QUICK,
        .handle = confirm,
    },
    {
        .method = "DELETE",
        .path = CL_PROFILE_PATH "/withheld/{list}/{item}",
        .operation = "deleteWithheld",
        .summary = "delete one of those",
        .options = CL_OPTIONS(&list_option, &id_option),
        .gives = "Withheld",
        .cost = CL_COST_QUICK,
        .handle = discard,
    },
    {0},
};
