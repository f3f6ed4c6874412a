/* page.h: `limit` and `cursor` for lists that never change, so that a cursor can be a position. */
#ifndef CRITLINE_SERVER_PAGE_H
#define CRITLINE_SERVER_PAGE_H

#include "analysis/scope/page.h"
#include "base/json.h"
#include "server/http/request.h"

/* `usual` is the limit if none is given, and `most` the highest that may be. */
int cl_page_read(cl_request *request, int64_t usual, int64_t most, cl_page *page);

/* The same for a list that comes whole unless a limit is given. */
int cl_page_read_optional(cl_request *request, cl_page *page);

/* The cursor that follows a page of a list of `count` items, or JSON's null. */
json_t *cl_page_next(cl_page page, int64_t count);

/* These take an object, which may be NULL, and return it with "next" added, or NULL. The first cuts
 * its list `key` down to the page. The second is for lists that are cut already, and whose full
 * lengths are the members `counts`, up to a NULL. */
json_t *cl_page_cut(cl_page page, json_t *object, const char *key);
json_t *cl_page_mark(cl_page page, json_t *object, const char *const *counts);

#endif
