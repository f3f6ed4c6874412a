/* choices.h: where users have overruled how logs are grouped into runs. It is kept in the daemon's
 * database by scope, which is the path of a folder or of an upload. */
#ifndef CRITLINE_SERVER_LIBRARY_CHOICES_H
#define CRITLINE_SERVER_LIBRARY_CHOICES_H

#include "server/library/sources.h"

int cl_choice_keep(cl_store *store, const char *scope, cl_library_grouping grouping,
                   cl_error *error);

/* Appends those in a package, or all if that is NULL, as the fields of a surveyor's request. */
int cl_choices_read(cl_store *store, const char *package, cl_buffer *choices, cl_error *error);

#endif
