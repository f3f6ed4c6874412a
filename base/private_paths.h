/* private_paths.h: messages name files by their paths, which tell strangers how the machine is laid
 * out and who works on it. Stored messages are prose, and so are those of older releases, so paths
 * are found by their looks. */
#ifndef CRITLINE_BASE_PRIVATE_PATHS_H
#define CRITLINE_BASE_PRIVATE_PATHS_H

#include "base/json.h"

/* Cuts each path down to its last part, in place. In one that starts with "/", "../" or "~/", a
 * folder's name may hold spaces, but is taken to end at ": ", "; " or a line's end. */
void cl_hide_folders(char *message);

/* A JSON text of such a message, or NULL if there is no memory. */
json_t *cl_json_without_folders(const char *message);

/* Does that to each text in a list, and to each "message" of an object in it. Accepts NULL.
 * Returns 0, or -1 if there is no memory. */
int cl_hide_folders_in_list(json_t *warnings);

#endif
