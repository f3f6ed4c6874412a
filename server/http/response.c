#include "server/http/response.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/gzip.h"
#include "base/vec.h"
#include "server/http/json.h"

enum { LEAST_TO_COMPRESS = 1024 };

#define REFUSAL(constant, name, status, meaning) {status, name},
static const struct {
    unsigned status;
    const char *code;
} refusals[] = {CL_ERROR_CODES(REFUSAL)};

static const char content_policy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; "
    "font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'";

/* What cl_respond has decided. */
typedef struct {
    unsigned status;
    const char *caching;
    char tag[24]; /* empty if there is none */
    bool compressed;
} envelope;

static bool accepts_gzip(const cl_request *request)
{
    const char *accepted = cl_request_header(request, MHD_HTTP_HEADER_ACCEPT_ENCODING);
    const char *at = accepted ? strcasestr(accepted, "gzip") : NULL;
    if (!at)
        return false;
    at += strlen("gzip");
    at += strspn(at, " ;");
    return !cl_scan_text(&at, "q=") || strtod(at, NULL) > 0;
}

static envelope wrap_error(cl_request *request)
{
    cl_buffer_free(&request->body);
    request->content_type = NULL;
    cl_json_add_text(&request->body, "{\"error\":{\"code\":", refusals[request->error.code].code);
    cl_json_add_text(&request->body, ",\"message\":", request->error.message);
    cl_buffer_add_text(&request->body, "}}");
    return (envelope){.status = refusals[request->error.code].status, .caching = "no-store"};
}

static envelope wrap_answer(cl_request *request)
{
    if (request->redirect)
        return (envelope){.status = MHD_HTTP_SEE_OTHER, .caching = "no-store"};

    if (request->status ||
        (strcmp(request->method, "GET") != 0 && strcmp(request->method, "HEAD") != 0))
        return (envelope){.status = request->status ? request->status : MHD_HTTP_OK,
                          .caching = "no-store"};

    envelope wrapped = {.status = MHD_HTTP_OK, .caching = "private, no-cache"};
    if (request->immutable)
        wrapped.caching = "private, max-age=31536000, immutable";
    /* The tag is weak because the plain and the compressed form share it. */
    uint64_t digest = XXH3_64bits(request->body.bytes, request->body.size);
    (void)snprintf(wrapped.tag, sizeof wrapped.tag, "W/\"%016" PRIx64 "\"", digest);
    const char *held = cl_request_header(request, MHD_HTTP_HEADER_IF_NONE_MATCH);
    if (held && strstr(held, wrapped.tag + strlen("W/")))
        wrapped.status = MHD_HTTP_NOT_MODIFIED;
    /* A 304 keeps its body too: the library sends the right length and leaves out the bytes. */
    if (request->body.size >= LEAST_TO_COMPRESS && accepts_gzip(request))
        wrapped.compressed = cl_gzip(&request->body);
    return wrapped;
}

static bool add_headers(struct MHD_Response *response, cl_request *request, const envelope *wrapped)
{
    const char *const headers[][2] = {
        {"Content-Type", request->content_type ? request->content_type : "application/json"},
        {"Content-Encoding", wrapped->compressed ? "gzip" : NULL},
        {"Cache-Control", wrapped->caching},
        {"ETag", wrapped->tag},
        {"Vary", "Accept-Encoding"},
        {"Location", request->redirect},
        {"Set-Cookie", request->cookie.size ? cl_buffer_text(&request->cookie) : NULL},
        {"WWW-Authenticate", wrapped->status == MHD_HTTP_UNAUTHORIZED ? "Bearer" : NULL},
        {"Allow", wrapped->status == MHD_HTTP_METHOD_NOT_ALLOWED ? request->allowed : NULL},
        {"Content-Security-Policy", content_policy},
        {"Cross-Origin-Opener-Policy", request->is_secure ? "same-origin" : NULL},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Referrer-Policy", "no-referrer"},
        {"X-Content-Type-Options", "nosniff"},
    };
    for (size_t i = 0; i < CL_COUNT(headers); i++) {
        const char *value = headers[i][1];
        if (value && *value && MHD_add_response_header(response, headers[i][0], value) != MHD_YES)
            return false;
    }
    return true;
}

static struct MHD_Response *create_response(const cl_buffer *body)
{
    if (body->failed)
        return NULL;
    return MHD_create_response_from_buffer(body->size, body->bytes, MHD_RESPMEM_PERSISTENT);
}

enum MHD_Result cl_respond(cl_request *request, bool failed)
{
    assert(!request->sent_status);
    if (request->cookie.size && request->is_secure)
        cl_buffer_add_text(&request->cookie, "; Secure");
    if (!failed && (request->body.failed || request->cookie.failed)) {
        cl_error_set_memory(&request->error);
        failed = true;
    }
    envelope wrapped = failed ? wrap_error(request) : wrap_answer(request);
    request->sent_status = wrapped.status;
    request->sent_size = request->body.size;
    struct MHD_Response *response = create_response(&request->body);
    enum MHD_Result result = MHD_NO;
    if (response && add_headers(response, request, &wrapped))
        result = MHD_queue_response(request->connection, wrapped.status, response);
    if (response)
        MHD_destroy_response(response);
    cl_buffer_free(&request->cookie);
    return result;
}
