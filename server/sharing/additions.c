#include "server/sharing/additions.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "server/identity/likeness.h"
#include "server/identity/view_ids.h"
#include "server/library/versions.h"

/* A view holds the longest SQL, 64 KiB, with each byte escaped as three, and still fits in the
 * usual --max-body. */
enum { MAX_VIEW = 240 << 10, SQL_SIZE = 512 };

static json_t *describe(cl_request *request, const cl_addition *kind, sqlite3_stmt *row)
{
    json_t *object = cl_annotation_json(request->reader, row, kind->place, &request->error);
    if (!object || !kind->boolean)
        return object;
    bool is_true = json_integer_value(json_object_get(object, kind->boolean)) != 0;
    return cl_json_extend(object, (cl_json_member[]){{kind->boolean, json_boolean(is_true)}, {0}});
}

static sqlite3_stmt *select_from(cl_request *request, const cl_addition *kind, int64_t first)
{
    char sql[SQL_SIZE];
    (void)snprintf(sql, sizeof sql,
                   "SELECT %s, anchors FROM %s WHERE profile = ? AND id >= ? ORDER BY id",
                   kind->columns, kind->table);
    return cl_store_query(request->store, &request->error, sql, "ti", cl_addition_key(request),
                          first);
}

int cl_addition_list(cl_request *request)
{
    const cl_addition *kind = request->route->addition;
    cl_bookmark from;
    if (cl_request_bookmark(request, &from) ||
        !cl_store_begin(request->store, false, &request->error))
        return -1;
    sqlite3_stmt *row = select_from(request, kind, from.position);
    cl_list list = cl_list_begin(&request->body, NULL, kind->table, &request->route->paging, &from);
    int found;
    while ((found = cl_store_step(request->store, row, &request->error)) > 0 &&
           cl_list_offer(&list, 0, sqlite3_column_int64(row, 0))) {
        json_t *item = describe(request, kind, row);
        if (!item)
            return cl_store_end(request->store, -1, &request->error);
        cl_json_move_tree(&request->body, item);
    }
    cl_list_end(&list);
    return cl_store_end(request->store, found < 0, &request->error);
}

/* Makes a row the answer, or refuses an id that the profile does not have. */
static int answer_row(cl_request *request, const cl_addition *kind, int64_t id)
{
    sqlite3_stmt *row = select_from(request, kind, id);
    int found = cl_store_step(request->store, row, &request->error);
    if (found < 0)
        return -1;
    if (!found || sqlite3_column_int64(row, 0) != id)
        return cl_refuse(request, CL_NOT_FOUND, "there is no %s %" PRId64, kind->id->key, id);
    return cl_json_answer(request, describe(request, kind, row));
}

static int check_count(cl_request *request, const cl_addition *kind)
{
    char sql[SQL_SIZE];
    (void)snprintf(sql, sizeof sql, "SELECT count(*) FROM %s WHERE profile = ?", kind->table);
    sqlite3_stmt *row =
        cl_store_query(request->store, &request->error, sql, "t", cl_addition_key(request));
    if (cl_store_step(request->store, row, &request->error) < 0)
        return -1;
    if (sqlite3_column_int(row, 0) <= CL_MAX_ADDITIONS)
        return 0;
    return cl_refuse(request, CL_TOO_LARGE, "a profile can have %d %s: delete some first",
                     CL_MAX_ADDITIONS, kind->table);
}

int cl_addition_insert(cl_request *request, sqlite3_stmt *statement, int64_t *id)
{
    if (cl_store_step(request->store, statement, &request->error))
        return -1;
    *id = cl_store_last_id(request->store);
    return 0;
}

/* A library secures the run before the answer is sent, since its files may be replaced at any time.
 */
int cl_addition_finish(cl_request *request, int status)
{
    static const char sql[] = "INSERT INTO revisions VALUES (?, 1)"
                              " ON CONFLICT (profile) DO UPDATE SET revision = revision + 1";
    cl_error *error = &request->error;
    if (!status) {
        sqlite3_stmt *raise =
            cl_store_query(request->store, error, sql, "t", cl_addition_key(request));
        status = cl_store_step(request->store, raise, error);
    }
    if (cl_store_end(request->store, status, error))
        return -1;
    if (request->catalog->library)
        cl_versions_settle(request->catalog->library, true);
    return 0;
}

