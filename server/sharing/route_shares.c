/* Making, listing and revoking share links. */
#include "server/identity/adoption.h"
#include "server/sharing/additions.h"
#include "server/sharing/shares.h"

enum { MAX_LIFE_SECONDS = 3650 * 24 * 60 * 60 };

static const cl_option id_option = CL_ADDITION_ID("share");
static const cl_addition shares = {"shares", &id_option,
                                   "id, label, view, created, expires, shows_code", "shows_code",
                                   cl_place_view};

static int add_with(cl_request *request, const json_t *input, cl_buffer *anchors, int64_t *id)
{
    const char *label = "";
    const char *view = NULL;
    int64_t life = 0;
    bool shows_code = false;
    char secret[CL_SECRET_LENGTH + 1];
    cl_share_key key;
    cl_error *error = &request->error;
    if (cl_read_text(request, input, "label", CL_MAX_TITLE, &label) ||
        cl_read_view(request, input, &view, anchors) ||
        cl_read_integer(request, input, "expires_in_s", 1, MAX_LIFE_SECONDS, &life) ||
        cl_read_boolean(request, input, "shows_code", &shows_code) ||
        cl_share_generate(secret, &key, error))
        return -1;
    sqlite3_stmt *sweep = cl_store_query(request->store, error,
                                         "DELETE FROM shares WHERE expires <= " CL_SQL_NOW, "");
    if (cl_store_step(request->store, sweep, error))
        return -1;
    /* Its owner may have taken something out of an edited profile, so no copy can stand in. */
    const cl_profile *profile = request->profile;
    cl_run_id edited = request->entry->source.is_kept
                           ? request->entry->run
                           : cl_run_id_at(request->entry->id, profile, profile->content_id, true);
    sqlite3_stmt *insert = cl_store_query(
        request->store, error,
        "INSERT INTO shares(profile, selector, hash, label, view, created, expires, shows_code,"
        " place, anchors, name, import)"
        " VALUES (?, ?, ?, ?, ?, " CL_SQL_NOW ", " CL_SQL_NOW " + nullif(?, 0), ?, ?, ?, ?, ?)",
        "tttttiitttt", cl_addition_key(request), key.selector, key.hash, label, view, life,
        (int64_t)shows_code, request->entry->run.place, cl_buffer_text(anchors),
        request->entry->name, profile->is_edited ? edited.import : NULL);
    if (cl_addition_insert(request, insert, id))
        return -1;
    cl_buffer_printf(&request->body, "{\"link\":\"" CL_LINK_FOLDER "%s\",\"share\":", secret);
    return 0;
}

static int add(cl_request *request, const json_t *input, int64_t *id)
{
    cl_buffer anchors = {0};
    int status = add_with(request, input, &anchors, id);
    cl_buffer_free(&anchors);
    return status;
}

/* The secret is in no row, so the answer wraps the row: {"link", "share"}. */
static int post_share(cl_request *request)
{
    static const char *const keys[] = {"label", "view", "expires_in_s", "shows_code", NULL};
    if (cl_addition_change(request, keys, add))
        return -1;
    cl_buffer_add_text(&request->body, "}");
    return 0;
}

static int get_sharing(cl_request *request)
{
    static const char sql[] = "SELECT max(revision) FROM revisions WHERE profile = ?";
    cl_error *error = &request->error;
    if (!cl_store_begin(request->store, false, error))
        return -1;
    sqlite3_stmt *row = cl_store_query(request->store, error, sql, "t", cl_addition_key(request));
    int found = cl_store_step(request->store, row, error);
    json_int_t revision = found > 0 ? sqlite3_column_int64(row, 0) : 0;
    if (cl_store_end(request->store, found < 0, error))
        return -1;
    int withheld = request->role == CL_ROLE_OWNER
                       ? cl_adoption_is_due(request->store, request->entry->run.place, error)
                       : 0;
    if (withheld < 0)
        return -1;
    return cl_json_answer(
        request, json_pack("{ss sI sb sb si}", "role", cl_request_role_name(request), "revision",
                           revision, "has_code", request->source_root != NULL, "reading_is_open",
                           request->reading_is_open, "withheld_count", withheld));
}

const cl_route cl_share_routes[] = {
    {
        .method = "GET",
        .path = CL_PROFILE_PATH "/sharing",
        .operation = "getSharing",
        .summary = "give the client's role, and a number that grows when notes or views change",
        .notes = "`role` is `owner`, `guest` (has a link) or `visitor`. `has_code` says whether "
                 "the server has a `--source-root`, and `reading_is_open` whether everyone on its "
                 "machine can read without a link.",
        .gives =
            "{role: string, revision withheld_count: integer, has_code reading_is_open: boolean}",
        .handle = get_sharing,
    },
    {
        .method = "GET",
        .path = CL_PROFILE_PATH "/shares",
        .operation = "listShares",
        .summary = "list the share links",
        .paging = CL_ADDITION_PAGING,
        .gives = "{shares: [Share {id created: integer, label view: string, expires: integer?, "
                 "shows_code ids_lost: boolean}], next: string?}",
        .cost = CL_COST_QUICK,
        .addition = &shares,
        .handle = cl_addition_list,
        .owner_only = true,
    },
    {
        .method = "POST",
        .path = CL_PROFILE_PATH "/shares",
        .operation = "addShare",
        .summary = "make a read-only link",
        .takes = "{label? view?: string, expires_in_s?: integer, shows_code?: boolean}",
        .gives = "{link: string, share: Share}",
        .creates = true,
        .cost = CL_COST_QUICK,
        .addition = &shares,
        .handle = post_share,
    },
    {
        .method = "DELETE",
        .path = CL_PROFILE_PATH "/shares/{share}",
        .operation = "revokeShare",
        .summary = "revoke a link",
        .options = CL_OPTIONS(&id_option),
        .gives = "Share",
        .cost = CL_COST_QUICK,
        .addition = &shares,
        .handle = cl_addition_delete,
    },
    {0},
};
