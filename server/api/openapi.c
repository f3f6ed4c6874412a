/* The OpenAPI document, made from the table of routes. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "server/api/routes.h"
#include "server/api/shape.h"
#include "server/http/json.h"

static json_t *schema_of_option(const cl_option *option)
{
    bool is_integer = option->type == CL_OPTION_INTEGER || option->type == CL_OPTION_DURATION ||
                      option->type == CL_OPTION_INTERVAL;
    json_t *schema = json_pack("{s:s}", "type", is_integer ? "integer" : "string");
    if (option->type == CL_OPTION_CHOICE) {
        json_t *words = json_array();
        for (const char *at = option->value; *at; at += *at == '|') {
            words = cl_json_append(words, json_stringn(at, strcspn(at, "|")));
            at += strcspn(at, "|");
        }
        schema = cl_json_extend(schema, (cl_json_member[]){{"enum", words}, {0}});
    }
    return option->repeats ? json_pack("{s:s, s:o}", "type", "array", "items", schema) : schema;
}

static json_t *add_parameter(json_t *list, const cl_route *route, const cl_option *option)
{
    char capture[CL_CAPTURE_SIZE];
    (void)snprintf(capture, sizeof capture, "{%s}", option->key);
    bool in_path = strstr(route->path, capture) != NULL;
    return cl_json_append(list, json_pack("{s:s, s:s, s:b, s:s, s:o}", "name", option->key, "in",
                                          in_path ? "path" : "query", "required",
                                          in_path || option->required, "description", option->help,
                                          "schema", schema_of_option(option)));
}

static json_t *describe_parameters(const cl_route *route)
{
    static const cl_option profile = {.key = "profile", .help = "a profile's id"};
    json_t *list = json_array();
    if (strstr(route->path, CL_PROFILE_PATH))
        list = add_parameter(list, route, &profile);
    for (const cl_option *const *option = route->options; option && *option; option++) {
        if ((*option)->key)
            list = add_parameter(list, route, *option);
    }
    if (route->paging.most)
        list =
            add_parameter(add_parameter(list, route, &cl_limit_option), route, &cl_cursor_option);
    return list;
}

/* JSON of a shape, bytes of another media type, or either. Both may be NULL. */
static json_t *describe_content(const char *shape, const char *media, json_t *named)
{
    json_t *content =
        shape ? json_pack("{s:{s:o}}", "application/json", "schema", cl_shape_schema(shape, named))
              : json_object();
    return cl_json_extend(content, (cl_json_member[]){{media, media ? json_object() : NULL}, {0}});
}

/* The notes link to pages of the manual, which are not served. So "[SQL](sql.md)" becomes
 * "SQL (docs/sql.md)". */
static json_t *describe_notes(const char *notes)
{
    cl_buffer text = {0};
    for (const char *at = notes; *at;) {
        if (cl_scan_text(&at, "]("))
            cl_buffer_add_text(&text, " (docs/");
        else if (!cl_scan_text(&at, "["))
            cl_buffer_add(&text, at++, 1);
    }
    json_t *description = json_string(cl_buffer_text(&text));
    cl_buffer_free(&text);
    return description;
}

static json_t *describe_operation(const cl_route *route, json_t *named)
{
    json_t *responses = json_pack(
        "{s:{s:s, s:o}, s:{s:s, s:o}}", route->creates ? "201" : "200", "description", "Success",
        "content", describe_content(route->gives, route->media, named), "default", "description",
        "A refusal or fault", "content", describe_content("Error", NULL, named));
    json_t *security = json_pack(cl_route_is_open(route) ? "[{s:[]}, {}]" : "[{s:[]}]", "token");
    json_t *operation = json_pack(
        "{s:s, s:s, s:o*, s:o, s:o, s:o}", "operationId", route->operation, "summary",
        route->summary, "description", route->notes ? describe_notes(route->notes) : NULL,
        "parameters", describe_parameters(route), "responses", responses, "security", security);
    if (!route->takes)
        return operation;
    json_t *body = json_pack("{s:b, s:o}", "required", 1, "content",
                             describe_content(route->takes, NULL, named));
    return cl_json_extend(operation, (cl_json_member[]){{"requestBody", body}, {0}});
}

static int add_route(json_t *paths, const cl_route *route, json_t *named, cl_error *error)
{
    char method[16] = "";
    for (size_t i = 0; route->method[i] && i + 1 < sizeof method; i++)
        method[i] = (char)tolower((unsigned char)route->method[i]);
    if (!json_object_get(paths, route->path) &&
        json_object_set_new(paths, route->path, json_object()))
        return cl_fail_memory(error);
    if (json_object_set_new(json_object_get(paths, route->path), method,
                            describe_operation(route, named)))
        return cl_fail(error, "cannot describe %s %s", route->method, route->path);
    return 0;
}

static int get_document(cl_request *request)
{
    json_t *paths = json_object();
    json_t *named = json_object();
    json_decref(cl_shape_schema("Error {error: {code message: string}}", named));
    int status = 0;
    for (const cl_route *route = cl_routes(); route->path && !status; route++)
        status = add_route(paths, route, named, &request->error);

    /* The server's address is relative to this document, so it holds behind a proxy too. */
    json_t *document =
        json_pack("{s:s, s:{s:s, s:s}, s:[{s:s}], s:o, s:{s:o, s:{s:{s:s, s:s}}}}", "openapi",
                  "3.1.0", "info", "title", "critline", "version", PACKAGE_VERSION, "servers",
                  "url", "../v1", "paths", paths, "components", "schemas", named, "securitySchemes",
                  "token", "type", "http", "scheme", "bearer");
    return cl_json_answer(request, document) || status ? -1 : 0;
}

const cl_route cl_openapi_routes[] = {
    {
        .method = "GET",
        .path = "/openapi.json",
        .operation = "getOpenApi",
        .summary = "describe every route in OpenAPI 3.1",
        .gives = "{openapi: string, info paths components: object, servers: [object]}",
        .handle = get_document,
        .for_guests = true,
    },
    {0},
};
