/* sidecar.h: where the results of passes are kept.
 * Each is a file in the folder PROFILE.results, or where that cannot be written, in a private
 * folder under $TMPDIR. Any of them may be deleted at any time, and private ones are once they have
 * not been used for a week. */
#ifndef CRITLINE_ANALYSIS_PASSES_SIDECAR_H
#define CRITLINE_ANALYSIS_PASSES_SIDECAR_H

#include <limits.h>

#include "base/progress.h"
#include "schema/profile.h"

#define CL_SIDECAR_SUFFIX ".results"

typedef enum { CL_SIDECAR_BESIDE, CL_SIDECAR_PRIVATE, CL_SIDECAR_PLACES } cl_sidecar_place;

typedef struct {
    char folder[PATH_MAX];
    char path[PATH_MAX];
} cl_sidecar;

/* Names the file of a pass in one place. `variant` is 0 for the results of the whole run. With
 * `to_write`, it makes the folder too. Returns false, with errno set, if that place cannot be used.
 */
bool cl_sidecar_name(const cl_profile *profile, const char *pass, uint64_t variant,
                     cl_sidecar_place place, bool to_write, cl_sidecar *sidecar);

typedef struct cl_pass_lock {
    char path[PATH_MAX];
    int fd;                    /* -1 where files cannot be locked */
    struct cl_pass_lock *next; /* of those that this process holds */
} cl_pass_lock;

/* Waits until no other thread or process is running the pass, or for a cancel. Where files cannot
 * be locked, another process merely repeats the work. The lock must not move until it is unlocked.
 */
void cl_sidecar_lock(const cl_sidecar *sidecar, const char *pass, const cl_progress *progress,
                     cl_pass_lock *lock);
void cl_sidecar_unlock(cl_pass_lock *lock);

/* Makes room for one more of a pass's results about a scope or an interval, of which there could be
 * millions, by deleting the oldest. */
void cl_sidecar_prune(const cl_sidecar *sidecar, const char *pass);

#endif
