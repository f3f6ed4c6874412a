/* sources.h: the runs and profiles that lie in a library's folder. Links are not followed. */
#ifndef CRITLINE_SERVER_LIBRARY_SOURCES_H
#define CRITLINE_SERVER_LIBRARY_SOURCES_H

#include "server/library/library.h"

typedef struct {
    cl_library_id id; /* follows from `path` alone */
    char *path;       /* within the library: a profile, or a folder; "." is the library's own */
    bool is_upload;
    bool is_profile;
    CL_VEC(char *) files; /* within the library */
    int64_t version;      /* differs once a file has come, gone or changed */
    int64_t size;
    int64_t modified;
} cl_source;

typedef CL_VEC(cl_source) cl_sources;

cl_library_id cl_source_id(const char *path);

/* In order of id. Free them whether or not it succeeds. */
int cl_sources_find(const char *root, cl_sources *sources, cl_error *error);

void cl_source_free(cl_source *source);
void cl_sources_free(cl_sources *sources);

#endif
