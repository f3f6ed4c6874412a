/* path_listing.h: a critical path's steps, in order of time, as a table on stdout. */
#ifndef CRITLINE_CLI_PATH_LISTING_H
#define CRITLINE_CLI_PATH_LISTING_H

#include "analysis/path/path.h"

/* The part of a path that was asked for. The window lies within the path. */
typedef struct {
    cl_path path;
    cl_path_scope scope;
    int64_t start;
    int64_t stop;
} cl_path_view;

/* With `merged`, only the longest steps get a line of their own, and each stretch between them is
 * summed up in one, so that a path of any length takes at most about 60 lines. */
int cl_path_list(cl_path_view *view, bool merged, cl_error *error);

#endif
