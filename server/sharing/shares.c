#include "server/sharing/shares.h"

#include <ctype.h>
#include <nettle/base16.h>
#include <nettle/memops.h>
#include <nettle/sha2.h>
#include <string.h>
#include <unistd.h>

#include "server/store/store.h"

#define COOKIE_PREFIX "critline_share_"

/* Five bits a character, and none that a chat program would cut off a link. */
static const char alphabet[] = "abcdefghijklmnopqrstuvwxyz234567";

static cl_share_key key_of(const char *secret)
{
    struct sha256_ctx context;
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_init(&context);
    sha256_update(&context, CL_SECRET_LENGTH, (const uint8_t *)secret);
    sha256_digest(&context, sizeof digest, digest);
    cl_share_key key = {0};
    base16_encode_update(key.hash, sizeof digest, digest);
    memcpy(key.selector, key.hash, sizeof key.selector - 1);
    return key;
}

int cl_share_generate(char secret[CL_SECRET_LENGTH + 1], cl_share_key *key, cl_error *error)
{
    uint8_t bytes[CL_SECRET_LENGTH];
    if (getentropy(bytes, sizeof bytes))
        return cl_fail_errno(error, "cannot generate a link");
    for (size_t i = 0; i < sizeof bytes; i++)
        secret[i] = alphabet[bytes[i] % (sizeof alphabet - 1)];
    secret[CL_SECRET_LENGTH] = '\0';
    *key = key_of(secret);
    return 0;
}

typedef enum { ANY_LINK, LINK_WITH_CODE } link_kind;

/* Returns 1 for a live link of that kind, 0 for anything else, or -1. Appends the link's profile
 * and its view, each with its NUL, to the buffers that are not NULL. */
static int find(cl_request *request, const char *secret, link_kind kind, cl_buffer *profile,
                cl_buffer *view)
{
    if (!secret || strlen(secret) != CL_SECRET_LENGTH ||
        strspn(secret, alphabet) != CL_SECRET_LENGTH)
        return 0;
    cl_share_key key = key_of(secret);
    cl_error *error = &request->error;
    if (!cl_store_begin(request->store, false, error))
        return -1;
    sqlite3_stmt *row = cl_store_query(request->store, error,
                                       "SELECT profile, view, hash FROM shares WHERE selector = ?"
                                       " AND (expires ISNULL OR expires > " CL_SQL_NOW ")"
                                       " AND (shows_code OR NOT ?)",
                                       "ti", key.selector, (int64_t)(kind == LINK_WITH_CODE));
    int found = cl_store_step(request->store, row, error);
    if (found > 0) {
        const unsigned char *hash = sqlite3_column_text(row, 2);
        found = hash && sqlite3_column_bytes(row, 2) == sizeof key.hash - 1 &&
                memeql_sec(hash, key.hash, sizeof key.hash);
    }
    cl_buffer *const outputs[] = {profile, view};
    for (int column = 0; found > 0 && column < 2; column++) {
        const char *text = (const char *)sqlite3_column_text(row, column);
        if (outputs[column] && text)
            cl_buffer_add(outputs[column], text, strlen(text) + 1);
        if (!text || (outputs[column] && outputs[column]->failed))
            found = cl_fail_memory(error);
    }
    return cl_store_end(request->store, found < 0, error) ? -1 : found;
}

bool cl_share_is_link(const cl_request *request)
{
    const char *path = request->path;
    return cl_scan_text(&path, "/" CL_LINK_FOLDER);
}

/* Appends a part of a URL to an HTML attribute. Of its punctuation, only `plain` stays as it is. */
static void add_escaped(cl_buffer *page, const uint8_t *text, const char *plain)
{
    for (; *text; text++) {
        if (!isalnum(*text) && !strchr(plain, *text))
            cl_buffer_printf(page, "%%%02X", *text);
        else if (*text == '&')
            cl_buffer_add_text(page, "&amp;");
        else
            cl_buffer_add(page, text, 1);
    }
}

