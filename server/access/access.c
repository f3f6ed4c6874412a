#include "server/access/access.h"

#include <arpa/inet.h>
#include <assert.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "server/http/cookies.h"
#include "server/sharing/shares.h"

#define COOKIE_PREFIX "critline_token"

static char *put_hex(char *out, uint8_t byte)
{
    static const char digits[] = "0123456789abcdef";
    *out++ = digits[byte >> 4];
    *out++ = digits[byte & 15];
    return out;
}

int cl_token_generate(char *token, cl_error *error)
{
    uint8_t bytes[16];
    if (getentropy(bytes, sizeof bytes))
        return cl_fail_errno(error, "cannot generate a token");
    for (size_t i = 0; i < sizeof bytes; i++)
        token = put_hex(token, bytes[i]);
    return 0;
}

int cl_token_check(const char *token, cl_error *error)
{
    if (!*token || strlen(token) > CL_MAX_TOKEN)
        return cl_fail(error, "a token must have 1 to %d characters", CL_MAX_TOKEN);
    for (const char *at = token; *at; at++) {
        if (!isgraph((uint8_t)*at))
            return cl_fail(error, "a token must be ASCII, with no spaces or control characters");
    }
    return 0;
}

int cl_access_init(cl_access *access, const char *host, bool loopback, const char *token,
                   cl_error *error)
{
    *access = (cl_access){.reading_is_open = loopback && !token};
    (void)snprintf(access->host, sizeof access->host, "%s", host);
    if (token && cl_token_check(token, error))
        return -1;
    if (token)
        memcpy(access->token, token, strlen(token) + 1);
    else if (cl_token_generate(access->token, error))
        return -1;

    char *out = access->escaped_token;
    for (const char *at = access->token; *at; at++) {
        if (isalnum((uint8_t)*at) || strchr("-._~", *at)) {
            *out++ = *at;
        } else {
            *out++ = '%';
            out = put_hex(out, (uint8_t)*at);
        }
    }
    return 0;
}

/* The time taken follows the length of `offered` alone, so it tells nothing about the secret. */
static bool is_secret(const char *offered, const char *secret)
{
    assert(*secret);
    if (!offered)
        return false;
    size_t offered_size = strlen(offered);
    size_t secret_size = strlen(secret);
    volatile size_t difference = offered_size ^ secret_size;
    for (size_t i = 0; i < offered_size; i++)
        difference |= (uint8_t)(offered[i] ^ secret[i % secret_size]);
    return difference == 0;
}

/* Copies the name in a Host header, without brackets, and returns what follows it. */
static const char *split_host(const char *header, char *name, size_t size)
{
    bool bracketed = cl_scan_text(&header, "[");
    size_t length = strcspn(header, bracketed ? "]" : ":");
    (void)snprintf(name, size, "%.*s", length < size ? (int)length : 0, header);
    return header + length + (header[length] == ']');
}

/* A hostile page can point its own name at loopback, but it cannot be called `localhost` or a bare
 * address. The port is not checked, since a tunnel changes it. */
static int check_host(const cl_access *access, cl_request *request)
{
    const char *header = cl_request_header(request, MHD_HTTP_HEADER_HOST);
    if (!header)
        return 0; /* browsers always send one */
    char name[sizeof access->host];
    split_host(header, name, sizeof name);
    struct in6_addr address;
    if (strcasecmp(name, "localhost") == 0 || strcasecmp(name, access->host) == 0 ||
        inet_pton(AF_INET, name, &address) == 1 || inet_pton(AF_INET6, name, &address) == 1)
        return 0;
    return cl_refuse(request, CL_FORBIDDEN_HOST,
                     "this server answers to localhost, not to '%s': start it with --token to "
                     "reach it by another name",
                     name);
}

/* Browsers share cookies between ports, so the name holds the port that the browser sees. The
 * redirect is relative, so it works under a proxy's prefix. It has no fragment, so the browser
 * keeps the one that it had. */
static void move_token_to_cookie(const cl_access *access, cl_request *request)
{
    const char *header = cl_request_header(request, MHD_HTTP_HEADER_HOST);
    char name[sizeof access->host];
    const char *rest = split_host(header ? header : "", name, sizeof name);
    int64_t port = 0;
    if (!cl_scan_text(&rest, ":") || !cl_scan_integer(&rest, &port))
        port = 0;
    char suffix[8];
    (void)snprintf(suffix, sizeof suffix, "_%u", (unsigned)(uint16_t)port);
    cl_cookie_set(request, COOKIE_PREFIX, suffix, access->escaped_token, 0);
    request->redirect = "./";
}

static bool shows_token(const cl_access *access, const cl_request *request)
{
    if (cl_request_bearer(request))
        return is_secret(cl_request_bearer(request), access->token);
    const cl_request_field *cookie;
    for (size_t place = 0; (cookie = cl_request_next(request, MHD_COOKIE_KIND, &place));) {
        const char *name = cookie->name;
        if (cl_scan_text(&name, COOKIE_PREFIX) && is_secret(cookie->value, access->escaped_token))
            return true;
    }
    return false;
}

/* Whether a client that has not shown the token may read. One that comes through a proxy could be
 * anybody. A script with a wrong token is told so at once, but a browser may just have the cookie
 * of an earlier server. */
static bool may_visit(const cl_access *access, const cl_request *request)
{
    const char *authorization = cl_request_header(request, MHD_HTTP_HEADER_AUTHORIZATION);
    if (authorization && strncasecmp(authorization, "Bearer", strlen("Bearer")) == 0)
        return false;
    return access->reading_is_open && !cl_request_header(request, "Forwarded") &&
           !cl_request_header(request, "X-Forwarded-For");
}

int cl_access_check(const cl_access *access, cl_request *request)
{
    request->reading_is_open = access->reading_is_open;
    bool is_page = strcmp(request->path, "/") == 0;
    if (is_page && is_secret(cl_request_text(request, "token"), access->token)) {
        move_token_to_cookie(access, request);
        return 0;
    }
    if (cl_share_move_to_cookie(request))
        return -1;
    if (request->redirect || cl_share_is_link(request))
        return 0;
    if (shows_token(access, request)) {
        request->role = CL_ROLE_OWNER;
        return 0;
    }
    if (cl_share_admit(request))
        return -1;
    request->holds_link = request->role == CL_ROLE_GUEST;
    if (is_page && request->holds_link && cl_share_renew_cookies(request))
        return -1;
    if (may_visit(access, request)) {
        request->role = CL_ROLE_VISITOR; /* a link takes nothing from what anyone may read */
        return check_host(access, request);
    }
    if (request->holds_link)
        return 0;
    return cl_refuse(request, CL_UNAUTHORIZED,
                     "the token is missing or wrong: open the URL that critline printed, or send "
                     "'Authorization: Bearer TOKEN'");
}
