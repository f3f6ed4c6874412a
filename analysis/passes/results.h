/* results.h: what the passes have found out about a profile, made when it is first asked for.
 * A pass's results are a file of the same shape as a profile (sidecar.h). Nothing is kept in memory
 * between calls, so any thread or process may ask, and a pass runs once however many do. */
#ifndef CRITLINE_ANALYSIS_PASSES_RESULTS_H
#define CRITLINE_ANALYSIS_PASSES_RESULTS_H

#include "analysis/passes/passes.h"

/* Belongs to one thread. */
typedef struct {
    cl_profile *file;
    cl_reader *reader;
} cl_results;

/* Opens the results of the pass that gives `name`, running it and those it needs if they have not
 * been. `subject` is 0, or an interval for a pass that takes one. `progress` may be NULL.
 * Close the results whether or not this succeeds. */
int cl_results_open(const cl_profile *profile, const char *name, const cl_scope *scope,
                    int64_t subject, cl_progress *progress, cl_results *results, cl_error *error);

/* The same, with another table of passes than cl_passes. */
int cl_results_open_from(const cl_pass *const *table, const cl_profile *profile, const char *name,
                         const cl_scope *scope, int64_t subject, cl_progress *progress,
                         cl_results *results, cl_error *error);

/* Opens a pass's results only if they are there already. */
bool cl_results_peek(const cl_profile *profile, const cl_pass *pass, int64_t subject,
                     cl_results *results);

void cl_results_close(cl_results *results);

/* The caller frees it. JSON's null if there is no such document; NULL on failure. */
json_t *cl_results_document(const cl_results *results, const char *name, cl_error *error);

/* Opens, reads and closes. */
json_t *cl_document_get(const cl_profile *profile, const char *name, cl_progress *progress,
                        cl_error *error);

/* Adds to a JSON object the facts about an interval from every pass that has run. */
int cl_facts_gather(const cl_profile *profile, int64_t interval_id, json_t *object,
                    cl_error *error);

#endif
