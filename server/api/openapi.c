/* The OpenAPI document. Paths, methods, parameters and access come from routes.c, and the words and
 * shapes from static/api/routes.json, whose notation docs/api.md explains. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "analysis/passes/passes.h"
#include "server/api/routes.h"
#include "server/assets.h"
#include "server/http/json.h"

static json_t *schema_of_name(const char *name)
{
    int size = (int)strcspn(name, "?");
    json_t *schema;
    if (isupper((unsigned char)*name))
        schema = json_pack("{s:s+#}", "$ref", "#/components/schemas/", name, size);
    else if (strcmp(name, "any") == 0)
        schema = json_object();
    else
        schema = json_pack("{s:s#}", "type", name, size);
    return name[size] ? json_pack("{s:[o, {s:s}]}", "anyOf", schema, "type", "null") : schema;
}

/* NOLINTBEGIN(misc-no-recursion): the shapes are compiled in, and shallow. */
static json_t *schema_of(json_t *shape);

static int add_members(json_t *schema, const char *names, json_t *shape)
{
    if (strcmp(names, "...") == 0)
        return json_object_set_new(schema, "allOf", json_pack("[o]", schema_of(shape)));
    char name[CL_RESULT_NAME_SIZE];
    while (cl_next_name(&names, name)) {
        char *mark = strchr(name, '?');
        if (mark)
            *mark = '\0';
        else if (json_array_append_new(json_object_get(schema, "required"), json_string(name)))
            return -1;
        if (json_object_set_new(json_object_get(schema, "properties"), name, schema_of(shape)))
            return -1;
    }
    return 0;
}

static json_t *schema_of(json_t *shape)
{
    if (json_is_string(shape))
        return schema_of_name(json_string_value(shape));
    if (json_is_array(shape))
        return json_pack("{s:s, s:o}", "type", "array", "items",
                         schema_of(json_array_get(shape, 0)));
    json_t *schema = json_pack("{s:s, s:{}, s:[]}", "type", "object", "properties", "required");
    const char *names;
    json_t *member;
    json_object_foreach(shape, names, member)
    {
        if (add_members(schema, names, member)) {
            json_decref(schema);
            return NULL;
        }
    }
    return schema;
}
/* NOLINTEND(misc-no-recursion) */

/* What is being described. */
typedef struct {
    const cl_route *route;
    const json_t *words;      /* the route's own, or NULL */
    const json_t *parameters; /* the meanings that routes share */
} subject;

/* A meaning is written "TYPE: words". */
static json_t *describe_parameter(const subject *about, char *name, bool in_path)
{
    char *repeats = strstr(name, "...");
    if (repeats)
        *repeats = '\0';
    const json_t *own = json_object_get(json_object_get(about->words, "parameters"), name);
    const char *meaning = json_string_value(own ? own : json_object_get(about->parameters, name));
    if (!meaning)
        meaning = "string";
    int type_size = (int)strcspn(meaning, "!:");
    const char *words = meaning + type_size + strspn(meaning + type_size, "!: ");
    json_t *schema = json_pack("{s:s#}", "type", meaning, type_size);
    if (repeats)
        schema = json_pack("{s:s, s:o}", "type", "array", "items", schema);
    return json_pack("{s:s, s:s, s:b, s:s, s:o}", "name", name, "in", in_path ? "path" : "query",
                     "required", in_path || meaning[type_size] == '!', "description", words,
                     "schema", schema);
}

static json_t *describe_parameters(const subject *about)
{
    json_t *list = json_array();
    char name[CL_RESULT_NAME_SIZE];
    int status = 0;
    for (const char *at = strchr(about->route->path, '{'); at; at = strchr(at + 1, '{')) {
        (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(at + 1, "}"), at + 1);
        status |= json_array_append_new(list, describe_parameter(about, name, true));
    }
    for (const char *names = about->route->query; cl_next_name(&names, name);)
        status |= json_array_append_new(list, describe_parameter(about, name, false));
    if (!status)
        return list;
    json_decref(list);
    return NULL;
}

