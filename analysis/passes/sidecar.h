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

/* Waits until no other thread or process is running the pass. Close the descriptor to let the next
 * one in. Gives -1 where files cannot be locked, or after a cancel; the work is then merely
 * repeated. */
int cl_sidecar_lock(const cl_sidecar *sidecar, const char *pass, const cl_progress *progress);

/* Makes room for one more of a pass's results about a scope or an interval, of which there could be
 * millions, by deleting the oldest. */
void cl_sidecar_prune(const cl_sidecar *sidecar, const char *pass);

#endif
