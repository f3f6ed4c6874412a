/* likeness.h: an older profile does not know the hash of its logs, so its content id is its own. To
 * know its run again when that is imported anew, the daemon's database keeps a hash of all its
 * work: its nodes, and each task's, kernel's and range's node, name and times. A part of a run may
 * have all its work, so it has no likeness. These may read every interval, and hold no lock
 * meanwhile. */
#ifndef CRITLINE_SERVER_IDENTITY_LIKENESS_H
#define CRITLINE_SERVER_IDENTITY_LIKENESS_H

#include "schema/profile.h"
#include "server/store/store.h"

/* Keeps the likeness of such a profile, unless that has been done. `content` is the id that it is
 * served under. */
int cl_likeness_keep(cl_store *store, cl_reader *reader, const char *content, cl_error *error);

/* Returns 1 and turns `content` into the id of an older profile that has the same work, 0 or -1. It
 * reads all intervals only if it has a sample of that work. */
int cl_likeness_find(cl_store *store, cl_reader *reader, cl_content_id *content, cl_error *error);

/* Returns 1 if two profiles have the same work, 0 or -1. */
int cl_likeness_is_shared(const cl_profile *a, const cl_profile *b, cl_error *error);

#endif
