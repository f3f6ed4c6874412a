#include "server/access/origin.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* What follows the scheme, or NULL. */
static const char *after_scheme(const char *url)
{
    return cl_scan_text(&url, "http://") || cl_scan_text(&url, "https://") ? url : NULL;
}

int cl_public_url_check(const char *url, cl_error *error)
{
    const char *host = after_scheme(url);
    bool is_sound = host && strcspn(host, "/") > 0 && !strpbrk(host, "?#@");
    for (const char *at = url; is_sound && *at; at++)
        is_sound = isgraph((uint8_t)*at);
    if (!is_sound)
        return cl_fail(error, "a public URL must look like https://HOST[:PORT][/PREFIX]");
    return 0;
}

static bool header_is(const cl_request *request, const char *name, const char *value)
{
    const char *header = cl_request_header(request, name);
    return header && strcasecmp(header, value) == 0;
}

/* A link from elsewhere may open a page, which the other page cannot look into. */
static bool follows_link(const cl_request *request)
{
    const char *path = request->path;
    return strcmp(request->method, "GET") == 0 && !cl_scan_text(&path, "/api/") &&
           header_is(request, "Sec-Fetch-Dest", "document");
}

static bool is_own_origin(const char *public_url, const cl_request *request, const char *origin)
{
    const char *host = after_scheme(origin);
    if (!host)
        return false;
    size_t length = strlen(origin);
    if (public_url && strncasecmp(public_url, origin, length) == 0 &&
        (public_url[length] == '/' || !public_url[length]))
        return true;
    return header_is(request, MHD_HTTP_HEADER_HOST, host);
}

/* Browsers send Sec-Fetch-Site only to loopback and over TLS. Elsewhere they send Origin with every
 * change and every request whose answer a script could read. */
static bool is_foreign(const char *public_url, const cl_request *request)
{
    const char *site = cl_request_header(request, "Sec-Fetch-Site");
    if (site)
        return strcmp(site, "same-origin") != 0 && strcmp(site, "none") != 0 &&
               !follows_link(request);
    const char *origin = cl_request_header(request, MHD_HTTP_HEADER_ORIGIN);
    return origin && !is_own_origin(public_url, request, origin);
}

int cl_origin_check(const char *public_url, cl_request *request)
{
    if (!is_foreign(public_url, request))
        return 0;
    return cl_refuse(request, CL_FORBIDDEN,
                     "this request comes from another web page; behind a proxy, start critline "
                     "with --public-url");
}
