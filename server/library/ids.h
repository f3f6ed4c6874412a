/* ids.h: what the sources of a library are called. Notes and links hang on an id, so a run keeps
 * its id when others come to its folder, or leave it. */
#ifndef CRITLINE_SERVER_LIBRARY_IDS_H
#define CRITLINE_SERVER_LIBRARY_IDS_H

#include "server/library/sources.h"

/* Sets the `id`, `path` and `is_alone` of each. Then sorts them by id. */
int cl_sources_identify(const cl_library_options *options, cl_sources *sources, cl_error *error);

/* Whether its id may be its folder's, as that of every run was in release 0.1. */
bool cl_source_may_have_folder_id(const cl_source *source);

/* The name of one that the user has not named. */
cl_file_path cl_source_name(const cl_source *source, const char *root);

/* Takes from a text the parts of paths that mean nothing to users. */
void cl_source_shorten_paths(const cl_source *source, const char *root, char *text);

#endif
