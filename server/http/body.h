/* body.h: a request's own body, kept in its `input` or handed to its route's receiver. */
#ifndef CRITLINE_SERVER_HTTP_BODY_H
#define CRITLINE_SERVER_HTTP_BODY_H

#include "server/http/request.h"

/* Its declared length; -1 if it comes in chunks. */
int64_t cl_body_length(const cl_request *request);

/* Whether reading it only to throw it away would cost more than a new connection. */
bool cl_body_is_long(const cl_request *request);

/* Once the route is known. */
int cl_body_begin(cl_request *request);

/* A failure is left in the request, since no answer can be sent in the middle of a body. Returns
 * false when so much has come after it that the connection should be dropped. */
bool cl_body_take(cl_request *request, const char *piece, size_t size);

/* When the request is over, however it ended. */
void cl_body_end(cl_request *request);

#endif
