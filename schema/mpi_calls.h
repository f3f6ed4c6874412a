/* mpi_calls.h: MPI's point-to-point and collective calls, which have the role `communication`. */
#ifndef CRITLINE_SCHEMA_MPI_CALLS_H
#define CRITLINE_SCHEMA_MPI_CALLS_H

#include <stdbool.h>
#include <string.h>

/* The names of the program's own work between polls, and of such work that may have been a wait. */
#define CL_MPI_LEAD_UP "work between MPI polls"
#define CL_MPI_BLIND_LEAD_UP CL_MPI_LEAD_UP " (perhaps waiting)"

/* In a run that uses MPI, whether a range of this name is there without the user's marking it. */
static inline bool cl_is_range_of_mpi(const char *name)
{
    return strncmp(name, "MPI_", strlen("MPI_")) == 0 ||
           strncmp(name, CL_MPI_LEAD_UP, strlen(CL_MPI_LEAD_UP)) == 0;
}

/* START takes the start of some names. WHOLE takes a name that is also the start of one that moves
 * nothing, as MPI_Reduce_local. */
/* clang-format off */
#define CL_MPI_TRANSFERS(START, WHOLE) \
    START("MPI_Send") START("MPI_Bsend") START("MPI_Rsend") START("MPI_Ssend") \
    START("MPI_Recv") START("MPI_Mrecv") START("MPI_Isend") START("MPI_Ibsend") \
    START("MPI_Irsend") START("MPI_Issend") START("MPI_Irecv") START("MPI_Imrecv") \
    START("MPI_Start") START("MPI_Wait") START("MPI_Test") START("MPI_Barrier") \
    START("MPI_Bcast") START("MPI_Gather") START("MPI_Scatter") START("MPI_Allgather") \
    START("MPI_Allreduce") START("MPI_Alltoall") START("MPI_Reduce_scatter") START("MPI_Scan") \
    START("MPI_Exscan") START("MPI_Neighbor_") START("MPI_Ibarrier") START("MPI_Ibcast") \
    START("MPI_Igather") START("MPI_Iscatter") START("MPI_Iall") START("MPI_Ireduce") \
    START("MPI_Iscan") START("MPI_Iexscan") START("MPI_Ineighbor_") \
    WHOLE("MPI_Reduce") WHOLE("mpi_reduce_")
/* clang-format on */

#endif
