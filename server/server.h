/* server.h: the HTTP daemon. It answers from threads of its own between start and stop. */
#ifndef CRITLINE_SERVER_SERVER_H
#define CRITLINE_SERVER_SERVER_H

#include "server/catalog/catalog.h"
#include "server/store/store.h"

typedef struct {
    const char *host;
    int port;               /* 0 picks a free one */
    int spare_ports;        /* how many of the next ports to try if it is busy */
    const char *token;      /* NULL: one is generated, which reading on loopback does not need */
    const char *public_url; /* where a proxy shows the server, or NULL */
    const char *tls_certificate; /* both PEM text, or both NULL */
    const char *tls_key;
    const char *access_log; /* a path, "-" or NULL */
    int max_connections;
    int idle_seconds;
    int64_t max_body;        /* of routes that keep theirs in memory */
    const char *source_root; /* resolved by cl_source_root_find, or NULL to show no code */
    cl_store *store;
    void (*on_error)(const cl_error *error); /* told of each 500, on any thread; may be NULL */
} cl_server_options;

typedef struct cl_server cl_server;

/* The catalog and the texts of the options must outlive the server. */
int cl_server_start(cl_catalog *catalog, const cl_server_options *options, cl_server **server,
                    cl_error *error);

/* The address to open, with the token. */
const char *cl_server_url(const cl_server *server);

/* The port, if it takes a tunnel to reach it from another machine; else 0. */
int cl_server_private_port(const cl_server *server);

/* Closes every connection and waits for running handlers. Accepts NULL. */
void cl_server_stop(cl_server *server);

#endif
