#include "server/http/response.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/gzip.h"
#include "base/private_paths.h"
#include "base/vec.h"
#include "server/http/json.h"
#include "server/http/page.h"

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
    cl_buffer_free(&request->cookies);
    request->content_type = request->policy = NULL;
    /* The server's own log gets the whole message. With no entry, a 404 or 405 can only name the
     * client's own URL. */
    cl_error whole = request->error;
    bool names_url =
        !request->entry && (whole.code == CL_NOT_FOUND || whole.code == CL_METHOD_NOT_ALLOWED);
    if (!names_url && cl_request_hides_paths(request))
        cl_hide_folders(request->error.message);
    if (cl_wants_page(request)) {
        cl_page_tell_error(request);
    } else {
        cl_json_add_text(&request->body, "{\"error\":{\"code\":", refusals[whole.code].code);
        cl_json_add_text(&request->body, ",\"message\":", request->error.message);
        cl_buffer_add_text(&request->body, "}}");
    }
    request->error = whole;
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
    bool is_preflight = request->is_for_any_page && strcmp(request->method, "OPTIONS") == 0;
    const char *const headers[][2] = {
        {"Content-Type", request->content_type ? request->content_type : "application/json"},
        {"Content-Encoding", wrapped->compressed ? "gzip" : NULL},
        {"Content-Disposition", response == request->file ? "attachment" : NULL},
        {"Cache-Control", wrapped->caching},
        {"ETag", wrapped->tag},
        {"Vary", "Accept-Encoding"},
        {"Location", request->redirect},
        {"WWW-Authenticate", wrapped->status == MHD_HTTP_UNAUTHORIZED ? "Bearer" : NULL},
        {"Allow", wrapped->status == MHD_HTTP_METHOD_NOT_ALLOWED ? request->allowed : NULL},
        {"Access-Control-Allow-Origin", request->is_for_any_page ? "*" : NULL},
        {"Access-Control-Allow-Methods", is_preflight ? "GET" : NULL},
        {"Access-Control-Allow-Headers", is_preflight ? "Content-Type" : NULL},
        {"Access-Control-Allow-Private-Network", is_preflight ? "true" : NULL},
        {"Access-Control-Max-Age", is_preflight ? "3600" : NULL},
        {"Content-Security-Policy", request->policy ? request->policy : content_policy},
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
    const char *cookies = (const char *)request->cookies.bytes;
    for (size_t at = 0; at < request->cookies.size; at += strlen(cookies + at) + 1) {
        if (MHD_add_response_header(response, "Set-Cookie", cookies + at) != MHD_YES)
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
    if (!failed && (request->body.failed || request->cookies.failed)) {
        cl_error_set_memory(&request->error);
        failed = true;
    }
    failed = failed || cl_request_hold_body(request);
    envelope wrapped = failed ? wrap_error(request) : wrap_answer(request);
    request->sent_status = wrapped.status;
    bool sends_file = request->file && !failed;
    request->sent_size = sends_file ? request->file_size : request->body.size;
    struct MHD_Response *response = sends_file ? request->file : create_response(&request->body);
    enum MHD_Result result = MHD_NO;
    if (response && add_headers(response, request, &wrapped))
        result = MHD_queue_response(request->connection, wrapped.status, response);
    if (response && !sends_file)
        MHD_destroy_response(response);
    cl_buffer_free(&request->cookies);
    return result;
}
