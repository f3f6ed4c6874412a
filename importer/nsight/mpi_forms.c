#include "importer/nsight/mpi_forms.h"

#include <string.h>
#include <strings.h>

#define PREFIX "MPI_"

cl_mpi_number nsight_mpi_number(const char *name)
{
    if (strncasecmp(name, PREFIX, strlen(PREFIX)) == 0)
        name += strlen(PREFIX);
    cl_mpi_number plain = CL_MPI_CALL_COUNT;
    for (cl_mpi_number number = 0; number < CL_MPI_CALL_COUNT; number++) {
        const char *known = cl_mpi_row_of(number)->name + strlen(PREFIX);
        if (strncasecmp(name, known, strlen(known)) != 0)
            continue;
        const char *rest = name + strlen(known);
        if (!*rest || !strcasecmp(rest, "_c"))
            return number;
        if (!strcasecmp(rest, "_init") || !strcasecmp(rest, "_init_c"))
            plain = number;
    }
    return plain;
}

cl_flow nsight_mpi_flow(cl_mpi_form form)
{
    if (form == CL_MPI_FROM_ROOT)
        return CL_FLOW_FROM_ROOT;
    if (form == CL_MPI_TO_ROOT)
        return CL_FLOW_TO_ROOT;
    return form == CL_MPI_SCAN ? CL_FLOW_UPWARDS : CL_FLOW_ALL;
}

bool nsight_mpi_may_wait(const cl_mpi_row *row)
{
    switch (row->form) {
    case CL_MPI_BARRIER:
    case CL_MPI_NEIGHBOURS:
    case CL_MPI_DUPLICATE:
    case CL_MPI_DERIVE:
    case CL_MPI_CONVENE:
    case CL_MPI_UNFOLLOWED:
        return !strchr(row->letters, 'r'); /* with a request, the waiting comes later */
    default:
        return false;
    }
}
