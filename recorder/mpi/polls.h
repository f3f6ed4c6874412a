/* polls.h: tells a loop of polls that its thread takes a short sleep. */
#ifndef CRITLINE_RECORDER_MPI_POLLS_H
#define CRITLINE_RECORDER_MPI_POLLS_H

#include <stdint.h>

/* Pass what the first gives to the second. They do nothing unless the thread has just polled. */
int64_t rec_mpi_begin_nap(void);
void rec_mpi_end_nap(int64_t start);

#endif
