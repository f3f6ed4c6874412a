/* earlier.h: what release 0.1 made of a library. For it, a run was the files of a folder that are
 * named like logs, or all files of an upload. That no longer decides what a run is, but the ids and
 * versions that it has stored must still be told. */
#ifndef CRITLINE_SERVER_LIBRARY_EARLIER_H
#define CRITLINE_SERVER_LIBRARY_EARLIER_H

#include "server/library/sources.h"

/* Whether the file has the name that every run's logs had, which says nothing about this run. */
bool cl_earlier_has_usual_name(const char *path);

/* Whether it took a file of this path for a log of the folder's run. */
bool cl_earlier_was_log(const char *path);

/* Its stamp for a folder or an upload. That of a later upload is zero, as its files lie deeper. */
cl_stamp cl_earlier_stamp(const char *root, const char *folder);

/* It listed each folder by itself, even where the nodes of one run lie in several. Such a run stays
 * in pieces if joining them would cost one its name, its deletion, or its notes, views or links. */
int cl_earlier_keep_pieces(const cl_library_options *options, cl_sources *sources, cl_error *error);

#endif
