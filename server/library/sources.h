/* sources.h: what an entry of a library is made from. A surveyor writes sources into a *listing*,
 * and the daemon reads them back. All paths are within the library, whose own folder is ".". */
#ifndef CRITLINE_SERVER_LIBRARY_SOURCES_H
#define CRITLINE_SERVER_LIBRARY_SOURCES_H

#include <sys/stat.h>

#include "server/library/fields.h"
#include "server/library/library.h"

typedef enum {
    CL_SOURCE_RUN,
    CL_SOURCE_PROFILE,
    CL_SOURCE_UNREADABLE,
    CL_SOURCE_PACKAGE, /* a container or an upload that has not been looked into yet */
} cl_source_kind;

/* The state of some files. */
typedef struct {
    int64_t version; /* differs once a file has come, gone or changed */
    int64_t size;
    int64_t modified;
} cl_stamp;

typedef struct {
    /* What a listing says. No text is NULL. */
    cl_source_kind kind;
    const char *key;    /* its first file */
    const char *folder; /* the nearest that holds all its logs */
    const char *why;    /* why its logs are one run, or why it cannot be read; may be empty */
    const char *scope;  /* the folder or upload that a choice of grouping for it applies to */
    cl_library_grouping grouping; /* as chosen by the user */
    cl_library_grouping other;    /* what may be chosen in its place; the same if nothing may */
    bool is_first;                /* of its listing, with no choices made */
    int64_t log_count;
    int64_t title_length; /* how much of the key's last part its logs are called after, or 0 */
    cl_stamp stamp;
    cl_buffer files; /* fields: what to import, or the copy of a profile from a container */

    /* What the daemon adds. */
    cl_library_id id;
    const char *package; /* the container or upload that it is in, or is; or NULL */
    const char *path;    /* where users would look for it: `key`, `folder` or `package` */
    bool is_upload;
    bool is_whole_package; /* the package has no other source */
    bool is_alone;         /* it is of logs, and no other source of logs has its folder */
    char *texts;           /* owns the texts, if they were read from a listing */
    size_t texts_size;
} cl_source;

typedef CL_VEC(cl_source) cl_sources;

/* Ids are in people's links, so the same text must always give the same id. */
cl_library_id cl_source_id(const char *text);

void cl_stamp_add(cl_stamp *stamp, const char *path, const struct stat *file);

void cl_source_write(const cl_source *source, cl_buffer *listing);

/* Appends the listing's sources. `package` is copied, and may be NULL. */
int cl_sources_read(const cl_buffer *listing, const char *package, cl_sources *sources,
                    cl_error *error);

/* Whether an entry made from one would do for the other. */
bool cl_sources_are_alike(const cl_source *a, const cl_source *b);

void cl_source_free(cl_source *source);
void cl_sources_free(cl_sources *sources);

/* The folder that a path lies in. */
cl_file_path cl_folder_above(const char *path);

/* What follows the folder and its slash in a path, or NULL if the path is not below the folder. */
const char *cl_path_below(const char *path, const char *folder);

#endif
