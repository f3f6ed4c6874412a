#include "server/http/page.h"

#include <nettle/base64.h>
#include <nettle/sha2.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static const char style[] = ":root{color-scheme:light dark}"
                            "body{max-width:34em;margin:18vh auto;padding:0 1em;"
                            "font:16px/1.5 system-ui,sans-serif;overflow-wrap:anywhere}"
                            "h1{font-size:1.4em}";

static char policy[192];

/* The policy allows that one style, by its hash. */
static void write_policy(void)
{
    struct sha256_ctx context;
    uint8_t digest[SHA256_DIGEST_SIZE];
    char hash[BASE64_ENCODE_RAW_LENGTH(SHA256_DIGEST_SIZE) + 1] = "";
    sha256_init(&context);
    sha256_update(&context, strlen(style), (const uint8_t *)style);
    sha256_digest(&context, sizeof digest, digest);
    base64_encode_raw(hash, sizeof digest, digest);
    (void)snprintf(policy, sizeof policy,
                   "default-src 'none'; style-src 'sha256-%s'; base-uri 'none'; "
                   "form-action 'none'; frame-ancestors 'none'",
                   hash);
}

const char *cl_page_policy(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, write_policy);
    return policy;
}

bool cl_wants_page(const cl_request *request)
{
    /* Some HTTP libraries list HTML first too, but no browser goes to a page with a bearer. */
    const char *accepted = cl_request_header(request, MHD_HTTP_HEADER_ACCEPT);
    return accepted && strstr(accepted, "text/html") && strstr(accepted, "application/xhtml+xml") &&
           !cl_request_bearer(request);
}

static void add_element(cl_buffer *page, const char *tag, const char *text)
{
    cl_buffer_printf(page, "<%s>", tag);
    for (; *text; text++) {
        if (*text == '<' || *text == '&')
            cl_buffer_printf(page, "&#%d;", *text);
        else
            cl_buffer_add(page, text, 1);
    }
    cl_buffer_printf(page, "</%s>", tag);
}

void cl_page_begin(cl_request *request, const char *title)
{
    request->content_type = "text/html; charset=utf-8";
    request->policy = cl_page_policy();
    cl_buffer_printf(&request->body,
                     "<!doctype html><html lang=\"en\"><style>%s</style>"
                     "<meta name=\"viewport\" content=\"width=device-width\">",
                     style);
    add_element(&request->body, "title", title);
}

void cl_page_tell(cl_request *request, const char *title, const char *const *paragraphs)
{
    cl_page_begin(request, title);
    add_element(&request->body, "h1", title);
    for (; *paragraphs; paragraphs++)
        add_element(&request->body, "p", *paragraphs);
}

void cl_page_tell_error(cl_request *request)
{
    /* A link's cookie ends with the link, so the server cannot tell who is asking. */
    static const char *const without_access[] = {
        "If you were sent a link, it has expired or was revoked, or this browser has not opened "
        "it yet. Open the link itself again, or ask its sender for a new one.",
        "If you run this server, open the URL that critline printed when it last started. It "
        "holds the token.",
        NULL,
    };
    const char *const cause[] = {request->error.message, NULL};
    if (request->error.code == CL_UNAUTHORIZED)
        cl_page_tell(request, "This page needs a link that works", without_access);
    else if (request->error.code == CL_NOT_FOUND)
        cl_page_tell(request, "There is no such page", cause);
    else
        cl_page_tell(request, "critline cannot show this page", cause);
}
