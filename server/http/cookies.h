/* cookies.h: reads the cookies of a request. Browsers send those of every application on a host,
 * and many hold JSON or spaces. libmicrohttpd 1.0 stops at the first such cookie, and would lose
 * ours with it. */
#ifndef CRITLINE_SERVER_HTTP_COOKIES_H
#define CRITLINE_SERVER_HTTP_COOKIES_H

#include "server/http/request.h"

/* Adds a field for each cookie in the Cookie headers among the fields. Call it once. */
int cl_cookies_read(cl_request *request);

#endif
