/* copy.h: inputs that become a single file. Error messages do not name the input. */
#ifndef CRITLINE_IMPORTER_CONTAINERS_COPY_H
#define CRITLINE_IMPORTER_CONTAINERS_COPY_H

#include "importer/containers/tree.h"

/* Whether it is "-", or another name of the standard input. */
bool is_standard_input(const char *path);

/* Saves all that a pipe gives, since a log is read twice and a zip file from its end. Waiting for
 * the pipe ends when the job is cancelled. */
int copy_pipe(unpacking *job, const char *path, tree_file *file, uint64_t *hash, cl_error *error);

/* Saves what a packed file holds. Any damage is a failure. */
int copy_unpacked(unpacking *job, const char *path, tree_file *file, cl_error *error);

#endif
