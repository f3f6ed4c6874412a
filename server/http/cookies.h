/* cookies.h: reads a request's cookies, and sets its answer's. Browsers send those of every
 * application on a host, and many hold JSON or spaces. libmicrohttpd 1.0 stops at the first such
 * cookie, and would lose ours with it. */
#ifndef CRITLINE_SERVER_HTTP_COOKIES_H
#define CRITLINE_SERVER_HTTP_COOKIES_H

#include "server/http/request.h"

/* Adds a field for each cookie in the Cookie headers among the fields. Call it once. */
int cl_cookies_read(cl_request *request);

/* Adds a cookie to the answer. It lasts for `seconds`, or until the browser closes if that is 0.
 * It has no Path, so it covers the folder of the page that sets it, whatever a proxy's prefix. */
void cl_cookie_set(cl_request *request, const char *prefix, const char *name, const char *value,
                   int64_t seconds);

#endif
