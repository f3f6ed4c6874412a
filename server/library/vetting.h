/* vetting.h: the check of a profile that the library did not make, in a process of its own.
 * The child opens the file as the daemon will, and has SQLite check every page, within limits on
 * its time and memory. A file that crashes, hangs or fails there is never opened by the daemon.
 * A pass is remembered in the library, for as long as the file stays as it is. */
#ifndef CRITLINE_SERVER_LIBRARY_VETTING_H
#define CRITLINE_SERVER_LIBRARY_VETTING_H

#include "base/progress.h"

/* `critline` becomes that child if this is its first argument. */
#define CL_VETTING_WORD "--vet-a-profile"

/* Whether the file, as it now is, has passed. This reads none of it. */
bool cl_is_vetted(const char *library_root, const char *path);

/* Checks the file, unless it has passed already. That takes about as long as reading it. */
int cl_vet(const char *library_root, const char *path, const cl_progress *progress,
           cl_error *error);

/* Forgets the passes that have not been asked about for a month. */
void cl_vetting_sweep(const char *library_root);

/* Ends the process, or returns an exit status. */
int cl_vetting_main(void);

#endif
