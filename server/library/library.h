/* library.h: a folder of runs and profiles, kept in step with a catalog: see docs/library.md.
 * One thread polls the folder, and another has runs imported, one at a time. Any thread may call
 * any function but cl_library_close. Nothing outside CL_LIBRARY_HOME is ever changed. */
#ifndef CRITLINE_SERVER_LIBRARY_LIBRARY_H
#define CRITLINE_SERVER_LIBRARY_LIBRARY_H

#include "base/folders.h"
#include "server/catalog/catalog.h"
#include "server/store/store.h"

#define CL_LIBRARY_HOME ".critline"
#define CL_LIBRARY_DRAFTS CL_LIBRARY_HOME "/drafts"     /* emptied at each start */
#define CL_LIBRARY_IMPORTED CL_LIBRARY_HOME "/imported" /* ID-VERSION.db */
#define CL_LIBRARY_UPLOADS CL_LIBRARY_HOME "/uploads"   /* a folder for each */
#define CL_LIBRARY_VETTED CL_LIBRARY_HOME "/vetted"     /* see vetting.h */
#define CL_LIBRARY_LISTINGS CL_LIBRARY_HOME "/listings" /* the runs in containers and uploads */
#define CL_LIBRARY_KEPT CL_LIBRARY_HOME "/kept"         /* CONTENT-IMPORT.db: see versions.h */
#define CL_LIBRARY_LOCK CL_LIBRARY_HOME "/lock"
#define CL_UPLOADED_FILES "files" /* in an upload's folder */

/* How logs are grouped into runs: by the importer's rule, or as the user says. */
#define CL_LIBRARY_GROUPINGS "auto|one|separate"
typedef enum { CL_LIBRARY_AUTO, CL_LIBRARY_ONE, CL_LIBRARY_SEPARATE } cl_library_grouping;
const char *cl_library_grouping_name(cl_library_grouping grouping);

typedef struct {
    const char *folder;
    cl_store *store;
    int poll_seconds;
    int64_t upload_limit;
    int64_t kept_limit;
    cl_clock clock;
    int64_t jobs; /* these three are for imports; zero leaves the choice to them */
    int64_t memory;
    const char *spill_folder;
    void (*on_error)(const cl_error *error); /* told on any thread */
} cl_library_options;

typedef struct cl_library cl_library;

typedef struct {
    char text[17];
} cl_library_id;

typedef CL_VEC(cl_library_id) cl_library_ids;

/* Fills the catalog, and sets its `library`. Close that whether or not this succeeds. */
int cl_library_open(cl_catalog *catalog, const cl_library_options *options, cl_error *error);

/* Ends the searches that requests may be waiting for, before the server stops. Accepts NULL. */
void cl_library_interrupt(cl_library *library);

/* Has it look for entries that want a check. This takes no lock, so it may be missed. */
void cl_library_wake(cl_library *library);

/* Ends a running import. Accepts NULL. */
void cl_library_close(cl_library *library);

int64_t cl_library_upload_limit(const cl_library *library);

/* Whether so many uploads wait for their import that no more should be taken. */
bool cl_library_is_busy(cl_library *library);

/* Makes an empty folder for the files of an upload. */
int cl_library_draft(cl_library *library, cl_file_path *draft, cl_error *error);

typedef struct {
    cl_file_path draft; /* its files are in CL_UPLOADED_FILES, and are synced */
    const char *name;   /* or NULL */
    cl_library_grouping grouping;
} cl_upload;

/* Moves an upload into the library for good, and gives the ids of its entries, of which there is at
 * least one. That takes as long as unpacking it. Free the ids whether or not it succeeds. */
int cl_library_adopt(cl_library *library, const cl_upload *upload, cl_library_ids *ids,
                     cl_error *error);

/* A failure is ignored, since not every file system can sync a folder. */
void cl_library_sync_folder(const char *path);

/* Deletes a file or a tree under CL_LIBRARY_HOME, as far as it can. */
void cl_library_discard(const char *path);

/* These return 1, 0 if there is no such entry, or -1. */
int cl_library_rename(cl_library *library, const char *id, const char *name, cl_error *error);
int cl_library_regroup(cl_library *library, const char *id, cl_library_grouping grouping,
                       cl_error *error);
int cl_library_delete(cl_library *library, const char *id, cl_error *error);

#endif
