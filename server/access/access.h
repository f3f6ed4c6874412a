/* access.h: who may ask. With a token, whoever shows it. Without one, the server is on loopback,
 * and only has to keep out web pages that point a name of their own at it (DNS rebinding). */
#ifndef CRITLINE_SERVER_ACCESS_ACCESS_H
#define CRITLINE_SERVER_ACCESS_ACCESS_H

#include "server/http/request.h"

enum { CL_MAX_TOKEN = 256 };

typedef struct {
    char host[256]; /* the name that the server was told to listen on */
    char token[CL_MAX_TOKEN + 1];
    char escaped_token[3 * CL_MAX_TOKEN + 1]; /* as it stands in a URL or a cookie */
    bool reading_is_open;
} cl_access;

/* Writes 32 random hex digits into zeroed room. */
int cl_token_generate(char *token, cl_error *error);

/* Fails for a token that could not travel in a header. */
int cl_token_check(const char *token, cl_error *error);

/* `token` may be NULL. Then one is generated, and on loopback only changes need it. */
int cl_access_init(cl_access *access, const char *host, bool loopback, const char *token,
                   cl_error *error);

/* Refuses the request or lets it in. A page opened with ?token= gets a cookie and a `redirect`. */
int cl_access_check(const cl_access *access, cl_request *request);

#endif
