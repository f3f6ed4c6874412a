#include "server/attach/attach.h"

#include <stdio.h>

#include "analysis/path/path.h"
#include "base/private_paths.h"
#include "server/api/router.h"
#include "server/api/routes.h"
#include "server/attach/answers.h"
#include "server/http/page.h"
#include "server/sharing/shares.h"

#define FOLDER "/legion"

typedef struct {
    const char *name;
    cl_attach_writer *write;
} tile_sort;

static const tile_sort tile_sorts[] = {
    {"summary_tile/", cl_attach_plot},
    {"slot_tile/", cl_attach_items},
    {"slot_meta_tile/", cl_attach_descriptions},
};

/* What follows the folder. */
typedef struct {
    const tile_sort *sort; /* NULL for the info */
    cl_place place;
    int64_t start;
    int64_t stop;
    bool is_full;
} address;

static int read_tile(cl_request *request, const char *at, address *asked)
{
    cl_place *place = &asked->place;
    bool is_sound = cl_scan_integer(&at, &place->node) && cl_scan_text(&at, "_") &&
                    cl_scan_integer(&at, &place->kind) && cl_scan_text(&at, "_") &&
                    cl_scan_integer(&at, &place->slot) && cl_scan_text(&at, "/") &&
                    cl_scan_integer(&at, &asked->start) && cl_scan_text(&at, "_") &&
                    cl_scan_integer(&at, &asked->stop) && !*at;
    if (!is_sound || asked->start > asked->stop)
        return cl_refuse(request, CL_BAD_PARAMETER,
                         "a tile's address must end with NODE_KIND_SLOT/START_STOP, and its start "
                         "must not be after its stop");
    const char *full = cl_request_text(request, "full");
    asked->is_full = full && strcmp(full, "true") == 0;
    if (!asked->is_full && !(full && strcmp(full, "false") == 0))
        return cl_refuse(request, CL_BAD_PARAMETER, "a tile needs ?full=true or ?full=false");
    return 0;
}

/* The request's path must start at the folder. */
static int read_address(cl_request *request, address *asked)
{
    const char *at = request->path + strlen(FOLDER "/");
    *asked = (address){0};
    if (strcmp(at, "info") == 0)
        return 0;
    for (size_t i = 0; i < CL_COUNT(tile_sorts); i++) {
        asked->sort = &tile_sorts[i];
        if (cl_scan_text(&at, asked->sort->name))
            return read_tile(request, at, asked);
    }
    return cl_refuse(request, CL_NOT_FOUND,
                     "this address has only info, summary_tile, slot_tile and slot_meta_tile");
}

static int64_t clamp_time(int64_t time)
{
    return CL_MAX(-CL_MAX_TIME, CL_MIN(time, CL_MAX_TIME));
}

static int write_tile(cl_attach_ask *ask, const address *asked)
{
    cl_buffer *out = &ask->packer.plain;
    ask->place = asked->place;
    ask->start = clamp_time(asked->start);
    ask->stop = clamp_time(asked->stop);
    ask->is_full = asked->is_full;
    cl_wire_map(out, 3);
    cl_wire_place(cl_wire_key(out, "entry_id"), asked->place);
    cl_wire_interval(cl_wire_key(out, "tile_id"), asked->start, asked->stop);
    cl_wire_map(cl_wire_key(out, "data"), 1);
    return asked->sort->write(ask);
}

/* The value is bare, not {"Ok": value}, since every version of the viewer reads that. */
static int write_answer(cl_request *request)
{
    cl_attach_ask ask = {
        .reader = request->reader,
        .progress = request->progress,
        .error = &request->error,
        .outline = {.reader = request->reader},
        .packer = {.packed = &request->body},
    };
    address asked;
    bool failed = read_address(request, &asked) ||
                  (asked.is_full && cl_request_expect_large(request)) ||
                  (asked.sort ? write_tile(&ask, &asked) : cl_attach_info(&ask)) ||
                  cl_packer_end(&ask.packer, ask.error) || cl_request_hold_body(request);
    cl_outline_free(&ask.outline);
    cl_packer_free(&ask.packer);
    return failed ? -1 : 0;
}

