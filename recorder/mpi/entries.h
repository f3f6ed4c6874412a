/* entries.h: where the stand-ins for MPI's entry points pass their calls. */
#ifndef CRITLINE_RECORDER_MPI_ENTRIES_H
#define CRITLINE_RECORDER_MPI_ENTRIES_H

#include "recorder/mpi/call.h"

typedef struct {
    const char *symbol;
    cl_mpi_number number;
    bool has_large_counts;
    void *_Atomic real; /* NULL until the first call */
} rec_mpi_entry;

/* Each returns what the real function does. There are REC_MOST_ARGUMENTS arguments, and `code` is
 * the return address. */
int rec_mpi_enter(rec_mpi_entry *entry, rec_word *arguments, uint64_t code);
int rec_mpi_enter_fortran(rec_mpi_entry *entry, rec_word *arguments, uint64_t code);

#endif
