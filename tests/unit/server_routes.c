/* Access, routing and paging, with requests that never pass through a socket. */
#include <criterion/criterion.h>
#include <stdio.h>

#include "questions/questions.h"
#include "server/access/access.h"
#include "server/access/origin.h"
#include "server/api/router.h"
#include "server/api/routes.h"
#include "server/api/shape.h"
#include "server/http/cookies.h"
#include "server/http/workload.h"
#include "server/store/store.h"
#include "tests/unit/lane_model.h"
#include "tests/unit/scratch.h"

#define RUN_ID "0123456789abcdef"
#define RUN "/api/v1/profiles/" RUN_ID
#define HEADER(name, value) ((cl_request_field){MHD_HEADER_KIND, name, value})
#define COOKIE(name, value) HEADER("Cookie", name "=" value)
#define QUERY(name, value) ((cl_request_field){MHD_GET_ARGUMENT_KIND, name, value})
#define OWNER HEADER("authorization", "bearer secret")

/* Gives the request's error code, or OK with the answer in `answer`. */
#define ask(method, path, body, ...) \
    send_request(method, path, body, (cl_request_field[]){__VA_ARGS__, {0}})
#define get(path, ...) ask("GET", path, NULL, __VA_ARGS__)

enum { OK = -1 };

static cl_catalog catalog;
static cl_access guard;
static cl_workload *workload;
static cl_store *store;
static json_t *answer;

static void start(void)
{
    lane_model model;
    cl_summaries summaries = {0};
    cl_profile *profile = NULL;
    model_make(&model, 3, 8);
    assert_ok(
        cl_profile_open(model_write(&model, &summaries), CL_CLOCK_ALIGNED, &profile, &test_error));
    model_free(&model);
    cl_summaries_free(&summaries);
    cl_entry *entry = cl_catalog_add(&catalog, RUN_ID, "a run", NULL);
    cl_entry_identify(entry, profile, profile->content_id);
    assert_ok(cl_entry_set_ready(entry, profile, &test_error));
    cr_assert_not_null(cl_catalog_add(&catalog, "late", "still importing", NULL));
    assert_ok(cl_access_init(&guard, "127.0.0.1", true, "secret", &test_error));
    assert_ok(cl_workload_create(&workload, &test_error));
    assert_ok(cl_store_open(scratch_path("daemon.db"), &store, &test_error));
}

static void stop(void)
{
    json_decref(answer);
    cl_store_close(store);
    cl_workload_free(workload);
    cl_catalog_free(&catalog);
    scratch_remove();
}

TestSuite(routes, .init = start, .fini = stop);

static int send_request(const char *method, const char *path, const char *body,
                        const cl_request_field *fields)
{
    cl_request request = {.socket = -1,
                          .method = method,
                          .path = path,
                          .catalog = &catalog,
                          .workload = workload,
                          .store = store};
    for (; fields->name; fields++)
        cr_assert_eq(cl_vec_push(&request.fields, *fields), 0);
    cl_buffer_add_text(&request.input, body ? body : "");
    bool failed = cl_cookies_read(&request) || cl_origin_check(NULL, &request) ||
                  cl_access_check(&guard, &request) || cl_router_prepare(&request) ||
                  cl_router_dispatch(&request);
    json_decref(answer);
    answer = failed ? NULL : json_loads(cl_buffer_text(&request.body), 0, NULL);
    test_error = request.error;
    cl_buffer_free(&request.input);
    cl_request_free(&request);
    return failed ? (int)test_error.code : OK;
}

static const char *text_of(const char *key)
{
    return json_string_value(json_object_get(answer, key));
}

