/* vetting.h: the check of a profile that the library did not make, in a process of its own.
 * The child opens the file as the daemon will, and has SQLite check every page, within limits on
 * its time and memory. A file that crashes, hangs or fails there is never opened by the daemon.
 * A pass is remembered in the library, for as long as the file stays as it is. */
#ifndef CRITLINE_SERVER_LIBRARY_VETTING_H
#define CRITLINE_SERVER_LIBRARY_VETTING_H

#include "schema/profile.h"

/* `critline` becomes that child if this is its first argument. */
#define CL_VETTING_WORD "--vet-a-profile"

/* One file's. Zero stands for a file that needs no check. */
typedef struct {
    const char *library_root;
    _Atomic uint64_t passed; /* the state in which it last did, in case the disk is full */
} cl_vetting;

/* Opens the file if it has passed as it now is, and otherwise fails with CL_BUSY. */
int cl_open_vetted(const cl_vetting *vetting, const char *path, cl_clock clock,
                   cl_profile **profile, cl_error *error);

/* Checks the file, unless it has passed already. That takes about as long as reading it, so hold no
 * lock. It fails with CL_BUSY if the machine was at fault, and not the file. */
int cl_vet(cl_vetting *vetting, const char *path, const cl_progress *progress, cl_error *error);

/* Forgets the passes that have not been asked about for a month. */
void cl_vetting_sweep(const char *library_root);

/* Ends the process, or returns an exit status. */
int cl_vetting_main(void);

#endif
