/* request.h: one HTTP request, and the answer being built for it.
 * A handler appends to `body` and returns 0, or returns -1 with `error` set, whose code gives the
 * status. */
#ifndef CRITLINE_SERVER_HTTP_REQUEST_H
#define CRITLINE_SERVER_HTTP_REQUEST_H

#include <microhttpd.h>
#include <time.h>

#include "base/parse.h"
#include "questions/core/question.h"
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

/* A header, a cookie or a parameter of the query. Its texts last as long as the request. */
typedef struct {
    enum MHD_ValueKind kind;
    const char *name;
    const char *value; /* NULL if it has none, or if that holds a NUL */
} cl_request_field;

typedef struct {
    /* Access, routing and questions read `fields` and not the connection, so they need no socket.
     */
    struct MHD_Connection *connection;
    int socket; /* or -1 */
    CL_VEC(cl_request_field) fields;
    cl_buffer client_cookies; /* holds the texts of the fields that are cookies */
    const char *method;
    const char *path;
    cl_catalog *catalog;
    struct cl_workload *workload;
    struct cl_store *store;
    const char *source_root; /* or NULL; see cl_may_see_code */
    cl_role role;
    bool reading_is_open; /* to everyone on the machine, with neither the token nor a link */
    bool holds_link;      /* a guest does, and a visitor may */
    cl_buffer shared;     /* the ids of a guest's profiles, each with its NUL: see cl_may_see */
    bool failed;          /* while its body was still coming */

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
    cl_arguments arguments;
    cl_entry *entry; /* these three: if the route has a {profile}, which must be ready */
    const cl_profile *profile;
    cl_reader *reader;
    cl_progress *progress; /* of a slow request, which should fail soon after a cancel; else NULL */

    /* The answer. */
    cl_buffer body;            /* the library sends from it until the request is freed */
    size_t held_size;          /* see cl_request_hold_body */
    bool has_room;             /* see cl_request_expect_large */
    struct MHD_Response *file; /* is sent in place of the body: see cl_request_send_file */
    size_t file_size;
    const char *content_type; /* NULL is JSON */
    const char *policy;       /* its Content-Security-Policy; NULL is the viewer's */
    unsigned status;          /* of a success; 0 is 200 */
    bool immutable;           /* browsers may keep it for good */
    bool is_for_any_page;     /* pages of any origin may read it, so no cookie may bear on it */
    const char *redirect;     /* makes it a 303 to this address */
    cl_buffer cookies;        /* Set-Cookie values, each with its NUL: see cl_cookie_set */
    char allowed[48];         /* the methods of a path that refuses this one */
    cl_error error;
    bool is_secure; /* browsers reach the server over TLS */

    /* For the access log. */
    struct timespec began;
    unsigned sent_status; /* 0 until it is answered */
    size_t sent_size;
} cl_request;

#define cl_refuse(request, why, ...) cl_fail_as(&(request)->error, why, __VA_ARGS__)

/* Makes a file the answer, as a download. It may be deleted at once. */
int cl_request_send_file(cl_request *request, const char *path);

/* Counts a large body until the request is freed, or refuses it if too much is held already. Slow
 * readers could otherwise fill the memory. */
int cl_request_hold_body(cl_request *request);

/* Makes that choice before the work on an answer that may be large, so that none is wasted. Call it
 * with a turn, since the turns bound how far such answers can overshoot. */
int cl_request_expect_large(cl_request *request);

/* Frees what it holds, but not the request itself. */
void cl_request_free(cl_request *request);

/* Finds a profile by its id and opens it, or gives NULL, as for one that is not ready. Release the
 * entry whether or not this succeeds. */
const cl_profile *cl_request_open_entry(cl_request *request, const char *id, cl_entry **entry);

int cl_request_require_library(cl_request *request);

/* "owner", "guest" or "visitor". */
const char *cl_request_role_name(const cl_request *request);

/* Whether to keep from it where the server's files are: see base/private_paths.h. A visitor with no
 * link is a user or a script on this machine, to whom `ps` shows them anyway. */
bool cl_request_hides_paths(const cl_request *request);

/* What this client may know an entry as. Runs that are otherwise alike are named by their paths. */
const char *cl_request_entry_name(const cl_request *request, const cl_entry *entry);

/* Gives each field of a kind in turn, and then NULL. `place` starts at 0. */
const cl_request_field *cl_request_next(const cl_request *request, enum MHD_ValueKind kind,
                                        size_t *place);

/* What follows "Bearer " in the header Authorization, or NULL. */
const char *cl_request_bearer(const cl_request *request);

/* NULL if there is no such header. */
const char *cl_request_header(const cl_request *request, const char *name);

/* A {name} of the path, or else a query parameter. NULL if there is neither. */
const char *cl_request_text(const cl_request *request, const char *name);

/* Fills `arguments` from the path and the query, as far as the route's options allow. */
int cl_request_read_arguments(cl_request *request);

/* The page that it asks for. */
int cl_request_bookmark(cl_request *request, cl_bookmark *bookmark);

#endif
