/* listener.h: the socket that a server listens on. */
#ifndef CRITLINE_SERVER_HTTP_LISTENER_H
#define CRITLINE_SERVER_HTTP_LISTENER_H

#include <stdbool.h>

#include "base/error.h"

typedef struct {
    int socket;
    int port;
    bool loopback;
    bool wildcard; /* on every address of the machine */
} cl_listener;

/* Port 0 picks a free one. While a port is busy, up to `spare_ports` after it are tried. */
int cl_listen(const char *host, int port, int spare_ports, cl_listener *listener, cl_error *error);

#endif
