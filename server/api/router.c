#include "server/api/router.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "server/api/routes.h"
#include "server/http/workload.h"
#include "server/sharing/shares.h"

/* Whether a path fits a route's pattern. The parts that stand for each {key} become captures. */
static bool match(cl_request *request, const char *pattern, const char *path)
{
    request->capture_count = 0;
    while (*pattern) {
        if (*pattern != '{') {
            if (*pattern++ != *path++)
                return false;
            continue;
        }
        size_t name_size = strcspn(pattern + 1, "}");
        size_t text_size = strcspn(path, "/");
        if (!text_size || text_size >= CL_CAPTURE_SIZE || request->capture_count == CL_MAX_CAPTURES)
            return false;
        cl_capture *capture = &request->captures[request->capture_count++];
        (void)snprintf(capture->name, sizeof capture->name, "%.*s", (int)name_size, pattern + 1);
        (void)snprintf(capture->text, sizeof capture->text, "%.*s", (int)text_size, path);
        pattern += name_size + strlen("{}");
        path += text_size;
    }
    return !*path;
}

static void allow(cl_request *request, const char *method)
{
    size_t used = strlen(request->allowed);
    (void)snprintf(request->allowed + used, sizeof request->allowed - used, "%s%s",
                   used ? ", " : "", strcmp(method, "GET") == 0 ? "GET, HEAD" : method);
}

static int refuse_method(cl_request *request)
{
    return cl_refuse(request, CL_METHOD_NOT_ALLOWED, "%.200s does not take %.16s", request->path,
                     request->method);
}

static int find_route(cl_request *request, const char *method, const cl_route **found)
{
    const char *path = request->path;
    bool path_exists = false;
    bool has_version = cl_scan_text(&path, "/api/v1");
    for (const cl_route *route = cl_routes(); has_version && route->path; route++) {
        if (!match(request, route->path, path))
            continue;
        path_exists = true;
        allow(request, route->method);
        if (strcmp(route->method, method) == 0) {
            *found = route;
            return 0;
        }
    }
    if (path_exists)
        return refuse_method(request);
    return cl_refuse(request, CL_NOT_FOUND, "there is no route %.200s", request->path);
}

static int find_profile(cl_request *request)
{
    const char *id = cl_request_text(request, "profile");
    if (!id || request->route->opens_no_profile)
        return 0;
    request->profile = cl_open_if_allowed(request, id, &request->entry);
    return request->profile ? 0 : -1;
}

/* An answer may be kept for good only under the fingerprint of the profile that gave it, and only
 * if no other content can have that fingerprint. */
static int check_fingerprint(cl_request *request)
{
    const char *fingerprint = cl_option_text(&request->arguments, &cl_fingerprint_option, NULL);
    if (!fingerprint || !request->profile)
        return 0;
    if (strcmp(fingerprint, request->profile->fingerprint) != 0)
        return cl_refuse(request, CL_PROFILE_CHANGED, "the profile has changed: load it again");
    request->immutable = strcmp(fingerprint, request->profile->content_key) == 0;
    return 0;
}

static int run_with_reader(cl_request *request, cl_cost cost)
{
    assert(request->profile && "a route that has a cost needs a {profile}");
    if (cl_workload_take_turn(request, cost))
        return -1;
    cl_progress_stage(request->progress, "Working");
    int result =
        cl_entry_borrow_reader(request->entry, request->profile, &request->reader, &request->error);
    if (!result) {
        result = request->route->handle(request);
        cl_entry_return_reader(request->entry, request->reader);
    }
    /* If the file was written to meanwhile, an answer could mix two runs, and an error mislead. */
    if (cl_profile_check_unchanged(request->profile, &request->error))
        result = -1;
    request->reader = NULL;
    cl_workload_end_turn(request, cost);
    return result;
}

static int run_slowly(cl_request *request, cl_cost cost)
{
    cl_slow_request slow;
    if (cl_workload_enter(request, &slow))
        return -1;
    int result = run_with_reader(request, cost);
    if (result && slow.progress.cancelled)
        result = cl_refuse(request, CL_CANCELLED, "the client hung up, or the server is stopping");
    cl_workload_leave(request, &slow);
    return result;
}

/* A route is closed to guests unless it is of their profile, or says otherwise. */
static int check_guest(cl_request *request, bool is_open)
{
    assert(request->role == CL_ROLE_GUEST);
    const char *path = request->route->path;
    bool is_theirs = cl_scan_text(&path, CL_PROFILE_PATH)
                         ? cl_may_see(request, cl_request_text(request, "profile"))
                         : request->route->for_guests;
    if (is_open && is_theirs)
        return 0;
    return cl_refuse_guest(request);
}

static int check_role(cl_request *request)
{
    bool is_open = cl_route_is_open(request->route);
    if (request->role == CL_ROLE_GUEST)
        return check_guest(request, is_open);
    if (request->role == CL_ROLE_OWNER || is_open)
        return 0;
    return cl_refuse(request, CL_UNAUTHORIZED,
                     "this needs the token: open the URL that critline printed, or send "
                     "'Authorization: Bearer TOKEN'");
}

int cl_router_prepare(cl_request *request)
{
    static const cl_route files = {"GET", "", .handle = cl_get_file};
    static const cl_route links = {"GET", "", .handle = cl_get_link};
    const char *method = strcmp(request->method, "HEAD") == 0 ? "GET" : request->method;
    const char *path = request->path;
    if (!cl_scan_text(&path, "/api/v")) {
        request->route = cl_share_is_link(request) ? &links : &files;
        allow(request, files.method);
        return strcmp(method, files.method) == 0 ? 0 : refuse_method(request);
    }
    if (find_route(request, method, &request->route) || check_role(request) ||
        cl_request_read_arguments(request) || find_profile(request))
        return -1;
    return check_fingerprint(request);
}

int cl_router_dispatch(cl_request *request)
{
    const cl_route *route = request->route;
    cl_cost cost = cl_request_cost(request);
    if (route->creates)
        request->status = MHD_HTTP_CREATED;
    if (cost == CL_COST_NONE)
        return route->handle(request);
    return cost >= CL_COST_SLOW ? run_slowly(request, cost) : run_with_reader(request, cost);
}
