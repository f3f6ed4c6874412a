#include "server/http/request.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/api/routes.h"

enum { LARGE_BODY = 8 << 20, MOST_HELD = 1 << 30 };

/* The owner's are counted apart, so that no guest can use up the room for them. */
static atomic_size_t *held_for(const cl_request *request)
{
    static atomic_size_t held[2];
    return &held[request->role == CL_ROLE_OWNER];
}

static int refuse_large(cl_request *request)
{
    return cl_refuse(request, CL_BUSY, "too many large downloads are under way: try again later");
}

int cl_request_expect_large(cl_request *request)
{
    request->has_room = *held_for(request) < MOST_HELD;
    return request->has_room ? 0 : refuse_large(request);
}

int cl_request_hold_body(cl_request *request)
{
    size_t size = request->body.size;
    if (size < LARGE_BODY || request->held_size)
        return 0;
    if (!request->has_room && cl_request_expect_large(request))
        return -1;
    request->held_size = size;
    *held_for(request) += size;
    return 0;
}

int cl_request_send_file(cl_request *request, const char *path)
{
    struct stat status = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0 && fstat(fd, &status) == 0)
        request->file = MHD_create_response_from_fd64((uint64_t)status.st_size, fd);
    if (request->file) {
        request->file_size = (size_t)status.st_size;
        return 0;
    }
    cl_error_set_errno(&request->error, "%s: cannot read", path);
    if (fd >= 0)
        close(fd);
    return -1;
}

void cl_request_free(cl_request *request)
{
    *held_for(request) -= request->held_size;
    if (request->file)
        MHD_destroy_response(request->file);
    cl_entry_release(request->entry);
    cl_vec_free(&request->fields);
    cl_buffer_free(&request->client_cookies);
    cl_arguments_free(&request->arguments);
    cl_buffer_free(&request->shared);
    cl_buffer_free(&request->body);
    cl_buffer_free(&request->cookies);
}

const char *cl_request_role_name(const cl_request *request)
{
    static const char *const names[] = {
        [CL_ROLE_VISITOR] = "visitor", [CL_ROLE_GUEST] = "guest", [CL_ROLE_OWNER] = "owner"};
    return names[request->role];
}

bool cl_request_hides_paths(const cl_request *request)
{
    if (request->role == CL_ROLE_VISITOR)
        return request->holds_link || !request->reading_is_open;
    return request->role == CL_ROLE_GUEST;
}

const char *cl_request_entry_name(const cl_request *request, const cl_entry *entry)
{
    bool is_hidden = entry->name[0] == '/' && cl_request_hides_paths(request);
    return is_hidden ? strrchr(entry->name, '/') + 1 : entry->name;
}

const cl_request_field *cl_request_next(const cl_request *request, enum MHD_ValueKind kind,
                                        size_t *place)
{
    while (*place < request->fields.count) {
        const cl_request_field *field = &request->fields.items[(*place)++];
        if (field->kind == kind)
            return field;
    }
    return NULL;
}

static const char *find_field(const cl_request *request, enum MHD_ValueKind kind, const char *name)
{
    const cl_request_field *field;
    for (size_t place = 0; (field = cl_request_next(request, kind, &place));) {
        if (strcasecmp(field->name, name) == 0)
            return field->value;
    }
    return NULL;
}

const char *cl_request_header(const cl_request *request, const char *name)
{
    return find_field(request, MHD_HEADER_KIND, name);
}

const char *cl_request_bearer(const cl_request *request)
{
    static const char scheme[] = "Bearer ";
    const char *header = cl_request_header(request, MHD_HTTP_HEADER_AUTHORIZATION);
    return header && strncasecmp(header, scheme, strlen(scheme)) == 0 ? header + strlen(scheme)
                                                                      : NULL;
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
    return text ? text : find_field(request, MHD_GET_ARGUMENT_KIND, name);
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

/* With `takes_values` false, it only checks the names. */
static int read_query(cl_request *request, bool takes_values)
{
    const cl_route *route = request->route;
    const cl_request_field *field;
    for (size_t place = 0; (field = cl_request_next(request, MHD_GET_ARGUMENT_KIND, &place));) {
        const cl_option *option = cl_route_option(route->options, &route->paging, field->name);
        if (!option || find_capture(request, field->name))
            return refuse_parameter(request, field->name);
        if (takes_values &&
            cl_arguments_add(&request->arguments, option, field->value, &request->error))
            return -1;
    }
    return 0;
}

int cl_request_read_arguments(cl_request *request)
{
    /* A misspelt name is the likelier mistake, so it is reported before any bad value. */
    if (read_query(request, false) || read_query(request, true))
        return -1;
    for (const cl_option *const *option = request->route->options; option && *option; option++) {
        const char *captured = (*option)->key ? find_capture(request, (*option)->key) : NULL;
        if (captured && cl_arguments_add(&request->arguments, *option, captured, &request->error))
            return -1;
        if ((*option)->required && !cl_option_given(&request->arguments, *option))
            return cl_refuse(request, CL_BAD_PARAMETER, "the parameter '%s' is missing",
                             (*option)->key);
    }
    return 0;
}

int cl_request_bookmark(cl_request *request, cl_bookmark *bookmark)
{
    return cl_bookmark_read(&request->route->paging, &request->arguments, bookmark,
                            &request->error);
}

int cl_request_require_library(cl_request *request)
{
    if (request->catalog->library)
        return 0;
    return cl_refuse(request, CL_NOT_FOUND, "this server was not started with --library");
}

static int refuse_absent(cl_request *request, const char *id)
{
    cl_run_id run;
    if (!cl_run_id_read(id, &run))
        return cl_refuse(request, CL_NOT_FOUND, "there is no profile '%.64s'", id);
    if (cl_catalog_has(request->catalog, run.content.text))
        return cl_refuse(request, CL_PROFILE_CHANGED,
                         "the run has been imported again, and its ids may differ: load it again");
    return cl_refuse(request, CL_NOT_FOUND, "this run is not on the server now");
}

/* A file may be overwritten some time before a library notices. Its kept copy then stands in. */
static const cl_profile *open_ready(cl_request *request, const char *id, cl_entry **entry)
{
    const cl_profile *profile = cl_entry_open(request->catalog, *entry, &request->error);
    cl_entry *kept = profile ? NULL : cl_catalog_find_kept(request->catalog, id);
    if (!kept)
        return profile;
    cl_entry_release(*entry);
    *entry = kept;
    request->error = (cl_error){0};
    return cl_entry_open(request->catalog, kept, &request->error);
}

const cl_profile *cl_request_open_entry(cl_request *request, const char *id, cl_entry **entry)
{
    *entry = cl_catalog_find(request->catalog, id);
    cl_entry_state state = *entry ? (*entry)->state : CL_ENTRY_FAILED;
    if (state == CL_ENTRY_READY)
        return open_ready(request, id, entry);
    if (!*entry)
        (void)refuse_absent(request, id);
    else if (state == CL_ENTRY_IMPORTING)
        (void)cl_refuse(request, CL_NOT_READY, "%s is still being imported", (*entry)->name);
    else if ((*entry)->failure.code == CL_PROFILE_CHANGED)
        request->error = (*entry)->failure;
    else
        (void)cl_refuse(request, CL_NOT_READY, "%s", (*entry)->failure.message);
    return NULL;
}
