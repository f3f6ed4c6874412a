/* options.h: the options of `serve` about who gets in, within which limits, and its library. */
#ifndef CRITLINE_CLI_SERVE_OPTIONS_H
#define CRITLINE_CLI_SERVE_OPTIONS_H

#include "base/buffer.h"
#include "questions/core/options.h"
#include "server/library/library.h"
#include "server/server.h"

extern const cl_option cl_token_file_option, cl_tls_cert_option, cl_tls_key_option,
    cl_public_url_option, cl_access_log_option, cl_max_connections_option, cl_max_body_option,
    cl_idle_timeout_option, cl_library_option, cl_poll_option, cl_max_upload_option,
    cl_max_kept_option;

#define CL_SERVE_OPTIONS                                                                     \
    &cl_token_file_option, &cl_tls_cert_option, &cl_tls_key_option, &cl_public_url_option,   \
        &cl_access_log_option, &cl_max_connections_option, &cl_max_body_option,              \
        &cl_idle_timeout_option, &cl_library_option, &cl_poll_option, &cl_max_upload_option, \
        &cl_max_kept_option

/* The contents of the files that the options name. */
typedef struct {
    cl_buffer token;
    cl_buffer certificate;
    cl_buffer key;
} cl_credentials;

/* Fills in its part of `options`, which then points into `credentials`. Free those either way. */
int cl_serve_options_read(const cl_arguments *arguments, cl_credentials *credentials,
                          cl_server_options *options, cl_error *error);
void cl_credentials_free(cl_credentials *credentials);

/* cl_library_open, as the options ask. */
int cl_open_library_as_asked(const cl_arguments *arguments, cl_catalog *catalog, cl_store *store,
                             cl_error *error);

/* In an SSH session, tells how to reach a server that listens on loopback. */
void cl_tell_tunnel(const char *host, int port);

#endif
