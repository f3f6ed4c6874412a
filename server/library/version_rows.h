/* version_rows.h: the table `versions`. A row is one import of a run that is wanted beyond the life
 * of its entry. Its profile is in CL_LIBRARY_KEPT, unless that could not be kept.
 * Libraries may share a database, and each sees its own rows only. */
#ifndef CRITLINE_SERVER_LIBRARY_VERSION_ROWS_H
#define CRITLINE_SERVER_LIBRARY_VERSION_ROWS_H

#include "server/library/library.h"

typedef struct {
    cl_run_id run; /* with the place where it last was */
    char *name;
    int64_t modified; /* when its files were, in seconds since 1970 */
    int64_t note_count, view_count, link_count;
    bool is_bound;   /* a link may show no other import */
    bool is_watched; /* a page has had it open within a day */
    bool is_dropped; /* its profile went for the quota */
} cl_version;

typedef CL_VEC(cl_version) cl_versions;

static inline bool cl_version_is_referred_to(const cl_version *version)
{
    return version->note_count || version->view_count || version->link_count;
}

/* Gives the oldest first. Free the list whether or not this succeeds. */
int cl_versions_read(const cl_library *library, cl_versions *versions, cl_error *error);
void cl_versions_free(cl_versions *versions);

/* Adds a row, or brings its place, name and date up to date. */
int cl_version_write(const cl_library *library, const cl_run_id *run, const char *name,
                     int64_t modified, cl_error *error);

/* Runs a statement whose parameters are the run's content and import, and the library. */
int cl_version_change(const cl_library *library, const char *sql, const cl_run_id *run,
                      cl_error *error);
#define CL_OF_VERSION " WHERE content = ?1 AND import = ?2 AND library = ?3"

cl_file_path cl_version_path(const char *root, const cl_run_id *run);

#endif
