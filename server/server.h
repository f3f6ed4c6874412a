/* server.h: the HTTP daemon. It answers from threads of its own between start and stop. */
#ifndef CRITLINE_SERVER_SERVER_H
#define CRITLINE_SERVER_SERVER_H

#include "server/catalog.h"
#include "server/store.h"

typedef struct {
    const char *host;
    int port;          /* 0 picks a free one */
    int spare_ports;   /* how many of the next ports to try if it is busy */
    const char *token; /* NULL: one is generated, which reading on loopback does not need */
    cl_store *store;
    void (*on_error)(const cl_error *error); /* told of each 500, on any thread; may be NULL */
} cl_server_options;

typedef struct cl_server cl_server;

/* The catalog must outlive the server. */
int cl_server_start(cl_catalog *catalog, const cl_server_options *options, cl_server **server,
                    cl_error *error);

/* The address to open, with the token. */
const char *cl_server_url(const cl_server *server);

/* Closes every connection and waits for running handlers. Accepts NULL. */
void cl_server_stop(cl_server *server);

#endif
