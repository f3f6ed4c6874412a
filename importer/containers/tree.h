/* tree.h: the files of a container, written under one folder.
 * Only plain files and folders are ever made, and no name can lead out of the folder. So whatever
 * the container says, nothing else is written to. */
#ifndef CRITLINE_IMPORTER_CONTAINERS_TREE_H
#define CRITLINE_IMPORTER_CONTAINERS_TREE_H

#include "base/bomb.h"
#include "base/folders.h"
#include "base/progress.h"
#include "importer/warnings.h"

/* What all the inputs of a set have used, so that many small ones can take no more than one large
 * one. It starts as zeros. */
typedef struct {
    int64_t room;    /* the most bytes that they may write; it is measured for the first */
    int64_t written; /* bytes */
    int64_t names;   /* members and folders */
    int64_t excess;  /* see base/bomb.h */
} unpacking_totals;

/* What one input has unpacked to, with the containers inside it. */
typedef struct {
    unpacking_totals *totals;
    cl_expansion size; /* a byte of a file that is itself packed counts as several */

    /* An input that is on trial is given up unless this folder soon holds a log. Otherwise NULL. */
    const char *trial_folder;
    unpacking_totals at_start;
    bool was_given_up;

    cl_progress *progress;
    cl_warnings *warnings;
} unpacking;

unpacking unpacking_begin(const char *folder, unpacking_totals *totals, cl_progress *progress,
                          cl_warnings *warnings);

/* For the input that was begun last, once its files are deleted. Its excess stays counted, or a row
 * of bombs could each take the time of the first. */
void unpacking_give_back(unpacking *job);

/* Counts a member or a folder, and fails if there are too many. */
int unpacking_count_name(unpacking *job, cl_error *error);

/* A file that is being written. With `fd` -1 it is left out, but its bytes count all the same. */
typedef struct {
    int fd;
    cl_file_path path;
    int64_t size;
    bool is_packed;
} tree_file;

/* Makes the file, in place of an earlier one of the name. One that cannot have its name is left out
 * with a warning, and so is the litter of macOS, without one. */
int tree_create(unpacking *job, const char *folder, const char *name, tree_file *file,
                cl_error *error);

/* Makes a file whose path is of critline's own choosing. Close it whether or not this succeeds. */
int tree_create_at(const char *path, tree_file *file, cl_error *error);

/* Skipped bytes are zeros. Fails when a limit is passed, or the job is cancelled. */
int tree_write(unpacking *job, tree_file *file, const void *bytes, size_t size, int64_t offset,
               cl_error *error);

/* Gives the content of `earlier`, a member's name, to a file that has just been created. */
int tree_copy(unpacking *job, const char *folder, const char *earlier, tree_file *file,
              cl_error *error);

void tree_close(tree_file *file);

/* Warns that a member is left out, unless nobody would miss it. */
void tree_leave_out(unpacking *job, const char *folder, const char *name, const char *why);

#endif
