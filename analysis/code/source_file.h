/* source_file.h: the text of a file that a log names, from under a folder that the user gave.
 * A log is not trusted, so no path in it can lead out of that folder. See docs/sources.md. */
#ifndef CRITLINE_ANALYSIS_CODE_SOURCE_FILE_H
#define CRITLINE_ANALYSIS_CODE_SOURCE_FILE_H

#include "base/buffer.h"
#include "base/folders.h"
#include "base/intern.h"
#include "base/vec.h"

/* A source such as "app/heat.py:11" or "solve.cc:12:3", taken apart. */
typedef struct {
    size_t file_length; /* of its start that names the file */
    int64_t line;       /* from 1; 0 if it names no line of a file */
} cl_source_place;

cl_source_place cl_source_place_of(const char *source);

/* Resolves the folder that the user gave. Only such a root may be read from. */
int cl_source_root_find(const char *given, cl_file_path *root, cl_error *error);

typedef struct {
    const char *problem; /* why there is no text, as words that follow the file's name; or NULL */
    const char *path;    /* the tail of the log's path that was found under the root, or NULL */
    cl_buffer text;
    CL_VEC(const char *) lines; /* in `text`, without their ends */
} cl_source_file;

/* Reads the regular file that the longest tail of `logged` names under the root. A file that is
 * missing or unfit is a `problem`, and only a lack of memory is a failure. `logged` must outlive
 * the file. Free that whether or not this succeeds. `all_logged` has the log's other files, so that
 * one is not taken for another of the same name. */
int cl_source_file_read(const char *root, const char *logged, const cl_intern *all_logged,
                        cl_source_file *file, cl_error *error);
void cl_source_file_free(cl_source_file *file);

#endif
