/* libraries.h: finds the program's MPI, and the wrappers that fit it. Both keep errno. */
#ifndef CRITLINE_RECORDER_MPI_LIBRARIES_H
#define CRITLINE_RECORDER_MPI_LIBRARIES_H

#include "recorder/mpi/call.h"

/* The function that this name would stand for without the recorder, or NULL. */
void *rec_mpi_find_real(const char *name);

/* NULL if critline was not built for the program's MPI, and the log then says so. */
rec_mpi_wrapper *rec_mpi_find_wrapper(void);

#endif