static bool is_slow(const cl_request *request, const address *asked)
{
    return asked->is_full ||
           (asked->sort && cl_place_is_path(asked->place) &&
            !cl_results_are_stored(request->profile, &cl_path_pass, &CL_WHOLE_RUN, 0));
}

/* One search asks for every lane at once, so it has a queue apart from that of the tiles to draw.
 * Neither takes a turn from critline's own viewer. */
static int take_turn_and_write(cl_request *request)
{
    static const cl_route view = {"GET", "", .cost = CL_COST_ATTACHED_VIEW, .handle = write_answer};
    static const cl_route slow = {"GET", "", .cost = CL_COST_ATTACHED_SLOW, .handle = write_answer};
    address asked;
    if (read_address(request, &asked))
        return -1;
    request->route = is_slow(request, &asked) ? &slow : &view;
    return cl_router_dispatch(request);
}

#define STATUS_OF(constant, name, status, meaning) status,

/* The viewer ignores the status, and shows the text of {"Err": text}. */
static int write_refusal(cl_request *request)
{
    static const unsigned statuses[] = {CL_ERROR_CODES(STATUS_OF)};
    cl_error told = request->error;
    cl_packer packer = {.packed = &request->body};
    cl_buffer_free(&request->body);
    cl_hide_folders(told.message);
    request->status = statuses[told.code];
    cl_wire_text(cl_wire_variant(&packer.plain, "Err"), told.message);
    int status = cl_packer_end(&packer, &request->error);
    cl_packer_free(&packer);
    return status;
}

static int check_method(cl_request *request)
{
    if (strcmp(request->method, "GET") == 0 || strcmp(request->method, "HEAD") == 0)
        return 0;
    (void)snprintf(request->allowed, sizeof request->allowed, "GET, HEAD, OPTIONS");
    return cl_refuse(request, CL_METHOD_NOT_ALLOWED, "this address can only be read");
}

static int answer_person(cl_request *request)
{
    static const char *const advice[] = {
        "Give it to legion_prof attach, or to that viewer's web page as its url.",
        "For critline's viewer, take " FOLDER "/ off its end.",
        NULL,
    };
    cl_page_tell(request, "This address is for Legion's own viewer", advice);
    return 0;
}

/* The link stands for a route's {profile}, so the access log names the run, and no query can. */
static int open_link(cl_request *request, const char *secret)
{
    if (cl_share_open(request, secret))
        return -1;
    cl_capture *profile = &request->captures[request->capture_count++];
    *profile = (cl_capture){.name = "profile"};
    (void)snprintf(profile->text, sizeof profile->text, "%s", request->entry->id);
    return 0;
}

static int answer_link(cl_request *request, const char *secret)
{
    request->status = MHD_HTTP_OK; /* so that it is neither kept nor packed again */
    request->content_type = "application/octet-stream";
    /* A preflight passes for a dead link too, so that the viewer gets to read the refusal. */
    if (strcmp(request->method, "OPTIONS") == 0)
        return 0;
    if (cl_wire_check(&request->error))
        return -1;
    bool is_refused = check_method(request) || open_link(request, secret);
    if (strlen(request->path) <= strlen(FOLDER "/"))
        return is_refused ? -1 : answer_person(request);
    return is_refused || take_turn_and_write(request) ? write_refusal(request) : 0;
}

static const char *secret_in(const cl_request *request)
{
    return request->path + strlen("/" CL_LINK_FOLDER);
}

/* The work goes by the rest of the path, since other readers can list the slow requests. */
static int answer(cl_request *request)
{
    const char *whole_path = request->path;
    const char *given = secret_in(request);
    size_t length = strcspn(given, "/");
    char secret[CL_SECRET_LENGTH + 1] = "";
    if (length == CL_SECRET_LENGTH)
        memcpy(secret, given, length);
    request->path = given + length;
    int status = answer_link(request, secret);
    request->path = whole_path;
    return status;
}

bool cl_attach_claim(cl_request *request)
{
    static const cl_route route = {"GET", "", .handle = answer};
    const char *rest = cl_share_is_link(request) ? strchr(secret_in(request), '/') : NULL;
    if (!rest || !cl_scan_text(&rest, FOLDER) || (*rest && *rest != '/'))
        return false;
    request->route = &route;
    request->is_for_any_page = true;
    return true;
}
