#include "server/http/cookies.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

static char *trim(char *text)
{
    text += strspn(text, " \t");
    size_t size = strlen(text);
    while (size && (text[size - 1] == ' ' || text[size - 1] == '\t'))
        size--;
    text[size] = '\0';
    return text;
}

static char *unquote(char *text)
{
    size_t size = strlen(text);
    if (size < 2 || text[0] != '"' || text[size - 1] != '"')
        return text;
    text[size - 1] = '\0';
    return text + 1;
}

int cl_cookies_read(cl_request *request)
{
    cl_buffer *all = &request->client_cookies;
    assert(!all->size);
    const cl_request_field *header;
    for (size_t place = 0; (header = cl_request_next(request, MHD_HEADER_KIND, &place));) {
        if (header->value && strcasecmp(header->name, MHD_HTTP_HEADER_COOKIE) == 0)
            cl_buffer_printf(all, "%s;", header->value);
    }
    if (!cl_buffer_text(all))
        return cl_fail_memory(&request->error);

    /* A browser ends a cookie at any semicolon, even between quotes. */
    for (char *rest = (char *)all->bytes; rest;) {
        char *value = strsep(&rest, ";");
        char *name = strsep(&value, "=");
        if (!value)
            continue;
        cl_request_field cookie = {MHD_COOKIE_KIND, trim(name), unquote(trim(value))};
        if (cl_vec_push(&request->fields, cookie))
            return cl_fail_memory(&request->error);
    }
    return 0;
}

void cl_cookie_set(cl_request *request, const char *prefix, const char *name, const char *value,
                   int64_t seconds)
{
    cl_buffer *out = &request->cookies;
    cl_buffer_printf(out, "%s%s=%s; HttpOnly; SameSite=Lax", prefix, name, value);
    if (seconds)
        cl_buffer_printf(out, "; Max-Age=%" PRId64, seconds);
    if (request->is_secure)
        cl_buffer_add_text(out, "; Secure");
    cl_buffer_add(out, "", 1);
}
