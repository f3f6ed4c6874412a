/* attach.h: a share link's address with /legion/ after it, which Legion's own viewer can read: see
 * docs/legion.md. The secret in the address is the only key, so any web page may ask. */
#ifndef CRITLINE_SERVER_ATTACH_ATTACH_H
#define CRITLINE_SERVER_ATTACH_ATTACH_H

#include "server/http/request.h"

/* Gives such a request its route, which makes its own checks. False for any other. */
bool cl_attach_claim(cl_request *request);

#endif
