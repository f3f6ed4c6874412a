/* entries.h: where the stand-ins for MPI's entry points pass their calls. */
#ifndef CRITLINE_RECORDER_MPI_ENTRIES_H
#define CRITLINE_RECORDER_MPI_ENTRIES_H

#include "recorder/mpi/libraries.h"

/* Where a word has 4 bytes, an MPI_Offset takes two, and passing on words would corrupt calls. */
#define REC_HAS_MPI_ENTRIES (UINTPTR_MAX > UINT32_MAX)

#define REC_ENTRY_VERSION "CRITLINE_MPI" /* as in entries.map */

typedef struct {
    const char *symbol;
    cl_mpi_number number;
    bool has_large_counts;
    const rec_mpi_binding *_Atomic bindings; /* one for each caller so far; never freed */
} rec_mpi_entry;

/* Each returns what the real function does. There are REC_MOST_ARGUMENTS arguments, and `code` is
 * the return address. */
int rec_mpi_enter(rec_mpi_entry *entry, rec_word *arguments, uint64_t code);
int rec_mpi_enter_fortran(rec_mpi_entry *entry, rec_word *arguments, uint64_t code);

#endif
