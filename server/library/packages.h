/* packages.h: containers and uploads. Looking into one is dear, so it is done once, and its listing
 * is kept in CL_LIBRARY_LISTINGS until the package or a choice of grouping in it changes. */
#ifndef CRITLINE_SERVER_LIBRARY_PACKAGES_H
#define CRITLINE_SERVER_LIBRARY_PACKAGES_H

#include "server/library/sources.h"

typedef struct {
    cl_file_path path; /* within the library */
    cl_stamp stamp;    /* zero for an upload, unless release 0.1 took it */
} cl_package;

cl_package cl_package_of(const cl_source *source);

/* Adds the uploads, and puts the sources of each package that has a listing in its place. Deletes
 * the listings that are left over. It needs the library's lock. */
int cl_packages_expand(const cl_library_options *options, cl_sources *sources, cl_error *error);

/* Makes the listing, which says why if the package cannot be read, and refreshes the shelf. It
 * needs the library's lock, and lets go of it meanwhile. */
int cl_package_survey(cl_library *library, const cl_package *package, const cl_progress *progress,
                      cl_error *error);

/* Deletes the listings with nothing readable, so that those packages are tried again. */
void cl_packages_forget_failures(const char *root);

#endif
