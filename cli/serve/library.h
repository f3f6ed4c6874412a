/* library.h: the options of `serve --library`. */
#ifndef CRITLINE_CLI_SERVE_LIBRARY_H
#define CRITLINE_CLI_SERVE_LIBRARY_H

#include "questions/core/options.h"
#include "server/library/library.h"

extern const cl_option cl_library_option, cl_poll_option, cl_max_upload_option;

#define CL_LIBRARY_OPTIONS &cl_library_option, &cl_poll_option, &cl_max_upload_option

/* cl_library_open, as the options ask. */
int cl_open_library_as_asked(const cl_arguments *arguments, cl_catalog *catalog, cl_store *store,
                             cl_error *error);

#endif
