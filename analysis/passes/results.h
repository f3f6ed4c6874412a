/* results.h: what the passes have found out about a profile, made when it is first asked for.
 * Each run of a pass is a file (sidecar.h). It is used again while the profile's content, the scope
 * and the revisions of the pass and of all that it needs are the same. Nothing is kept in memory
 * between calls, so any thread or process may ask, and a pass runs once however many do.
 * A file that proves damaged, even between two rows, is made again without the caller's knowing. */
#ifndef CRITLINE_ANALYSIS_PASSES_RESULTS_H
#define CRITLINE_ANALYSIS_PASSES_RESULTS_H

#include "analysis/passes/passes.h"

/* Belongs to one thread. `{0}` is closed. The members are private to results.c. */
typedef struct {
    const cl_pass *const *passes;
    const cl_profile *profile;
    const cl_pass *pass;
    cl_scope scope;
    int64_t subject;
    uint64_t variant; /* tells its file from the pass's others; 0 for the whole run's */
    cl_result_layout layout;
    cl_result_file *file;
    cl_result_file *damaged[2]; /* earlier files, whose texts a caller may still hold */
} cl_results;

/* Opens the results of the pass that gives the fact or document `name`, running it and those it
 * needs if they have not been. `subject` is 0, or an interval for a pass that takes one. The
 * scope's nodes must outlive the results. `progress` may be NULL. Close the results whether or not
 * this succeeds. */
int cl_results_open(const cl_profile *profile, const char *name, const cl_scope *scope,
                    int64_t subject, cl_progress *progress, cl_results *results, cl_error *error);

/* The same, with another list of passes than cl_passes. */
int cl_results_open_from(const cl_pass *const *passes, const cl_profile *profile, const char *name,
                         const cl_scope *scope, int64_t subject, cl_progress *progress,
                         cl_results *results, cl_error *error);

void cl_results_close(cl_results *results);

/* Whether opening would run nothing. */
bool cl_results_are_stored(const cl_profile *profile, const cl_pass *pass, const cl_scope *scope,
                           int64_t subject);

/* Reads row number `key`, from 1; in a keyed table, the first row whose key is at least that.
 * Returns 1, 0 if there is none, or -1. The row's texts last until the results are closed. */
int cl_results_row(cl_results *results, const cl_result_table *table, int64_t key, void *row,
                   cl_error *error);

/* The two halves of that, for a caller that must know when a pass runs. If the first fails, the
 * second makes the file again and returns 0, or returns -1 if the error was not for it to mend. */
int cl_results_try_row(cl_results *results, const cl_result_table *table, int64_t key, void *row,
                       cl_error *error);
int cl_results_mend(cl_results *results, cl_progress *progress, cl_error *error);

/* The pass's fact about an interval. Returns 1, 0 if it has none, or -1. */
int cl_results_fact(cl_results *results, int64_t interval_id, int64_t *value, cl_error *error);

/* A document, as an answer for a user: analyses read tables instead. NULL on failure. */
json_t *cl_results_document(cl_results *results, const char *name, cl_error *error);

/* Opens the whole run's results, reads a document and closes them. */
json_t *cl_document_get(const cl_profile *profile, const char *name, cl_progress *progress,
                        cl_error *error);

#endif
