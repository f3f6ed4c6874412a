/* life.h: when a recorded rank began and ended, and where it was then. */
#ifndef CRITLINE_IMPORTER_RECORDING_LIFE_H
#define CRITLINE_IMPORTER_RECORDING_LIFE_H

#include "importer/builder/part.h"

/* Completes the `life` that cl_mpi_finish has begun. The part must have all its items. */
void cl_recording_describe_life(cl_part *part);

#endif
