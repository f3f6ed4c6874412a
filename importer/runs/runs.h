/* runs.h: the one rule for what a run is. Files and trees of folders go in, and runs come out.
 *
 *     cl_runs runs;
 *     int status = cl_runs_find(paths, count, &(cl_run_search){0}, &runs, error) || use(&runs);
 *     cl_runs_free(&runs);
 *
 * The logs of one job's ranks are one run, and any other log or profile is a run of its own. That
 * is judged by content, and by names where that is silent or clocks may be off; docs/inputs.md has
 * the rule. Mostly, only the start of each file is read. Hidden files and folders of results are
 * passed by.
 */
#ifndef CRITLINE_IMPORTER_RUNS_RUNS_H
#define CRITLINE_IMPORTER_RUNS_RUNS_H

#include <sys/stat.h>

#include "importer/containers/containers.h"
#include "importer/formats.h"
#include "importer/import.h"

typedef enum {
    CL_GROUP_BY_CONTENT,
    CL_GROUP_AS_ONE,   /* with a warning if they look unrelated; logs that clash fail the run */
    CL_GROUP_BY_FORCE, /* the same, but only two formats or two logs of a fixed node clash */
    CL_GROUP_APART,    /* every log is a run */
} cl_grouping;

/* What the last search learnt of its files, so that the next reads only those that have changed.
 * It serves one search at a time. */
typedef struct cl_examined cl_examined;
cl_examined *cl_examined_new(void); /* NULL if there is no memory */
void cl_examined_free(cl_examined *examined);

/* Zero is the usual search. */
typedef struct {
    cl_grouping grouping;
    bool skips_links; /* symbolic links are passed by, except the paths themselves */

    /* The caller can use only one run. So a named folder that has logs of its own stands for just
     * those. */
    bool wants_one;

    cl_examined *examined;     /* this and the next two may be NULL */
    cl_containers *containers; /* to share, since a pipe can be read only once */
    cl_progress *progress;     /* cancelling it fails the search */

    /* Asked about each regular file before it is read; may be NULL. A true answer hides it. */
    bool (*passes_by)(void *context, const char *path, const struct stat *file);
    void *context;
} cl_run_search;

/* Its paths begin as those that were given do, unless it came from a container or a pipe. Then they
 * are those of scratch files, and cl_shown_path gives what the user calls them. */
typedef struct {
    char *name;   /* a title; runs of one search get different ones where their paths allow */
    char *key;    /* the path of its profile, or of its first log in order of name */
    char *folder; /* the path of the nearest folder that holds all its logs */
    char *why;    /* why these logs are one run and, after a semicolon, why a neighbour is not */

    /* Its logs, which come first, supplements, the members of an archive, and the unreadable
     * files that it has a warning of. A member may be missing. */
    cl_paths files;
    size_t log_count;

    bool is_profile;   /* then it has one file, and no logs */
    bool is_alone;     /* no other run has that `folder`, or logs in it */
    bool is_nested;    /* it lies deeper than the named folders' own files */
    bool is_judged;    /* it has several logs, of a format that does not say whose they are */
    bool repeats_rank; /* another run in its folder has a log of one of its ranks */
    cl_inputs *logs;   /* for cl_import */
    cl_error *failure; /* in place of `logs`, if they were grouped as one and clash */
} cl_run;

/* A file that was named, or seems meant as a log, and is of no use. Or a folder with no logs. */
typedef struct {
    char *path;
    char *message;   /* it names the file */
    bool is_named;   /* it is one of the paths, and was not just found in a folder */
    bool is_told;    /* a run has it among its warnings */
    bool has_advice; /* it is of a format that critline knows, and must be converted */
    bool is_nested;  /* as for a run */
} cl_unread_file;

typedef struct {
    CL_VEC(cl_run) list; /* in the order of the paths; a folder's own come before those below it */
    CL_VEC(cl_unread_file) unread;
    char *parting;     /* names a log of each of two runs, and says why they differ; or NULL */
    char *passed_over; /* a sub-folder with logs that `wants_one` left out, as shown; or NULL */
    cl_containers *containers; /* keeps the scratch files, as the logs of each run also do */
} cl_runs;

/* Fails only for want of memory, or if it is cancelled: finding no run is no failure.
 * Free the runs either way. */
int cl_runs_find(const char *const *paths, size_t count, const cl_run_search *options,
                 cl_runs *runs, cl_error *error);
void cl_runs_free(cl_runs *runs);

/* Takes a run off the list, and frees it. */
void cl_runs_remove(cl_runs *runs, size_t index);

/* Hands over the logs of a run that is no profile, or fails with its `failure`. */
int cl_run_take_logs(cl_run *run, cl_inputs **logs, cl_error *error);

/* For a search that found no run: sets the error to the best reason, and returns -1. */
int cl_runs_explain_none(const cl_runs *runs, cl_error *error);

#endif
