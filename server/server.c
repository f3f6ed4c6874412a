#include "server/server.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "server/access/access.h"
#include "server/access/origin.h"
#include "server/api/router.h"
#include "server/api/routes.h"
#include "server/attach/attach.h"
#include "server/http/access_log.h"
#include "server/http/body.h"
#include "server/http/cookies.h"
#include "server/http/listener.h"
#include "server/http/response.h"
#include "server/http/watchdog.h"
#include "server/http/workload.h"

enum {
    CONNECTION_MEMORY = 96 * 1024, /* holds the longest tile URL */
    THREAD_STACK = 1024 * 1024,
};

struct cl_server {
    struct MHD_Daemon *daemon;
    cl_catalog *catalog;
    cl_workload *workload;
    cl_access access;
    cl_server_options options;
    cl_watchdog *watchdog;
    int log;         /* a descriptor, or -1 */
    bool is_private; /* on loopback, with no proxy */
    bool is_secure;
    int port;
    cl_buffer url;
};

static enum MHD_Result respond(cl_server *server, cl_request *request)
{
    enum MHD_Result result = cl_respond(request, request->failed);
    if (request->sent_status == MHD_HTTP_INTERNAL_SERVER_ERROR && server->options.on_error)
        server->options.on_error(&request->error);
    cl_watchdog_expect(request->connection, request->sent_size);
    return result;
}

static int answer_health(cl_request *request)
{
    request->status = MHD_HTTP_OK; /* so that no cache keeps it */
    cl_buffer_add_text(&request->body, "{\"ok\":true}");
    return 0;
}

static int admit(cl_server *server, cl_request *request)
{
    static const cl_route health = {"GET", "", .handle = answer_health};
    bool reads = strcmp(request->method, "GET") == 0 || strcmp(request->method, "HEAD") == 0;
    if (cl_attach_claim(request))
        return 0;
    if (cl_origin_check(server->options.public_url, request))
        return -1;
    if (reads && strcmp(request->path, "/health") == 0) {
        request->route = &health;
        return 0;
    }
    if (cl_access_check(&server->access, request))
        return -1;
    return request->redirect ? 0 : cl_router_prepare(request);
}

static enum MHD_Result keep_field(void *context, enum MHD_ValueKind kind, const char *name,
                                  size_t name_size, const char *value, size_t value_size)
{
    cl_request *request = context;
    cl_request_field field = {kind, name, value && strlen(value) == value_size ? value : NULL};
    if (name_size && cl_vec_push(&request->fields, field))
        request->failed = cl_fail_memory(&request->error) != 0;
    return request->failed ? MHD_NO : MHD_YES;
}

/* A refusal waits for the body, because an earlier answer would close the connection. Only a body
 * that is too long to be worth reading is refused at once. */
static enum MHD_Result begin(cl_server *server, cl_request *request)
{
    request->catalog = server->catalog;
    request->workload = server->workload;
    request->store = server->options.store;
    request->source_root = server->options.source_root;
    request->max_input = server->options.max_body;
    request->is_secure = server->is_secure;
    clock_gettime(CLOCK_MONOTONIC, &request->began);
    const union MHD_ConnectionInfo *info =
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD);
    request->socket = info ? info->connect_fd : -1;
    MHD_get_connection_values_n(request->connection, MHD_HEADER_KIND | MHD_GET_ARGUMENT_KIND,
                                keep_field, request);

    request->failed = request->failed || cl_cookies_read(request) || admit(server, request) ||
                      (!request->redirect && cl_body_begin(request));
    cl_watchdog_expect(request->connection, 0);
    return request->failed && cl_body_is_long(request) ? respond(server, request) : MHD_YES;
}

/* The library calls this once for the headers, once for each piece of the body, and once more. */
static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *piece,
                              size_t *piece_size, void **state)
{
    (void)version;
    cl_server *server = context;
    cl_request *request = *state;
    cl_watchdog_pause(connection);
    if (!request) {
        *state = request = calloc(1, sizeof *request);
        if (!request)
            return MHD_NO;
        *request = (cl_request){.connection = connection, .method = method, .path = path};
        return begin(server, request);
    }
    if (*piece_size) {
        bool goes_on = cl_body_take(request, piece, *piece_size);
        cl_watchdog_credit(connection, *piece_size);
        *piece_size = 0;
        return goes_on ? MHD_YES : MHD_NO;
    }
    if (!request->failed && !request->redirect)
        request->failed = cl_router_dispatch(request) != 0;
    return respond(server, request);
}

