#include "server/sharing/shares.h"

#include <assert.h>
#include <ctype.h>
#include <nettle/base16.h>
#include <nettle/memops.h>
#include <nettle/sha2.h>
#include <string.h>
#include <unistd.h>

#include "server/http/cookies.h"
#include "server/http/page.h"
#include "server/identity/view_ids.h"
#include "server/store/store.h"

#define COOKIE_PREFIX "critline_share_"

enum { LONGEST_COOKIE_SECONDS = 400 * 24 * 60 * 60 }; /* that browsers allow */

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

/* Returns 1 for a live link of that kind, 0 for anything else, or -1. Appends the id of the link's
 * run and then its name to `profile`, and its view and then its anchors to `view`. Each has its
 * NUL, and either buffer may be NULL. */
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
    sqlite3_stmt *row =
        cl_store_query(request->store, error,
                       "SELECT profile || '-' || place || ifnull('-' || import, ''), name, view,"
                       " ifnull(anchors, ''), hash"
                       " FROM shares WHERE selector = ?"
                       " AND (expires ISNULL OR expires > " CL_SQL_NOW ")"
                       " AND (shows_code OR NOT ?)",
                       "ti", key.selector, (int64_t)(kind == LINK_WITH_CODE));
    int found = cl_store_step(request->store, row, error);
    if (found > 0) {
        const unsigned char *hash = sqlite3_column_text(row, 4);
        found = hash && sqlite3_column_bytes(row, 4) == sizeof key.hash - 1 &&
                memeql_sec(hash, key.hash, sizeof key.hash);
    }
    cl_buffer *const outputs[] = {profile, profile, view, view};
    for (int column = 0; found > 0 && column < (int)CL_COUNT(outputs); column++) {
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
static int lead_to_view(cl_request *request, const char *secret, const cl_profile *profile,
                        const char *stored)
{
    cl_buffer *page = &request->body;
    cl_buffer view = {0};
    cl_reader *reader = NULL;
    int has_lost = cl_reader_open(profile, &reader, &request->error)
                       ? -1
                       : cl_view_carry_over(reader, stored, stored + strlen(stored) + 1, &view,
                                            &request->error);
    if (has_lost >= 0) {
        cl_page_begin(request, "critline");
        cl_buffer_printf(
            page, "<meta http-equiv=\"refresh\" content=\"0;url=../?token=%s#p=%s&amp;%s", secret,
            cl_run_id_write(&request->entry->run).text, has_lost ? "lost=1&amp;" : "");
        add_escaped(page, view.bytes, "%&=+,-._*");
        cl_buffer_add_text(page, "\"><p>Opening the shared view…</p>");
    }
    cl_reader_close(reader);
    cl_buffer_free(&view);
    return has_lost < 0 ? -1 : 0;
}

/* A withheld link has only a place's id, and a dash. */
static bool is_withheld(const cl_request *request, const char *id)
{
    char place[CL_PLACE_DIGITS + 1];
    (void)snprintf(place, sizeof place, "%s", id);
    cl_entry *entry = strlen(id) == sizeof place ? cl_catalog_find(request->catalog, place) : NULL;
    bool is_ready = entry && entry->state == CL_ENTRY_READY;
    cl_entry_release(entry);
    return is_ready;
}

int cl_get_link(cl_request *request)
{
    const char *secret = request->path + strlen("/" CL_LINK_FOLDER);
    cl_buffer profile = {0};
    cl_buffer view = {0};
    int found = find(request, secret, ANY_LINK, &profile, &view);
    const cl_profile *opened =
        found > 0 ? cl_request_open_entry(request, (const char *)profile.bytes, &request->entry)
                  : NULL;
    request->status = opened ? MHD_HTTP_OK : MHD_HTTP_NOT_FOUND;
    if (opened) {
        found = lead_to_view(request, secret, opened, (const char *)view.bytes);
    } else if (found > 0 && is_withheld(request, (const char *)profile.bytes)) {
        static const char *const why[] = {
            "It was made with an earlier critline, and the run's files have changed since.",
            "Ask its sender to open the run, press Share and confirm the link. It then works "
            "again.",
            NULL};
        cl_page_tell(request, "This link awaits its sender", why);
    } else if (found > 0) {
        static const char *const why[] = {
            "The link is for one run only, and this server does not have that run now.",
            "If the server has just started, it may still be importing: try again in a minute. "
            "Otherwise, ask the link's sender.",
            NULL};
        cl_page_tell(request, "The shared run is not here", why);
    } else {
        static const char *const why[] = {
            "It has expired, was revoked or is not complete. Ask its sender for a new one.", NULL};
        cl_page_tell(request, "This link does not work", why);
    }
    cl_buffer_free(&profile);
    cl_buffer_free(&view);
    return found < 0 ? -1 : 0;
}

/* Sets a link's cookie, to last as long as the link. Returns as find() does. */
static int set_cookie(cl_request *request, const char *secret)
{
    int found = find(request, secret, ANY_LINK, NULL, NULL);
    cl_error *error = &request->error;
    if (found <= 0)
        return found;
    if (!cl_store_begin(request->store, false, error))
        return -1;
    cl_share_key key = key_of(secret);
    sqlite3_stmt *row =
        cl_store_query(request->store, error,
                       "SELECT max(1, min(?1, ifnull(expires - " CL_SQL_NOW ", ?1)))"
                       " FROM shares WHERE selector = ?2",
                       "it", (int64_t)LONGEST_COOKIE_SECONDS, key.selector);
    found = cl_store_step(request->store, row, error);
    if (found > 0)
        cl_cookie_set(request, COOKIE_PREFIX, key.selector, secret, sqlite3_column_int64(row, 0));
    return cl_store_end(request->store, found < 0, error) ? -1 : found;
}

int cl_share_move_to_cookie(cl_request *request)
{
    const char *secret = strcmp(request->path, "/") == 0 ? cl_request_text(request, "token") : NULL;
    int found = set_cookie(request, secret);
    if (found > 0)
        request->redirect = "./";
    return found < 0 ? -1 : 0;
}

int cl_share_renew_cookies(cl_request *request)
{
    const cl_request_field *cookie;
    for (size_t place = 0; (cookie = cl_request_next(request, MHD_COOKIE_KIND, &place));) {
        const char *name = cookie->name;
        if (cl_scan_text(&name, COOKIE_PREFIX) && set_cookie(request, cookie->value) < 0)
            return -1;
    }
    return 0;
}

/* Appends the run of each such link that the client shows, as find() does. */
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

typedef struct {
    const char *id;
    const char *name;
    cl_run_id run; /* empty for a withheld link */
} shared_run;

/* Steps through a list. `at` starts as 0. */
static bool next_shared(const cl_buffer *list, size_t *at, shared_run *link)
{
    if (*at >= list->size)
        return false;
    link->id = (const char *)list->bytes + *at;
    link->name = link->id + strlen(link->id) + 1;
    *at += strlen(link->id) + strlen(link->name) + 2;
    (void)cl_run_id_read(link->id, &link->run);
    return true;
}

static bool lists_entry(const cl_request *request, const cl_buffer *list, const cl_entry *entry)
{
    shared_run link;
    for (size_t at = 0; next_shared(list, &at, &link);) {
        if (cl_catalog_leads_to(request->catalog, link.id, entry))
            return true;
    }
    return false;
}

/* An open page stays on its import, so a link also reaches those that it no longer leads to. That
 * does not hold for edited copies, which may differ in anything. `entry` is NULL if none has the
 * id. */
static bool reaches(const cl_request *request, const cl_buffer *list, const cl_run_id *run,
                    const cl_entry *entry)
{
    shared_run link;
    for (size_t at = 0; next_shared(list, &at, &link);) {
        if (!cl_same_content(&link.run, run))
            continue;
        if (!entry || strcmp(link.run.import, entry->run.import) == 0 ||
            (!*link.run.import &&
             (!entry->is_edited || strcmp(link.run.place, entry->run.place) == 0)))
            return true;
    }
    return entry && lists_entry(request, list, entry);
}

static bool lists_profile(const cl_request *request, const cl_buffer *list, const char *id)
{
    cl_run_id run;
    cl_entry *entry = cl_catalog_find(request->catalog, id);
    bool is_listed = cl_run_id_read(id, &run) ? reaches(request, list, &run, entry)
                                              : entry && lists_entry(request, list, entry);
    cl_entry_release(entry);
    return is_listed;
}

int cl_share_admit(cl_request *request)
{
    if (list_profiles(request, ANY_LINK, &request->shared))
        return -1;
    if (request->shared.size)
        request->role = CL_ROLE_GUEST;
    return 0;
}

int cl_share_open(cl_request *request, const char *secret)
{
    assert(!request->shared.size && !request->entry);
    request->role = CL_ROLE_GUEST;
    int found = find(request, secret, ANY_LINK, &request->shared, NULL);
    if (found < 0)
        return -1;
    if (!found)
        return cl_refuse(request, CL_NOT_FOUND,
                         "this link has expired, was revoked or is not complete");
    const char *id = (const char *)request->shared.bytes;
    request->profile = cl_request_open_entry(request, id, &request->entry);
    return request->profile ? 0 : -1;
}

bool cl_may_see(const cl_request *request, const char *profile_id)
{
    return request->role != CL_ROLE_GUEST || lists_profile(request, &request->shared, profile_id);
}

bool cl_is_shared_entry(const cl_request *request, const cl_entry *entry)
{
    return lists_entry(request, &request->shared, entry);
}

const char *cl_shown_name(const cl_request *request, const cl_entry *entry)
{
    const char *name = NULL;
    shared_run link;
    for (size_t at = 0;
         request->role == CL_ROLE_GUEST && next_shared(&request->shared, &at, &link);) {
        if (entry->state != CL_ENTRY_READY || !cl_same_content(&link.run, &entry->run))
            continue;
        if (strcmp(link.run.place, entry->run.place) == 0)
            return cl_request_entry_name(request, entry);
        name = *link.name == '/' ? strrchr(link.name, '/') + 1 : link.name;
    }
    return name ? name : cl_request_entry_name(request, entry);
}

int cl_refuse_guest(cl_request *request)
{
    return cl_refuse(request, CL_FORBIDDEN, "a share link only lets you read its own profile");
}

/* Another run may take a place at any time, so what was opened is checked too. */
const cl_profile *cl_open_if_allowed(cl_request *request, const char *id, cl_entry **entry)
{
    if (cl_may_see(request, id)) {
        const cl_profile *profile = cl_request_open_entry(request, id, entry);
        if (!profile || request->role != CL_ROLE_GUEST ||
            reaches(request, &request->shared, &(*entry)->run, *entry))
            return profile;
    }
    (void)cl_refuse_guest(request);
    return NULL;
}

int cl_may_see_code(cl_request *request, const char *profile_id)
{
    if (request->role == CL_ROLE_OWNER)
        return 1;
    cl_buffer ids = {0};
    int allowed = list_profiles(request, LINK_WITH_CODE, &ids)
                      ? -1
                      : lists_profile(request, &ids, profile_id);
    cl_buffer_free(&ids);
    return allowed;
}
