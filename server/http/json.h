/* json.h: JSON bodies of a request and its answer. */
#ifndef CRITLINE_SERVER_HTTP_JSON_H
#define CRITLINE_SERVER_HTTP_JSON_H

#include "base/json.h"
#include "server/http/request.h"

/* The request's own body, which must be a JSON object. The caller frees it. NULL if refused. */
json_t *cl_json_input(cl_request *request);

/* Makes the tree the body, and frees it. NULL fails, as out of memory if no error is set. */
int cl_json_answer(cl_request *request, json_t *tree);

#endif
