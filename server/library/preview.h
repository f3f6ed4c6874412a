/* preview.h: the few facts and the thumbnail that stand for a profile in a list. */
#ifndef CRITLINE_SERVER_LIBRARY_PREVIEW_H
#define CRITLINE_SERVER_LIBRARY_PREVIEW_H

#include "server/catalog/catalog.h"

/* Opens the file, which is not trusted, and closes it again. */
int cl_preview_read(const cl_profile *profile, cl_preview *preview, cl_error *error);

/* NULL if there is no memory. */
json_t *cl_preview_json(const cl_preview *preview);

#endif
