/* containers.h: zip files, tar files and pipes, turned into ordinary files in scratch folders.
 * A set remembers what it has opened, so a pipe is read once however often it is asked for. The
 * files last until the set is freed, and messages name them as run.zip/prof_0.gz (base/stand_in.h).
 * One thread uses a set at a time. */
#ifndef CRITLINE_IMPORTER_CONTAINERS_CONTAINERS_H
#define CRITLINE_IMPORTER_CONTAINERS_CONTAINERS_H

#include "base/folders.h"
#include "base/progress.h"
#include "importer/warnings.h"

/* `cl_containers set = {0};` is an empty one. */
typedef struct {
    CL_VEC(struct cl_opened_container *) opened;
} cl_containers;

/* Whether it is "-", which means the standard input, or a FIFO. */
bool cl_is_pipe(const char *path);

/* Whether a file is a zip or a tar file, or a packed profile. */
bool cl_is_container(const char *path);

/* Whether it ends in .zip, .tar.gz or the like. Checkpoints, wheels and documents are zip files
 * too, so in a folder only a file of such a name is worth opening. */
bool cl_is_named_like_a_container(const char *path);

/* The length of the start of a path such as runs.zip/a/prof_0.gz that names a container, or 0. */
size_t cl_container_prefix(const char *path);

/* Takes a pipe, a container, or a path that leads through containers. Returns 1 and sets `content`
 * to the file or folder that stands for it; or 0 for any other path; or -1. A container among the
 * set's own files is unpacked in its place, and counts towards the limits of the outermost one. */
int cl_containers_open(cl_containers *set, const char *path, cl_progress *progress,
                       cl_file_path *content, cl_error *error);

/* What was damaged or left out in the outermost container of one of the set's files; or NULL if the
 * file is not the set's. */
const cl_warnings *cl_containers_warnings(const cl_containers *set, const char *file);

/* A hash of the content of the pipe that one of the set's files came from, or else 0. */
uint64_t cl_containers_pipe_hash(const cl_containers *set, const char *file);

/* Deletes the files, and leaves an empty set. */
void cl_containers_free(cl_containers *set);

#endif