Test(routes, the_token_comes_as_a_bearer_or_a_cookie)
{
    cr_assert_eq(get(RUN, OWNER), OK);
    cr_assert_str_eq(text_of("name"), "a run");
    cr_assert_eq(get(RUN, COOKIE("other", "1"), COOKIE("critline_token_80", "secret")), OK);
    cr_assert_eq(get(RUN, HEADER("Host", "localhost")), CL_UNAUTHORIZED);
    cr_assert_eq(get(RUN, HEADER("Authorization", "Bearer secretsecret")), CL_UNAUTHORIZED);
    cr_assert_eq(get(RUN, HEADER("Authorization", "Bearer secre")), CL_UNAUTHORIZED);
    cr_assert_eq(get(RUN, COOKIE("other", "secret")), CL_UNAUTHORIZED);
}

Test(routes, the_cookies_of_other_applications_hide_none_of_ours)
{
    static const char *const others[] = {
        "g_state={\"i_l\":0}", "a=b c, d\\e", "a=\"unclosed", "no_value", "=no name", "",
        "\xc3\xa9=\xff",
    };
    for (size_t i = 0; i < CL_COUNT(others); i++) {
        char header[128];
        (void)snprintf(header, sizeof header, "%s; critline_token_80=secret;%s", others[i],
                       others[i]);
        cr_assert_eq(get(RUN, HEADER("cookie", header)), OK, "%s", header);
    }
    cr_assert_eq(get(RUN, HEADER("Cookie", "a=1;critline_token_80 = \"secret\" ")), OK);
    cr_assert_eq(get(RUN, HEADER("Cookie", "a=critline_token_80=secret")), CL_UNAUTHORIZED);
    cr_assert_eq(get(RUN, HEADER("Cookie", "critline_token_80=\"")), CL_UNAUTHORIZED);
}

Test(routes, open_reading_is_for_loopback_names_and_changes_nothing)
{
    assert_ok(cl_access_init(&guard, "127.0.0.1", true, NULL, &test_error));
    cr_assert_eq(get(RUN, HEADER("Host", "localhost:9000")), OK);
    cr_assert_eq(get(RUN, HEADER("Host", "[::1]:9000")), OK);
    cr_assert_eq(get(RUN, HEADER("Host", "localhost.example")), CL_FORBIDDEN_HOST);
    cr_assert_eq(get(RUN, HEADER("X-Forwarded-For", "10.0.0.1")), CL_UNAUTHORIZED);
    cr_assert_eq(get(RUN "/shares", HEADER("Host", "localhost")), CL_UNAUTHORIZED);
    cr_assert_eq(ask("POST", RUN "/views", "{}", HEADER("Host", "localhost")), CL_UNAUTHORIZED);
}

Test(routes, another_page_is_kept_out_even_with_the_token)
{
    cr_assert_eq(get(RUN, OWNER, HEADER("Sec-Fetch-Site", "same-origin")), OK);
    cr_assert_eq(get(RUN, OWNER, HEADER("Sec-Fetch-Site", "same-site")), CL_FORBIDDEN);
    cr_assert_eq(get(RUN, OWNER, HEADER("Host", "a:1"), HEADER("Origin", "http://a:1")), OK);
    cr_assert_eq(get(RUN, OWNER, HEADER("Host", "a:1"), HEADER("Origin", "http://a:2")),
                 CL_FORBIDDEN);
}

Test(routes, a_link_reads_its_own_profile_until_it_is_revoked)
{
    cr_assert_eq(ask("POST", RUN "/shares", "{}", OWNER), OK);
    char bearer[64];
    (void)snprintf(bearer, sizeof bearer, "Bearer %s", text_of("link") + strlen("s/"));
    cl_request_field guest = HEADER("Authorization", bearer);
    cr_assert_eq(get(RUN "/tracks", guest), OK);
    cr_assert_eq(get("/api/v1/profiles", guest), OK);
    cr_assert_eq(json_array_size(json_object_get(answer, "profiles")), 1);
    cr_assert_eq(get("/api/v1/profiles/late", guest), CL_FORBIDDEN);
    cr_assert_eq(get(RUN "/diff", guest, QUERY("to", "late")), CL_FORBIDDEN);
    cr_assert_eq(get(RUN "/models", guest, QUERY("run", "2=late")), CL_FORBIDDEN);
    cr_assert_eq(ask("DELETE", RUN "/shares/1", NULL, guest), CL_FORBIDDEN);
    cr_assert_eq(ask("DELETE", RUN "/shares/1", NULL, OWNER), OK);
    cr_assert_eq(get(RUN "/tracks", guest), CL_UNAUTHORIZED);
}

