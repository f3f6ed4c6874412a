/* access_log.h: a line for each request. It names the route that matched and never repeats what
 * the client sent, so neither a secret nor a forged line can get in. */
#ifndef CRITLINE_SERVER_HTTP_ACCESS_LOG_H
#define CRITLINE_SERVER_HTTP_ACCESS_LOG_H

#include "server/http/request.h"

/* Opens a file to append to, or stderr for "-". The caller closes the descriptor. */
int cl_access_log_open(const char *path, int *descriptor, cl_error *error);

/* From any thread, when the request is over. A line that cannot be written is lost. */
void cl_access_log_write(int descriptor, const cl_request *request, bool completed);

#endif