/* A page, not a redirect, as a view can be longer than a proxy lets a header be. The cookie is set
 * one step later, where it covers the viewer's folder whatever the proxy's prefix. */
int cl_get_link(cl_request *request)
{
    const char *secret = request->path + strlen("/" CL_LINK_FOLDER);
    cl_buffer profile = {0};
    cl_buffer view = {0};
    cl_buffer *page = &request->body;
    int found = find(request, secret, ANY_LINK, &profile, &view);
    request->content_type = "text/html; charset=utf-8";
    request->status = found > 0 ? MHD_HTTP_OK : MHD_HTTP_NOT_FOUND;
    cl_buffer_add_text(page, "<!doctype html><html lang=\"en\"><title>critline</title>"
                             "<meta name=\"color-scheme\" content=\"light dark\">");
    if (found > 0) {
        cl_buffer_printf(page,
                         "<meta http-equiv=\"refresh\" content=\"0;url=../?token=%s#p=", secret);
        add_escaped(page, profile.bytes, "");
        cl_buffer_add_text(page, "&amp;");
        add_escaped(page, view.bytes, "%&=+,-._*");
        cl_buffer_add_text(page, "\"><p>Opening the shared view…</p>");
    } else {
        cl_buffer_add_text(page, "<h1>This link does not work</h1><p>It has expired, was revoked "
                                 "or is not complete. Ask its sender for a new one.</p>");
    }
    cl_buffer_free(&profile);
    cl_buffer_free(&view);
    return found < 0 ? -1 : 0;
}

int cl_share_move_to_cookie(cl_request *request)
{
    const char *secret = strcmp(request->path, "/") == 0 ? cl_request_text(request, "token") : NULL;
    int found = find(request, secret, ANY_LINK, NULL, NULL);
    if (found > 0) {
        cl_buffer_printf(&request->cookie, COOKIE_PREFIX "%s=%s; HttpOnly; SameSite=Lax",
                         key_of(secret).selector, secret);
        request->redirect = "./";
    }
    return found < 0 ? -1 : 0;
}

/* Appends the id of the profile of each such link that the client shows, with its NUL. */
static int list_profiles(cl_request *request, link_kind kind, cl_buffer *ids)
{
    const char *bearer = cl_request_bearer(request);
    if (bearer && find(request, bearer, kind, ids, NULL) < 0)
        return -1;
    const cl_request_field *cookie;
    for (size_t place = 0;
         !bearer && (cookie = cl_request_next(request, MHD_COOKIE_KIND, &place));) {
        const char *name = cookie->name;
        if (cl_scan_text(&name, COOKIE_PREFIX) && find(request, cookie->value, kind, ids, NULL) < 0)
            return -1;
    }
    return 0;
}

static bool lists_profile(const cl_buffer *list, const char *profile_id)
{
    const char *ids = (const char *)list->bytes;
    for (size_t at = 0; at < list->size; at += strlen(ids + at) + 1) {
        if (strcmp(ids + at, profile_id) == 0)
            return true;
    }
    return false;
}

int cl_share_admit(cl_request *request)
{
    if (list_profiles(request, ANY_LINK, &request->shared))
        return -1;
    if (request->shared.size)
        request->role = CL_ROLE_GUEST;
    return 0;
}

bool cl_may_see(const cl_request *request, const char *profile_id)
{
    return request->role != CL_ROLE_GUEST || lists_profile(&request->shared, profile_id);
}

int cl_may_see_code(cl_request *request, const char *profile_id)
{
    if (request->role == CL_ROLE_OWNER)
        return 1;
    cl_buffer ids = {0};
    int allowed =
        list_profiles(request, LINK_WITH_CODE, &ids) ? -1 : lists_profile(&ids, profile_id);
    cl_buffer_free(&ids);
    return allowed;
}
