/* upload_tree.h: the files of an upload, written one after another under the paths that the client
 * gives. No path leads out of the tree: it holds no links, and ".." is dropped. */
#ifndef CRITLINE_SERVER_LIBRARY_UPLOAD_TREE_H
#define CRITLINE_SERVER_LIBRARY_UPLOAD_TREE_H

#include "base/folders.h"
#include "base/intern.h"

/* Zero is one that is not open. */
typedef struct {
    cl_file_path root;
    cl_intern folders; /* that were made, to be synced at the end */
    cl_file_path last; /* the newest file, within the tree */
    bool is_writing;
    int file;
    int64_t file_size;
    size_t file_count;
} cl_upload_tree;

/* Makes CL_UPLOADED_FILES in a draft. */
int cl_upload_tree_open(cl_upload_tree *tree, const char *draft, cl_error *error);

/* Starts a file. Naming the newest again does nothing while it is empty, since a form's first piece
 * of a file may be. */
int cl_upload_tree_start(cl_upload_tree *tree, const char *given, cl_error *error);
int cl_upload_tree_write(cl_upload_tree *tree, const char *piece, size_t size, cl_error *error);

/* Everything is on disk after this. */
int cl_upload_tree_finish(cl_upload_tree *tree, cl_error *error);

/* Leaves the files. */
void cl_upload_tree_close(cl_upload_tree *tree);

#endif
