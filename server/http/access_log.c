#include "server/http/access_log.h"

#include <fcntl.h>
#include <netdb.h>
#include <string.h>
#include <unistd.h>

#include "base/assets.h"
#include "base/vec.h"
#include "server/api/routes.h"
#include "server/http/json.h"

int cl_access_log_open(const char *path, int *descriptor, cl_error *error)
{
    *descriptor = strcmp(path, "-") == 0
                      ? fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)
                      : open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    return *descriptor < 0 ? cl_fail_errno(error, "cannot open the access log %s", path) : 0;
}

static const char *known_method(const char *method)
{
    static const char *const known[] = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"};
    for (size_t i = 0; i < CL_COUNT(known); i++) {
        if (strcmp(method, known[i]) == 0)
            return known[i];
    }
    return "other";
}

static const char *known_page(const char *path)
{
    if (strcmp(path, "/") == 0 || strcmp(path, "/health") == 0)
        return path;
    if (strncmp(path, "/s/", strlen("/s/")) == 0)
        return "/s/{secret}";
    for (size_t i = 0; *path == '/' && i < cl_asset_count; i++) {
        if (strcmp(cl_assets[i].path, path + 1) == 0)
            return path;
    }
    return "other";
}

static void add_client(cl_buffer *line, struct MHD_Connection *connection)
{
    const struct sockaddr *address =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    socklen_t size =
        address->sa_family == AF_INET6 ? sizeof(struct sockaddr_in6) : sizeof(struct sockaddr_in);
    char name[NI_MAXHOST] = "";
    (void)getnameinfo(address, size, name, sizeof name, NULL, 0, NI_NUMERICHOST);
    cl_json_add_text(line, ",\"client\":", name);
}

static void add_target(cl_buffer *line, const cl_request *request)
{
    cl_json_add_text(line, ",\"method\":", known_method(request->method));
    if (request->route && *request->route->path)
        cl_buffer_printf(line, ",\"route\":\"/api/v1%s\"", request->route->path);
    else
        cl_json_add_text(line, ",\"route\":", known_page(request->path));
    const char *profile = request->profile ? cl_request_text(request, "profile") : NULL;
    if (profile)
        cl_json_add_text(line, ",\"profile\":", profile);
}

static long elapsed_ms(const struct timespec *since)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (now.tv_sec - since->tv_sec) * 1000 + (now.tv_nsec - since->tv_nsec) / 1000000;
}

void cl_access_log_write(int descriptor, const cl_request *request, bool completed)
{
    time_t now = time(NULL);
    struct tm parts;
    char stamp[32] = "";
    if (gmtime_r(&now, &parts))
        (void)strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", &parts);

    cl_buffer line = {0};
    cl_json_add_text(&line, "{\"time\":", stamp);
    add_client(&line, request->connection);
    add_target(&line, request);
    cl_buffer_printf(&line, ",\"owner\":%s,\"status\":%u,\"bytes\":%zu,\"ms\":%ld",
                     request->role == CL_ROLE_OWNER ? "true" : "false", request->sent_status,
                     request->sent_size, elapsed_ms(&request->began));
    cl_buffer_printf(&line, ",\"completed\":%s}\n", completed ? "true" : "false");
    if (!line.failed) {
        /* One write, so that the lines of threads do not mix. */
        ssize_t written = write(descriptor, line.bytes, line.size);
        (void)written;
    }
    cl_buffer_free(&line);
}
