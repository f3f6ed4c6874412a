#include "server/http/request.h"

#include <stdio.h>
#include <string.h>

#include "server/api/routes.h"

const char *cl_request_header(const cl_request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

static const char *find_capture(const cl_request *request, const char *name)
{
    for (size_t i = 0; i < request->capture_count; i++) {
        if (strcmp(request->captures[i].name, name) == 0)
            return request->captures[i].text;
    }
    return NULL;
}

const char *cl_request_text(const cl_request *request, const char *name)
{
    const char *text = find_capture(request, name);
    return text ? text
                : MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

static int refuse_parameter(cl_request *request, const char *name)
{
    const cl_route *route = request->route;
    cl_buffer known = {0};
    for (const cl_option *const *option = route->options; option && *option; option++) {
        if ((*option)->key && !find_capture(request, (*option)->key))
            cl_buffer_printf(&known, " %s", (*option)->key);
    }
    cl_buffer_add_text(&known, route->paging.most ? " limit cursor" : "");
    const char *text = cl_buffer_text(&known);
    (void)cl_refuse(request, CL_BAD_PARAMETER, "unknown parameter '%.64s' (this route takes:%s)",
                    name, text && *text ? text : " none");
    cl_buffer_free(&known);
    return -1;
}

typedef struct {
    cl_request *request;
    bool takes_values; /* false while only the names are checked */
    int status;
} query_reader;

static int read_parameter(const query_reader *query, const char *name, const char *value,
                          size_t value_size)
{
    cl_request *request = query->request;
    const cl_option *option =
        cl_route_option(request->route->options, &request->route->paging, name);
    if (!option || find_capture(request, name))
        return refuse_parameter(request, name);
    if (!value || strlen(value) != value_size)
        return cl_refuse(request, CL_BAD_PARAMETER, "%s needs a value, in text", name);
    return query->takes_values
               ? cl_arguments_add(&request->arguments, option, value, &request->error)
               : 0;
}

static enum MHD_Result visit_parameter(void *context, enum MHD_ValueKind kind, const char *name,
                                       size_t name_size, const char *value, size_t value_size)
{
    (void)kind;
    query_reader *query = context;
    if (name_size > 0)
        query->status = read_parameter(query, name, value, value_size);
    return query->status ? MHD_NO : MHD_YES;
}

int cl_request_read_arguments(cl_request *request)
{
    /* A misspelt name is the likelier mistake, so it is reported before any bad value. */
    query_reader query = {.request = request};
    for (int round = 0; round < 2 && !query.status; round++) {
        query.takes_values = round == 1;
        MHD_get_connection_values_n(request->connection, MHD_GET_ARGUMENT_KIND, visit_parameter,
                                    &query);
    }
    const cl_option *const *option = request->route->options;
    for (; option && *option && !query.status; option++) {
        const char *captured = (*option)->key ? find_capture(request, (*option)->key) : NULL;
        if (captured)
            query.status =
                cl_arguments_add(&request->arguments, *option, captured, &request->error);
        else if ((*option)->required && !cl_option_given(&request->arguments, *option))
            return cl_refuse(request, CL_BAD_PARAMETER, "the parameter '%s' is missing",
                             (*option)->key);
    }
    return query.status;
}

int cl_request_bookmark(cl_request *request, cl_bookmark *bookmark)
{
    return cl_bookmark_read(&request->route->paging, &request->arguments, bookmark,
                            &request->error);
}

int cl_request_open_entry(cl_request *request, const char *id, cl_entry **entry)
{
    *entry = cl_catalog_find(request->catalog, id);
    if (!*entry)
        return cl_refuse(request, CL_NOT_FOUND, "there is no profile '%.64s'", id);
    cl_entry_state state = (*entry)->state;
    if (state == CL_ENTRY_FAILED)
        return cl_refuse(request, CL_NOT_READY, "%s", (*entry)->failure.message);
    if (state == CL_ENTRY_IMPORTING)
        return cl_refuse(request, CL_NOT_READY, "%s is still being imported", (*entry)->name);
    if (cl_entry_open(request->catalog, *entry, &request->error)) {
        request->error.code = CL_NOT_READY;
        return -1;
    }
    return 0;
}
