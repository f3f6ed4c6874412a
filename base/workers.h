/* workers.h: loops that run on several threads and share one allowance of them.
 * Loops may nest. An inner loop uses whatever threads the outer one leaves idle, so one huge file
 * and a thousand small ones both keep every core busy. */
#ifndef CRITLINE_BASE_WORKERS_H
#define CRITLINE_BASE_WORKERS_H

#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

typedef struct {
    atomic_int idle; /* threads that may still be started */
    int jobs;        /* how many there may be in all */
} cl_workers;

/* `jobs` counts the calling thread; 0 is one for each core that the process may use. */
void cl_workers_init(cl_workers *workers, int jobs);

/* The allowance that all the analyses of the process share, however many run at once. */
cl_workers *cl_shared_workers(void);

/* Claims an idle thread, if there is one, for a caller that starts its own. NULL has none. */
bool cl_workers_claim(cl_workers *workers);
void cl_workers_release(cl_workers *workers);

typedef int cl_job(void *context, size_t index, cl_error *error);

/* Runs jobs 0 to count - 1, starting them in order. After a failure it starts no more, and gives
 * the error of the lowest job that failed. With NULL workers, all run on the caller's thread. */
int cl_parallel_for(cl_workers *workers, size_t count, cl_job *job, void *context, cl_error *error);

/* Takes a semaphore, unless that would take more than so many milliseconds. */
bool cl_semaphore_take(sem_t *semaphore, int milliseconds);

#endif
