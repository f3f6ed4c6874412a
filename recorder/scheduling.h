/* scheduling.h: what the kernel knows of the calling thread's time on a core and off it. */
#ifndef CRITLINE_RECORDER_SCHEDULING_H
#define CRITLINE_RECORDER_SCHEDULING_H

#include <stddef.h>
#include <time.h>

#include "recorder/layout.h"

static inline int64_t rec_read_clock(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* A thread's memory of its last sample. It starts as zeros. */
typedef struct {
    int64_t next_due;
    int64_t off_core; /* the wall clock's lead on the CPU clock, at the last full sample */
} rec_sampler;

/* Fills in the first fields of a CL_REC_SCHEDULING record and its time, and returns how many fields
 * those are. It makes system calls, so wait until the next is due. It keeps errno. */
size_t rec_sample_scheduling(rec_sampler *sampler, uint64_t fields[CL_REC_SCHEDULING_FIELDS],
                             int64_t *time);

#endif