Test(routes, each_mistake_has_its_code)
{
    cr_assert_eq(get(RUN "/nothing", OWNER), CL_NOT_FOUND);
    cr_assert_eq(get("/api/v2/profiles", OWNER), CL_NOT_FOUND);
    cr_assert_eq(get("/api/v1/profiles/none", OWNER), CL_NOT_FOUND);
    cr_assert_eq(get("/api/v1/profiles/late", OWNER), CL_NOT_READY);
    cr_assert_eq(ask("PUT", RUN, NULL, OWNER), CL_METHOD_NOT_ALLOWED);
    cr_assert_eq(get(RUN "/intervals/999999", OWNER), CL_NOT_FOUND);
    cr_assert_eq(get(RUN "/statistics", OWNER, QUERY("nodes", "777")), CL_NOT_FOUND);
    cr_assert_eq(get(RUN "/names", OWNER, QUERY("node", "0"), QUERY("v", "0")), CL_PROFILE_CHANGED);
}

Test(routes, a_bad_parameter_is_named)
{
    static const struct {
        const char *path;
        const char *key;
        const char *value;
        const char *message;
    } cases[] = {
        {RUN "/intervals/x", "limit", "1", "interval takes a whole number"},
        {RUN "/intervals/1", "interval", "1", "unknown parameter 'interval' (this route takes:"},
        {RUN "/segments", "limit", "1", "'track' is missing"},
        {RUN "/critical-path", "scope", "all", "scope takes one of application|full, not 'all'"},
        {RUN "/critical-path", "start_ns", "1s", "start_ns takes a whole number"},
        {RUN "/critical-path", "end", NULL, "end needs a value"},
        {RUN "/critical-path", "limit", "100001", "limit can be 100000 at most"},
        {RUN "/critical-path", "limit", "0", "limit must be 1 at least"},
        {RUN "/intervals/1/segments", "limit", "0", "limit must be 1 at least"},
        {RUN "/notes", "limit", "0", "limit must be 1 at least"},
        {"/api/v1/profiles", "limit", "0", "limit must be 1 at least"},
        {RUN "/tracks", "cursor", "-1", "cursor must be"},
        {RUN "/notes", "cursor", "-1", "cursor must be"},
        {RUN "/search", "cursor", "-1", "cursor must be"},
        {RUN "/search", "cursor", "0", "cursor must be"},
        {RUN "/critical-path", "top", "1", "unknown parameter 'top'"},
        {RUN "/statistics", "cursor", "-1", "cursor must be"},
        {RUN "/statistics", "nodes", "0,", "nodes takes numbers"},
        {RUN "/selection", "call-graph", "a", "unknown parameter"},
    };
    for (size_t i = 0; i < CL_COUNT(cases); i++) {
        cr_assert_neq(get(cases[i].path, OWNER, QUERY(cases[i].key, cases[i].value)), OK);
        cr_assert(strstr(test_error.message, cases[i].message), "%s", test_error.message);
    }
    cr_assert_eq(ask("POST", RUN "/query", "{\"sql\": \"SELECT 1\"}", OWNER, QUERY("limit", "0")),
                 CL_BAD_PARAMETER);
    cr_assert_neq(get(RUN "/tracks", OWNER, QUERY("limit", "1"), QUERY("limit", "1")), OK);
    cr_assert_str_eq(test_error.message, "limit is given more than once");
}

