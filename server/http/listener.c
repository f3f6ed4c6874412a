#include "server/http/listener.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} socket_address;

/* Fails with errno set. */
static int listen_at(const struct addrinfo *found, int port, cl_listener *listener)
{
    socket_address address = {0};
    socklen_t size = found->ai_addrlen;
    memcpy(&address, found->ai_addr, size);
    bool is_v6 = found->ai_family == AF_INET6;
    in_port_t *address_port = is_v6 ? &address.v6.sin6_port : &address.v4.sin_port;
    *address_port = htons((uint16_t)port);

    int descriptor = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (descriptor < 0)
        return -1;
    int on = 1;
    if (setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) ||
        bind(descriptor, &address.any, size) || listen(descriptor, SOMAXCONN) ||
        getsockname(descriptor, &address.any, &size)) {
        int cause = errno;
        close(descriptor);
        errno = cause;
        return -1;
    }
    listener->socket = descriptor;
    listener->port = ntohs(*address_port);
    if (is_v6) {
        listener->loopback = IN6_IS_ADDR_LOOPBACK(&address.v6.sin6_addr);
        listener->wildcard = IN6_IS_ADDR_UNSPECIFIED(&address.v6.sin6_addr);
    } else {
        listener->loopback = ntohl(address.v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
        listener->wildcard = address.v4.sin_addr.s_addr == htonl(INADDR_ANY);
    }
    return 0;
}

/* A name may stand for addresses that the machine lacks, such as IPv6 ones. A busy one ends the
 * search: a browser could reach the other program by the same name. */
static int listen_at_first(const struct addrinfo *found, int port, cl_listener *listener)
{
    for (; found; found = found->ai_next) {
        if (listen_at(found, port, listener) == 0)
            return 0;
        if (errno == EADDRINUSE)
            break;
    }
    return -1;
}

int cl_listen(const char *host, int port, int spare_ports, cl_listener *listener, cl_error *error)
{
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    struct addrinfo *found = NULL;
    int failure = getaddrinfo(host, NULL, &hints, &found);
    if (failure)
        return cl_fail(error, "cannot listen on %s: %s", host, gai_strerror(failure));

    int result = listen_at_first(found, port, listener);
    for (int i = 1; result && errno == EADDRINUSE && i <= spare_ports; i++)
        result = listen_at_first(found, port + i, listener);
    if (result && errno == EADDRINUSE)
        cl_error_set(error,
                     "port %d on %s is already in use: choose another with --port, or any free "
                     "one with --port 0",
                     port, host);
    else if (result)
        cl_error_set_errno(error, "cannot listen on port %d of %s", port, host);
    freeaddrinfo(found);
    return result;
}