static int check_keys(cl_request *request, json_t *input, const char *const *keys)
{
    for (void *at = json_object_iter(input); at; at = json_object_iter_next(input, at)) {
        const char *key = json_object_iter_key(at);
        const char *const *known = keys;
        while (*known && strcmp(*known, key) != 0)
            known++;
        if (!*known)
            return cl_refuse(request, CL_BAD_PARAMETER, "unknown member '%.64s'", key);
    }
    return 0;
}

int cl_addition_change(cl_request *request, const char *const *keys, cl_change *change)
{
    const cl_addition *kind = request->route->addition;
    int64_t id = cl_option_number(&request->arguments, kind->id, 0);
    json_t *input = cl_json_input(request);
    int status = -1;
    if (input && !check_keys(request, input, keys) &&
        !cl_likeness_keep(request->store, request->reader, cl_addition_key(request),
                          &request->error) &&
        cl_store_begin(request->store, true, &request->error))
        status =
            cl_addition_finish(request, change(request, input, &id) || check_count(request, kind) ||
                                            answer_row(request, kind, id));
    json_decref(input);
    return status;
}

int cl_addition_delete(cl_request *request)
{
    const cl_addition *kind = request->route->addition;
    int64_t id = cl_option_number(&request->arguments, kind->id, 0);
    cl_error *error = &request->error;
    if (!cl_store_begin(request->store, true, error))
        return -1;
    char sql[SQL_SIZE];
    (void)snprintf(sql, sizeof sql, "DELETE FROM %s WHERE id = ?", kind->table);
    bool failed =
        answer_row(request, kind, id) ||
        cl_store_step(request->store, cl_store_query(request->store, error, sql, "i", id), error);
    return cl_addition_finish(request, failed);
}

static const json_t *member(const json_t *input, const char *key)
{
    const json_t *value = json_object_get(input, key);
    return json_is_null(value) ? NULL : value;
}

int cl_read_text(cl_request *request, const json_t *input, const char *key, size_t most,
                 const char **value)
{
    const json_t *given = member(input, key);
    if (!given && *value)
        return 0;
    const char *text = json_string_value(given);
    if (given && !text)
        return cl_refuse(request, CL_BAD_PARAMETER, "%s must be a string", key);
    if (!text || !text[strspn(text, " \t\r\n")])
        return cl_refuse(request, CL_BAD_PARAMETER, "the %s is empty", key);
    if (strlen(text) > most)
        return cl_refuse(request, CL_BAD_PARAMETER,
                         "the %s is too long: it has %zu bytes, and the limit is %zu", key,
                         strlen(text), most);
    *value = text;
    return 0;
}

int cl_read_integer(cl_request *request, const json_t *input, const char *key, int64_t least,
                    int64_t most, int64_t *value)
{
    const json_t *given = member(input, key);
    if (!given)
        return 0;
    *value = json_integer_value(given);
    if (json_is_integer(given) && *value >= least && *value <= most)
        return 0;
    return cl_refuse(request, CL_BAD_PARAMETER,
                     "%s must be a whole number from %" PRId64 " to %" PRId64, key, least, most);
}

int cl_read_boolean(cl_request *request, const json_t *input, const char *key, bool *value)
{
    const json_t *given = member(input, key);
    if (given && !json_is_boolean(given))
        return cl_refuse(request, CL_BAD_PARAMETER, "%s must be true or false", key);
    if (given)
        *value = json_is_true(given);
    return 0;
}

int cl_read_view(cl_request *request, const json_t *input, const char **view, cl_buffer *anchors)
{
    *view = "";
    if (cl_read_text(request, input, "view", MAX_VIEW, view))
        return -1;
    for (const char *at = *view; *at; at++) {
        if (!isgraph((uint8_t)*at) || *at == '#')
            return cl_refuse(request, CL_BAD_PARAMETER,
                             "view must be what follows '#' in the viewer's URL");
    }
    return cl_view_anchor(request->reader, *view, anchors, &request->error);
}