Test(routes, a_cursor_outlasts_a_change_to_the_list)
{
    for (int i = 0; i < 3; i++) {
        char body[64];
        (void)snprintf(body, sizeof body, "{\"name\": \"view %d\", \"view\": \"v=1\"}", i);
        cr_assert_eq(ask("POST", RUN "/views", body, OWNER), OK);
    }
    cr_assert_eq(get(RUN "/views", OWNER, QUERY("limit", "2")), OK);
    char cursor[32];
    (void)snprintf(cursor, sizeof cursor, "%s", text_of("next"));
    cr_assert_eq(ask("DELETE", RUN "/views/1", NULL, OWNER), OK);
    cr_assert_eq(get(RUN "/views", OWNER, QUERY("cursor", cursor)), OK);
    const json_t *views = json_object_get(answer, "views");
    cr_assert_eq(json_array_size(views), 1);
    cr_assert_str_eq(json_string_value(json_object_get(json_array_get(views, 0), "name")),
                     "view 2");
    cr_assert(json_is_null(json_object_get(answer, "next")));
}

Test(definitions, every_question_is_complete)
{
    for (size_t i = 0; i < CL_QUESTION_COUNT; i++) {
        const cl_question *question = cl_questions[i];
        const char *name = question->summary;
        cr_assert(name && (question->command || question->path), "question %zu", i);
        cr_assert(question->answer || question->write, "%s", name);
        if (question->command)
            cr_assert(question->description && question->examples &&
                          (question->print || !question->answer),
                      "%s", name);
        if (question->path)
            cr_assert(question->operation && question->cost && (question->gives || question->media),
                      "%s", name);
    }
}

Test(definitions, a_shape_becomes_a_schema)
{
    json_t *named = json_object();
    json_t *schema = cl_shape_schema("{...Row {id: integer}, a b?: [Row]?}", named);
    json_t *expected =
        json_loads("{\"type\": \"object\", \"required\": [\"a\"],"
                   " \"allOf\": [{\"$ref\": \"#/components/schemas/Row\"}], \"properties\": {}}",
                   0, NULL);
    json_t *list = json_loads(
        "{\"anyOf\": [{\"type\": \"array\", \"items\": {\"$ref\": \"#/components/schemas/Row\"}},"
        " {\"type\": \"null\"}]}",
        0, NULL);
    json_object_set(json_object_get(expected, "properties"), "a", list);
    json_object_set_new(json_object_get(expected, "properties"), "b", list);
    cr_assert(json_equal(schema, expected));
    cr_assert_not_null(json_object_get(named, "Row"));

    static const char *const malformed[] = {
        "", "{a}", "{a: string", "[string", "{a, b: any}", "any any", "Row {id: any}"};
    for (size_t i = 0; i < CL_COUNT(malformed); i++)
        cr_assert_null(cl_shape_schema(malformed[i], named), "%s", malformed[i]);
    json_decref(schema);
    json_decref(expected);
    json_decref(named);
}

Test(routes, slow_readers_use_up_only_their_own_room)
{
    cl_request first = {.role = CL_ROLE_GUEST, .body.size = 1 << 30};
    cl_request begun = {.role = CL_ROLE_GUEST, .body.size = 8 << 20};
    cl_request late = begun;
    cl_request owner = {.role = CL_ROLE_OWNER, .body.size = 8 << 20};
    cr_assert_eq(cl_request_expect_large(&begun), 0);
    cr_assert_eq(cl_request_hold_body(&first), 0);
    cr_assert_eq(cl_request_hold_body(&begun), 0, "work that was let in is not thrown away");
    cr_assert_eq(cl_request_hold_body(&owner), 0);
    cr_assert_eq(cl_request_expect_large(&late), -1);
    cr_assert_eq(cl_request_hold_body(&late), -1);
    cr_assert_eq(late.error.code, CL_BUSY);
    cl_request_free(&first);
    cr_assert_eq(cl_request_hold_body(&late), 0);
}
