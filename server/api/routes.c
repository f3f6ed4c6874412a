/* The table of routes, and a question as a route. */
#include "server/api/routes.h"

#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "questions/questions.h"
#include "server/http/json.h"
#include "server/sharing/shares.h"

enum { MOST_OWN_ROUTES = 32 };

/* The request holds a reader of its own profile, which may be this one, so none is borrowed. */
static int open_run(const cl_ask *ask, const char *id, cl_run_visitor *visit, void *context,
                    cl_error *error)
{
    cl_request *request = ask->host;
    assert(error == &request->error);
    cl_entry *entry = NULL;
    cl_reader *reader = NULL;
    const cl_profile *profile = cl_open_if_allowed(request, id, &entry);
    bool failed = !profile;
    if (!failed) {
        failed =
            cl_reader_open(profile, &reader, error) || visit(context, reader, ask->progress, error);
        failed |= cl_profile_check_unchanged(profile, error) != 0;
    }
    cl_reader_close(reader);
    cl_entry_release(entry);
    return failed ? -1 : 0;
}

static void prepare_ask(cl_request *request, cl_ask *ask)
{
    *ask = (cl_ask){
        .question = request->route->question,
        .arguments = &request->arguments,
        .id = cl_request_text(request, "profile"),
        .name = cl_shown_name(request, request->entry),
        .hides_paths = cl_request_hides_paths(request),
        .profile = request->profile,
        .reader = request->reader,
        .progress = request->progress,
        .open_run = open_run,
        .host = request,
    };
}

cl_cost cl_request_cost(cl_request *request)
{
    if (!request->route->question)
        return request->route->cost;
    cl_ask ask;
    prepare_ask(request, &ask);
    return cl_ask_cost(&ask);
}

/* The argument points into `*input`, which the caller frees. */
static int read_body(cl_request *request, json_t **input)
{
    const cl_question *question = request->route->question;
    const char *text = NULL;
    if (!(*input = cl_json_input(request)))
        return -1;
    if (json_unpack(*input, "{s:s!}", question->body_key, &text))
        return cl_refuse(request, CL_BAD_PARAMETER, "the body must be {\"%s\": \"...\"}",
                         question->body_key);
    return cl_arguments_add(&request->arguments, question->body_option, text, &request->error);
}

static int offer_code(cl_request *request, cl_ask *ask)
{
    if (!ask->question->shows_code || !request->source_root)
        return 0;
    int allowed = cl_may_see_code(request, ask->id);
    ask->source_root = allowed > 0 ? request->source_root : NULL;
    ask->code_is_withheld = !ask->source_root;
    return allowed < 0 ? -1 : 0;
}

static int answer_question(cl_request *request)
{
    cl_ask ask;
    json_t *input = NULL;
    prepare_ask(request, &ask);
    bool is_download = strncmp(cl_ask_media(&ask), "text/csv", strlen("text/csv")) == 0;
    bool failed = (is_download && cl_request_expect_large(request)) ||
                  (ask.question->body_key && read_body(request, &input)) ||
                  offer_code(request, &ask) || cl_ask_answer(&ask, &request->error) ||
                  cl_ask_write(&ask, &request->body, &request->error);
    request->content_type = cl_ask_media(&ask);
    cl_ask_free(&ask);
    json_decref(input);
    return failed ? -1 : 0;
}

static cl_route routes[CL_QUESTION_COUNT + MOST_OWN_ROUTES + 1];
static size_t route_count;

static void add_own(const cl_route *list)
{
    for (; list->path; list++) {
        assert(route_count + 1 < CL_COUNT(routes));
        routes[route_count++] = *list;
    }
}

static void add_question(size_t number)
{
    static char paths[CL_QUESTION_COUNT][128];
    static char bodies[CL_QUESTION_COUNT][64];
    const cl_question *question = cl_questions[number];
    (void)snprintf(paths[number], sizeof paths[number], CL_PROFILE_PATH "%s", question->path);
    if (question->body_key)
        (void)snprintf(bodies[number], sizeof bodies[number], "{%s: string}", question->body_key);
    routes[route_count++] = (cl_route){
        .method = question->body_key ? "POST" : "GET",
        .path = paths[number],
        .operation = question->operation,
        .summary = question->summary,
        .notes = question->notes,
        .options = question->options,
        .paging = question->paging,
        .cost = question->cost,
        .takes = question->body_key ? bodies[number] : NULL,
        .gives = question->gives,
        .media = cl_option_with_key(question->options, "format") ? "text/csv" : question->media,
        .handle = answer_question,
        .question = question,
    };
}

static void list_routes(void)
{
    add_own(cl_catalog_routes);
    for (size_t i = 0; i < CL_QUESTION_COUNT; i++) {
        if (cl_questions[i]->path)
            add_question(i);
    }
    add_own(cl_work_routes);
    add_own(cl_export_routes);
    add_own(cl_share_routes);
    add_own(cl_view_routes);
    add_own(cl_note_routes);
    add_own(cl_withheld_routes);
    add_own(cl_library_routes);
    add_own(cl_version_routes);
    add_own(cl_openapi_routes);
}

const cl_route *cl_routes(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_routes);
    return routes;
}

bool cl_route_is_open(const cl_route *route)
{
    return (route->question || strcmp(route->method, "GET") == 0) && !route->owner_only;
}
