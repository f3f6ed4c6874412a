/* folders.h: whole trees of files. None of these follows a symbolic link inside the tree. */
#ifndef CRITLINE_BASE_FOLDERS_H
#define CRITLINE_BASE_FOLDERS_H

#include <dirent.h>
#include <limits.h>
#include <stdint.h>

#include "base/error.h"

typedef struct {
    char text[PATH_MAX];
} cl_file_path;

/* FOLDER/NAME. If that is too long, it is the empty path, which names no file. */
cl_file_path cl_file_path_join(const char *folder, const char *name);

/* A filter for scandir, which passes hidden files by. */
int cl_is_visible(const struct dirent *entry);

/* Makes the folder and its missing parents, for the user alone. Returns 0, or -1 with errno set. */
int cl_folder_make(const char *path);

/* The bytes of all files in it, as far as they can be read. */
int64_t cl_folder_size(const char *path);

/* Deletes everything in it but the file named `spared`. */
int cl_folder_empty(const char *path, const char *spared, cl_error *error);

/* Deletes a tree or a single file. One that does not exist is no failure. */
int cl_folder_remove(const char *path, cl_error *error);

/* Makes a new folder under $TMPDIR, for the user alone. */
int cl_folder_make_temporary(cl_file_path *folder, cl_error *error);

/* The folder of the running program, or the empty path. */
cl_file_path cl_own_folder(void);

#endif
