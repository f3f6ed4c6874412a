/* mpi_forms.h: what an MPI call does, by its name. The recorder's list of calls says that. */
#ifndef CRITLINE_IMPORTER_NSIGHT_MPI_FORMS_H
#define CRITLINE_IMPORTER_NSIGHT_MPI_FORMS_H

#include "importer/builder/sides.h"
#include "recorder/mpi/calls.h"

/* The row of a call, whose name may lack "MPI_" or be in Fortran's case. A call for large counts
 * and a persistent collective get the plain call's row. CL_MPI_CALL_COUNT if there is none. */
cl_mpi_number nsight_mpi_number(const char *name);

cl_flow nsight_mpi_flow(cl_mpi_form form);

/* Whether a call that is no message or collective of the export may wait for other ranks. */
bool nsight_mpi_may_wait(const cl_mpi_row *row);

#endif
