#include "server/http/body.h"

#include <inttypes.h>

#include "server/api/routes.h"

enum { MAX_IGNORED = 64 * 1024, MAX_AFTER_FAILURE = 16 << 20 };

int64_t cl_body_length(const cl_request *request)
{
    const char *length = cl_request_header(request, MHD_HTTP_HEADER_CONTENT_LENGTH);
    int64_t size = 0;
    if (cl_request_header(request, MHD_HTTP_HEADER_TRANSFER_ENCODING))
        return -1;
    return length && !cl_scan_integer(&length, &size) ? INT64_MAX : size;
}

bool cl_body_is_long(const cl_request *request)
{
    int64_t length = cl_body_length(request);
    return length < 0 || length > MAX_IGNORED;
}

static int check_size(cl_request *request, int64_t size)
{
    if (size <= request->max_input)
        return 0;
    return cl_refuse(request, CL_TOO_LARGE, "this route takes a body of at most %" PRId64 " bytes",
                     request->max_input);
}

int cl_body_begin(cl_request *request)
{
    const cl_receiver *receiver = request->route->receiver;
    request->is_receiving = receiver != NULL;
    return receiver ? receiver->begin(request) : check_size(request, cl_body_length(request));
}

static int keep(cl_request *request, const char *piece, size_t size)
{
    if (check_size(request, request->input_size))
        return -1;
    cl_buffer_add(&request->input, piece, size);
    return request->input.failed ? cl_fail_memory(&request->error) : 0;
}

bool cl_body_take(cl_request *request, const char *piece, size_t size)
{
    request->input_size += (int64_t)size;
    if (request->failed || request->redirect)
        return request->input_size <= MAX_AFTER_FAILURE;
    request->failed = request->is_receiving ? request->route->receiver->take(request, piece, size)
                                            : keep(request, piece, size);
    if (request->failed)
        request->input_size = 0;
    return true;
}

void cl_body_end(cl_request *request)
{
    if (request->is_receiving)
        request->route->receiver->end(request);
    cl_buffer_free(&request->input);
}
