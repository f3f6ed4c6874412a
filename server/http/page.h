/* page.h: the small pages that the server writes itself, for a person who cannot be given the
 * viewer. They load nothing, since the viewer's files are closed to such a person too. */
#ifndef CRITLINE_SERVER_HTTP_PAGE_H
#define CRITLINE_SERVER_HTTP_PAGE_H

#include "server/http/request.h"

/* Whether a person will read the answer. Scripts, and the viewer's own requests, ask for no HTML.
 */
bool cl_wants_page(const cl_request *request);

/* Starts the answer as such a page. More of the head may follow. */
void cl_page_begin(cl_request *request, const char *title);

/* Makes the answer a page with a heading and a paragraph for each of the NULL-ended texts. */
void cl_page_tell(cl_request *request, const char *title, const char *const *paragraphs);

/* The same, for the request's error. */
void cl_page_tell_error(cl_request *request);

/* The Content-Security-Policy of these pages. */
const char *cl_page_policy(void);

#endif
