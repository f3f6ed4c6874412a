/* file.h: whole reads and writes, and files that appear only when complete. */
#ifndef CRITLINE_BASE_FILE_H
#define CRITLINE_BASE_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

#include "base/buffer.h"

/* Both return 0, or -1 with errno set. A file that ends too soon gives ENODATA. */
int cl_read_at(int fd, void *bytes, size_t size, int64_t offset);
int cl_write_at(int fd, const void *bytes, size_t size, int64_t offset);

/* Copies the rest of one file into another. Returns how many bytes, or -1 with errno set. */
int64_t cl_file_copy(int from, int to);

/* A hash of `seed` and a file's state, which differs once the file has changed. */
uint64_t cl_file_state_stamp(const struct stat *file, uint64_t seed);

/* A hash of a file's full path and state, which differs once the file has changed or moved. */
uint64_t cl_file_stamp(const char *path);

/* A file being written. Where the file system allows it, it has no name until it needs one, so a
 * killed process leaves nothing behind. */
typedef struct {
    int fd;
    char *path;      /* where it will be published */
    char *temporary; /* beside `path` */
    bool named;      /* whether `temporary` exists */
} cl_draft;

/* Call cl_draft_close whether or not this succeeds. */
int cl_draft_open(cl_draft *draft, const char *path, cl_error *error);

/* Makes `temporary` exist, for a library that opens files by name. */
int cl_draft_name(cl_draft *draft, cl_error *error);

/* Renames the file over `path`. After a crash, it may be there in part. */
int cl_draft_rename(cl_draft *draft, cl_error *error);

/* The same, but the file is synced first and so is whole. */
int cl_draft_publish(cl_draft *draft, cl_error *error);

/* Deletes the file unless it was published. */
void cl_draft_close(cl_draft *draft);

/* Publishes a buffer as a file, by way of a draft. A buffer that has failed is refused. */
int cl_file_write(const char *path, const cl_buffer *content, cl_error *error);

#endif
