/* containers.h: zip files, tar files and pipes, turned into ordinary files in scratch folders.
 * A set remembers what it has opened, so a pipe is read once however often it is asked for. The
 * files last until the set is released, and messages name them as run.zip/prof_0.gz
 * (base/stand_in.h). One thread uses a set at a time. */
#ifndef CRITLINE_IMPORTER_CONTAINERS_CONTAINERS_H
#define CRITLINE_IMPORTER_CONTAINERS_CONTAINERS_H

#include "base/folders.h"
#include "base/stream.h"
#include "importer/warnings.h"

typedef struct cl_containers cl_containers;

/* An empty set with one holder, or NULL if there is no memory. */
cl_containers *cl_containers_new(void);

/* Adds a holder and returns the set; or removes one, and after the last deletes the files. Both
 * accept NULL, and any thread may call them. */
cl_containers *cl_containers_hold(cl_containers *set);
void cl_containers_release(cl_containers *set);

/* Whether it is "-", which means the standard input, or a FIFO. */
bool cl_is_pipe(const char *path);

/* Whether a file is a zip or a tar file, or a packed profile. */
bool cl_is_container(const char *path);
bool cl_stream_is_container(cl_stream *at_start);

/* Whether it ends in .zip, .tar.gz or the like. Checkpoints, wheels and documents are zip files
 * too, so in a folder only a file of such a name is worth opening. */
bool cl_is_named_like_a_container(const char *path);

/* The length of the start of a path such as runs.zip/a/prof_0.gz that names a container, or 0. */
size_t cl_container_prefix(const char *path);

/* Takes a pipe, a container, or a path that leads through containers. Returns 1 and sets `content`
 * to the file or folder that stands for it; or 0 for any other path; or -1. A container among the
 * set's own files is unpacked in its place. The limits hold for the whole set. */
int cl_containers_open(cl_containers *set, const char *path, cl_progress *progress,
                       cl_file_path *content, cl_error *error);

/* The same for a container that was only found in a folder. It fails early if a long start of the
 * container has no log. */
int cl_containers_open_found(cl_containers *set, const char *path, cl_progress *progress,
                             cl_file_path *content, cl_error *error);

/* What was damaged or left out in the outermost container of one of the set's files; or NULL if the
 * file is not the set's. */
const cl_warnings *cl_containers_warnings(const cl_containers *set, const char *file);

/* For one of the set's files, a hash that is the same whenever its container is unpacked, and
 * differs once that has changed or a pipe gives other bytes. 0 for any other file. */
uint64_t cl_containers_stamp(const cl_containers *set, const char *file);

#endif
