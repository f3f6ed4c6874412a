/* libraries.h: finds the MPI that a caller meant, and the wrappers that fit it. Both keep errno. */
#ifndef CRITLINE_RECORDER_MPI_LIBRARIES_H
#define CRITLINE_RECORDER_MPI_LIBRARIES_H

#include "recorder/mpi/call.h"

/* What a name would stand for without the recorder, in the code from `low` up to `high`. Plug-ins
 * each have their own libraries, so it may differ from one caller to another. */
typedef struct rec_mpi_binding {
    uint64_t low;
    uint64_t high;
    void *real;         /* or NULL */
    void *scope;        /* the plug-in in whose libraries it was found, or NULL if it is global */
    void *likely_scope; /* what a guess went by */
    bool is_guessed;    /* the caller's own libraries lack the name */
    bool is_recorded;   /* it belongs to the first true MPI that the process called */
    const struct rec_mpi_binding *next;
} rec_mpi_binding;

/* `likely_scope` is tried if the caller's own libraries lack the name. It may be NULL. */
rec_mpi_binding rec_mpi_bind(const char *name, uint64_t caller, void *likely_scope);

/* The wrappers for the recorded MPI. NULL if critline was not built for it, and the log then says
 * so. */
rec_mpi_wrapper *rec_mpi_find_wrapper(void);

#endif
