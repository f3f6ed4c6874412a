/* origin.h: keeps out other web pages. A browser sends the cookie for a page on another port or a
 * sibling name too, but it says where each request comes from, and no page can forge that. */
#ifndef CRITLINE_SERVER_ACCESS_ORIGIN_H
#define CRITLINE_SERVER_ACCESS_ORIGIN_H

#include "server/http/request.h"

/* Fails unless it is http[s]://HOST[:PORT][/PREFIX]. */
int cl_public_url_check(const char *url, cl_error *error);

/* `public_url` is where a proxy shows the server, or NULL. */
int cl_origin_check(const char *public_url, cl_request *request);

#endif
