/* workload.h: the turns that requests take, and the slow ones that are running or waiting.
 * A slow one has a cl_progress, which is cancelled when its client hangs up or the server stops.
 * Any thread may call any function but cl_workload_free. */
#ifndef CRITLINE_SERVER_HTTP_WORKLOAD_H
#define CRITLINE_SERVER_HTTP_WORKLOAD_H

#include "base/json.h"
#include "server/http/request.h"

typedef struct cl_workload cl_workload;

/* Lives on the stack of its request's thread. */
typedef struct cl_slow_request {
    cl_progress progress;
    const cl_entry *entry;
    json_t *address; /* its "path" and "query" */
    int socket;
    struct cl_slow_request *next;
} cl_slow_request;

int cl_workload_create(cl_workload **workload, cl_error *error);

/* Cancels the requests that are there, and all that come later. */
void cl_workload_cancel(cl_workload *workload);

/* Every request must have left. Accepts NULL. */
void cl_workload_free(cl_workload *workload);

/* Sets the request's `progress`, until it leaves. One that fails to enter need not leave. */
int cl_workload_enter(cl_request *request, cl_slow_request *slow);
void cl_workload_leave(cl_request *request, cl_slow_request *slow);

/* Waits until few enough requests of this cost are running. It fails if this one is cancelled. */
int cl_workload_take_turn(cl_request *request, cl_cost cost);
void cl_workload_end_turn(cl_request *request, cl_cost cost);

#endif