static void complete(void *context, struct MHD_Connection *connection, void **state,
                     enum MHD_RequestTerminationCode reason)
{
    const cl_server *server = context;
    cl_request *request = *state;
    if (!request)
        return;
    if (server->log >= 0)
        cl_access_log_write(server->log, request, reason == MHD_REQUEST_TERMINATED_COMPLETED_OK);
    cl_body_end(request);
    cl_watchdog_expect(connection, 0);
    cl_request_free(request);
    free(request);
    *state = NULL;
}

static int build_url(cl_server *server, const char *host, bool wildcard, cl_error *error)
{
    char own_name[256] = "";
    if (wildcard)
        host = gethostname(own_name, sizeof own_name - 1) == 0 ? own_name : "localhost";
    const char *scheme = server->options.tls_key ? "https" : "http";
    const char *public_url = server->options.public_url;
    if (public_url)
        cl_buffer_printf(&server->url, "%s%s", public_url,
                         public_url[strlen(public_url) - 1] == '/' ? "" : "/");
    else if (strchr(host, ':'))
        cl_buffer_printf(&server->url, "%s://[%s]:%d/", scheme, host, server->port);
    else
        cl_buffer_printf(&server->url, "%s://%s:%d/", scheme, host, server->port);
    cl_buffer_printf(&server->url, "?token=%s", server->access.escaped_token);
    return cl_buffer_text(&server->url) ? 0 : cl_fail_memory(error);
}

/* A thread for each connection, so that a slow handler or client stalls no other. */
static int start_daemon(cl_server *server, int socket, cl_error *error)
{
    const cl_server_options *given = &server->options;
    if (given->tls_key && MHD_is_feature_supported(MHD_FEATURE_TLS) != MHD_YES)
        return cl_fail(error, "this libmicrohttpd was built without TLS: use a proxy or a tunnel");
    struct MHD_OptionItem tls_options[] = {
        {MHD_OPTION_HTTPS_MEM_CERT, 0, (void *)given->tls_certificate},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)given->tls_key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, socket, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, given->max_connections, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, given->idle_seconds, NULL},
        {MHD_OPTION_THREAD_STACK_SIZE, THREAD_STACK, NULL},
        {given->tls_key ? MHD_OPTION_ARRAY : MHD_OPTION_END, 0, tls_options},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC;
    if (given->tls_key)
        flags |= MHD_USE_TLS;
    server->daemon = MHD_start_daemon(flags, 0, NULL, NULL, handle, server, MHD_OPTION_ARRAY,
                                      options, MHD_OPTION_NOTIFY_COMPLETED, complete, server,
                                      MHD_OPTION_NOTIFY_CONNECTION, cl_watchdog_notice,
                                      server->watchdog, MHD_OPTION_END);
    if (!server->daemon && given->tls_key)
        return cl_fail(error, "cannot start TLS: the certificate and the key must be PEM files "
                              "that belong together, and the key must have no password");
    return server->daemon ? 0 : cl_fail_errno(error, "cannot start the HTTP server");
}

int cl_server_start(cl_catalog *catalog, const cl_server_options *options, cl_server **server,
                    cl_error *error)
{
    cl_listener listener;
    if (cl_listen(options->host, options->port, options->spare_ports, &listener, error))
        return -1;
    cl_server *made = calloc(1, sizeof *made);
    if (!made) {
        close(listener.socket);
        return cl_fail_memory(error);
    }
    made->catalog = catalog;
    made->options = *options;
    made->log = -1;
    made->is_private = listener.loopback && !options->public_url;
    const char *public_url = options->public_url;
    made->is_secure = public_url ? cl_scan_text(&public_url, "https:") : options->tls_key != NULL;
    made->port = listener.port;
    if (cl_workload_create(&made->workload, error) ||
        cl_access_init(&made->access, options->host, made->is_private, options->token, error) ||
        (options->access_log && cl_access_log_open(options->access_log, &made->log, error)) ||
        cl_watchdog_start(options->idle_seconds, &made->watchdog, error) ||
        build_url(made, options->host, listener.wildcard, error) ||
        start_daemon(made, listener.socket, error)) {
        close(listener.socket);
        cl_server_stop(made);
        return -1;
    }
    *server = made;
    return 0;
}

const char *cl_server_url(const cl_server *server)
{
    return (const char *)server->url.bytes;
}

int cl_server_private_port(const cl_server *server)
{
    return server->is_private ? server->port : 0;
}

void cl_server_stop(cl_server *server)
{
    if (!server)
        return;
    if (server->daemon) {
        cl_workload_cancel(server->workload);
        MHD_stop_daemon(server->daemon);
    }
    cl_watchdog_stop(server->watchdog);
    if (server->log >= 0)
        close(server->log);
    cl_workload_free(server->workload);
    cl_buffer_free(&server->url);
    free(server);
}