/* JSON of a shape, bytes of another media type, or either. Both may be NULL. */
static json_t *describe_content(json_t *shape, const json_t *media)
{
    const cl_json_member other[] = {{json_string_value(media), media ? json_object() : NULL}, {0}};
    json_t *content = shape ? json_pack("{s:{s:o}}", "application/json", "schema", schema_of(shape))
                            : json_object();
    return cl_json_extend(content, other);
}

static json_t *describe_responses(const json_t *words)
{
    const char *status = json_string_value(json_object_get(words, "status"));
    json_t *content =
        describe_content(json_object_get(words, "gives"), json_object_get(words, "gives_media"));
    return json_pack("{s:{s:s, s:o}, s:{s:s, s:{s:{s:o}}}}", status ? status : "200", "description",
                     "Success", "content", content, "default", "description", "A refusal or fault",
                     "content", "application/json", "schema", schema_of_name("Error"));
}

static json_t *describe_operation(const subject *about)
{
    const cl_route *route = about->route;
    const json_t *words = about->words;
    bool is_open = (strcmp(route->method, "GET") == 0 || route->only_reads) && !route->owner_only;
    json_t *operation =
        json_pack("{s:O*, s:O*, s:o, s:o, s:o}", "operationId", json_object_get(words, "id"),
                  "summary", json_object_get(words, "summary"), "parameters",
                  describe_parameters(about), "responses", describe_responses(words), "security",
                  json_pack(is_open ? "[{s:[]}, {}]" : "[{s:[]}]", "token"));
    json_t *shape = json_object_get(words, "takes");
    const json_t *media = json_object_get(words, "takes_media");
    if (!shape && !media)
        return operation;
    json_t *body =
        json_pack("{s:b, s:o}", "required", 1, "content", describe_content(shape, media));
    return cl_json_extend(operation, (cl_json_member[]){{"requestBody", body}, {0}});
}

static int add_route(json_t *paths, const cl_route *route, const json_t *source)
{
    char key[256];
    (void)snprintf(key, sizeof key, "%s %s", route->method, route->path);
    subject about = {route, json_object_get(json_object_get(source, "routes"), key),
                     json_object_get(source, "parameters")};
    char method[16] = "";
    for (size_t i = 0; route->method[i] && i + 1 < sizeof method; i++)
        method[i] = (char)tolower((unsigned char)route->method[i]);
    if (!json_object_get(paths, route->path) &&
        json_object_set_new(paths, route->path, json_object()))
        return -1;
    return json_object_set_new(json_object_get(paths, route->path), method,
                               describe_operation(&about));
}

static json_t *describe_api(const json_t *source)
{
    json_t *paths = json_object();
    json_t *schemas = json_object();
    int status = 0;
    for (const cl_route *route = cl_routes; route->path; route++)
        status |= add_route(paths, route, source);
    const char *name;
    json_t *shape;
    json_object_foreach(json_object_get(source, "shapes"), name, shape)
    {
        status |= json_object_set_new(schemas, name, schema_of(shape));
    }
    /* The server's address is relative to this document, so it holds behind a proxy too. */
    json_t *document =
        json_pack("{s:s, s:{s:s, s:s}, s:[{s:s}], s:o, s:{s:o, s:{s:{s:s, s:s}}}}", "openapi",
                  "3.1.0", "info", "title", "critline", "version", PACKAGE_VERSION, "servers",
                  "url", "../v1", "paths", paths, "components", "schemas", schemas,
                  "securitySchemes", "token", "type", "http", "scheme", "bearer");
    if (!status)
        return document;
    json_decref(document);
    return NULL;
}

int cl_get_openapi(cl_request *request)
{
    json_t *source = NULL;
    for (size_t i = 0; i < cl_asset_count && !source; i++) {
        if (strcmp(cl_assets[i].path, "api/routes.json") == 0)
            source = json_loads((const char *)cl_assets[i].bytes, JSON_REJECT_DUPLICATES, NULL);
    }
    if (!source)
        return cl_fail(&request->error, "cannot read the built-in api/routes.json");
    int status = cl_json_answer(request, describe_api(source));
    json_decref(source);
    return status;
}
