/* listing.h: in a surveyor, turns the runs that the importer's rule has found into sources, and
 * groups them anew where the user has chosen to. */
#ifndef CRITLINE_SERVER_LIBRARY_LISTING_H
#define CRITLINE_SERVER_LIBRARY_LISTING_H

#include "importer/runs/runs.h"
#include "server/library/sources.h"

/* It applies to the runs whose folder is the scope, or to all runs of the upload that is. */
typedef struct {
    const char *scope;
    cl_library_grouping grouping;
} cl_choice;

/* What has been read for each choice, kept from one listing to the next. */
typedef CL_VEC(cl_examined *) cl_choice_memory;

typedef struct {
    const char *top;    /* what was searched */
    const char *copies; /* a folder for the profiles that lie in containers */
    bool is_upload;
    CL_VEC(cl_choice) choices;
    cl_choice_memory *memory;
} cl_listing_plan;

/* A found path without the "./" that a search of the library's own folder puts before it. */
const char *cl_listed_path(const char *found);

int cl_listing_write(const cl_listing_plan *plan, const cl_runs *runs, cl_buffer *listing,
                     cl_error *error);

#endif
