/* request.h: one HTTP request, and the answer being built for it.
 * A handler appends to `body` and returns 0, or returns -1 with `error` set, whose code gives the
 * status. */
#ifndef CRITLINE_SERVER_HTTP_REQUEST_H
#define CRITLINE_SERVER_HTTP_REQUEST_H

#include <microhttpd.h>
#include <time.h>

#include "analysis/scope/scan.h"
#include "base/buffer.h"
#include "server/catalog/catalog.h"

enum { CL_MAX_CAPTURES = 4, CL_CAPTURE_SIZE = 64 };

/* What the client has shown. */
typedef enum {
    CL_ROLE_VISITOR, /* nothing, where reading needs nothing */
    CL_ROLE_GUEST,   /* share links */
    CL_ROLE_OWNER,   /* the token */
} cl_role;

/* The part of the path that stood for a route's {name}. */
typedef struct {
    char name[CL_CAPTURE_SIZE];
    char text[CL_CAPTURE_SIZE];
} cl_capture;

typedef struct {
    struct MHD_Connection *connection;
    const char *method;
    const char *path;
    cl_catalog *catalog;
    struct cl_workload *workload;
    struct cl_store *store;
    cl_role role;
    cl_buffer shared; /* the ids of a guest's profiles, each with its NUL: see cl_may_see */
    bool failed;      /* while its body was still coming */

    /* Its own body. */
    int64_t input_size;
    int64_t max_input;
    cl_buffer input; /* unless the route has a receiver */
    bool is_receiving;
    void *received; /* the receiver's state */

    /* Set by the router. */
    const struct cl_route *route;
    cl_capture captures[CL_MAX_CAPTURES];
    size_t capture_count;
    cl_entry *entry; /* these three: if the route has a {profile}, which must be ready */
    const cl_profile *profile;
    cl_reader *reader;
    cl_progress *progress; /* of a slow request, which should fail soon after a cancel; else NULL */

    /* The answer. */
    cl_buffer body;
    const char *content_type; /* NULL is JSON */
    unsigned status;          /* of a success; 0 is 200 */
    bool immutable;           /* browsers may keep it for good */
    const char *redirect;     /* makes it a 303 to this address */
    cl_buffer cookie;         /* a Set-Cookie value, or empty */
    char allowed[48];         /* the methods of a path that refuses this one */
    cl_error error;
    bool is_secure; /* browsers reach the server over TLS */

    /* For the access log. */
    struct timespec began;
    unsigned sent_status; /* 0 until it is answered */
    size_t sent_size;
} cl_request;

#define cl_refuse(request, why, ...) cl_fail_as(&(request)->error, why, __VA_ARGS__)

/* Opens an entry's profile, and refuses one that is not ready. */
int cl_request_open_entry(cl_request *request, cl_entry *entry);

/* NULL if there is no such header. */
const char *cl_request_header(const cl_request *request, const char *name);

/* A {name} of the path, or else a query parameter. NULL if there is neither. */
const char *cl_request_text(const cl_request *request, const char *name);

/* The values of a repeated parameter. Stores at most `room`, and returns how many there are. */
size_t cl_request_texts(const cl_request *request, const char *name, const char **texts,
                        size_t room);

/* Refuses a request without this parameter. */
int cl_request_require(cl_request *request, const char *name);

/* Refuses anything but a whole number from `least` to `most`. If the parameter is absent, `value`
 * keeps what it held. */
int cl_request_integer(cl_request *request, const char *name, int64_t least, int64_t most,
                       int64_t *value);

/* Reads `start_ns` and `stop_ns`, in shown time. They default to the ends of the run. */
int cl_request_window(cl_request *request, int64_t *start, int64_t *stop);

/* Reads `start_ns`, `stop_ns` and `tracks=ID,ID`. An end that is not given is open. The region's
 * ids live in `tracks`. */
int cl_request_region(cl_request *request, int64_t tracks[CL_MAX_SCOPE_TRACKS], cl_scope *region);

/* The node that a `node` parameter names. */
int cl_request_node(cl_request *request, const cl_node **node);

/* Refuses a query parameter that is not among the space-separated `known`, or is repeated though
 * its name there does not end in "...". */
int cl_request_check_query(cl_request *request, const char *known);

/* Reads a decimal number and moves `at` past it. False if there is none, or it does not fit. */
bool cl_scan_integer(const char **at, int64_t *value);

/* Moves `at` past `text`, if that comes next. */
bool cl_scan_text(const char **at, const char *text);

#endif
