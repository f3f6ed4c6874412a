/* scheduling.h: works out when each thread was descheduled: able to run, but kept off its core.
 * Two samples say for how long that happened between them, but not when. A thread that has no core
 * logs nothing, so the time goes to its likeliest silences between the two.
 * Times are stored ones. Functions that return an int give 0, or -1 if there is no memory. */
#ifndef CRITLINE_IMPORTER_OPENMP_SCHEDULING_H
#define CRITLINE_IMPORTER_OPENMP_SCHEDULING_H

#include "importer/openmp/events.h"

enum { OMP_SHORTEST_SILENCE_NS = 10000 };

/* The time from one of a thread's records to its next. */
typedef struct {
    int64_t start;
    int64_t stop;
    double lost_share; /* for how much of it the thread was descheduled */
    bool in_runtime;   /* the thread was waiting, or waking others */
} omp_silence;

/* One thread's. It starts as zeros. */
typedef struct {
    CL_VEC(omp_silence) silences; /* those that lost time, and then all since the last sample */
    size_t settled;               /* how many are of the first sort */
    omp_silence birth;            /* what it had queued by its first sample */
    int64_t lost;                 /* in all */
    int64_t heard_at;             /* the time of its latest record */
    cl_omp_sample last;
    cl_omp_sample last_with_switches;
    /* A thread can lose its core while it takes a sample, whose queued time is then ahead of its
     * clocks by this much. */
    int64_t queued_early;
    bool is_sampled;
    bool in_runtime; /* since its latest event */
} omp_scheduling;

static inline int omp_end_silence(omp_scheduling *thread, int64_t time)
{
    if (!thread->is_sampled || time < thread->heard_at)
        return 0;
    int64_t start = thread->heard_at;
    thread->heard_at = time;
    if (time - start < OMP_SHORTEST_SILENCE_NS)
        return 0;
    return cl_vec_push(&thread->silences, (omp_silence){start, time, 0, thread->in_runtime});
}

/* Call this for each of the thread's events. */
static inline int omp_hear_event(omp_scheduling *thread, cl_omp_type type, int64_t time)
{
    int status = omp_end_silence(thread, time);
    thread->in_runtime = type == CL_OMP_WAIT_BEGIN || type == CL_OMP_MUTEX_ACQUIRE ||
                         type == CL_OMP_PARALLEL_BEGIN || type == CL_OMP_IMPLICIT_END ||
                         type == CL_OMP_THREAD_WAIT_BEGIN;
    return status;
}

int omp_take_sample(omp_scheduling *thread, const cl_omp_sample *sample);

/* Gives each thread's track its totals. If any thread lost enough time to matter, it adds the
 * counters that the trait `descheduled_group` stands for. The tracks must have their names. */
void omp_show_scheduling(cl_omp_model *model);

#endif
