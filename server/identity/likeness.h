/* likeness.h: an older profile does not know the hash of its logs, so its content id is its own. To
 * know its run again when that is imported anew, the daemon's database keeps a hash of all its
 * work: each task's, kernel's and range's node, name and times. Both need a transaction. */
#ifndef CRITLINE_SERVER_IDENTITY_LIKENESS_H
#define CRITLINE_SERVER_IDENTITY_LIKENESS_H

#include "schema/profile.h"
#include "server/store/store.h"

/* Keeps the likeness of such a profile, unless that has been done, or `content` is not its own id,
 * as for a part of a run. It writes. */
int cl_likeness_keep(cl_store *store, cl_reader *reader, const char *content, cl_error *error);

/* Returns 1 and the content id of an older profile that has the same work, 0 or -1. It reads all
 * intervals only if it has a sample of that work. */
int cl_likeness_find(cl_store *store, cl_reader *reader, cl_content_id *older, cl_error *error);

#endif
