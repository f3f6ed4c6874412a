/* stand_in.h: scratch folders that stand in for something of the user's, such as the files of a
 * zip. Code opens the files by their real paths, and messages name them as the user would: every
 * error and warning goes through cl_stand_in_rename. Any thread may call any of these. */
#ifndef CRITLINE_BASE_STAND_IN_H
#define CRITLINE_BASE_STAND_IN_H

#include <stddef.h>
#include <stdint.h>

#include "base/folders.h"

typedef struct {
    cl_file_path root;  /* a new folder under the spill folder, which is deleted whole */
    cl_file_path path;  /* ROOT/NAME, for the owner to create */
    cl_file_path shown; /* what the user calls `path` */
    uint32_t number;    /* from 1; no other stand-in that exists has it */
} cl_stand_in;

/* `name` is one part of a path. Whatever is titled after its file or folder will get it. */
int cl_stand_in_make(const char *shown, const char *name, cl_stand_in **stand_in, cl_error *error);

/* Deletes its files too. Accepts NULL. */
void cl_stand_in_free(cl_stand_in *stand_in);

/* The number of the stand-in that a path lies in, or 0. */
uint32_t cl_stand_in_number(const char *path);

/* Fails with errno's reason, and the advice to choose another scratch folder. */
int cl_stand_in_fail_to_write(cl_error *error);

/* Replaces each stand-in's path in a text by what the user calls it. `size` is the text's room. */
void cl_stand_in_rename(char *text, size_t size);

/* The same for one path. Any other path comes back as it is. */
cl_file_path cl_shown_path(const char *path);

#endif
