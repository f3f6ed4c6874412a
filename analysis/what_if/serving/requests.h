/* requests.h: the messages that ranks took as they came, and when.
 * Each is called a request, and a send to its sender before the next request is the answer.
 * A failure is left in the graph. */
#ifndef CRITLINE_ANALYSIS_WHAT_IF_SERVING_REQUESTS_H
#define CRITLINE_ANALYSIS_WHAT_IF_SERVING_REQUESTS_H

#include "analysis/what_if/replay.h"

/* What the thread did since its last request. Each parts the two more than the one before. */
typedef enum {
    CL_AFTER_NOTHING,
    CL_AFTER_ANSWER,
    CL_AFTER_OTHER_SEND,
    CL_AFTER_COLLECTIVE, /* or it is the thread's first */
} cl_request_break;

typedef struct {
    cl_point sent;          /* on the sender's thread */
    cl_vertex_slot send;    /* the call in which that was */
    cl_vertex_slot wait;    /* the first gate that needed it, which may be a probe's */
    cl_vertex_slot receipt; /* the last */
    cl_vertex_slot posting; /* the call that posted its receive, if that came before; else 0 */
    cl_vertex_slot answer;  /* a call, or 0 */
    int32_t sender;
    cl_request_break after;
    bool is_certain; /* the receive is known to have taken whichever came first */
} cl_request;

/* Those of one thread are together, in the order in which it took them. */
typedef CL_VEC(cl_request) cl_requests;

void cl_requests_list(cl_graph *graph, cl_requests *requests);

/* Where the run of requests from `first` on ends, if anything from `parting` up ends it. */
size_t cl_requests_end(const cl_requests *requests, size_t first, cl_request_break parting);

typedef struct {
    int64_t arrived; /* it was sent, and its receive was posted */
    int64_t awaited; /* the thread began to wait for it */
    int64_t taken;
    int64_t answered; /* or taken, if it has no answer */
} cl_request_times;

/* As the replay has them or, if that is NULL, as they were recorded. */
cl_request_times cl_request_times_of(cl_graph *graph, const cl_replay *replay,
                                     const cl_request *request);

#endif
