/* Making, listing and revoking share links. */
#include "server/api/routes.h"
#include "server/sharing/additions.h"
#include "server/sharing/shares.h"

enum { MAX_LIFE_SECONDS = 3650 * 24 * 60 * 60 };

static const cl_addition shares = {"shares", "share", "id, label, view, created, expires"};

static int add(cl_request *request, const json_t *input, int64_t *id)
{
    const char *label = "";
    const char *view = NULL;
    int64_t life = 0;
    char secret[CL_SECRET_LENGTH + 1];
    cl_share_key key;
    cl_error *error = &request->error;
    if (cl_read_text(request, input, "label", CL_MAX_TITLE, &label) ||
        cl_read_view(request, input, &view) ||
        cl_read_integer(request, input, "expires_in_s", 1, MAX_LIFE_SECONDS, &life) ||
        cl_share_generate(secret, &key, error))
        return -1;
    sqlite3_stmt *sweep = cl_store_query(request->store, error,
                                         "DELETE FROM shares WHERE expires <= unixepoch()", "");
    if (cl_store_step(request->store, sweep, error))
        return -1;
    sqlite3_stmt *insert = cl_store_query(
        request->store, error,
        "INSERT INTO shares(profile, selector, hash, label, view, created, expires)"
        " VALUES (?, ?, ?, ?, ?, unixepoch(), unixepoch() + nullif(?, 0)) RETURNING id",
        "ttttti", request->entry->id, key.selector, key.hash, label, view, life);
    if (cl_addition_run(request, insert, id))
        return -1;
    cl_buffer_printf(&request->body, "{\"link\":\"" CL_LINK_FOLDER "%s\",\"share\":", secret);
    return 0;
}

int cl_get_shares(cl_request *request)
{
    return cl_addition_list(request, &shares);
}

/* The secret is in no row, so the answer wraps the row: {"link", "share"}. */
int cl_post_share(cl_request *request)
{
    static const char *const keys[] = {"label", "view", "expires_in_s", NULL};
    if (cl_addition_change(request, &shares, keys, add))
        return -1;
    cl_buffer_add_text(&request->body, "}");
    return 0;
}

int cl_delete_share(cl_request *request)
{
    return cl_addition_delete(request, &shares);
}
