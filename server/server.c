#include "server/server.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "server/access.h"
#include "server/body.h"
#include "server/listener.h"
#include "server/response.h"
#include "server/router.h"
#include "server/workload.h"

enum {
    MAX_CONNECTIONS = 512,         /* a browser opens six */
    CONNECTION_MEMORY = 96 * 1024, /* holds the longest tile URL */
    THREAD_STACK = 1024 * 1024,
    IDLE_SECONDS = 60,
};

struct cl_server {
    struct MHD_Daemon *daemon;
    cl_catalog *catalog;
    cl_router *router;
    cl_workload *workload;
    cl_store *store;
    cl_access access;
    int port;
    cl_buffer url;
    void (*on_error)(const cl_error *error);
};

static enum MHD_Result respond(cl_server *server, cl_request *request)
{
    if (request->failed && request->refusal == CL_INTERNAL_ERROR && server->on_error)
        server->on_error(&request->error);
    return cl_respond(request, request->failed);
}

/* Answering now closes the connection, which suits only a body not worth reading. */
static enum MHD_Result begin(cl_server *server, cl_request *request)
{
    request->catalog = server->catalog;
    request->workload = server->workload;
    request->store = server->store;
    request->failed =
        cl_access_check(&server->access, request) ||
        (!request->redirect && (cl_router_prepare(request) || cl_body_begin(request)));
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
    if (!request) {
        *state = request = calloc(1, sizeof *request);
        if (!request)
            return MHD_NO;
        *request = (cl_request){.connection = connection, .method = method, .path = path};
        return begin(server, request);
    }
    if (*piece_size) {
        bool goes_on = cl_body_take(request, piece, *piece_size);
        *piece_size = 0;
        return goes_on ? MHD_YES : MHD_NO;
    }
    if (!request->failed && !request->redirect)
        request->failed = cl_router_dispatch(server->router, request) != 0;
    return respond(server, request);
}

static void complete(void *context, struct MHD_Connection *connection, void **state,
                     enum MHD_RequestTerminationCode reason)
{
    (void)context;
    (void)connection;
    (void)reason;
    cl_request *request = *state;
    if (!request)
        return;
    cl_body_end(request);
    cl_buffer_free(&request->body);
    cl_buffer_free(&request->cookie);
    cl_buffer_free(&request->shared);
    free(request);
    *state = NULL;
}

static int build_url(cl_server *server, const char *host, bool wildcard, cl_error *error)
{
    char own_name[256] = "";
    if (wildcard)
        host = gethostname(own_name, sizeof own_name - 1) == 0 ? own_name : "localhost";
    if (strchr(host, ':'))
        cl_buffer_printf(&server->url, "http://[%s]:%d/", host, server->port);
    else
        cl_buffer_printf(&server->url, "http://%s:%d/", host, server->port);
    cl_buffer_printf(&server->url, "?token=%s", server->access.escaped_token);
    return cl_buffer_text(&server->url) ? 0 : cl_fail_memory(error);
}

/* A thread for each connection, so that a slow handler or client stalls no other. */
static int start_daemon(cl_server *server, int socket, cl_error *error)
{
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, socket, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, NULL},
        {MHD_OPTION_THREAD_STACK_SIZE, THREAD_STACK, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC;
    server->daemon =
        MHD_start_daemon(flags, 0, NULL, NULL, handle, server, MHD_OPTION_ARRAY, options,
                         MHD_OPTION_NOTIFY_COMPLETED, complete, NULL, MHD_OPTION_END);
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
    made->store = options->store;
    made->port = listener.port;
    made->on_error = options->on_error;
    if (cl_router_create(&made->router, error) || cl_workload_create(&made->workload, error) ||
        cl_access_init(&made->access, options->host, listener.loopback, options->token, error) ||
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

void cl_server_stop(cl_server *server)
{
    if (!server)
        return;
    if (server->daemon) {
        cl_workload_cancel(server->workload);
        MHD_stop_daemon(server->daemon);
    }
    cl_workload_free(server->workload);
    cl_router_free(server->router);
    cl_buffer_free(&server->url);
    free(server);
}
