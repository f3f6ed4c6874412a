/* progress.h: how far a long job has come, and the wish to stop it.
 * Any thread may read it or cancel; cancelling is safe in a signal handler. Zero is the start.
 * Every function accepts NULL, for callers that do not watch. */
#ifndef CRITLINE_BASE_PROGRESS_H
#define CRITLINE_BASE_PROGRESS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct {
    _Atomic(const char *) stage; /* a string literal, or NULL before the first */
    atomic_int_fast64_t done;    /* of the whole job, in units that the job chooses */
    atomic_int_fast64_t total;
    atomic_bool cancelled;
} cl_progress;

static inline void cl_progress_begin(cl_progress *progress, int64_t total)
{
    if (!progress)
        return;
    progress->done = 0;
    progress->total = total;
}

static inline void cl_progress_stage(cl_progress *progress, const char *stage)
{
    if (progress)
        progress->stage = stage;
}

static inline void cl_progress_add(cl_progress *progress, int64_t done)
{
    if (progress)
        progress->done += done;
}

static inline bool cl_progress_cancelled(const cl_progress *progress)
{
    return progress && progress->cancelled;
}

/* Fails once the job has been cancelled. */
static inline int cl_progress_check(const cl_progress *progress, cl_error *error)
{
    return cl_progress_cancelled(progress) ? cl_fail_as(error, CL_CANCELLED, "cancelled") : 0;
}

static inline double cl_progress_fraction(const cl_progress *progress)
{
    int64_t total = progress ? progress->total : 0;
    if (total <= 0)
        return 0;
    double fraction = (double)progress->done / (double)total;
    return fraction < 1 ? fraction : 1;
}

#endif
