/* response.h: a handled request on its way out: errors as JSON, caching, compression, headers. */
#ifndef CRITLINE_SERVER_HTTP_RESPONSE_H
#define CRITLINE_SERVER_HTTP_RESPONSE_H

#include "server/http/request.h"

/* Queues the answer, or its error if `failed`, and frees the request's buffers. */
enum MHD_Result cl_respond(cl_request *request, bool failed);

#endif
