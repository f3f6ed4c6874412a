#include "server/http/request.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/vec.h"

const char *cl_request_header(const cl_request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

const char *cl_request_text(const cl_request *request, const char *name)
{
    for (size_t i = 0; i < request->capture_count; i++) {
        if (strcmp(request->captures[i].name, name) == 0)
            return request->captures[i].text;
    }
    return MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

typedef struct {
    const char *name;
    const char **texts;
    size_t room;
    size_t count;
} text_list;

static enum MHD_Result gather_text(void *context, enum MHD_ValueKind kind, const char *name,
                                   const char *value)
{
    (void)kind;
    text_list *list = context;
    if (strcmp(name, list->name) != 0)
        return MHD_YES;
    if (list->count < list->room)
        list->texts[list->count] = value;
    list->count++;
    return MHD_YES;
}

size_t cl_request_texts(const cl_request *request, const char *name, const char **texts,
                        size_t room)
{
    text_list list = {name, texts, room, 0};
    MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, gather_text, &list);
    return list.count;
}

int cl_request_require(cl_request *request, const char *name)
{
    if (cl_request_text(request, name))
        return 0;
    return cl_refuse(request, CL_BAD_PARAMETER, "the parameter '%s' is missing", name);
}

bool cl_scan_integer(const char **at, int64_t *value)
{
    const char *digits = *at + (**at == '-');
    if (*digits < '0' || *digits > '9')
        return false;
    char *end = NULL;
    errno = 0;
    *value = strtoll(*at, &end, 10);
    *at = end;
    return errno == 0;
}

bool cl_scan_text(const char **at, const char *text)
{
    size_t length = strlen(text);
    if (strncmp(*at, text, length) != 0)
        return false;
    *at += length;
    return true;
}

int cl_request_integer(cl_request *request, const char *name, int64_t least, int64_t most,
                       int64_t *value)
{
    const char *text = cl_request_text(request, name);
    const char *at = text;
    if (!text || (cl_scan_integer(&at, value) && !*at && *value >= least && *value <= most))
        return 0;
    return cl_refuse(request, CL_BAD_PARAMETER,
                     "%s must be a whole number from %" PRId64 " to %" PRId64 ", not '%.64s'", name,
                     least, most, text);
}

int cl_request_window(cl_request *request, int64_t *start, int64_t *stop)
{
    *start = request->profile->start;
    *stop = request->profile->stop;
    if (cl_request_integer(request, "start_ns", INT64_MIN, INT64_MAX, start) ||
        cl_request_integer(request, "stop_ns", INT64_MIN, INT64_MAX, stop))
        return -1;
    if (!cl_request_text(request, "stop_ns"))
        *stop = CL_MAX(*start, *stop);
    else if (!cl_request_text(request, "start_ns"))
        *start = CL_MIN(*start, *stop);
    if (*stop < *start)
        return cl_refuse(request, CL_BAD_PARAMETER, "stop_ns is before start_ns");
    return 0;
}

int cl_request_region(cl_request *request, int64_t tracks[CL_MAX_SCOPE_TRACKS], cl_scope *region)
{
    *region = CL_WHOLE_RUN;
    if (cl_request_integer(request, "start_ns", INT64_MIN, INT64_MAX, &region->start) ||
        cl_request_integer(request, "stop_ns", INT64_MIN, INT64_MAX, &region->stop))
        return -1;
    if (region->stop < region->start)
        return cl_refuse(request, CL_BAD_PARAMETER, "stop_ns is before start_ns");
    const char *list = cl_request_text(request, "tracks");
    if (list && cl_scope_parse_tracks(request->reader, list, tracks, region, &request->error)) {
        request->error.code = CL_BAD_PARAMETER;
        return -1;
    }
    return 0;
}

int cl_request_node(cl_request *request, const cl_node **node)
{
    int64_t number = 0;
    if (cl_request_require(request, "node") ||
        cl_request_integer(request, "node", 0, INT64_MAX, &number))
        return -1;
    *node = cl_profile_node(request->profile, number);
    if (!*node)
        return cl_refuse(request, CL_NOT_FOUND, "there is no node %" PRId64, number);
    return 0;
}

typedef enum { NEVER, ONCE, REPEATEDLY } allowance;

static allowance allowance_of(const char *known, const char *name)
{
    while (*known) {
        size_t length = strcspn(known, " .");
        if (length == strlen(name) && memcmp(known, name, length) == 0)
            return known[length] == '.' ? REPEATEDLY : ONCE;
        known += length + strspn(known + length, " .");
    }
    return NEVER;
}

typedef struct {
    cl_request *request;
    const char *known;
    int result;
} query_check;

static int check_parameter(cl_request *request, const char *known, const char *name,
                           const char *value, size_t value_size)
{
    allowance allowed = allowance_of(known, name);
    if (allowed == NEVER)
        return cl_refuse(request, CL_BAD_PARAMETER,
                         "unknown parameter '%.64s' (this route takes: %s)", name,
                         *known ? known : "none");
    if (!value || strlen(value) != value_size)
        return cl_refuse(request, CL_BAD_PARAMETER, "%s needs a value, in text", name);
    /* A look-up finds the first of its name. */
    if (allowed == ONCE && value != cl_request_text(request, name))
        return cl_refuse(request, CL_BAD_PARAMETER, "%s is given more than once", name);
    return 0;
}

static enum MHD_Result visit_parameter(void *context, enum MHD_ValueKind kind, const char *name,
                                       size_t name_size, const char *value, size_t value_size)
{
    (void)kind;
    query_check *check = context;
    if (name_size > 0)
        check->result = check_parameter(check->request, check->known, name, value, value_size);
    return check->result ? MHD_NO : MHD_YES;
}

int cl_request_check_query(cl_request *request, const char *known)
{
    query_check check = {request, known, 0};
    MHD_get_connection_values_n(request->connection, MHD_GET_ARGUMENT_KIND, visit_parameter,
                                &check);
    return check.result;
}

int cl_request_open_entry(cl_request *request, cl_entry *entry)
{
    cl_entry_state state = entry->state;
    if (state == CL_ENTRY_FAILED)
        return cl_refuse(request, CL_NOT_READY, "%s", entry->failure.message);
    if (state == CL_ENTRY_IMPORTING)
        return cl_refuse(request, CL_NOT_READY, "%s is still being imported", entry->name);
    if (cl_entry_open(request->catalog, entry, &request->error)) {
        request->error.code = CL_NOT_READY;
        return -1;
    }
    return 0;
}
