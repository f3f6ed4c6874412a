/* routes.h: every route of the API. Most come from a question (questions/core/question.h). The
 * others are about the server and what people add to it, and are defined beside their handlers. */
#ifndef CRITLINE_SERVER_API_ROUTES_H
#define CRITLINE_SERVER_API_ROUTES_H

#include "server/http/request.h"

#define CL_PROFILE_PATH "/profiles/{profile}"

typedef int cl_handler(cl_request *request);

/* Takes a body piece by piece, where it is too big to keep in `input`. The handler runs after the
 * last piece. Once `begin` has been called, `end` always is, even if the client hangs up. */
typedef struct {
    cl_handler *begin;
    int (*take)(cl_request *request, const char *piece, size_t size);
    void (*end)(cl_request *request);
} cl_receiver;

/* The members that it shares with a cl_question mean the same. */
typedef struct cl_route {
    const char *method;
    const char *path; /* under /api/v1; {key} stands for one part */
    const char *operation;
    const char *summary;
    const char *notes;
    const cl_option *const *options;
    cl_paging paging;
    cl_cost cost;      /* any but CL_COST_NONE needs a {profile} */
    const char *takes; /* the shape of its body, or NULL */
    const char *gives;
    const char *media;
    bool creates; /* its success is a 201 */

    cl_handler *handle;
    const cl_question *question;        /* or NULL */
    const struct cl_addition *addition; /* the notes, views or links that it is about, or NULL */
    const cl_receiver *receiver;        /* or NULL */
    bool owner_only;                    /* it needs the token, though it is a GET */
    bool opens_no_profile;              /* it answers about a {profile} that may be gone */
    bool for_guests; /* it has no {profile}, so it must ask cl_may_see about each */
} cl_route;

/* These lists end with a row of zeros. The last has all the routes. */
extern const cl_route cl_catalog_routes[], cl_library_routes[], cl_version_routes[],
    cl_share_routes[], cl_view_routes[], cl_note_routes[], cl_work_routes[], cl_export_routes[],
    cl_withheld_routes[], cl_openapi_routes[];
const cl_route *cl_routes(void);

/* Whether it only reads, and so needs no token where reading does not. */
bool cl_route_is_open(const cl_route *route);

/* The cost of a request, which is less than its route's if the answer is stored. */
cl_cost cl_request_cost(cl_request *request);

/* Whatever is not under a version of the API: the browser's files. */
cl_handler cl_get_file;

#endif
