/* calls.h: turns a recording's MPI records into ranges, and into sides for importer/ranks/.
 * Records come in order within a thread, and in any order across threads. No field is trusted.
 * A lack of memory sets the part's `failed`. */
#ifndef CRITLINE_IMPORTER_RECORDING_MPI_CALLS_H
#define CRITLINE_IMPORTER_RECORDING_MPI_CALLS_H

#include "importer/openmp/events.h"
#include "recorder/layout.h"

/* This follows the name of a call in which the process ended. */
#define CL_MPI_UNENDED " (never returned)"

typedef struct cl_mpi_calls cl_mpi_calls;

typedef struct {
    cl_rec_head head;
    uint32_t thread;
    int64_t time;       /* as logged, like the times in the body */
    int64_t wall_ahead; /* added to a logged time, this gives the thread model's */
    const uint8_t *body;
    size_t size;
} cl_mpi_record;

/* The calls nest in the tasks and ranges of `threads`. Returns NULL if there is no memory. */
cl_mpi_calls *cl_mpi_begin(cl_part *part, cl_omp_model *threads);

/* False if the record makes no sense. */
bool cl_mpi_feed(cl_mpi_calls *model, const cl_mpi_record *record);

typedef struct {
    int64_t time;    /* of the process's end, as the thread model's times are; or 0 */
    bool has_exited; /* else it crashed or was killed */
    bool is_log_cut; /* records are missing, so the last ones say nothing of the end */
} cl_mpi_end;

/* Fills in the part and frees the model. It must come before cl_omp_finish. */
void cl_mpi_finish(cl_mpi_calls *model, const cl_mpi_end *end);

/* As cl_omp_describe_attributes, for the notes of calls too. */
cl_describer cl_mpi_describe_attributes;

#endif
