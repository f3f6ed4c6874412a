/* stand_in.h: scratch folders that stand in for something of the user's, such as the files of a
 * zip. Code opens the files by their real paths, and messages name them as the user would: every
 * error and warning goes through cl_stand_in_rename. Any thread may call any of these. */
#ifndef CRITLINE_BASE_STAND_IN_H
#define CRITLINE_BASE_STAND_IN_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/folders.h"

typedef struct cl_stand_in {
    cl_file_path root;  /* a new folder in the spill folder, which is deleted whole */
    cl_file_path path;  /* ROOT/NAME, for the owner to create */
    cl_file_path shown; /* what the user calls `path` */
    pid_t janitor; /* a process that deletes `root` if this one is killed; 0 if there is none */
    int janitor_socket;
    struct cl_stand_in *next;
} cl_stand_in;

/* `name` is one part of a path. Whatever is titled after its file or folder will get it. */
int cl_stand_in_make(const char *shown, const char *name, cl_stand_in **stand_in, cl_error *error);

/* Deletes its files too. Accepts NULL. */
void cl_stand_in_free(cl_stand_in *stand_in);

/* Replaces each stand-in's path in a text by what the user calls it. `size` is the text's room. */
void cl_stand_in_rename(char *text, size_t size);

/* The same for one path. Any other path comes back as it is. */
cl_file_path cl_shown_path(const char *path);

#endif
