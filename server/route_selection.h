/* route_selection.h: a request's query in the language of docs/selection.md. */
#ifndef CRITLINE_SERVER_ROUTE_SELECTION_H
#define CRITLINE_SERVER_ROUTE_SELECTION_H

#include "base/intern.h"
#include "server/http/request.h"

/* Adds to `names` those of the request's profile that the query chooses. */
int cl_request_select(cl_request *request, const char *query, cl_intern *names);

#endif
