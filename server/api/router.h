/* router.h: finds a request's route, checks what all routes share, and runs the handler. */
#ifndef CRITLINE_SERVER_API_ROUTER_H
#define CRITLINE_SERVER_API_ROUTER_H

#include "server/http/request.h"

/* Before the body: finds the route, and refuses what can be refused already. */
int cl_router_prepare(cl_request *request);

/* After the body. Any number of threads may call this at once. */
int cl_router_dispatch(cl_request *request);

#endif
